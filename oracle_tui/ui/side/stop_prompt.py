"""The question that closing the overlay raises while an answer is on its way."""

from textual import events
from textual.app import ComposeResult
from textual.widgets import Static

from oracle_tui.ui.dialogs.dialog import Dialog
from oracle_tui.ui.widgets.labels import hint


class StopPrompt(Dialog[bool]):
    def __init__(self) -> None:
        super().__init__("The side agent is still running")

    def compose(self) -> ComposeResult:
        with self.frame:
            advice = "`esc` or `q` again aborts it and closes.\nAny other key carries on."
            yield Static(hint(advice, ""), classes="prose")

    def on_key(self, event: events.Key) -> None:
        event.stop()
        event.prevent_default()
        if self.is_active:
            self.dismiss(event.key in ("escape", "q"))
