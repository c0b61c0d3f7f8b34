"""The pack as text: whole files, the most relevant first, as many as fit."""

from dataclasses import dataclass, field

from oracle_tui.pack.file_kinds import is_text
from oracle_tui.pack.formats import read_pack
from oracle_tui.pack.manifest import ALWAYS_PACKED, DIFF, README
from oracle_tui.pack.markdown import section
from oracle_tui.pack.ranking.rank import rank_paths, with_logs
from oracle_tui.pack.tokens import count_tokens
from oracle_tui.providers.estimate import Material

_BYTES_PER_TOKEN_FOR_PI = 5
"""pi shortens the reply by its own guess at the prompt, so text takes at least this much room."""
_CANDIDATE_ROOMS = 3
"""More files are read than could fit, to have others for those that turn out not to."""


@dataclass(frozen=True)
class PackListing:
    text: str = ""
    shown: list[str] = field(default_factory=list)
    too_large: list[str] = field(default_factory=list)
    """What did not fit, the most relevant first."""
    not_text: list[str] = field(default_factory=list)
    """Binary files and links."""


def room_taken(text: str | bytes) -> int:
    return max(count_tokens(text), -(-len(text) // _BYTES_PER_TOKEN_FOR_PI))


def list_pack(material: Material, room: int) -> PackListing:
    """`room` is in tokens. Only files that may fit are held in memory."""
    if not material.pack:
        return PackListing()
    sizes = {file.path: file.bytes for file in material.manifest.files}
    ranked = _ranked(material, sizes)
    candidates, spare = {README, DIFF}, _CANDIDATE_ROOMS * room * _BYTES_PER_TOKEN_FOR_PI
    for path in ranked:
        if sizes[path] <= min(spare, room * _BYTES_PER_TOKEN_FOR_PI):
            candidates.add(path)
            spare -= sizes[path] + len(path)
    sections = {
        path: section(path, content) if path in candidates else None
        for path, content in read_pack(material.pack)
        if is_text(content)
    }
    costs = {path: room_taken(text) for path, text in sections.items() if text}
    # The notes and the diff lead, unless they would crowd out the files that they describe.
    shares = {README: room // 8, DIFF: room // 2}
    leading = [path for path in shares if costs.get(path, 0) <= shares[path]]
    large = [path for path in shares if path not in leading]
    shown, too_large = [], []
    for path in filter(sections.__contains__, [*leading, *ranked, *large]):
        if costs.get(path, room + 1) <= room:
            shown.append(path)
            room -= costs[path]
        else:
            too_large.append(path)
    text = b"".join(sections[path] or b"" for path in shown).decode()
    return PackListing(text, shown, too_large, [path for path in sizes if path not in sections])


def _ranked(material: Material, sizes: dict[str, int]) -> list[str]:
    """A follow-up such as "And now?" is about what its thread was about."""
    asked = [material.prompt, *(question for question, _ in reversed(material.earlier_turns))]
    question = with_logs("\n\n".join(asked), material.attachments.values())
    ranked = rank_paths(material.project, sizes, question, material.manifest.changed)
    return sorted(ranked, key=lambda path: path not in ALWAYS_PACKED)
