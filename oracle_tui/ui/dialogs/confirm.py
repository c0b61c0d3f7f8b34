"""A yes-or-no question. Only `y` says yes, so a stray Enter destroys nothing."""

import time

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from oracle_tui.ui.actions import Action, actions
from oracle_tui.ui.dialogs.dialog import Dialog
from oracle_tui.ui.widgets.labels import hint, label

SURPRISE_SECONDS = 1


class Confirm(Dialog[bool]):
    BINDINGS = actions(
        "confirm", Action("yes", "y", "Go ahead"), Action("no", "n,q", "Leave it", run="close")
    )

    def __init__(self, title: str, text: str, yes: str, *, unasked: bool = False) -> None:
        """One that appears `unasked` ignores a `y` that was meant for something else."""
        super().__init__(title)
        self._text, self._yes = text, yes
        self._deaf_until = time.monotonic() + SURPRISE_SECONDS * unasked

    def compose(self) -> ComposeResult:
        yes, no = self.app.key("confirm.yes"), self.app.key("confirm.no")
        with self.frame:
            yield VerticalScroll(Static(label(self._text)), classes="prose")
            yield Static(hint(f"`{yes}` {self._yes}  `{no}` no"), classes="answers")

    def action_yes(self) -> None:
        if time.monotonic() >= self._deaf_until:
            self.dismiss(True)
