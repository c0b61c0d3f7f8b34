"""Markdown of any length, whole or streaming, drawn by the line."""

import asyncio
import time
from dataclasses import dataclass, replace
from itertools import chain
from typing import TypeVar

from textual import events
from textual.content import Span
from textual.message import Message

from oracle_tui.text import one_line, printable
from oracle_tui.ui import desktop
from oracle_tui.ui.actions import DECLARED, Action, actions
from oracle_tui.ui.reading import code
from oracle_tui.ui.reading.document import Bookmark, Document, Part
from oracle_tui.ui.reading.lines import Decoration, Line, MentionFinder, PlacedRow
from oracle_tui.ui.reading.reader import Reader
from oracle_tui.ui.reading.source import Source
from oracle_tui.ui.window import Choice
from oracle_tui.ui.workers import background, foreground

Value = TypeVar("Value")
SLICE_SECONDS = 0.004
"""Seconds of laying out between two turns of the event loop."""
FRAME_SECONDS = 1 / 30


class MarkdownView(Reader):
    """Shows Markdown and notes in the order given. Laying out goes on in the background."""

    BINDINGS = actions(
        "reader",
        Action("outline", "t", "Jump to a heading", "outline"),
        Action("next_heading", "right_curly_bracket", "Next heading", run="step_heading(1)"),
        Action(
            "previous_heading", "left_curly_bracket", "Previous heading", run="step_heading(-1)"
        ),
        Action("copy_code", "c", "Copy one code block", "copy code"),
        Action("links", "e", "Open a file reference or a link", "open"),
    )

    @dataclass
    class MentionOpened(Message):
        target: object

    def __init__(
        self, *, follow: bool = False, id: str | None = None, classes: str | None = None
    ) -> None:
        super().__init__(follow=follow, id=id, classes=classes)
        self._follows = follow
        self._document = Document(width=0)
        self._has_work = asyncio.Event()
        self._languages = set(code.lexers)

    @property
    def is_settled(self) -> bool:
        """Whether all the text so far has been laid out."""
        return not self._has_work.is_set()

    @property
    def lines(self) -> list[Line]:
        return self._document.lines

    @property
    def line_count(self) -> int:
        return len(self.lines)

    def clear(self) -> None:
        self._document = Document(self._document.width)
        self.scroll_y = self.scroll_target_y = 0
        self.is_following = self._follows
        self.reset()
        self._has_work.set()

    def add(self, markdown: str, find_mentions: MentionFinder = lambda _: ()) -> None:
        """Start a document of its own below the rest, which `append` then continues."""
        self._queue(Source(markdown, find_mentions))

    def append(self, markdown: str) -> None:
        """Continue the last document; after a note, start one."""
        if source := self._document.open:
            source.append(markdown)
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
        self._queue([*lines, Line()] if gap else lines)

    def bookmark(self, number: int | None = None) -> None:
        """Scroll to a line once it is laid out: by default, the next one to be added."""
        if number is None:
            self._queue(Bookmark())
        else:
            self._document.bookmark = number

    def line(self, number: int) -> Line:
        line = self.lines[number]
        if line.code and line.code.language not in self._languages:
            self._languages.add(line.code.language)
            self._colour(line.code.language)
        return line

    def row_at(self, y: int) -> PlacedRow | None:
        return self._document.row(y + self.scroll_offset.y)

    def position_of(self, number: int) -> int:
        return self._document.start_of(number)

    async def find_line(self, text: str, start: int, step: int) -> int | None:
        def first_match(*parts: range) -> int | None:
            return next((n for n in chain(*parts) if wanted in self.lines[n].text.lower()), None)

        wanted = text.lower()
        if step > 0 and (early := first_match(range(start, len(self.lines)))) is not None:
            return early
        await self._laid_out()
        total = len(self.lines)
        if step > 0:
            return first_match(range(start, total), range(total))
        return first_match(range(min(start, total - 1), -1, -1), range(total - 1, -1, -1))

    def on_mount(self) -> None:
        self._keep_laying_out()

    def on_resize(self) -> None:
        if self.text_width != self._document.width:
            top, self._document.width = self.top_line, self.text_width
            self._show_from(0)
            if not self.is_following:
                self.go_to(top)
        self._keep_place()

    def on_click(self, event: events.Click) -> None:
        _, place = self.screen.get_widget_and_offset_at(event.screen_x, event.screen_y)
        if place is not None and place.y < len(self.lines) and not self.selected_text:
            for link in self.lines[place.y].links:
                if link.start <= place.x < link.end:
                    self._open_link(link.target)

    @foreground
    async def action_outline(self) -> None:
        await self._laid_out()
        headings = [(n, line) for n, line in enumerate(self.lines) if line.heading]
        top = min((line.heading for _, line in headings), default=0)
        here = max((n for n, _ in headings if n <= self.top_line), default=None)
        choices = [
            Choice("  " * (line.heading - top) + one_line(line.text, 120), n, current=n == here)
            for n, line in headings
        ]
        if (number := await self._choose("Outline", choices, "headings")) is not None:
            self.go_to(number)

    def action_step_heading(self, step: int) -> None:
        numbers = range(self.top_line + step, len(self.lines) if step > 0 else -1, step)
        if (number := next((n for n in numbers if self.lines[n].heading), None)) is not None:
            self.go_to(number)

    @foreground
    async def action_copy_code(self) -> None:
        await self._laid_out()
        ends = {line.code: n for n, line in enumerate(self.lines) if line.code}
        here = next((block for block, end in ends.items() if end >= self.top_line), None)
        choices = [
            Choice(one_line(block.text), block, block.summary, block is here) for block in ends
        ]
        only = choices[0].value if len(choices) == 1 else None
        if block := only or await self._choose("Copy a code block", choices, "code blocks"):
            self.app.copy(block.text, "the code block")

    @foreground
    async def action_links(self) -> None:
        await self._laid_out()
        links = [(n, link.target) for n, line in enumerate(self.lines) for link in line.links]
        here = next((target for n, target in links if n >= self.top_line), None)
        targets = dict.fromkeys(target for _, target in links)
        choices = [Choice(str(target), target, current=target == here) for target in targets]
        if target := await self._choose("Open", choices, "file references or links"):
            self._open_link(target)

    async def _choose(self, title: str, choices: list[Choice[Value]], what: str) -> Value | None:
        if choices:
            return await self.app.choose(title, choices)
        self.notify(f"This text has no {what}.", timeout=2)
        return None

    @foreground
    async def _open_link(self, target: object) -> None:
        if not isinstance(target, str):
            self.post_message(self.MentionOpened(target))
        # A link's words can say anything, so the address is shown first.
        elif await self.app.confirm("Open this address?", target, "open it"):
            desktop.open_outside(target)

    @background
    async def _colour(self, language: str) -> None:
        await asyncio.to_thread(code.load_lexer, language)
        self.repaint()

    async def _laid_out(self) -> None:
        while not self.is_settled:
            await asyncio.sleep(FRAME_SECONDS)

    def _queue(self, part: Part) -> None:
        self._document.add(part)
        self._has_work.set()

    @background
    async def _keep_laying_out(self) -> None:
        while await self._has_work.wait():
            document, deadline = self._document, time.monotonic() + SLICE_SECONDS
            changed_from = document.final
            while (has_more := document.advance()) and time.monotonic() < deadline:
                pass
            if not has_more:
                self._has_work.clear()
            self._show_from(changed_from)
            self._keep_place()
            # A real pause, not sleep(0): a key passes through many tasks, and each needs a turn.
            await asyncio.sleep(SLICE_SECONDS / 2 if has_more else FRAME_SECONDS)

    def _show_from(self, first: int) -> None:
        self._document.measure(first)
        self.set_height(self._document.height)
        if self.position_of(first) <= self.scroll_offset.y + self.size.height:
            self.repaint()
        else:
            self._strips.clear()

    def _keep_place(self) -> None:
        self.keep_following()
        if (bookmark := self._document.bookmark) is None or not self._document.width:
            return
        if self.is_settled or self.position_of(bookmark) <= self.max_scroll_y:
            self.go_to(bookmark)
            self._document.bookmark = None


class QuietView(MarkdownView):
    """A Markdown view whose keys work but stay out of the footer."""

    BINDINGS = [  # noqa: RUF012
        replace(DECLARED[f"reader.{name}"], show=False)
        for name in ("search", "outline", "copy_code", "links")
    ]
