"""The help and the palette: two views of the actions that work where the focus is."""

from itertools import groupby
from typing import Any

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
ROOM_FOR_IDS = 80


class Help(Dialog[None]):
    BINDINGS = actions("help", Action("close", "q,question_mark,f1", "Close the help"))

    def __init__(self, screen: Screen[Any]) -> None:
        super().__init__("Keys", large=True)
        self._rows: list[Offer | str] = []
        for area, group in groupby(_by_area(screen), lambda offer: offer.area):
            self._rows += ["", area.replace("_", " ").capitalize(), *group]

    def body(self) -> ComposeResult:
        rows: LineList[Offer | str] = LineList(_row, id, selectable=lambda row: type(row) is Offer)
        rows.set_items(self._rows[1:])
        yield rows

    def on_line_list_selected(self, event: LineList.Selected) -> None:
        self.dismiss(None)
        self.app.call_later(event.item.run)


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


def _row(row: Offer | str, width: int) -> Content:
    if isinstance(row, str):
        return label(row, "bold $text-primary")
    text = label(f"{' '.join(row.keys[:2]):<10} ", KEY) + label(row.active.tooltip)
    return spread(text, label(row.id if width >= ROOM_FOR_IDS else "", FAINT), width)
