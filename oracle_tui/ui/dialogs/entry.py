"""Ask for a line of text, or for a pasted one."""

import os
from pathlib import Path

from textual.app import ComposeResult
from textual.widgets import Input, Static, TextArea

from oracle_tui.files import private_opener
from oracle_tui.ui.actions import GO_AHEAD, Action, actions
from oracle_tui.ui.dialogs.dialog import Dialog
from oracle_tui.ui.widgets.labels import hint
from oracle_tui.ui.window import Window
from oracle_tui.ui.workers import foreground


class LineEntry(Dialog[str]):
    BINDINGS = actions(
        "entry", Action("submit", f"enter,{GO_AHEAD}", "Use this text", "ok", priority=True)
    )

    def __init__(self, title: str, advice: str = "", value: str = "", effect: str = "") -> None:
        """With an `effect`, such as "export it", the text passes `Window.confirm_if_typed`."""
        super().__init__(title)
        self._title, self._advice, self._value, self._effect = title, advice, value, effect

    def body(self) -> ComposeResult:
        if self._advice:
            yield Static(hint(self._advice, ""), classes="prose")
        yield Input(self._value, compact=True)

    @foreground
    async def action_submit(self) -> None:
        text, effect = self.query_one(Input).value.strip(), self._effect
        if text and (not effect or await self.app.confirm_if_typed(self._title, text, effect)):
            self.dismiss(text)


class TextEntry(Dialog[str]):
    """A box to paste into. Enter accepts only a single word, such as an address, and asks first."""

    BINDINGS = actions(
        "box",
        Action("submit", GO_AHEAD, "Use this text", "use it", priority=True),
        Action("submit_word", "enter", "Use this address or path", priority=True),
    )

    def __init__(self, title: str, advice: str) -> None:
        super().__init__(title, large=True)
        self._title, self._advice = title, advice
        self._box = TextArea(highlight_cursor_line=False, classes="pane")
        self._box.cursor_blink = False

    def body(self) -> ComposeResult:
        yield Static(hint(self._advice, ""), classes="prose")
        yield self._box

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "submit_word" or len(self._box.text.split(maxsplit=1)) == 1

    def action_submit(self) -> None:
        if self._box.text.strip():
            self.dismiss(self._box.text)

    @foreground
    async def action_submit_word(self) -> None:
        if await self.app.confirm_if_typed(self._title, self._box.text, "use it"):
            self.action_submit()


class SearchBar(LineEntry):
    """An entry on the last line, which leaves the text in view."""

    def __init__(self) -> None:
        super().__init__("")

    def compose(self) -> ComposeResult:
        yield Input(placeholder="Search for…", compact=True)


def typed_path(text: str, project: Path) -> Path:
    """A path as people type it, or as a terminal quotes a dropped file."""
    return project / os.path.expanduser(text.strip("'\"").replace("\\ ", " "))  # noqa: PTH111


async def save_to_file(app: Window, text: str) -> None:
    entry = LineEntry("Save to a file", value="~/oracle-copy.md", effect="save it")
    if not (typed := await app.ask(entry)):
        return
    path = typed_path(typed, app.project)
    if path.exists() and not await app.confirm("Replace this file?", str(path), "replace it"):
        return
    with open(path, "w", encoding="utf-8", newline="", opener=private_opener) as file:
        file.write(text)
    app.notify(f"Saved {path}.")
