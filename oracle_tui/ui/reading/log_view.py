"""A live log. It scrolls by logical lines, so only those on the screen are ever wrapped."""

import asyncio
import re
from pathlib import Path

from oracle_tui.text import printable
from oracle_tui.ui.reading.lines import Decoration, Line, Row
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
        self._screen: tuple[int, list[tuple[int, int, Row]]] | None = None
        """A scroll position, and the rows that it shows."""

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

    def row_at(self, y: int) -> tuple[int, int, Row] | None:
        top = self.scroll_offset.y
        if not self._screen or self._screen[0] != top:
            numbers = range(top, min(top + self.size.height, self.line_count))
            wrapped = ((n, self.line(n).rows(self.text_width)) for n in numbers)
            self._screen = top, [(n, *row) for n, rows in wrapped for row in enumerate(rows)]
        return self._screen[1][y] if y < len(self._screen[1]) else None

    def position_of(self, number: int) -> int:
        return number

    async def find_line(self, text: str, start: int, step: int) -> int | None:
        return await asyncio.to_thread(self._file.find, text, start, step) if self._file else None

    def repaint(self) -> None:
        self._screen = None
        super().repaint()

    def on_resize(self) -> None:
        self._measure()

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
