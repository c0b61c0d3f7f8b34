"""Finding where some lines of the sent file are in the file as it is now.

A diff of the two versions would pair up repeated lines by guessing. Here a place counts only if
the lines around it tell it from every copy.
"""

from itertools import islice, takewhile
from operator import eq
from typing import NamedTuple

from oracle_tui.answers.placing.text_file import LineIndex

LINES_COMPARED = 100
"""How far above and below two places are compared."""


class Found(NamedTuple):
    start: int
    shared: list[int]
    """How many lines in a row, above it and below it, are as they were around the original."""


class _Side(NamedTuple):
    """The lines above or below a place, nearest first."""

    lines: list[str]
    is_above: bool

    def lines_in_common(self, other: "_Side") -> int:
        """Up to the first that differs."""
        return len(list(takewhile(bool, map(eq, self.lines, other.lines))))

    def joined(self, text: list[str], length: int) -> list[str]:
        """`text` with the nearest `length` lines of this side, in the file's order."""
        nearest = self.lines[:length]
        return [*reversed(nearest), *text] if self.is_above else [*text, *nearest]


def follow(
    lines: range, sent: LineIndex, now: LineIndex, replaced_by: list[str] | None = None
) -> Found | None:
    """Where `lines` are now, or where the text `replaced_by` stands in their place."""
    sent, now = sent.with_edges, now.with_edges  # So every line's number is one higher.
    old = sent.lines[lines.start + 1 : lines.stop + 1]
    wanted = old if replaced_by is None else replaced_by
    sides = _sides(sent, lines.start + 1, len(old))

    def is_distinct(side: _Side, length: int) -> bool:
        """Whether so many lines on this side tell the original from the rest of the sent file."""
        if _occurs(sent, side.joined(old, length), times=2):
            return False
        return replaced_by is None or not _occurs(sent, side.joined(wanted, length))

    starts = set()
    for side in sides:
        lengths = (n for n in range(len(side.lines) + 1) if is_distinct(side, n))
        if (length := next(lengths, None)) is not None:
            offset = length if side.is_above else 0
            starts |= {start + offset for start in now.find(side.joined(wanted, length))}
    if len(starts) != 1:
        return None
    start, shared = starts.pop(), []
    for side, present in zip(sides, _sides(now, start, len(wanted)), strict=True):
        unchanged = side.lines_in_common(present)
        # Where it differs from the original, it must not be like a copy instead.
        further = (present.joined(text, unchanged + 1) for text in (old, wanted))
        if unchanged < len(present.lines) and any(_occurs(sent, text) for text in further):
            return None
        shared.append(unchanged)
    return Found(start - 1, shared) if _is_anchored(start, len(wanted), sides, sent, now) else None


def _sides(index: LineIndex, start: int, length: int) -> list[_Side]:
    above = index.lines[max(0, start - LINES_COMPARED) : start]
    below = index.lines[start + length : start + length + LINES_COMPARED]
    return [_Side(above[::-1], is_above=True), _Side(below, is_above=False)]


def _occurs(index: LineIndex, text: list[str], times: int = 1) -> bool:
    return len(list(islice(index.matches(text), times))) == times


def _is_anchored(
    start: int, length: int, sides: list[_Side], sent: LineIndex, now: LineIndex
) -> bool:
    """Whether it is still between the nearest unique lines, or has moved along with one of them."""
    gaps = []
    for side in sides:
        for old_gap, line in enumerate(side.lines):
            if sent.count(line) == now.count(line) == 1:
                (at,) = now.find([line])
                gaps.append((old_gap, start - 1 - at if side.is_above else at - start - length))
                break
    return all(new >= 0 for _, new in gaps) or any(new == old for old, new in gaps)
