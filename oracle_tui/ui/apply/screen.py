"""Choosing which of an answer's patches to apply. Nothing is written without a yes."""

import asyncio

from textual import on
from textual.app import ComposeResult
from textual.containers import Container

from oracle_tui.answers.apply import AnswerPatches, Preview
from oracle_tui.answers.patcher import Decisions
from oracle_tui.answers.pieces import Piece
from oracle_tui.answers.project_tests import save_command, saved_command
from oracle_tui.errors import OracleError
from oracle_tui.jobs.job import Job
from oracle_tui.jobs.store import JobStore
from oracle_tui.text import count, one_line
from oracle_tui.ui.actions import GO_AHEAD, Action, actions
from oracle_tui.ui.apply.rows import ChangeRow, draw_row, is_ticked, rows_of, show_diff
from oracle_tui.ui.apply.run_screen import RunScreen
from oracle_tui.ui.dialogs.dialog import Dialog
from oracle_tui.ui.dialogs.entry import LineEntry
from oracle_tui.ui.reading.markdown_view import MarkdownView
from oracle_tui.ui.widgets.labels import hint, label
from oracle_tui.ui.widgets.line_list import LineList
from oracle_tui.ui.workers import foreground


class ApplyScreen(Dialog[str]):
    """Its result, if any, is a failure of the tests that the user wants to send back."""

    SHEET = "apply"
    BINDINGS = actions(
        "apply",
        Action("apply", f"enter,{GO_AHEAD}", "Apply what is ticked", "apply", priority=True),
        Action("test", "t", "Run the project's tests", "test"),
        Action("undo", "u", "Take back the last apply of this answer", "undo"),
        Action("tick", "space", "Take or leave this file or hunk", "tick"),
        Action("hand_over", "p", "Ask pi to make the changes that conflict", "to pi"),
        Action("tick_all", "A", "Take or leave everything", "all"),
        Action("change_command", "T", "Change the project's test command, and run it"),
        Action("scroll_down", "J", "Scroll the diff down", run="scroll_diff(1)"),
        Action("scroll_up", "K", "Scroll the diff up", run="scroll_diff(-1)"),
        Action("close", "q", "Close"),
    )

    def __init__(self, store: JobStore, job: Job) -> None:
        super().__init__(f"Apply to {job.project.name}: {one_line(job.title, 60)}", large=True)
        self._patches = AnswerPatches(store, job)
        self._preview: Preview | None = None
        self._skipped: set[str] = set()
        self._accepted: set[str] = set()
        self._can_undo = False
        self._lock = asyncio.Lock()
        """Keys wait for a reload, but clicks do not."""
        self._list = LineList[ChangeRow](
            draw_row,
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
            return any(row.open_pieces for row in self._list.items)
        if action == "hand_over":
            return any(piece.conflict and not piece.is_optional for piece in pieces)
        if action in ("test", "change_command"):
            return self._can_undo or any(piece.is_applied for piece in pieces)
        return action != "undo" or self._can_undo

    @on(LineList.Highlighted)
    def _show_current(self) -> None:
        if row := self._list.current:
            self._diff.border_title = label(row.change.title)
            show_diff(row, self._diff)

    @on(LineList.Selected)
    def action_tick(self) -> None:
        if row := self._list.current:
            self._toggle(row.open_pieces, says_yes=True)

    def action_tick_all(self) -> None:
        """It says yes to nothing, since each question is its own decision."""
        pieces = [piece for row in self._list.items for piece in row.open_pieces]
        self._toggle(pieces, says_yes=False)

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
                text = "\n".join(["These would be left out:", *conflicts])
                if not await self.app.confirm(f"Apply only {taken}?", text, "apply"):
                    return
            elif not await self.app.confirm_if_typed(f"Apply {taken}?", yes="apply"):
                return
            try:
                await asyncio.to_thread(self._patches.apply, shown, despite_conflicts=True)
            finally:
                await self._load()
            test, undo = self.app.key("apply.test"), self.app.key("apply.undo")
            self.app.notify(f"Applied {taken}. {test} runs the tests, and {undo} takes it back.")

    @foreground
    async def action_test(self) -> None:
        await self._test(changes_command=False)

    @foreground
    async def action_change_command(self) -> None:
        await self._test(changes_command=True)

    async def _test(self, *, changes_command: bool) -> None:
        project = self._patches.project
        command = saved_command(project)
        if changes_command or not command:
            advice = f"It runs in {project}, and is remembered for this project."
            entry = LineEntry("The command that runs the tests", advice, command, effect="run it")
            if not (command := await self.app.ask(entry) or ""):
                return
            save_command(project, command)
        elif not await self.app.confirm_if_typed("Run the tests?", command, "run them"):
            return
        after = await self.app.ask(RunScreen(self._patches, command, can_undo=self._can_undo))
        if after and after.wish == "send_back":
            self.dismiss(after.failure)
        elif after and after.wish == "undo":
            self.action_undo()
        elif after:
            await self._test(changes_command=after.wish == "change_command")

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
        assert self._preview
        text = await asyncio.to_thread(self._patches.request_for_pi, self._preview)
        if not await self.app.confirm_if_typed("Send this to pi?", text, "send it"):
            return
        await self.app.pi.call("prompt", {"text": text})
        self.app.notify("Asked pi to make the changes that are missing.")
        self.dismiss(None)

    def _toggle(self, pieces: list[Piece], *, says_yes: bool) -> None:
        """Untick them all if any is ticked, unless some still waits for its yes."""
        ids = {piece.id for piece in pieces}
        asking = {p.id for p in pieces if says_yes and p.fits and p.question and not p.is_taken}
        if any(map(is_ticked, pieces)) and not asking:
            self._skipped, self._accepted = self._skipped | ids, self._accepted - ids
        else:
            self._skipped, self._accepted = self._skipped - ids, self._accepted | asking
        self._reload()

    @foreground
    async def _reload(self) -> None:
        """A later patch may build on an earlier one, so each tick can change what fits."""
        async with self._lock:
            wanted = Decisions(frozenset(self._skipped), frozenset(self._accepted))
            try:
                if not self._preview or self._preview.decisions != wanted:
                    await self._load()
            except (OracleError, OSError):
                self.dismiss(None)
                raise

    async def _load(self) -> None:
        preview = await asyncio.to_thread(self._patches.preview, self._skipped, self._accepted)
        self._preview = preview
        self._can_undo = await asyncio.to_thread(self._patches.can_undo)
        conflicts = sum(bool(p.conflict) and not p.is_optional for p in preview.pieces)
        changes = sum(not (p.conflict and p.is_optional) for p in preview.pieces)
        taken = f"{len(preview.taken)} of {count(changes, 'change')}"
        self._list.border_title = label(taken)
        self._list.border_subtitle = label(count(conflicts, "conflict") if conflicts else "")
        self._list.set_items(rows_of(preview))
        self._show_current()
        self.refresh_bindings()
        self.refresh_bindings()
