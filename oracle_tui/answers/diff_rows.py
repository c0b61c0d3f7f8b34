"""A piece's diff as rows to show: with line numbers, and the words that differ."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from oracle_tui.answers.pieces import Piece
from oracle_tui.text import spelled_out

MOST_LINES_COMPARED = 40
"""In a longer run of changes, words are not compared."""
LONGEST_LINE_COMPARED = 500
_WORD = re.compile(r"\w+|\s+|.")


class DiffRow(NamedTuple):
    number: int | None
    """In the file as it is. A new line has the number that it would get by this piece alone."""
    text: str
    """With its mark. Invisible characters are spelled out, since they would be written too."""
    changed: tuple[range, ...] = ()
    """The parts of `text` that differ from its other version."""


def diff_rows(piece: Piece) -> Iterator[DiffRow]:
    """A piece that does not fit has the answer's own lines, and no numbers."""
    if not piece.excerpts:
        yield from (DiffRow(None, _shown(line)) for line in piece.lines)
    growth = 0
    for index, (old, lines) in enumerate(piece.excerpts):
        if index:
            yield DiffRow(None, " ⋯")
        for is_context, group in groupby(map(_shown, lines), key=lambda line: line[0] == " "):
            run = list(group)
            changed = {} if is_context else _changed_words(run)
            new = old + growth
            for position, line in enumerate(run):
                old, new = old + (line[0] != "+"), new + (line[0] != "-")
                yield DiffRow(new if line[0] == "+" else old, line, changed.get(position, ()))
            growth = new - old


def _shown(line: str) -> str:
    return spelled_out(line.removesuffix("\r"))


def _changed_words(run: list[str]) -> dict[int, tuple[range, ...]]:
    """Each removed line is paired with the next added one that is much like it."""
    changed: dict[int, tuple[range, ...]] = {}
    short = [n for n, line in enumerate(run) if len(line) <= LONGEST_LINE_COMPARED]
    words = {n: _WORD.findall(run[n][1:]) for n in short if len(run) <= MOST_LINES_COMPARED}
    added = [n for n in words if run[n][0] == "+"]
    for removed in (n for n in words if run[n][0] == "-"):
        for rank, candidate in enumerate(added):
            matcher = SequenceMatcher(None, words[removed], words[candidate], autojunk=False)
            if matcher.quick_ratio() >= 0.6 and matcher.ratio() >= 0.6:
                edits = [code for code in matcher.get_opcodes() if code[0] != "equal"]
                changed[removed] = tuple(_span(words[removed], *code[1:3]) for code in edits)
                changed[candidate] = tuple(_span(words[candidate], *code[3:]) for code in edits)
                added = added[rank + 1 :]
                break
    return changed


def _span(words: list[str], start: int, end: int) -> range:
    return range(1 + len("".join(words[:start])), 1 + len("".join(words[:end])))
