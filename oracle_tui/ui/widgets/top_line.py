"""The first line: the tabs, and what needs the user."""

from typing import TYPE_CHECKING

from textual.content import Content
from textual.reactive import reactive
from textual.widget import Widget

if TYPE_CHECKING:
    from oracle_tui.ui.app import OracleApp


class TopLine(Widget):
    current = reactive("")
    app: "OracleApp"

    def __init__(self, tabs: dict[str, str]) -> None:
        super().__init__()
        self._tabs = tabs

    def render(self) -> Content:
        return Content(" oracle  " + "  ".join(self._tabs.values()))
