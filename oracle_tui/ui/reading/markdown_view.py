"""Markdown of any length, with the keys for its headings, code blocks and links."""

import re
from dataclasses import dataclass, replace
from typing import TypeVar

from textual import events
from textual.message import Message

from oracle_tui.text import one_line
from oracle_tui.ui import desktop
from oracle_tui.ui.actions import DECLARED, Action, actions
from oracle_tui.ui.reading.document_view import DocumentView
from oracle_tui.ui.window import Choice
from oracle_tui.ui.workers import foreground

Value = TypeVar("Value")
NEEDS = {"outline": "heading", "step_heading": "heading", "copy_code": "code", "links": "links"}
"""What a text has to hold for an action to be offered."""
HEADING_MARKS = re.compile(r"#|[=-][ \t]*$", re.MULTILINE)


class MarkdownView(DocumentView):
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

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return NEEDS.get(action) not in self.lacking and super().check_action(action, parameters)

    def on_click(self, event: events.Click) -> None:
        _, place = self.screen.get_widget_and_offset_at(event.screen_x, event.screen_y)
        if place is not None and not self.selected_text:
            for link in self.line(place.y).links:
                if link.start <= place.x < link.end:
                    self._open_link(link.target)

    @foreground
    async def action_outline(self) -> None:
        lines = self.walk(0, 1, HEADING_MARKS.search)
        headings = [(n, line) async for n, line in lines if line.heading]
        top = min((line.heading for _, line in headings), default=0)
        here = max((n for n, _ in headings if n <= self.top_line), default=None)
        choices = [
            Choice("  " * (line.heading - top) + one_line(line.text, 120), n, current=n == here)
            for n, line in headings
        ]
        if (number := await self._choose("Outline", choices, "headings")) is not None:
            self.go_to(number)

    @foreground
    async def action_step_heading(self, step: int) -> None:
        async for number, line in self.walk(self.top_line + step, step, HEADING_MARKS.search):
            if line.heading:
                self.go_to(number)
                break

    @foreground
    async def action_copy_code(self) -> None:
        ends = {line.code: n async for n, line in self.walk(0, 1) if line.code}
        here = next((block for block, end in ends.items() if end >= self.top_line), None)
        choices = [
            Choice(one_line(block.text), block, block.summary, block is here) for block in ends
        ]
        only = choices[0].value if len(choices) == 1 else None
        if block := only or await self._choose("Copy a code block", choices, "code blocks"):
            self.app.copy(block.text, "the code block")

    @foreground
    async def action_links(self) -> None:
        links = [(n, link.target) async for n, line in self.walk(0, 1) for link in line.links]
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


class QuietView(MarkdownView):
    """A Markdown view whose keys work but stay out of the footer."""

    BINDINGS = [  # noqa: RUF012
        replace(DECLARED[f"reader.{name}"], show=False)
        for name in ("search", "outline", "copy_code", "links")
    ]
