"""A growing text file of any size, read by line number. Only page offsets stay in memory."""

from bisect import bisect_right
from pathlib import Path

from textual.cache import LRUCache

PAGE = 64 * 1024


class LogFile:
    """The file as it was when this was made. A missing file is empty."""

    def __init__(self, path: Path, earlier: "LogFile | None" = None) -> None:
        """Given an `earlier` view of the same file, only its last page and the rest are read."""
        self.path = path
        self._offsets, self._first_lines = [0], [0]
        self._pages: LRUCache[int, list[str]] = LRUCache(4)
        size = path.stat().st_size if path.is_file() else 0
        if earlier and earlier.path == path and 0 < earlier._offsets[-1] <= size:
            self._offsets, self._first_lines = earlier._offsets[:-1], earlier._first_lines[:-1]
        if size:
            self._index(size)

    def __len__(self) -> int:
        return self._first_lines[-1]

    def line(self, number: int) -> str:
        page = self._page_of(number)
        if (lines := self._pages.get(page)) is None:
            lines = self._pages[page] = self._read(page).split("\n")
        position = number - self._first_lines[page]
        return lines[position] if position < len(lines) else ""

    def find(self, needle: str, start: int, step: int) -> int | None:
        """The nearest line from `start` on that holds `needle`, going round at the end."""
        if not len(self):
            return None
        start %= len(self)
        first_page, pages = self._page_of(start), len(self._offsets) - 1
        # The first page comes up twice: for the lines from `start` on, and at last for the rest.
        for turn in range(pages + 1):
            for number in self._matches((first_page + step * turn) % pages, needle)[::step]:
                if turn > 0 or (number - start) * step >= 0:
                    return number
        return None

    def _matches(self, page: int, needle: str) -> list[int]:
        text, needle = self._read(page).lower(), needle.lower()
        lines = text.split("\n") if needle in text else ()
        return [n for n, line in enumerate(lines, self._first_lines[page]) if needle in line]

    def _index(self, size: int) -> None:
        with self.path.open("rb", buffering=0) as file:
            while (offset := self._offsets[-1]) < size:
                file.seek(offset)
                if not (page := file.read(min(PAGE, size - offset))):
                    break
                if offset + len(page) < size:
                    page = page[: page.rfind(b"\n") + 1] or page
                # Twice as fast as `count`, since `replace` looks for its bytes with memchr.
                lines = len(page) - len(page.replace(b"\n", b""))
                if not page.endswith(b"\n"):
                    lines += 1
                self._offsets.append(offset + len(page))
                self._first_lines.append(len(self) + lines)

    def _page_of(self, number: int) -> int:
        return min(bisect_right(self._first_lines, number), len(self._offsets) - 1) - 1

    def _read(self, page: int) -> str:
        start, end = self._offsets[page : page + 2]
        try:
            with self.path.open("rb") as file:
                file.seek(start)
                return file.read(end - start).decode(errors="replace")
        except FileNotFoundError:  # Its job was deleted a moment ago.
            return ""
