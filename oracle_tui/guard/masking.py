"""Replaces the syntax that tree-sitter-bash misreads with harmless text of the same length.

Words and operators are read from the real source; offsets agree because the mask is ASCII.
"""

import re
from collections.abc import Container
from typing import NamedTuple

from oracle_tui.guard.calls import TooComplex
from oracle_tui.guard.words import NEGATED_GLOB

LONGEST_CODE = 512 * 1024
"""Characters outside heredocs. The parser needs hundreds of bytes for each."""
MOST_WASTED_SEARCH = 256 * 1024 * 1024
"""Characters searched for closing words that never come."""

_REPLACEMENTS = (
    (re.compile(r"[^\t\n -~]"), "_"),
    # A backslash at the start of a line would join it to the command before.
    (re.compile(r"(\n[\t ]*)\\[^\n']"), r"\1__"),
    (re.compile(r"(?<!\\)(\n[\t ]*)\\(?=\n)"), r"\1 "),
    (re.compile(r"(?<![$\w])\{([\w/-]*,[\w/,~.-]*)\}"), r"_\1_"),
    (re.compile(r"<<[<-]"), "<  "),
    (re.compile(r"<[<>]"), "< "),
)
_HEREDOC = re.compile(r"""(?<!<)<<(-?)[ \t]*((?:[^\s;&|<>()'"]|'[^'\n]*'|"[^"\n]*")+)""")
_LINE_END = re.compile(r"(?<!\\)\n")


class Heredoc(NamedTuple):
    """Where a heredoc's text starts and ends, and where its closing word ends."""

    start: int
    end: int
    closed_at: int
    is_literal: bool


def find_heredocs(source: str, rejected: Container[int]) -> dict[int, Heredoc]:
    """All that looks like a heredoc, by the offset of its `<<`.

    The grammar ends one at any line that starts with the closing word, and it cannot read two on a
    line, or a `;` after one.
    """
    heredocs: dict[int, Heredoc] = {}
    position = wasted_search = 0
    while first := _HEREDOC.search(source, position):
        line_end = _LINE_END.search(source, first.end())
        if not line_end:
            break
        position = line_end.end()
        for opener in _HEREDOC.finditer(source, first.start(), line_end.start()):
            if opener.start() not in rejected and (heredoc := _heredoc(source, opener, position)):
                heredocs[opener.start()] = heredoc
                position = heredoc.closed_at + 1
            else:
                wasted_search += len(source)
            if wasted_search > MOST_WASTED_SEARCH:
                raise TooComplex
    if len(source) - sum(found.end - found.start for found in heredocs.values()) > LONGEST_CODE:
        raise TooComplex
    return heredocs


def _heredoc(source: str, opener: re.Match[str], start: int) -> Heredoc | None:
    """The heredoc whose text begins at `start`, if it is ever closed."""
    strips_tabs, spelling = opener.groups()
    word = re.sub(r"""['"\\]""", "", spelling)
    indent = "\t*" if strips_tabs else ""
    closing = re.compile(rf"\n{indent}{re.escape(word)}(?=[\n)]|\Z)").search(source, start - 1)
    if not closing:
        return None
    return Heredoc(start, closing.start() + 1, closing.end(), is_literal=word != spelling)


def without_heredocs(source: str, heredocs: dict[int, Heredoc]) -> str:
    kept, position = [], 0
    for start, _, closed_at, _ in heredocs.values():
        kept += [source[position:start], " " * (closed_at - start)]
        position = closed_at
    return "".join([*kept, source[position:]])


def masked(source: str) -> bytes:
    """`source` with every heredoc and here-string as a plain `<`."""
    for pattern, replacement in _REPLACEMENTS:
        source = pattern.sub(replacement, source)
    return NEGATED_GLOB.sub(lambda pattern: "_" * len(pattern[0]), source).encode()
