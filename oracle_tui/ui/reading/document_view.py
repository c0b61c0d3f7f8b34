"""Draws a `Document`, and lays it out in the background, starting with what is in view."""

import asyncio
import re
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from time import monotonic

from textual.content import Span

from oracle_tui.text import printable
from oracle_tui.ui.reading import code
from oracle_tui.ui.reading.document import FEATURES, SECTION_LINES, Document, Place
from oracle_tui.ui.reading.lines import Decoration, Line, MentionFinder, PlacedRow
from oracle_tui.ui.reading.reader import Reader
from oracle_tui.ui.reading.source import CodeSource, Source, sources
from oracle_tui.ui.workers import background

SLICE_SECONDS = 0.004
"""Seconds of laying out between two turns of the event loop."""
LONGEST_WAIT_SECONDS = 0.1
"""The same, for rows that are in view."""
FRAME_SECONDS = 1 / 30
MOST_LAID_OUT_UNASKED = 600_000
"""Of a text with more characters, only what is looked at gets laid out."""
USUAL_WIDTH = 80


class DocumentView(Reader):
    """Shows Markdown, whole or streaming, and notes, in the order given."""

    def __init__(
        self, *, follow: bool = False, id: str | None = None, classes: str | None = None
    ) -> None:
        super().__init__(follow=follow, id=id, classes=classes)
        self._follows = follow
        self._document = Document(USUAL_WIDTH)
        self._open: Source | None = None
        """The Markdown that may still grow."""
        self._wanted_place: Place | None = None
        """Where to be once that part is laid out, unless the user scrolls first."""
        self._is_adjusting = False
        self.lacking: set[str] = set()
        """Which of `FEATURES` the text is known to have none of."""
        self._has_work = asyncio.Event()
        self._languages = set(code.lexers)

    @property
    def is_settled(self) -> bool:
        """Whether there is nothing to lay out for now."""
        return not self._has_work.is_set()

    @property
    def lines(self) -> list[Line]:
        """Those that have been laid out."""
        return [line for section in self._document.sections for line in section.lines]

    @property
    def place(self) -> Place:
        """Where the view is. It holds for the same text, whenever that is shown again."""
        return self._wanted_place or self._document.place_at(self.scroll_offset.y, self.size.height)

    @place.setter
    def place(self, place: Place) -> None:
        self._wanted_place, self.is_following = place, False
        self._has_work.set()

    @property
    def end(self) -> Place:
        """The place of whatever is added next."""
        return Place(self._document.end + (SECTION_LINES if self._open else 0))

    def clear(self) -> None:
        self._document, self._open = Document(self._document.width), None
        self.scroll_y = self.scroll_target_y = 0
        self.is_following, self._wanted_place = self._follows, None
        self.reset()
        self._has_work.set()

    def add(self, markdown: str, find_mentions: MentionFinder = lambda _: ()) -> None:
        """Start a document of its own below the rest, which `append` then continues."""
        self.add_sources(list(sources(markdown, find_mentions)))

    def add_sources(self, parts: Sequence[Source | CodeSource]) -> None:
        """Like `add`, for a text that a thread has split already."""
        self._close_markdown()
        for part in parts:
            self._document.add(part)
            self._open = part if isinstance(part, Source) else None

    def add_lines(self, lines: list[Line]) -> None:
        self._close_markdown()
        self._document.add(lines)

    def append(self, markdown: str) -> None:
        """Continue the last document; after a note, start one."""
        if self._open:
            self._open.append(markdown)
            self._document.sections[-1].has_unread = True
            self._has_work.set()
        else:
            self.add(markdown)

    def note(
        self, text: str, style: str = "", *, bar: str = "", heading: int = 0, gap: bool = True
    ) -> None:
        """Add literal text, such as a question or a tool call. `bar` colours a line beside it."""
        margin = (Decoration("▌ ", bar),) if bar else ()
        texts = printable(text).replace("\r", "").split("\n")
        lines = [Line(t, [Span(0, len(t), style)] if style else (), margin=margin) for t in texts]
        lines[0].heading = heading
        self.add_lines([*lines, Line()] if gap else lines)

    def line(self, number: int) -> Line:
        line = self._document.line(number)
        if line.code and line.code.language not in self._languages:
            self._languages.add(line.code.language)
            self._colour(line.code.language)
        return line

    def row_at(self, y: int) -> PlacedRow | None:
        return self._document.row(y + self.scroll_offset.y)

    def numbers_from(self, start: int, step: int) -> Iterator[int]:
        # Laying out a section above the view must not move the view.
        self._wanted_place = None if self.is_following else self.place
        self._has_work.set()
        return self._document.numbers_from(start, step)

    def go_to(self, number: int, context: int = 0) -> None:
        self.place = Place(number, -context)
        self._lay_out()

    def keep_following(self) -> None:
        self._lay_out()

    async def find_line(self, text: str, start: int, step: int) -> int | None:
        wanted = text.lower()
        words = re.findall(r"[^\W_]+", wanted)

        def may_match(markdown: str) -> bool:
            return all(map(markdown.lower().__contains__, words))

        for first in (start, 0 if step > 0 else self._document.end):
            async for number, line in self.walk(first, step, may_match):
                if wanted in line.text.lower():
                    return number
        return None

    def on_mount(self) -> None:
        self._keep_laying_out()

    def on_resize(self) -> None:
        if self.text_width not in (0, self._document.width):
            self._wanted_place = None if self.is_following else Place(self.place.line)
            self._document.set_width(self.text_width)
        self._lay_out()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        was_following = self.is_following
        super().watch_scroll_y(old_value, new_value)
        if self._is_adjusting:
            self.is_following = was_following
        else:
            self._wanted_place = None
            self._has_work.set()

    @background
    async def _colour(self, language: str) -> None:
        await asyncio.to_thread(code.load_lexer, language)
        self.repaint()

    async def walk(
        self, start: int, step: int, is_wanted: Callable[[str], object] = bool
    ) -> AsyncIterator[tuple[int, Line]]:
        """The lines from `start` on. Markdown that `is_wanted` rules out is not even laid out."""
        document = self._document
        for index in document.indexes_from(start, step):
            section = document.sections[index]
            if section.source and section.has_unread and not is_wanted(section.source.text):
                continue
            while not section.is_ready and document is self._document:
                self._lay_out(index)
                await asyncio.sleep(0)
            if document is not self._document:
                return
            for number in document.numbers_in(index, start, step):
                yield number, document.line(number)

    def _note_what_is_lacking(self) -> None:
        document = self._document
        lacking = set() if document.unready() is not None else set(FEATURES) - document.holds
        if lacking != self.lacking:
            self.lacking = lacking
            self.refresh_bindings()

    def _close_markdown(self) -> None:
        if self._open:
            self._document.add([Line()])
        self._open = None
        self._has_work.set()

    @background
    async def _keep_laying_out(self) -> None:
        while await self._has_work.wait():
            self._lay_out()
            # A real pause, not sleep(0): a key passes through many tasks, and each needs a turn.
            await asyncio.sleep(FRAME_SECONDS if self.is_settled else SLICE_SECONDS / 2)

    def _lay_out(self, section: int | None = None) -> None:
        """Work for a moment, on what is in view first, and keep the view on the same text."""
        document, place, rows, started = self._document, self.place, self.size.height, monotonic()

        def top() -> int:
            last = max(0, document.height - rows)
            return last if self.is_following else max(0, min(document.position_of(place), last))

        def next_in_view() -> int | None:
            if not self.is_following and document.has_yet_to_reach(place.line):
                return place.line // SECTION_LINES
            return document.unready(top(), top() + rows)

        def next_out_of_view() -> int | None:
            if section is not None:
                return None if document.sections[section].is_ready else section
            if (near := document.unready(top() - 2 * rows, top() + 3 * rows)) is not None:
                return near
            return document.unready() if document.characters <= MOST_LAID_OUT_UNASKED else None

        def work(next_section: Callable[[], int | None], seconds: float) -> bool:
            """Whether it got to the end in time."""
            while (index := next_section()) is not None and monotonic() < started + seconds:
                document.advance(index)
            return index is None

        has_changed = next_in_view() is not None
        is_drawable = work(next_in_view, LONGEST_WAIT_SECONDS)
        is_done = is_drawable and work(next_out_of_view, SLICE_SECONDS) and section is None
        if is_drawable and rows:
            self._wanted_place = None
        self._is_adjusting = True
        self.set_height(document.height)
        self.scroll_y = self.scroll_target_y = top()
        self._is_adjusting = False
        if has_changed:
            self.repaint()
        if is_done:
            self._has_work.clear()
            self._note_what_is_lacking()
        else:
            self._has_work.set()
