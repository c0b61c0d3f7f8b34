"""Choose one of many, filtering the list by typing."""

from collections.abc import Sequence
from typing import TypeVar

from textual import events
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Input

from oracle_tui.ui.actions import GO_AHEAD, Action, actions
from oracle_tui.ui.dialogs.dialog import Dialog
from oracle_tui.ui.themes import MUTED
from oracle_tui.ui.widgets.labels import hint, label, spread
from oracle_tui.ui.widgets.line_list import LineList
from oracle_tui.ui.window import Choice
from oracle_tui.ui.workers import foreground

Value = TypeVar("Value")
MOST_ROWS = 18
FRAME_ROWS = 10
"""What the margins, the field and the footer take."""


class ChoiceDialog(Dialog[Value]):
    BINDINGS = actions(
        "picker",
        Action("choose", f"enter,{GO_AHEAD}", "Choose this row", "choose", priority=True),
        Action("down", "down,ctrl+n,tab", "Next row", run="move(1)"),
        Action("up", "up,ctrl+p,shift+tab", "Previous row", run="move(-1)"),
        Action("page_down", "pagedown", "A page down", run="move(10)"),
        Action("page_up", "pageup", "A page up", run="move(-10)"),
    )

    def __init__(self, title: str, choices: Sequence[Choice[Value]], effect: str = "") -> None:
        super().__init__(title)
        self._title, self._choices, self._effect = title, choices, effect
        self._list: LineList[Choice[Value]] = LineList(_row, empty=hint("Nothing matches."))
        self._list.can_focus = False
        self._field = Input(placeholder="Type to filter", compact=True)

    def body(self) -> ComposeResult:
        yield self._field
        yield self._list

    def on_mount(self) -> None:
        self._list.set_items(self._choices, next((c for c in self._choices if c.current), None))

    def on_resize(self, event: events.Resize) -> None:
        self._list.styles.height = max(
            1, min(len(self._choices), event.size.height - FRAME_ROWS, MOST_ROWS)
        )

    def on_input_changed(self) -> None:
        words = self._field.value.casefold().split()
        matching = [
            choice
            for choice in self._choices
            if all(word in f"{choice.text} {choice.detail}".casefold() for word in words)
        ]
        self._list.set_items(matching, matching[0] if matching else None)

    @foreground
    async def on_line_list_selected(self, event: LineList.Selected) -> None:
        choice, effect = event.item, self._effect
        if not effect or await self.app.confirm_if_typed(self._title, choice.text, effect):
            self.dismiss(choice.value)

    def action_move(self, rows: int) -> None:
        self._list.action_move(rows)

    def action_choose(self) -> None:
        self._list.action_open()


def _row(choice: Choice[Value], width: int) -> Content:
    detail = label(choice.detail, MUTED).truncate(width // 2, ellipsis=True)
    return spread(label(choice.text), detail, width)
