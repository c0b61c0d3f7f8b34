"""The pack as text: whole files, the most relevant first, as many as fit."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from oracle_tui.pack.formats import read_pack
from oracle_tui.pack.manifest import ALWAYS_PACKED, DIFF, README, Manifest
from oracle_tui.text import fenced

_GENERATED = re.compile(r"(?:[.-]lock(?:\.json|\.yaml)?|\.min\.(?:js|css)|\.(?:map|svg|sum|snap))$")
_MENTION = re.compile(r"[\w.@+/-]*\w")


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
        path: len(_section(path, content).encode())
        for path, content in read_pack(archive)
        if b"\0" not in content
    }
    rank = _ranking(manifest, question, sizes, room)
    chosen: dict[str, str] = {}
    too_large = []
    for path in sorted(sizes, key=lambda path: (rank(path), sizes[path])):
        if sizes[path] <= room:
            chosen[path] = ""
            room -= sizes[path]
        else:
            too_large.append(path)
    for path, content in read_pack(archive):
        if path in chosen:
            chosen[path] = _section(path, content)
    in_reading_order = sorted(chosen, key=lambda path: (rank(path), path))
    text = "".join(chosen[path] for path in in_reading_order)
    not_text = [file.path for file in manifest.files if file.path not in sizes]
    return Listing(text, in_reading_order, too_large, not_text)


def _ranking(
    manifest: Manifest, question: str, sizes: dict[str, int], room: int
) -> Callable[[str], int]:
    changed = set(manifest.changed)
    mentions = {word.removeprefix("@").removeprefix("./") for word in _MENTION.findall(question)}
    named = {path for path in sizes if {path, posixpath.basename(path)} & mentions}
    folders = {posixpath.dirname(path) for path in changed | named}
    # The notes and the diff lead, unless they would crowd out the files that they describe.
    shares = {README: room // 8, DIFF: room // 2}

    def rank(path: str) -> int:
        if path in shares:
            return 0 if sizes[path] <= shares[path] else 3
        if _GENERATED.search(path) and path not in named:
            return 6
        if path in changed:
            return 1
        if path in named or path in ALWAYS_PACKED:
            return 2
        return 4 if posixpath.dirname(path) in folders else 5

    return rank


def _section(path: str, content: bytes) -> str:
    text = content.decode("utf-8-sig", errors="replace").removesuffix("\n")
    name = path.encode(errors="replace").decode().replace("\n", "\\n")
    return f"## {name}\n{fenced(text)}\n\n"
