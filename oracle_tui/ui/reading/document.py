"""Markdown and plain notes, turned into lines a little at a time."""

from bisect import bisect_right
from collections import deque

from textual.cache import LRUCache

from oracle_tui.ui.reading.lines import Line, PlacedRow, Row
from oracle_tui.ui.reading.source import Source


class Bookmark:
    """Marks whatever is added next as the line to scroll to."""


Part = Source | list[Line] | Bookmark


class Document:
    def __init__(self, width: int) -> None:
        self.lines: list[Line] = []
        self.final = 0
        """How many lines no further text can change."""
        self.width = width
        self.open: Source | None = None
        """The Markdown that may still grow."""
        self.bookmark: int | None = None
        self._waiting: deque[Part] = deque()
        self._starts = [0]
        """The row at which each line starts, and then the total."""
        self._rows: LRUCache[int, list[Row]] = LRUCache(200)

    @property
    def height(self) -> int:
        return self._starts[-1]

    def add(self, part: Part) -> None:
        self.open = part if isinstance(part, Source) else None
        self._waiting.append(part)

    def advance(self) -> bool:
        """Make a few more lines; `measure` must follow. False when there is nothing left."""
        del self.lines[self.final :]
        if not self._waiting:
            return False
        part, is_done = self._waiting[0], True
        if isinstance(part, Source):
            lines, is_done = part.read()
            self.lines += lines
            if is_done and part is self.open:
                return False
            if is_done and lines:
                self.lines.append(Line())
        elif isinstance(part, Bookmark):
            self.bookmark = len(self.lines)
        else:
            self.lines += part
        if is_done:
            self._waiting.popleft()
        self.final = len(self.lines)
        return True

    def measure(self, first: int) -> None:
        """Count the rows of the lines from `first` on."""
        del self._starts[first + 1 :]
        if self.width:
            for line in self.lines[len(self._starts) - 1 :]:
                self._starts.append(self.height + line.height(self.width))
        self._rows.clear()

    def start_of(self, number: int) -> int:
        return self._starts[min(number, len(self._starts) - 1)]

    def row(self, y: int) -> PlacedRow | None:
        if y >= self.height:
            return None
        number = bisect_right(self._starts, y) - 1
        if (rows := self._rows.get(number)) is None:
            rows = self._rows[number] = self.lines[number].rows(self.width)
        index = y - self._starts[number]
        return PlacedRow(number, index, rows[index])
