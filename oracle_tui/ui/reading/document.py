"""Markdown and plain notes as numbered lines, laid out a section at a time and in any order."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from textual.cache import LRUCache

from oracle_tui.ui.reading.lines import Line, PlacedRow, Row
from oracle_tui.ui.reading.source import CodeSource, Source

SECTION_LINES = 1 << 32
"""Each section has this many line numbers, so that laying one out renumbers no other."""
CHARACTERS_PER_ROW = 40
"""For guessing the height of what has not been laid out."""
LINES_PER_STEP = 200
FEATURES = ("heading", "code", "links")
"""The fields of a `Line` that some keys need."""


class Place(NamedTuple):
    """A scroll position that survives laying out and resizing."""

    line: int = 0
    row: int = 0
    """How far below that line's first row."""


class DocumentSection:
    def __init__(self, content: Source | CodeSource | list[Line]) -> None:
        self.source = None if isinstance(content, list) else content
        self.lines = content if isinstance(content, list) else []
        self.has_unread = self.source is not None
        self.starts = [0]
        """The row at which each measured line starts, and then their total."""
        self._final = 0
        """How many lines no further text can change."""

    @property
    def is_ready(self) -> bool:
        return not self.has_unread and len(self.starts) > len(self.lines)

    @property
    def height(self) -> int:
        """A guess, until it is ready."""
        unread = self.source.unread if self.source and self.has_unread else 0
        unmeasured = len(self.lines) + 1 - len(self.starts)
        return self.starts[-1] + unmeasured + unread // CHARACTERS_PER_ROW

    @property
    def final_rows(self) -> int:
        """How many rows are measured, and beyond the reach of further text."""
        return self.starts[min(self._final, len(self.starts) - 1) if self.has_unread else -1]

    def advance(self, width: int) -> list[Line]:
        """Make or measure a few more lines, and give those."""
        if self.source and self.has_unread and len(self.starts) > len(self.lines):
            lines, is_last = self.source.read()
            self.lines[self._final :] = lines
            del self.starts[self._final + 1 :]
            self.has_unread = not is_last
            self._final = self._final if is_last else len(self.lines)
        measured = len(self.starts) - 1
        for line in (lines := self.lines[measured : measured + LINES_PER_STEP]):
            self.starts.append(self.starts[-1] + line.height(width))
        return lines


class Document:
    def __init__(self, width: int) -> None:
        self.sections: list[DocumentSection] = []
        self.width = width
        self.characters = 0
        self.holds: set[str] = set()
        """Which of `FEATURES` the lines laid out so far have."""
        self._heights: list[int] = []
        self._known_tops: list[int] | None = None
        self._rows: LRUCache[int, list[Row]] = LRUCache(200)

    @property
    def height(self) -> int:
        return self._tops[-1]

    @property
    def end(self) -> int:
        """The number that the next line to be added will have."""
        return len(self.sections) * SECTION_LINES

    def add(self, content: Source | CodeSource | list[Line]) -> None:
        self.sections.append(section := DocumentSection(content))
        self.characters += section.source.unread if section.source else 0
        self._heights.append(section.height)
        self._known_tops = None

    def set_width(self, width: int) -> None:
        self.width = width
        for section in self.sections:
            section.starts = [0]

    def advance(self, index: int) -> None:
        for line in self.sections[index].advance(self.width):
            self.holds.update(name for name in FEATURES if getattr(line, name))
        self._heights[index], self._known_tops = self.sections[index].height, None
        self._rows.clear()

    def unready(self, top: int = 0, bottom: int | None = None) -> int | None:
        """The first section that has yet to be laid out between these rows."""
        bottom = self.height if bottom is None else bottom
        for index in self.indexes_from(self._index_at(top - 1) * SECTION_LINES, 1):
            section = self.sections[index]
            if self._tops[index] > bottom:
                break
            if not section.is_ready and self._tops[index] + section.final_rows <= bottom:
                return index
        return None

    def has_yet_to_reach(self, number: int) -> bool:
        index, place = divmod(number, SECTION_LINES)
        if index >= len(self.sections) or self.sections[index].is_ready:
            return False
        return place >= len(self.sections[index].starts) - 1

    def line(self, number: int) -> Line:
        index, place = divmod(number, SECTION_LINES)
        lines = self.sections[index].lines if index < len(self.sections) else []
        return lines[place] if place < len(lines) else Line()

    def numbers_in(self, index: int, start: int, step: int) -> range:
        """Lay a section out, and give the numbers of its lines that are not before `start`."""
        while not self.sections[index].is_ready:
            self.advance(index)
        first = index * SECTION_LINES
        end = first + len(self.sections[index].lines)
        return (
            range(max(first, start), end) if step > 0 else range(min(end - 1, start), first - 1, -1)
        )

    def indexes_from(self, start: int, step: int) -> range:
        index, count = start // SECTION_LINES, len(self.sections)
        return range(max(0, index), count) if step > 0 else range(min(index, count - 1), -1, -1)

    def numbers_from(self, start: int, step: int) -> Iterator[int]:
        for index in self.indexes_from(start, step):
            yield from self.numbers_in(index, start, step)

    def position_of(self, place: Place) -> int:
        index, line = divmod(place.line, SECTION_LINES)
        if index >= len(self.sections):
            return self.height
        starts = self.sections[index].starts
        return self._tops[index] + starts[min(line, len(starts) - 1)] + place.row

    def place_at(self, top: int, rows: int) -> Place:
        """The scroll position `top`, tied to the first line that shows in so many rows."""
        for y in range(top, top + rows):
            if found := self.row(y):
                return Place(found.line_number, found.row_number - (y - top))
        index = self._index_at(top)
        return Place(index * SECTION_LINES, top - self._tops[index])

    def row(self, y: int) -> PlacedRow | None:
        if y >= self.height:
            return None
        section = self.sections[index := self._index_at(y)]
        if (y := y - self._tops[index]) >= section.starts[-1]:
            return None
        place = bisect_right(section.starts, y) - 1
        number = index * SECTION_LINES + place
        if (rows := self._rows.get(number)) is None:
            rows = self._rows[number] = section.lines[place].rows(self.width)
        return PlacedRow(number, y - section.starts[place], rows[y - section.starts[place]])

    @property
    def _tops(self) -> list[int]:
        """The row at which each section starts, and then the total."""
        if self._known_tops is None:
            self._known_tops = [0, *accumulate(self._heights)]
        return self._known_tops

    def _index_at(self, y: int) -> int:
        return max(0, min(bisect_right(self._tops, y), len(self.sections)) - 1)
