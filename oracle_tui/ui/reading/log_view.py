"""A live log. It scrolls by logical lines, so only those on the screen are ever wrapped."""

import asyncio
import re
from collections.abc import Iterator
from pathlib import Path

from oracle_tui.text import printable
from oracle_tui.ui.reading.lines import Decoration, Line, PlacedRow
from oracle_tui.ui.reading.log_file import LogFile
from oracle_tui.ui.reading.reader import Reader
from oracle_tui.ui.themes import MUTED
from oracle_tui.ui.workers import foreground

LONGEST_LINE = 2000
TIME = re.compile(r"\d\d:\d\d:\d\d  ")


class LogView(Reader):
    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(follow=True, id=id)
        self._path: Path | None = None
        self._file: LogFile | None = None
        self._rows: dict[int, list[PlacedRow]] = {}
        """The rows on the screen, under the one scroll position that they are for."""

    @property
    def line_count(self) -> int:
        return len(self._file or ())

    def show(self, path: Path) -> None:
        """Show this file; if it is shown already, whatever it has gained."""
        if path != self._path:
            self._path, self._file, self.is_following = path, None, True
            self.reset()
        self.workers.cancel_group(self, "_load")
        self._load(path)

    def line(self, number: int) -> Line:
        text = printable(self._file.line(number) if self._file else "").replace("\r", "")
        text = text if len(text) <= LONGEST_LINE else f"{text[:LONGEST_LINE]}…"
        if not (time := TIME.match(text)):
            return Line(text)
        stamp = Decoration(time[0][:-1], MUTED)
        indent = Decoration(" " * len(stamp.text))
        return Line(text[time.end() :], margin=(indent,), first_margin=(stamp,))

    def row_at(self, y: int) -> PlacedRow | None:
        top = self.scroll_offset.y
        if top not in self._rows:
            self._rows = {top: self._rows_from(top)}
        rows = self._rows[top]
        return rows[y] if y < len(rows) else None

    def numbers_from(self, start: int, step: int) -> Iterator[int]:
        count = self.line_count
        return iter(range(start, count) if step > 0 else range(min(start, count - 1), -1, -1))

    def go_to(self, number: int, context: int = 0) -> None:
        self.is_following = False
        self.scroll_to(y=number - context, animate=False, force=True)

    async def find_line(self, text: str, start: int, step: int) -> int | None:
        return await asyncio.to_thread(self._file.find, text, start, step) if self._file else None

    def repaint(self) -> None:
        self._rows = {}
        super().repaint()

    def on_resize(self) -> None:
        self._measure()

    def _rows_from(self, top: int) -> list[PlacedRow]:
        return [
            PlacedRow(number, index, row)
            for number in range(top, min(top + self.size.height, self.line_count))
            for index, row in enumerate(self.line(number).rows(self.text_width))
        ]

    @foreground
    async def _load(self, path: Path) -> None:
        self._file = await asyncio.to_thread(LogFile, path, self._file)
        self._measure()

    def _measure(self) -> None:
        """Let the view scroll just far enough to show the last line whole."""
        last_top, rows = self.line_count, 0
        while last_top and rows <= self.size.height:
            last_top -= 1
            rows += self.line(last_top).height(self.text_width)
        if rows > self.size.height:
            last_top = min(last_top + 1, self.line_count - 1)
        self.set_height(last_top + self.size.height)
        self.keep_following()
        self.repaint()
