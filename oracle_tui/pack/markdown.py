"""The pack as one Markdown text: a heading and a code block for each file."""

import json
import re
from collections.abc import Iterator

from oracle_tui.pack.file_kinds import BUNDLE_START, ending
from oracle_tui.text import decoded

_SECTION = re.compile(rb"^## (.+)\n\n(`{3,})\w*\n", re.MULTILINE)
_BACKTICKS = re.compile(rb"```+")

OPENING = f"{BUNDLE_START}\n\nEach file follows whole, under its path.\n\n".encode()


def section(path: str, content: bytes) -> bytes:
    """One file, in a fence that nothing in it can close."""
    if not content.isascii():
        content = decoded(content).encode()
    longest = max(map(len, _BACKTICKS.findall(content))) if b"```" in content else 2
    fence, kind = b"`" * (longest + 1), ending(path)
    language = kind.encode() if kind.isascii() and kind.isalnum() else b""
    line_end = b"" if content.endswith(b"\n") or not content else b"\n"
    parts = (_heading(path), fence, language, b"\n", content, line_end, fence, b"\n\n")
    return b"".join(parts).replace(b"\0", "\ufffd".encode())


def remark(path: str, text: str) -> bytes:
    """A file that has no code block, and why."""
    return _heading(path) + f"{text}\n\n".encode()


def sections(text: bytes) -> Iterator[tuple[str, bytes]]:
    """The path and content of each file."""
    position = 0
    while start := _SECTION.search(text, position):
        position = text.index(b"\n" + start[2] + b"\n", start.end() - 1) + 1
        name = start[1].decode()
        yield json.loads(name) if name.startswith('"') else name, text[start.end() : position]


def _heading(path: str) -> bytes:
    is_plain = path.isprintable() and not path.startswith('"')
    return f"## {path if is_plain else json.dumps(path)}\n\n".encode()
