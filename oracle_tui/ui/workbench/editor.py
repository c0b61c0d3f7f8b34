"""Edits one workbench file. What is not saved is kept as a draft, even through quitting."""

import asyncio
from pathlib import PurePath

from textual.app import ComposeResult
from textual.signal import Signal
from textual.timer import Timer
from textual.widgets import TextArea

from oracle_tui.errors import OracleError
from oracle_tui.text import printable
from oracle_tui.ui.actions import Action, actions
from oracle_tui.ui.dialogs.dialog import Dialog
from oracle_tui.ui.drafts import UnsavedEdit, edit_draft
from oracle_tui.ui.themes import MUTED
from oracle_tui.ui.widgets.labels import label
from oracle_tui.ui.workbench.diff_dialogs import EditConflict
from oracle_tui.ui.workers import background, foreground
from oracle_tui.workbench.folder import Workbench, display_path
from oracle_tui.workbench.merging import merge

DRAFT_DELAY = 0.5
LONGEST_HIGHLIGHTED = 100_000
LONGEST_EDITED = 1_000_000


class Editor(Dialog[None]):
    SHEET = "workbench"
    BINDINGS = actions(
        "editor",
        Action("save", "ctrl+s", "Save the file", "save"),
        Action("discard", "ctrl+r", "Drop the unsaved text, and load the file again", "revert"),
    )

    def __init__(self, bench: Workbench, name: str, line: int, files_changed: Signal[None]) -> None:
        super().__init__(display_path(name), large=True)
        self._bench, self._file, self._line = bench, name, line
        self._files_changed = files_changed
        self._on_disk = self._read()
        self._draft = edit_draft(bench, name)
        draft = self._draft.read_as(UnsavedEdit) or UnsavedEdit(self._on_disk, self._on_disk)
        self._base = draft.base
        """The version of the file that the text was made from."""
        self._timer: Timer | None = None
        language = "markdown" if len(draft.text) <= LONGEST_HIGHLIGHTED else None
        self._area = TextArea(draft.text, language=language, compact=True, show_line_numbers=True)

    def body(self) -> ComposeResult:
        yield self._area

    def on_mount(self) -> None:
        self._area.move_cursor((self._line, 0), center=True)
        self._files_changed.subscribe(self, lambda _: self._follow_disk())
        self._show_state()

    def on_unmount(self) -> None:
        self._keep_draft()

    def on_text_area_changed(self) -> None:
        if self._timer:
            self._timer.stop()
        self._timer = self.set_timer(DRAFT_DELAY, self._keep_draft)
        self._show_state()

    def action_close(self) -> None:
        self._keep_draft()
        if self._is_edited:
            self.notify("Not saved. Your text will be there when you edit this file again.")
        self.dismiss(None)

    @background
    async def _follow_disk(self) -> None:
        """Until the person has typed, the text follows the file."""
        self._on_disk = self._read()
        if not self._is_edited and self._on_disk != self._base:
            self._load(self._on_disk)
            self._area.history.clear()
        self._show_state()

    @foreground
    async def action_save(self) -> None:
        text = self._area.text
        while not await asyncio.to_thread(self._write_over, self._base, text):
            if not await self._resolve_conflict(text):
                break
        else:  # It was written.
            self._on_disk = self._base = text
        self._keep_draft()
        self._show_state()

    @foreground
    async def action_discard(self) -> None:
        if self._is_edited and await self.app.confirm("Drop your unsaved text?", yes="drop it"):
            self._on_disk = self._read()
            self._load(self._on_disk)

    @property
    def _is_edited(self) -> bool:
        return self._area.text != self._base

    def _read(self) -> str:
        text = self._bench.read(self._file)
        # The text area would pass control characters to the terminal, and split lines at others.
        is_plain = text == printable(text) and "\u2028" not in text and "\u2029" not in text
        if len(text) > LONGEST_EDITED or not is_plain:
            cause = "is too long" if is_plain else "holds control characters"
            raise OracleError(
                "not_editable",
                f"{display_path(self._file)} {cause}.",
                f"{self.app.key('workbench.edit_outside')} opens it in your own editor.",
            )
        return text

    async def _resolve_conflict(self, text: str) -> bool:
        """Ask what to do about a change on disk. True means to write `text` over it."""
        theirs = self._on_disk = self._read()
        choice = await self.app.ask(
            EditConflict(PurePath(self._file).name, self._base, text, theirs)
        )
        if choice == "theirs":
            self._load(theirs)
        elif choice == "merge":
            merged, fits = await asyncio.to_thread(merge, self._base, text, theirs)
            self._load(merged)
            advice = "Look it over" if fits else "Settle the lines marked <<<<<<<"
            self.notify(f"Merged. {advice}, then save.")
        if choice:
            self._base = theirs
        return choice == "mine"

    def _write_over(self, expected: str, text: str) -> bool:
        """Write `text`, unless the file no longer holds what it was made from."""
        with self._bench.writing():
            self._bench.update(self._file, lambda found: text if found == expected else found)
            return self._bench.read(self._file) == text

    def _load(self, text: str) -> None:
        """Replace the text as one edit, which undo takes back."""
        area, self._base = self._area, text
        cursor = area.cursor_location
        area.replace(text, (0, 0), area.document.end)
        area.move_cursor(area.clamp_visitable(cursor))

    def _keep_draft(self) -> None:
        text = self._area.text
        self._draft.save_as_json(None if text == self._base else UnsavedEdit(self._base, text))
        self._draft.flush()

    def _show_state(self) -> None:
        if self._on_disk != self._base:
            state = label("changed on disk; saving offers both versions", "$text-warning")
        else:
            state = label("unsaved", "$text-warning") if self._is_edited else label("saved", MUTED)
        self.frame.border_subtitle = state
