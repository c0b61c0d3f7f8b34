"""The help and the palette: two views of the actions that work where the focus is."""

import textwrap
from itertools import groupby
from typing import Any, NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.content import Content
from textual.screen import Screen

from oracle_tui.ui.actions import Action, LiveAction, actions, live_actions
from oracle_tui.ui.dialogs.dialog import Dialog
from oracle_tui.ui.themes import FAINT, KEY, MUTED
from oracle_tui.ui.widgets.labels import heading, label, spread
from oracle_tui.ui.widgets.line_list import LineList
from oracle_tui.ui.window import Choice

MOVEMENT = ("list", "scroll", "picker")
KEYS_WIDTH = 11
FRAME_WIDTH = 5
NARROWEST_WITH_IDS = 80


class HelpRow(NamedTuple):
    text: Content
    action: LiveAction | None = None
    is_heading: bool = False

    @property
    def key(self) -> str | None:
        return self.action.id if self.action else None


class Help(Dialog[None]):
    BINDINGS = actions(
        "help",
        Action("run", "enter", "Run this action", "run it", priority=True),
        Action("close", "q,question_mark,f1", "Close the help"),
    )

    def __init__(self, screen: Screen[Any]) -> None:
        super().__init__("Keys", large=True)
        self._actions = _by_area(screen)
        self._list = LineList[HelpRow](
            _draw, lambda row: row.key, selectable=lambda row: bool(row.action)
        )

    def body(self) -> ComposeResult:
        yield self._list

    def on_mount(self) -> None:
        self.on_resize()

    def on_resize(self) -> None:
        room = max(KEYS_WIDTH, self.app.size.width - KEYS_WIDTH - FRAME_WIDTH)
        rows: list[HelpRow] = []
        for area, group in groupby(self._actions, lambda action: action.area):
            rows.append(HelpRow(label(area.replace("_", " ").capitalize()), is_heading=True))
            for action in group:
                keys = label(" ".join(action.keys[:2]), KEY) or label("palette", MUTED)
                keys = keys.pad_right(max(1, KEYS_WIDTH - len(keys)))
                first, *rest = textwrap.wrap(action.active.tooltip, room) or [""]
                rows.append(HelpRow(keys + label(first), action))
                rows += [HelpRow(label(" " * KEYS_WIDTH + line)) for line in rest]
        self._list.set_items(rows)

    @on(LineList.Selected)
    def action_run(self) -> None:
        if (row := self._list.current) and row.action:
            self.dismiss(None)
            self.app.call_later(row.action.run)


def palette(screen: Screen[Any]) -> list[Choice[LiveAction]]:
    return [
        Choice(action.active.tooltip, action, " ".join(action.keys[:1]))
        for action in _by_area(screen)
        if action.area not in MOVEMENT and action.id != "window.palette"
    ]


def _by_area(screen: Screen[Any]) -> list[LiveAction]:
    available = live_actions(screen)
    areas = [action.area for action in available]
    return sorted(available, key=lambda action: (action.area in MOVEMENT, areas.index(action.area)))


def _draw(row: HelpRow, width: int) -> Content:
    if row.is_heading:
        return heading(row.text.plain, label(""), width)
    action_id = label(row.key or "", FAINT)
    has_room = width >= max(NARROWEST_WITH_IDS, len(row.text) + len(action_id) + 1)
    return spread(row.text, action_id, width) if has_room else row.text
