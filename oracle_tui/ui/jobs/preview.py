"""A look at one saved file."""

import re
from pathlib import Path

import aiofiles
from textual.app import ComposeResult

from oracle_tui.text import decoded, fenced, size
from oracle_tui.ui import desktop
from oracle_tui.ui.actions import Action, actions
from oracle_tui.ui.dialogs.dialog import Dialog
from oracle_tui.ui.reading.markdown_view import QuietView
from oracle_tui.ui.workers import background, foreground

LARGEST_PREVIEW = 1024 * 1024


class FilePreview(Dialog[None]):
    BINDINGS = actions(
        "preview",
        Action("edit", "e", "Open the file in $EDITOR", "edit", priority=True),
        Action("open", "o", "Open the file in the desktop's own program", "open"),
        Action("copy_path", "y", "Copy the file's path", "copy path"),
        Action("close", "q", "Close the preview"),
    )

    def __init__(self, path: Path) -> None:
        super().__init__(path.name, large=True)
        self._path = path

    def body(self) -> ComposeResult:
        yield QuietView()

    @background
    async def on_mount(self) -> None:
        view, total = self.query_one(QuietView), self._path.stat().st_size
        async with aiofiles.open(self._path, "rb") as file:
            content = await file.read(LARGEST_PREVIEW)
        if b"\0" in content:
            view.note(f"This is not text. It holds {size(total)}, at:\n\n{self._path}")
            return
        if total > len(content):
            view.note(f"The first {size(len(content))} of {size(total)}.", "$text-warning")
        text = decoded(content)
        if self._path.suffix.lower() != ".md":
            text = fenced(text.removesuffix("\n"), re.sub(r"\W", "", self._path.suffix))
        view.add(text)

    @foreground
    async def action_edit(self) -> None:
        self.app.edit(self._path)

    @foreground
    async def action_open(self) -> None:
        warning = f"{self._path.name} came from the site. Opening it may run what is in it."
        if await self.app.confirm("Open this file?", warning, "open it"):
            desktop.open_outside(str(self._path))

    def action_copy_path(self) -> None:
        self.app.copy(str(self._path), "the path")
