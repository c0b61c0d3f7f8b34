"""A yes-or-no question. Only a chord or a click says yes, so no typed words can."""

import time

from textual import events
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.style import Style
from textual.widgets import Static

from oracle_tui.ui.actions import Action, actions, spelled_out
from oracle_tui.ui.dialogs.dialog import Dialog
from oracle_tui.ui.widgets.labels import key_hint, label

TYPING_PAUSE_SECONDS = 1


class Confirm(Dialog[bool]):
    BINDINGS = actions(
        "confirm",
        Action("yes", "ctrl+y,y,enter", "Go ahead"),
        Action("no", "n,q", "Leave it", run="close"),
        Action("down", "j", "A line down", run="scroll(1)"),
        Action("up", "k", "A line up", run="scroll(-1)"),
        Action("page_down", "space", "A page down", run="scroll(10)"),
        Action("page_up", "b", "A page up", run="scroll(-10)"),
    )

    def __init__(self, title: str, text: str, yes: str, *, unasked: bool = False) -> None:
        """One that the user did not ask for takes no answer until the user has stopped typing."""
        super().__init__(title)
        self._text, self._yes = text, yes
        self._ignores_keys_until = time.monotonic() + TYPING_PAUSE_SECONDS if unasked else 0

    def compose(self) -> ComposeResult:
        yes, no = spelled_out(self.app.key("confirm.yes")), self.app.key("dialog.close")
        answers = (
            key_hint(key, words).stylize(Style.from_meta({"@click": f"screen.{action}"}))
            for key, words, action in ((yes, self._yes, "yes"), (no, "no", "close"))
        )
        with self.frame:
            text = VerticalScroll(Static(label(self._text)), classes="prose")
            text.display = bool(self._text)
            yield text
            line = Static(Content("  ").join(answers), classes="answers")
            line.auto_links = False
            yield line

    def on_key(self, event: events.Key) -> None:
        if time.monotonic() < self._ignores_keys_until:
            event.stop()
            if event.key not in ("ctrl+y", "n"):  # Repeating an early answer must work in the end.
                self._ignores_keys_until = time.monotonic() + TYPING_PAUSE_SECONDS

    def action_yes(self) -> None:
        if self.app.is_deliberate:
            self.dismiss(True)
        else:
            key = spelled_out(self.app.key("confirm.yes"))
            self.frame.border_subtitle = label(f"only {key} says yes", "bold $text-warning")

    def action_scroll(self, rows: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=rows, animate=False)
