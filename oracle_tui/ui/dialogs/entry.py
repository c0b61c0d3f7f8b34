"""Ask for one line of text."""

from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.widgets import Input, Static

from oracle_tui.files import private_opener
from oracle_tui.ui.actions import Action, actions
from oracle_tui.ui.dialogs.dialog import Dialog
from oracle_tui.ui.widgets.labels import hint

if TYPE_CHECKING:
    from oracle_tui.ui.app import OracleApp


class LineEntry(Dialog[str]):
    BINDINGS = actions("entry", Action("submit", "enter", "Use this text", "ok", priority=True))

    def __init__(self, title: str, advice: str = "", value: str = "") -> None:
        super().__init__(title)
        self._advice, self._value = advice, value

    def body(self) -> ComposeResult:
        if self._advice:
            yield Static(hint(self._advice, ""), classes="prose")
        yield Input(self._value, compact=True)

    def action_submit(self) -> None:
        if text := self.query_one(Input).value.strip():
            self.dismiss(text)


class SearchBar(LineEntry):
    """An entry on the last line, which leaves the text in view."""

    def __init__(self) -> None:
        super().__init__("")

    def compose(self) -> ComposeResult:
        yield Input(placeholder="Search for…", compact=True)


def typed_path(text: str, project: Path) -> Path:
    """A path as people type it, or as a terminal quotes a dropped file."""
    return project / Path(text.strip("'\"").replace("\\ ", " ")).expanduser()


async def save_to_file(app: "OracleApp", text: str) -> None:
    if not (typed := await app.ask(LineEntry("Save to a file", value="~/oracle-copy.md"))):
        return
    path = typed_path(typed, app.project)
    if path.exists() and not await app.confirm("Replace this file?", str(path), "replace it"):
        return
    with open(path, "w", encoding="utf-8", newline="", opener=private_opener) as file:
        file.write(text)
    app.notify(f"Saved {path}.")
