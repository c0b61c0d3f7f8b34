"""Placing a hunk whose context is partly wrong: the lines that it changes must still be right."""

from dataclasses import replace
from itertools import pairwise

from oracle_tui.answers.patch import Conflict, Edit, Hunk, has_words, is_ellipsis
from oracle_tui.answers.placing.text_file import LineIndex, TextFile

LINES_COMPARED = 6
"""How many of the hunk's lines, on each side of an edit, say where it goes."""
SLACK = 2
"""How many lines the context may lack."""
MOST_GROWTH = 10
"""How many times its own length a hunk's edits may be spread over."""


def with_true_context(hunk: Hunk, file: TextFile) -> tuple[Hunk, int]:
    """The hunk with the file's lines as its context, and the line at which it then begins."""
    if any(map(is_ellipsis, hunk.lines)):
        raise Conflict("it leaves out lines that it may mean to change")
    old = list(map(file.exact.key, hunk.old))
    edits = [_Context(edit, old, file.exact).place() for edit in hunk.edits()]
    check_together(edits, hunk)
    above, below = hunk.margins
    start = position = max(0, edits[0].start - above)
    lines = []
    for edit in edits:
        lines += [f" {line}" for line in file.lines[position : edit.start]]
        lines += [f"-{line}" for line in file.lines[edit.start : edit.end]]
        lines += [f"+{line}" for line in edit.lines]
        position = edit.end
    lines += [f" {line}" for line in file.lines[position : position + below]]
    if not any(line.endswith("\r") for line in hunk.lines):
        lines = [line.removesuffix("\r") for line in lines]  # It still says nothing of line ends.
    return replace(hunk, lines=lines), start


def check_together(edits: list[Edit], hunk: Hunk) -> None:
    """Edits that were placed one by one must still be in order, and near each other."""
    span = edits[-1].end - edits[0].start
    if any(a.end > b.start for a, b in pairwise(edits)) or span > MOST_GROWTH * len(hunk.old):
        raise Conflict("its lines are no longer together")


class _Context:
    """The lines that a hunk quotes around one of its edits."""

    def __init__(self, edit: Edit, old: list[str], index: LineIndex) -> None:
        self._edit, self._index = edit, index
        self._removed = old[edit.start : edit.end]
        self._above = old[max(0, edit.start - LINES_COMPARED) : edit.start]
        self._below = old[edit.end : edit.end + LINES_COMPARED]
        self._worded_above = set(filter(has_words, self._above))
        self._worded_below = set(filter(has_words, self._below))

    def place(self) -> Edit:
        """At the one place that has the removed lines, and most of this context around them."""
        worded_removed = sum(map(has_words, self._removed))
        # Nothing but its neighbours says where an insertion goes, or which bracket is meant.
        are_enough = any if worded_removed else all
        starts = [s for s in self._index.find(self._removed) if are_enough(self._neighbours(s))]
        if not starts:
            missing = "that it changes" if self._removed else "around its new lines"
            raise Conflict(f"the lines {missing} are not in the file")
        best = max(starts, key=self._score)
        score, most = self._score(best), len(self._worded_above) + len(self._worded_below)
        if score * 2 < most or score + worded_removed < 2:
            raise Conflict("too little of its context is in the file")
        if any(self._score(s) >= score - 1 for s in starts if s != best) or self._has_rival(best):
            raise Conflict("part of its context is not in the file, and the rest fits twice")
        return self._edit.moved(best - self._edit.start)

    def _score(self, start: int) -> int:
        """How many lines of the context are found, if the edit starts at this line."""
        lines, end = self._index.lines, start + len(self._removed)
        above = lines[max(0, start - len(self._above) - SLACK) : start]
        below = lines[end : end + len(self._below) + SLACK]
        return len(self._worded_above & set(above)) + len(self._worded_below & set(below))

    def _has_rival(self, best: int) -> bool:
        """Whether the context fits as well at a place that lacks the removed lines."""
        reach, score = LINES_COMPARED + SLACK + len(self._removed), self._score(best)
        starts = {
            start
            for line in self._worded_above | self._worded_below
            for position in self._index.find([line])
            for start in range(max(0, position - reach), position + reach + 1)
        }
        return any(
            self._score(start) >= score
            for start in starts - {best}
            if abs(start - best) > 2 * reach or all(self._neighbours(start))
        )

    def _neighbours(self, start: int) -> list[bool]:
        """Whether the lines just above and below are as quoted."""
        lines, end = self._index.lines, start + len(self._removed)
        pairs = (
            (self._above[-1:], lines[start - 1 : start]),
            (self._below[:1], lines[end : end + 1]),
        )
        return [quoted == actual for quoted, actual in pairs if quoted]
