"""The Workbench tab: follows `.ouroboros/` live, and acts on the row under the cursor."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from typing import Concatenate, ParamSpec, get_args

from textual.app import ComposeResult
from textual.containers import Container
from textual.signal import Signal

from oracle_tui.guard.record import record_path
from oracle_tui.guard.rescue import Rescue, put_back, rescues_folder
from oracle_tui.locations import prompt_text
from oracle_tui.text import count
from oracle_tui.ui.actions import Action, actions
from oracle_tui.ui.dialogs.entry import LineEntry
from oracle_tui.ui.widgets.line_list import LineList
from oracle_tui.ui.window import Choice, MainTab
from oracle_tui.ui.workbench.detail import Detail, read_page
from oracle_tui.ui.workbench.diff_dialogs import Approval
from oracle_tui.ui.workbench.rows import Summary, WorkbenchRow, draw, read_overview
from oracle_tui.ui.workers import background, foreground
from oracle_tui.workbench import lifecycle, memory
from oracle_tui.workbench.acceptance import acceptance_warnings
from oracle_tui.workbench.discoveries import Discovery, add_discovery, decide
from oracle_tui.workbench.folder import Workbench
from oracle_tui.workbench.outline import Item
from oracle_tui.workbench.subagents.runs import SubagentRun, runs_folder, stop_run
from oracle_tui.workbench.watch import changes

Arguments = ParamSpec("Arguments")


class WorkbenchTab(MainTab):
    SHEET = "workbench"
    BINDINGS = actions(
        "workbench",
        Action("approve", "a", "Review this change to memory, and approve it", "approve"),
        Action("accept", "a", "Accept this discovery", "accept", run="decide('accepted')"),
        Action("decline", "x", "Decline this change to memory", "decline"),
        Action("reject", "x", "Reject this discovery", "reject", run="decide('rejected')"),
        Action("defer", "z", "Decide on this discovery later", "defer", run="decide('deferred')"),
        Action("reopen", "u", "Undo the decision", "reopen", run="decide('open')"),
        Action("put_back", "u", "Put this saved work back", "put back"),
        Action("stop", "x", "Stop this subagent", "stop"),
        Action("tick", "ctrl+t,space", "Tick or untick this line", "tick"),
        Action("edit", "e", "Edit this file here", "edit", priority=True),
        Action("new", "n", "Start new work", "new work"),
        Action("resume", "r", "Make the work active again", "resume"),
        Action("finish", "f", "Finish, abandon or block the work", "finish"),
        Action("continue", "p", "Tell pi to carry on with the work", "to pi"),
        Action("edit_outside", "E", "Edit this file in $EDITOR", "$EDITOR"),
        Action("note", "plus", "Add a discovery", "note"),
        Action("check", "C", "Check criteria, stages and evidence"),
        Action("copy", "y", "Copy what is shown"),
        Action("next_group", "right_square_bracket", "Next group", "next group", run="jump(1)"),
        Action("previous_group", "left_square_bracket", "Previous group", run="jump(-1)"),
        Action("back", "escape", "Back to the list", "back"),
    )

    def __init__(self) -> None:
        super().__init__()
        self._bench = Workbench(self.app.project)
        self._summary = Summary(classes="pane")
        self._list = LineList(
            draw,
            lambda row: row.key,
            selectable=lambda row: not row.is_heading,
            classes="pane master",
        )
        self._detail = Detail(classes="pane detail")
        self._is_stale = asyncio.Event()
        self._reloading = asyncio.Lock()
        self._reloaded: Signal[None] = Signal(self, "reloaded")

    def compose(self) -> ComposeResult:
        yield self._summary
        with Container(classes="split"):
            yield self._list
            yield self._detail

    def on_mount(self) -> None:
        self._clock = self.set_interval(1, self._is_stale.set, pause=True)
        self._load()
        self._keep_current()
        self._watch_files()

    def on_line_list_highlighted(self) -> None:
        self._show_detail()

    def on_line_list_selected(self) -> None:
        self._detail.focus()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        row, work = self._row, self._summary.overview.work
        is_unfinished = work is not None and not work.is_finished
        if action == "decide":
            return isinstance(row.subject, Discovery) and row.subject.status != parameters[0]
        return {
            "approve": isinstance(row.subject, memory.Proposal),
            "decline": isinstance(row.subject, memory.Proposal),
            "put_back": isinstance(row.subject, Rescue),
            "stop": row.state == "running",
            "tick": isinstance(row.subject, Item),
            "edit": row.file is not None,
            "edit_outside": row.file is not None,
            "new": not (is_unfinished or self._summary.overview.is_work_unreadable),
            "finish": is_unfinished,
            "check": is_unfinished,
            "continue": is_unfinished and self.app.pi.peer is not None,
            "resume": work is not None and work.status != "active",
            "back": self._detail.has_focus,
        }.get(action, True)

    @foreground
    async def action_approve(self) -> None:
        if isinstance(proposal := self._row.subject, memory.Proposal):
            review = await asyncio.to_thread(memory.review, self._bench, proposal)
            if await self.app.ask(Approval(review)):
                await self._change(memory.approve, review)
                self.notify("Project memory is updated.")

    @foreground
    async def action_decline(self) -> None:
        if not isinstance(proposal := self._row.subject, memory.Proposal):
            return
        if await self.app.confirm("Decline this proposal?", proposal.title, "decline it"):
            await self._change(memory.discard, proposal)

    @foreground
    async def action_decide(self, status: str) -> None:
        if not isinstance(entry := self._row.subject, Discovery):
            return
        if await self.app.confirm_if_typed(f"Mark {entry.id} as {status}?", entry.text, "mark it"):
            await self._change(decide, {entry.id: status})

    @foreground
    async def action_put_back(self) -> None:
        if not isinstance(rescue := self._row.subject, Rescue):
            return
        question = f"Put back {count(len(rescue.files), 'file')}?"
        if await self.app.confirm(question, "What they replace is saved first.", "put them back"):
            outcome = await asyncio.to_thread(put_back, self._bench.project, rescue)
            self.notify(f"Put back {count(len(outcome.restored), 'file')}.")

    @foreground
    async def action_stop(self) -> None:
        if not isinstance(run := self._row.subject, SubagentRun):
            return
        if await self.app.confirm(f"Stop {run.agent}?", run.task, "stop it"):
            await self._change(stop_run, run)

    @foreground
    async def action_tick(self) -> None:
        if not (isinstance(item := self._row.subject, Item) and (name := self._row.file)):
            return
        if await self.app.confirm_if_typed("Change this tick?", item.text, "change it"):
            await self._change(lifecycle.toggle, name, item)

    @foreground
    async def action_edit(self) -> None:
        from oracle_tui.ui.workbench.editor import Editor

        if name := self._row.file:
            await self.app.ask(Editor(self._bench, name, self._row.line, self._reloaded))
            await self._reload()

    @foreground
    async def action_edit_outside(self) -> None:
        if name := self._row.file:
            path = self._bench.path(name)
            path.parent.mkdir(parents=True, exist_ok=True)
            self.app.edit(path, self._row.line + 1)

    @foreground
    async def action_new(self) -> None:
        from oracle_tui.ui.workbench.new_work import NewWork

        if await self.app.ask(NewWork(self._bench)):
            await self._reload()

    @foreground
    async def action_resume(self) -> None:
        if await self.app.confirm_if_typed("Make the work active again?", yes="resume it"):
            await self._change(lifecycle.resume_work)

    @foreground
    async def action_finish(self) -> None:
        choices = [Choice(outcome, outcome) for outcome in get_args(lifecycle.Outcome)]
        if outcome := await self.app.choose("How does the work end?", choices):
            advice = await self._warnings() if outcome == "done" else ""
            entry = LineEntry(f"Summary of the {outcome} work", advice, effect="end the work")
            if summary := await self.app.ask(entry):
                await self._change(lifecycle.finish_work, outcome, summary)

    @foreground
    async def action_check(self) -> None:
        self.notify(await self._warnings() or "No warnings.", timeout=20)

    @foreground
    async def action_continue(self) -> None:
        text = prompt_text("workbench/continue")
        if await self.app.confirm_if_typed("Tell pi to carry on?", text, "send it"):
            await self.app.pi.call("prompt", {"text": text})
            self.notify("Sent to pi.", timeout=2)

    @foreground
    async def action_note(self) -> None:
        entry = LineEntry("A lasting fact about this project", effect="add it")
        if text := await self.app.ask(entry):
            await self._change(add_discovery, text)

    @foreground
    async def action_copy(self) -> None:
        page = await asyncio.to_thread(read_page, self._bench, self._row)
        self.app.copy(page.text)

    def action_jump(self, step: int) -> None:
        firsts = [number + 1 for number, row in enumerate(self._list.items) if row.is_heading]
        beyond = (number for number in firsts[::step] if (number - self._list.cursor) * step > 0)
        self._list.move_to(next(beyond, self._list.cursor))

    def action_back(self) -> None:
        self._list.focus()

    @property
    def _row(self) -> WorkbenchRow:
        return self._list.current or WorkbenchRow("", "")

    async def _change(
        self,
        change: Callable[Concatenate[Workbench, Arguments], object],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> None:
        await asyncio.to_thread(change, self._bench, *args, **kwargs)
        await self._reload()

    async def _warnings(self) -> str:
        work = lifecycle.require_unfinished_work(self._bench)
        warnings = await asyncio.to_thread(acceptance_warnings, self._bench, work)
        return "\n".join(f"! {warning}" for warning in warnings)

    @background
    async def _watch_files(self) -> None:
        project = self._bench.project
        others = runs_folder(self._bench), record_path(project).parent, rescues_folder(project)
        async with aclosing(changes(self._bench, *others)) as watch:
            async for _ in watch:
                self._is_stale.set()

    @foreground
    async def _load(self) -> None:
        await self._reload()

    @background
    async def _keep_current(self) -> None:
        while await self._is_stale.wait():
            self._is_stale.clear()
            await self._reload()

    async def _reload(self) -> None:
        async with self._reloading:  # Or an older reading could replace a newer one.
            overview = await asyncio.to_thread(read_overview, self._bench)
        self._summary.show(overview)
        self._list.set_items(overview.rows)
        self._list.border_title = overview.title
        self._show_detail()
        self._reloaded.publish(None)
        # A running subagent's time ticks, and its session can die without touching a file.
        if any(row.state == "running" for row in overview.rows):
            self._clock.resume()
        else:
            self._clock.pause()

    @background
    async def _show_detail(self) -> None:
        self.refresh_bindings()
        if row := self._list.current:
            page = await asyncio.to_thread(read_page, self._bench, row)
            if row is self._list.current:
                self._detail.show_page(page)
