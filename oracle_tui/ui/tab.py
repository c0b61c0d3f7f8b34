"""What the window's tabs have in common."""

from typing import TYPE_CHECKING, ClassVar

from textual.widget import Widget

if TYPE_CHECKING:
    from oracle_tui.ui.app import OracleApp


class Tab(Widget):
    """Imported and mounted when first shown; it then stays mounted, hidden behind the others."""

    SHEET: ClassVar[str] = ""
    """Its file in `styles/`, without the ending."""
    app: "OracleApp"

    def __init__(self) -> None:
        super().__init__()
        self.app.use_sheet(self.SHEET)

    def enter(self) -> None:
        """Take the focus, each time that the tab is switched to."""
        if widgets := [widget for widget in self.query(Widget) if widget.focusable]:
            widgets[0].focus()
