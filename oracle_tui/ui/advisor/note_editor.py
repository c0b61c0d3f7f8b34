"""Reword a note before the agent gets it."""

from textual.app import ComposeResult
from textual.widgets import TextArea

from oracle_tui.ui.actions import Action, actions
from oracle_tui.ui.dialogs.dialog import Dialog
from oracle_tui.ui.workers import foreground


class NoteEditor(Dialog[str]):
    SHEET = "advisor"
    BINDINGS = actions("note", Action("send", "ctrl+s", "Send this note to the agent", "send"))

    def __init__(self, text: str) -> None:
        super().__init__("Edit the note")
        self._original = text
        self._field = TextArea(text, compact=True, highlight_cursor_line=False)

    def body(self) -> ComposeResult:
        yield self._field

    def on_mount(self) -> None:
        self._field.move_cursor(self._field.document.end)

    def action_send(self) -> None:
        if text := self._field.text.strip():
            self.dismiss(text)

    @foreground
    async def action_close(self) -> None:
        is_unchanged = self._field.text == self._original
        if is_unchanged or await self.app.confirm("Discard your changes?", yes="discard them"):
            self.dismiss(None)
