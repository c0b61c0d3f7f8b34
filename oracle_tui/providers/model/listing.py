"""The pack as text: whole files, the most relevant first, as many as fit."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum, auto
from pathlib import Path

from oracle_tui.pack.formats import read_pack
from oracle_tui.pack.manifest import ALWAYS_PACKED, DIFF, README, Manifest
from oracle_tui.text import decoded, fenced

_GENERATED = re.compile(r"(?:[.-]lock(?:\.json|\.yaml)?|\.min\.(?:js|css)|\.(?:map|svg|sum|snap))$")
_WORD = re.compile(r"[\w.@+/-]+")


class Priority(IntEnum):
    """The order in which files get their place in the request."""

    NOTES = auto()
    CHANGED = auto()
    NAMED = auto()
    LARGE_NOTES = auto()
    NEIGHBOUR = auto()
    OTHER = auto()
    GENERATED = auto()


@dataclass(frozen=True)
class Listing:
    text: str
    shown: list[str]
    too_large: list[str]
    """What did not fit, the most relevant first."""
    not_text: list[str]
    """Binary files and links."""


def list_pack(archive: Path, manifest: Manifest, question: str, room: int) -> Listing:
    """`room` is in bytes. The archive is read twice, so that only what fits is ever held."""
    sizes = {
        path: len(content) if len(content) > room else len(_section(path, content).encode())
        for path, content in read_pack(archive)
        if b"\0" not in content
    }
    rank = _ranking(manifest, question, sizes, room)
    fitting, too_large = set(), []
    for path in sorted(sizes, key=lambda path: (rank(path), sizes[path])):
        if sizes[path] <= room:
            fitting.add(path)
            room -= sizes[path]
        else:
            too_large.append(path)
    sections = {path: _section(path, data) for path, data in read_pack(archive) if path in fitting}
    in_reading_order = sorted(sections, key=lambda path: (rank(path), path))
    text = "".join(sections[path] for path in in_reading_order)
    not_text = [file.path for file in manifest.files if file.path not in sizes]
    return Listing(text, in_reading_order, too_large, not_text)


def _ranking(
    manifest: Manifest, question: str, sizes: dict[str, int], room: int
) -> Callable[[str], Priority]:
    changed = set(manifest.changed)
    words = _WORD.findall(question)
    mentions = {word.removeprefix("@").removeprefix("./").rstrip(".@+/-") for word in words}
    named = {path for path in sizes if {path, posixpath.basename(path)} & mentions}
    folders = {posixpath.dirname(path) for path in changed | named}
    # The notes and the diff lead, unless they would crowd out the files that they describe.
    shares = {README: room // 8, DIFF: room // 2}

    def rank(path: str) -> Priority:
        if path in shares:
            return Priority.NOTES if sizes[path] <= shares[path] else Priority.LARGE_NOTES
        if _GENERATED.search(path) and path not in named:
            return Priority.GENERATED
        if path in changed:
            return Priority.CHANGED
        if path in named or path in ALWAYS_PACKED:
            return Priority.NAMED
        return Priority.NEIGHBOUR if posixpath.dirname(path) in folders else Priority.OTHER

    return rank


def _section(path: str, content: bytes) -> str:
    text = decoded(content).removesuffix("\n")
    name = path.encode(errors="replace").decode().replace("\n", "\\n")
    return f"## {name}\n{fenced(text)}\n\n"
