"""The form that starts new work."""

import asyncio
from typing import cast, get_args

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Input, Static, TextArea

from oracle_tui.errors import OracleError
from oracle_tui.ui.actions import Action, actions
from oracle_tui.ui.dialogs.dialog import Dialog
from oracle_tui.ui.themes import MUTED
from oracle_tui.ui.widgets.labels import hint, label
from oracle_tui.ui.workers import foreground
from oracle_tui.workbench.folder import Workbench
from oracle_tui.workbench.lifecycle import Intent, Stage, Workflow, WorkPlan, start_work

INTENTS: tuple[str, ...] = get_args(Intent)
USUAL_STAGES = (
    "understand: Read the code involved\nimplement: Make the change\nverify: Check each criterion"
)


class NewWork(Dialog[bool]):
    SHEET = "workbench"
    AUTO_FOCUS = "Input"
    BINDINGS = actions(
        "new_work",
        Action("start", "ctrl+s", "Start this work", "start"),
        Action("next", "tab", "Next field", "next field", run="app.focus_next", priority=True),
        Action("workflow", "ctrl+t", "Switch between simple and complex"),
    )

    def __init__(self, bench: Workbench) -> None:
        super().__init__("New work")
        self._bench = bench
        self._workflow: Workflow = "simple"
        self._title = Input(compact=True)
        self._objective = TextArea(compact=True, placeholder="If left empty, the title")
        self._criteria = TextArea(compact=True)
        self._stages = TextArea(USUAL_STAGES, compact=True)
        self._show_workflow()

    def body(self) -> ComposeResult:
        fields = [
            ("Title", "", self._title),
            ("Objective", "", self._objective),
            ("Success criteria", "one per line", self._criteria),
            ("Stages", "one per line, as intent: summary", self._stages),
        ]
        with VerticalScroll(can_focus=False):
            for name, advice, widget in fields:
                yield Static(label(name, "bold") + label(f"  {advice}", MUTED))
                yield widget

    def on_input_submitted(self) -> None:
        self.focus_next()

    def action_workflow(self) -> None:
        self._workflow = "complex" if self._workflow == "simple" else "simple"
        self._show_workflow()

    @foreground
    async def action_start(self) -> None:
        stages = [_stage(line) for line in self._stages.text.splitlines() if line.strip()]
        if not stages:
            raise OracleError("invalid_arguments", "There is no stage.", "Give at least one.")
        plan = WorkPlan(
            title=self._title.value,
            objective=self._objective.text.strip() or self._title.value,
            workflow=self._workflow,
            stages=stages,
            success_criteria=[line.removeprefix("- ") for line in self._criteria.text.splitlines()],
        )
        await asyncio.to_thread(start_work, self._bench, plan)
        self.dismiss(True)

    @foreground
    async def action_close(self) -> None:
        is_blank = not (self._title.value or self._objective.text or self._criteria.text)
        if is_blank or await self.app.confirm("Drop what you have typed?", yes="drop it"):
            self.dismiss(None)

    def _show_workflow(self) -> None:
        key = self.app.key("new_work.workflow")
        self.frame.border_subtitle = hint(f"`{key}` workflow: {self._workflow}")


def _stage(line: str) -> Stage:
    intent, _, summary = (part.strip() for part in line.removeprefix("- ").partition(":"))
    if intent.lower() not in INTENTS:
        raise OracleError(
            "invalid_arguments",
            f'The stage "{line.strip()}" does not start with an intent.',
            f"Start it with one of these and a colon: {', '.join(INTENTS)}.",
        )
    return Stage(cast(Intent, intent.lower()), summary)
