"""The help and the palette: two views of the actions that work where the focus is."""

import textwrap
from itertools import groupby
from typing import Any, NamedTuple

from textual.app import ComposeResult
from textual.content import Content
from textual.screen import Screen

from oracle_tui.ui.actions import Action, Offer, actions, offers
from oracle_tui.ui.dialogs.dialog import Dialog
from oracle_tui.ui.dialogs.picker import Choice
from oracle_tui.ui.themes import FAINT, KEY
from oracle_tui.ui.widgets.labels import label, spread
from oracle_tui.ui.widgets.line_list import LineList

MOVEMENT = ("list", "scroll", "picker")
HEADING = "bold $text-primary"
KEYS_WIDTH = 11
FRAME_WIDTH = 5
ROOM_FOR_IDS = 80


class Row(NamedTuple):
    text: Content
    offer: Offer | None = None

    @property
    def key(self) -> str | None:
        return self.offer.id if self.offer else None


class Help(Dialog[None]):
    BINDINGS = actions("help", Action("close", "q,question_mark,f1", "Close the help"))

    def __init__(self, screen: Screen[Any]) -> None:
        super().__init__("Keys", large=True)
        self._offers = _by_area(screen)
        self._list = LineList[Row](
            _draw, lambda row: row.key, selectable=lambda row: bool(row.offer)
        )

    def body(self) -> ComposeResult:
        yield self._list

    def on_mount(self) -> None:
        self.on_resize()

    def on_resize(self) -> None:
        room = max(KEYS_WIDTH, self.app.size.width - KEYS_WIDTH - FRAME_WIDTH)
        rows: list[Row] = []
        for area, group in groupby(self._offers, lambda offer: offer.area):
            rows += [Row(label("")), Row(label(area.replace("_", " ").capitalize(), HEADING))]
            for offer in group:
                keys = label(f"{' '.join(offer.keys[:2])} ".ljust(KEYS_WIDTH), KEY)
                first, *rest = textwrap.wrap(offer.active.tooltip, room) or [""]
                rows.append(Row(keys + label(first), offer))
                rows += [Row(label(" " * KEYS_WIDTH + line)) for line in rest]
        self._list.set_items(rows[1:])

    def on_line_list_selected(self, event: LineList.Selected) -> None:
        self.dismiss(None)
        self.app.call_later(event.item.offer.run)


def palette(screen: Screen[Any]) -> list[Choice[Offer]]:
    return [
        Choice(offer.active.tooltip, offer, " ".join(offer.keys[:1]))
        for offer in _by_area(screen)
        if offer.area not in MOVEMENT and offer.id != "window.palette"
    ]


def _by_area(screen: Screen[Any]) -> list[Offer]:
    available = offers(screen)
    areas = [offer.area for offer in available]
    return sorted(available, key=lambda offer: (offer.area in MOVEMENT, areas.index(offer.area)))


def _draw(row: Row, width: int) -> Content:
    action_id = label(row.key or "", FAINT)
    has_room = width >= max(ROOM_FOR_IDS, len(row.text) + len(action_id) + 1)
    return spread(row.text, action_id, width) if has_room else row.text
