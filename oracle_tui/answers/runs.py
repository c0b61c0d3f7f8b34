"""A hunk as runs of changed lines, and placing one whose context has partly changed."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from oracle_tui.answers.patch import Conflict, Hunk
from oracle_tui.answers.text_file import Edit, View

CONTEXT = 3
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
    length = len(run.removed)
    above = old[max(0, run.offset - CONTEXT) : run.offset]
    below = old[run.offset + length :][:CONTEXT]
    telling = set(filter(_is_telling, above)), set(filter(_is_telling, below))
    reach = CONTEXT + SLACK

    def support(start: int) -> int:
        before = view.lines[max(0, start - reach) : start]
        after = view.lines[start + length : start + length + reach]
        return len(telling[0].intersection(before)) + len(telling[1].intersection(after))

    def is_attached(start: int) -> bool:
        sides = (
            bool(above) and view.lines[max(0, start - 1) : start] == above[-1:],
            bool(below) and view.lines[start + length : start + length + 1] == below[:1],
        )
        # Nothing but its two neighbours says where an insertion goes.
        return any(sides) if length else all(sides)

    starts = [start for start in view.find(run.removed) if is_attached(start) and support(start)]
    if not starts:
        raise Conflict("the lines that it changes are not in the file")
    best = max(starts, key=support)
    found, own = support(best), sum(map(_is_telling, run.removed))
    if found * 2 < len(telling[0]) + len(telling[1]) or found + own < 2:
        raise Conflict("too little of its context is left in the file")
    # If the context fits as well elsewhere, that may be the place, with its lines edited since.
    near_context = {
        start
        for line in telling[0] | telling[1]
        for position in view.positions[line]
        for start in range(max(0, position - reach - length), position + reach + 1)
        if abs(start - best) > 2 * reach + length
    }
    if any(support(start) >= found - 1 for start in starts if start != best) or any(
        support(start) >= found for start in near_context
    ):
        raise Conflict("its context has changed, and what is left fits several places")
    return best


def _is_telling(line: str) -> bool:
    """Blank lines and brackets are everywhere."""
    return re.search(r"\w\w", line) is not None
