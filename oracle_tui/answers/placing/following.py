"""Finding where some lines of the sent file are in the file as it is now.

A diff of the two versions would pair up repeated lines by guessing. Here a place counts only if
the lines around it tell it from every copy.
"""

from itertools import takewhile
from operator import eq
from typing import NamedTuple

from oracle_tui.answers.placing.text_file import LineIndex

LINES_COMPARED = 100
"""How far above and below two places are compared."""
_EDGE = "\n"
"""Stands for the start or the end of a file, and equals no line."""


class _Surroundings(NamedTuple):
    """Both sides have their nearest line first."""

    above: list[str]
    below: list[str]


class Shared(NamedTuple):
    """How many lines in a row two places have in common."""

    above: int
    below: int

    def beats_on_a_side(self, other: "Shared") -> bool:
        return self.above > other.above or self.below > other.below


class Found(NamedTuple):
    start: int
    shared: Shared
    """With the original place."""


def follow(
    lines: range, sent: LineIndex, now: LineIndex, replaced_by: list[str] | None = None
) -> Found | None:
    """Where `lines` are now, or where the text `replaced_by` stands in their place.

    That place resembles the original more than any copy did, and no copy more than the original.
    """
    old = sent.lines[lines.start : lines.stop]
    wanted = old if replaced_by is None else replaced_by
    original = _surroundings(sent, lines.start, old)
    copies = [_surroundings(sent, at, old) for at in sent.find(old) if at != lines.start]
    if replaced_by is not None:
        copies += [_surroundings(sent, at, wanted) for at in sent.find(wanted)]
    needed = _most_shared(original, copies)
    starts = [
        start
        for start in now.find(wanted)
        if _most_shared(_surroundings(now, start, wanted), [original]).beats_on_a_side(needed)
    ]
    if len(starts) != 1:
        return None
    place = _surroundings(now, starts[0], wanted)
    shared = _most_shared(place, [original])
    if _most_shared(place, copies).beats_on_a_side(shared):
        return None
    is_anchored = _is_anchored(range(starts[0], starts[0] + len(wanted)), original, sent, now)
    return Found(starts[0], shared) if is_anchored else None


def _surroundings(index: LineIndex, start: int, text: list[str]) -> _Surroundings:
    end = start + len(text)
    above = index.lines[max(0, start - LINES_COMPARED) : start]
    return _Surroundings(
        [*reversed(above), _EDGE], [*index.lines[end : end + LINES_COMPARED], _EDGE]
    )


def _most_shared(place: _Surroundings, others: list[_Surroundings]) -> Shared:
    """With no others it is -1, which any place beats."""
    return Shared(
        max((_in_common(place.above, other.above) for other in others), default=-1),
        max((_in_common(place.below, other.below) for other in others), default=-1),
    )


def _in_common(one: list[str], other: list[str]) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def _is_anchored(place: range, original: _Surroundings, sent: LineIndex, now: LineIndex) -> bool:
    """Whether it is still between the nearest unique lines, or has moved along with one of them."""
    moves = []
    for side, nearest, step in (
        (original.above, place.start - 1, -1),
        (original.below, place.stop, 1),
    ):
        for distance, line in enumerate(side[:-1]):
            if sent.count(line) == now.count(line) == 1:
                moves.append((distance, (now.positions(line)[0] - nearest) * step))
                break
    return all(new >= 0 for _, new in moves) or any(new == old for old, new in moves)
