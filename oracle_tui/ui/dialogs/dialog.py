"""The frame that every dialog has: a titled box over the dimmed window, and its keys."""

from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.containers import Vertical
from textual.screen import ModalScreen

from oracle_tui.ui.actions import EVERYWHERE, Action, actions
from oracle_tui.ui.widgets.key_hints import KeyHints
from oracle_tui.ui.widgets.labels import label
from oracle_tui.ui.window import Window

Result = TypeVar("Result")


class Dialog(ModalScreen[Result]):
    """Subclasses yield their widgets from `body`. Esc dismisses with None."""

    SHEET: ClassVar[str] = ""
    """Its file in `styles/`, without the ending."""
    BINDINGS = [*actions("dialog", Action("close", "escape", "Close", "close")), *EVERYWHERE]  # noqa: RUF012
    app: Window

    def __init__(self, title: str, *, large: bool = False) -> None:
        super().__init__(classes="-large" if large else "")
        self.add_class(self.app.width_class, update=False)
        self.app.use_sheet(self.SHEET)
        self._delayed_result: list[Result | None] = []
        """Holds the result, which can be None, while a dismissal waits."""
        self.frame = Vertical(classes="frame")
        self.frame.border_title = label(title)

    def compose(self) -> ComposeResult:
        with self.frame:
            yield from self.body()
            yield KeyHints()

    def body(self) -> ComposeResult:
        yield from ()

    def dismiss(self, result: Result | None = None) -> AwaitComplete:
        """Textual would close whichever screen is on top, so a covered dialog waits its turn."""
        if self.is_active:
            return super().dismiss(result)
        self._delayed_result = [result]
        return AwaitComplete()

    def on_screen_resume(self) -> None:
        if self._delayed_result:
            self.dismiss(self._delayed_result.pop())

    def action_close(self) -> None:
        self.dismiss(None)
