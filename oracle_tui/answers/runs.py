"""A hunk as runs of changed lines, and placing one whose context has partly changed."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from oracle_tui.answers.patch import Conflict, Hunk
from oracle_tui.answers.text_file import Edit, View

WITNESSES = 6
"""How many of the hunk's lines, on each side of a run, say where it is."""
SLACK = 2
"""How many lines may have been put in among the context since."""


class Run(NamedTuple):
    offset: int
    """Among the hunk's old lines."""
    removed: list[str]
    added: list[str]

    def at(self, start: int) -> Edit:
        return Edit(start, start + len(self.removed), self.added)


def runs(hunk: Hunk) -> Iterator[Run]:
    offset = 0
    for is_context, group in groupby(hunk.lines, key=lambda line: line[0] == " "):
        part = Hunk(list(group))
        if not is_context:
            yield Run(offset, part.old, part.new)
        offset += len(part.old)


def place_loosely(hunk: Hunk, view: View) -> list[Edit]:
    """Each run needs its own lines intact, and most of its context around them and nowhere else."""
    old = [view.key(line) for line in hunk.old]
    edits = [run.at(_place_run(run, old, view)) for run in runs(hunk)]
    span = edits[-1].end - edits[0].start
    if any(a.end > b.start for a, b in pairwise(edits)) or span > 10 * len(old):
        raise Conflict("its lines are no longer together")
    return edits


def _place_run(run: Run, old: list[str], view: View) -> int:
    site = _Site(run, old, view)
    starts = [s for s in view.find(run.removed) if site.is_attached(s)]
    if not starts:
        raise Conflict("the lines that it changes are not in the file")
    best = max(starts, key=site.support)
    found = site.support(best)
    if found * 2 < len(site.telling) or found + sum(map(is_telling, run.removed)) < 2:
        raise Conflict("too little of its context is left in the file")
    if any(site.support(s) >= found - 1 for s in starts if s != best) or site.has_rival(best):
        raise Conflict("its context has changed, and what is left fits several places")
    return best


class _Site:
    """How well a run's surroundings fit, were it to start at some line."""

    def __init__(self, run: Run, old: list[str], view: View) -> None:
        self._view, self._length = view, len(run.removed)
        self._has_telling_lines = any(map(is_telling, run.removed))
        self._above = old[max(0, run.offset - WITNESSES) : run.offset]
        self._below = old[run.offset + self._length :][:WITNESSES]
        self._sides = [set(filter(is_telling, side)) for side in (self._above, self._below)]
        self.telling = [line for side in self._sides for line in side]

    def support(self, start: int) -> int:
        lines, end = self._view.lines, start + self._length
        before = lines[max(0, start - len(self._above) - SLACK) : start]
        after = lines[end : end + len(self._below) + SLACK]
        return len(self._sides[0].intersection(before)) + len(self._sides[1].intersection(after))

    def is_attached(self, start: int) -> bool:
        # Nothing but its neighbours says where an insertion goes, or which bracket is meant.
        return (any if self._has_telling_lines else all)(self._neighbours(start))

    def has_rival(self, best: int) -> bool:
        """Where the context fits as well may be the true place, with its lines edited since."""
        reach, found = WITNESSES + SLACK + self._length, self.support(best)
        positions = (position for line in self.telling for position in self._view.positions[line])
        starts = {s for p in positions for s in range(max(0, p - reach), p + reach + 1)} - {best}
        return any(
            self.support(start) >= found
            for start in starts
            if abs(start - best) > 2 * reach or all(self._neighbours(start))
        )

    def _neighbours(self, start: int) -> list[bool]:
        lines, end = self._view.lines, start + self._length
        pairs = (
            (self._above[-1:], lines[start - 1 : start]),
            (self._below[:1], lines[end : end + 1]),
        )
        return [quoted == actual for quoted, actual in pairs if quoted]


def is_telling(line: str) -> bool:
    """Blank lines and brackets are everywhere."""
    return re.search(r"\w", line) is not None
