"""Choosing which of an answer's patches to apply. Nothing is written without a yes."""

import asyncio

from textual import on
from textual.app import ComposeResult
from textual.containers import Container

from oracle_tui.answers.apply import AnswerPatches, Preview
from oracle_tui.answers.wording import change_title
from oracle_tui.errors import OracleError
from oracle_tui.jobs.job import Job
from oracle_tui.jobs.store import JobStore
from oracle_tui.text import count, one_line
from oracle_tui.ui.actions import GO_AHEAD, Action, actions
from oracle_tui.ui.apply.rows import Row, draw_row, rows_of, show_diff
from oracle_tui.ui.dialogs.dialog import Dialog
from oracle_tui.ui.reading.markdown_view import MarkdownView
from oracle_tui.ui.widgets.labels import hint, label
from oracle_tui.ui.widgets.line_list import LineList
from oracle_tui.ui.workers import foreground


class ApplyScreen(Dialog[None]):
    SHEET = "apply"
    BINDINGS = actions(
        "apply",
        Action("apply", f"enter,{GO_AHEAD}", "Apply what is ticked", "apply", priority=True),
        Action("tick", "space", "Take or leave this file or hunk", "tick"),
        Action("hand_over", "p", "Ask pi to make the changes that conflict", "to pi"),
        Action("undo", "u", "Take back the last apply of this answer", "undo"),
        Action("tick_all", "A", "Take or leave everything", "all"),
        Action("scroll_down", "J", "Scroll the diff down", run="scroll_diff(1)"),
        Action("scroll_up", "K", "Scroll the diff up", run="scroll_diff(-1)"),
        Action("close", "q", "Close"),
    )

    def __init__(self, store: JobStore, job: Job) -> None:
        super().__init__(f"Apply to {job.project.name}: {one_line(job.title, 60)}", large=True)
        self._patches = AnswerPatches(store, job)
        self._preview: Preview | None = None
        self._skipped: set[str] = set()
        self._can_undo = False
        self._lock = asyncio.Lock()
        """Keys wait for a reload, but clicks do not."""
        self._list = LineList[Row](
            lambda row, width: draw_row(row, self._skipped, width),
            lambda row: row.key,
            empty=hint("Reading the patches…"),
            classes="pane master",
        )
        self._diff = MarkdownView(classes="pane detail")

    def body(self) -> ComposeResult:
        yield Container(self._list, self._diff, classes="split")

    def on_mount(self) -> None:
        self._reload()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        pieces = self._preview.pieces if self._preview else []
        if action in ("apply", "tick", "tick_all"):
            return any(not piece.is_applied for piece in pieces)
        if action == "hand_over":
            return any(piece.conflict for piece in pieces)
        return action != "undo" or self._can_undo

    @on(LineList.Highlighted)
    def _show_current(self) -> None:
        if row := self._list.current:
            self._diff.border_title = label(change_title(row.change))
            show_diff(row, self._diff)

    @on(LineList.Selected)
    def action_tick(self) -> None:
        if row := self._list.current:
            self._toggle(row.open_ids)

    def action_tick_all(self) -> None:
        self._toggle({piece for row in self._list.items for piece in row.open_ids})

    def action_scroll_diff(self, direction: int) -> None:
        self._diff.scroll_relative(y=direction * self._diff.size.height // 2, animate=False)

    @foreground
    async def action_apply(self) -> None:
        async with self._lock:
            shown = self._preview
            if not shown or not shown.taken:
                self.app.notify("Nothing that fits is ticked.", severity="warning")
                return
            taken = count(len(shown.taken), "change")
            if conflicts := shown.conflicts():
                text = "\n".join(["These conflict, and would be left out:", *conflicts])
                if not await self.app.confirm(f"Apply only the {taken} that fit?", text, "apply"):
                    return
            elif not await self.app.confirm_if_typed(f"Apply {taken}?", yes="apply"):
                return
            try:
                await asyncio.to_thread(self._patches.apply, shown.without_conflicts())
            finally:
                await self._load()
            self.app.notify(f"Applied {taken}. {self.app.key('apply.undo')} takes it back.")

    @foreground
    async def action_undo(self) -> None:
        if not await self.app.confirm_if_typed("Take back the last apply?", yes="undo it"):
            return
        async with self._lock:
            paths = await asyncio.to_thread(self._patches.undo)
            await self._load()
            self.app.notify(f"Restored {count(len(paths), 'file')}.")

    @foreground
    async def action_hand_over(self) -> None:
        text = await asyncio.to_thread(self._patches.request_for_pi, set(self._skipped))
        if not await self.app.confirm_if_typed("Send this to pi?", text, "send it"):
            return
        await self.app.pi.call("prompt", {"text": text})
        self.app.notify("Asked pi to make the changes that are missing.")
        self.dismiss(None)

    def _toggle(self, pieces: set[str]) -> None:
        if pieces <= self._skipped:
            self._skipped = self._skipped - pieces
        else:
            self._skipped = self._skipped | pieces
        self._list.refresh()
        self._reload()

    @foreground
    async def _reload(self) -> None:
        """A later patch may build on an earlier one, so each tick can change what fits."""
        async with self._lock:
            try:
                if not self._preview or self._preview.skipped != self._skipped:
                    await self._load()
            except (OracleError, OSError):
                self.dismiss(None)
                raise

    async def _load(self) -> None:
        self._preview = preview = await asyncio.to_thread(self._patches.preview, set(self._skipped))
        self._can_undo = await asyncio.to_thread(self._patches.can_undo)
        conflicts = sum(bool(piece.conflict) for piece in preview.pieces)
        taken = f"{len(preview.taken)} of {count(len(preview.pieces), 'change')}"
        self._list.border_title = label(taken)
        self._list.border_subtitle = label(count(conflicts, "conflict") if conflicts else "")
        self._list.set_items(rows_of(preview))
        self._show_current()
        self.refresh_bindings()
