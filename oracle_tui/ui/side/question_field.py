"""The line on which a side question is typed."""

from textual import events
from textual.widgets import Input

from oracle_tui.text import printable
from oracle_tui.ui.actions import Action, actions


class QuestionField(Input):
    BINDINGS = actions("side", Action("ask", "enter", "Ask the question", "ask", run="submit"))

    def __init__(self) -> None:
        super().__init__(compact=True, select_on_focus=False)
        self.cursor_blink = False

    def on_paste(self, event: events.Paste) -> None:
        """Keep every line of a pasted traceback, where `Input` would keep only the first."""
        event.prevent_default()
        event.stop()
        self.replace(printable(" ".join(event.text.splitlines())), *self.selection)
