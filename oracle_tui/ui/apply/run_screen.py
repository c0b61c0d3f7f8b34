"""Running the project's tests with live output, and what can follow a failure."""

import asyncio
from typing import Literal, NamedTuple

from textual.app import ComposeResult

from oracle_tui.answers.apply import AnswerPatches
from oracle_tui.answers.project_tests import CommandRun
from oracle_tui.text import one_line
from oracle_tui.ui.actions import Action, actions
from oracle_tui.ui.dialogs.dialog import Dialog
from oracle_tui.ui.reading.log_view import LogView
from oracle_tui.ui.themes import MUTED
from oracle_tui.ui.widgets.labels import label
from oracle_tui.ui.workers import background, foreground

REFRESH_SECONDS = 0.1


class AfterTests(NamedTuple):
    wish: Literal["send_back", "undo", "again", "change_command"]
    failure: str = ""
    """The text for the follow-up."""


class RunScreen(Dialog[AfterTests]):
    """Closing it stops the run."""

    BINDINGS = actions(
        "tests",
        Action("send_back", "f", "Write a follow-up that holds this output", "send back"),
        Action("undo", "u", "Take back the last apply of this answer", "undo"),
        Action("again", "t", "Run the tests again", "again"),
        Action("change_command", "T", "Change the project's test command", "command"),
        Action("close", "q", "Close"),
    )

    def __init__(self, patches: AnswerPatches, command: str, *, can_undo: bool) -> None:
        super().__init__(f"Tests of {patches.project.name}", large=True)
        self._patches, self._can_undo = patches, can_undo
        self._run = CommandRun(patches.project, command)
        self._status: int | None = None
        self._log = LogView()
        self._log.add_class("pane")
        self._log.border_subtitle = label(one_line(command, 50), MUTED)

    def body(self) -> ComposeResult:
        yield self._log

    def on_mount(self) -> None:
        self._log.border_title = label("Running…")
        self._follow()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        offered = {
            "send_back": bool(self._status),
            "undo": self._status is not None and self._can_undo,
            "again": self._status is not None,
        }
        return offered.get(action, True)

    @foreground
    async def action_send_back(self) -> None:
        def report() -> str:
            return self._run.failure_report(self._patches.sent, self._patches.applied_summary())

        self.dismiss(AfterTests("send_back", await asyncio.to_thread(report)))

    def action_undo(self) -> None:
        self.dismiss(AfterTests("undo"))

    def action_again(self) -> None:
        self.dismiss(AfterTests("again"))

    def action_change_command(self) -> None:
        self.dismiss(AfterTests("change_command"))

    @background
    async def _follow(self) -> None:
        with self._run as run:
            shown = 0
            while self._status is None:
                await asyncio.sleep(REFRESH_SECONDS)
                status = run.wait(0)
                if shown != (shown := run.log.stat().st_size):
                    self._log.show(run.log)
                self._status = status
            self._log.border_title = (
                label(f"✗ Failed with exit status {status}", "bold $text-error")
                if status
                else label("✓ Passed", "bold $text-success")
            )
            self.refresh_bindings()
            await asyncio.Event().wait()  # The log is needed until the dialog closes.
