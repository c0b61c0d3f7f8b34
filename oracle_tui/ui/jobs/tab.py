"""The jobs tab: the list, with the detail of the job under the cursor."""

import asyncio
from contextlib import aclosing

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.worker import Worker

from oracle_tui.jobs.job import Job
from oracle_tui.jobs.notify import HEADLINES
from oracle_tui.jobs.queue import needs_worker
from oracle_tui.jobs.store import JobStore
from oracle_tui.jobs.watch import changes
from oracle_tui.providers import sign_ins
from oracle_tui.providers.catalog import SITES
from oracle_tui.text import one_line
from oracle_tui.ui.actions import Action, actions, key_label
from oracle_tui.ui.jobs.commands.context import CommandContext, JobChosen, JobsChanged, MarkedUnread
from oracle_tui.ui.jobs.commands.table import ACTIONS, COMMANDS, JobCommand, ListCommand
from oracle_tui.ui.jobs.detail import VIEWS, JobDetail
from oracle_tui.ui.jobs.filter import JobFilter
from oracle_tui.ui.jobs.inbox import Inbox
from oracle_tui.ui.jobs.job_list import JobList
from oracle_tui.ui.jobs.read_marks import ReadMarks
from oracle_tui.ui.jobs.welcome import Welcome
from oracle_tui.ui.reading.reader import Reader
from oracle_tui.ui.widgets.labels import hint, label
from oracle_tui.ui.widgets.top_line import TopLine
from oracle_tui.ui.window import WIDE, MainTab
from oracle_tui.ui.workers import background, foreground

NARROWEST_LIST, WIDEST_LIST = 28, 64
BORDERS, TITLE_MARGIN = 2, 4
NEED_A_JOB = ("log", "step_view", "scroll_detail", "zoom")


class JobsTab(MainTab):
    SHEET = "jobs"
    BINDINGS = actions(
        "jobs",
        Action("back", "escape", "Back to the list, or clear its search", "back"),
        *ACTIONS,
        Action("edit", "e", "Open a reference, link or file"),
        Action("filter", "slash", "Search questions and answers", "search"),
        Action("log", "l", "Switch between the log and the answer", "log"),
        Action("next_view", "right_square_bracket,right", "Next view", "view", "step_view(1)"),
        Action("previous_view", "left_square_bracket,left", "Previous view", run="step_view(-1)"),
        Action("detail_down", "space,ctrl+d", "Scroll the detail down", run="scroll_detail(1)"),
        Action("detail_up", "b,ctrl+u", "Scroll the detail up", run="scroll_detail(-1)"),
        Action("zoom", "plus,z", "Hide or show the list"),
        Action("all_projects", "A", "Switch between this project and all projects"),
    )

    def __init__(self) -> None:
        super().__init__()
        self._store = JobStore()
        self.inbox = Inbox(self._store, self.app.project)
        self.job_list = JobList(self.inbox)
        self.job_list.empty = hint("No job matches.")
        self.detail = JobDetail(self.inbox)
        self.read_marks = ReadMarks(self, self._store)
        self.filter = JobFilter(self.inbox)
        self._list_pane = Vertical(self.filter, self.job_list, classes="pane master")
        self._welcome = Welcome(classes="pane")
        self._welcome.display = False
        self._title = ""
        self._has_acted = self._is_signed_in = False
        self._supervising: Worker[None] | None = None
        self.add_class("split")

    def compose(self) -> ComposeResult:
        yield from (self._list_pane, self.detail, self._welcome)

    def on_mount(self) -> None:
        self.inbox.update(self.inbox.read())
        self.show_sign_ins()
        self.show_jobs()
        self.watch(self.app, "app_focus", self._on_app_focus_changed, init=False)
        self.screen.call_after_refresh(self._follow_store)

    def enter(self) -> None:
        self.screen.set_focus(self._welcome if self._welcome.display else self.job_list)

    def on_resize(self) -> None:
        self._fit_list()

    def on_job_chosen(self, event: JobChosen) -> None:
        self.inbox.update(self.inbox.read([event.job.id]))
        if not self.inbox.is_in_scope(event.job):
            self.inbox.shows_all = True
        self._close_filter()
        self.show_jobs(select=event.job.id)

    def on_jobs_changed(self, event: JobsChanged) -> None:
        self.inbox.update(self.inbox.read(job.id for job in event.jobs))
        self.show_jobs()

    def on_marked_unread(self, event: MarkedUnread) -> None:
        self.read_marks.keep_unread(event.job)

    def on_project_changed(self) -> None:
        self.detail.recheck_files()

    def show_jobs(self, select: str | None = None) -> None:
        jobs, matching, counts = self.inbox.listed(), self.filter.matching, self.inbox.counts()
        self._show_welcome(not jobs)
        shown = jobs if matching is None else [job for job in jobs if job.id in matching]
        self.job_list.show(shown, select)
        if matching is None:
            self._show_title(*(f"{n:,} {word}" for word, n in counts._asdict().items() if n))
        else:
            more = "…" if self.filter.is_searching else ""
            self._show_title(f"{len(shown):,} of {len(jobs):,}{more}")
        if matching is None:  # The list would otherwise change its width with each letter typed.
            self._fit_list()
        self.post_message(TopLine.JobsCounted(counts.paused, counts.unread))
        self._show_detail(by_user=select is not None)

    def show_sign_ins(self) -> None:
        states = {site: sign_ins.is_signed_in(site, self.app.config) for site in SITES}
        self._is_signed_in = any(states.values())
        self.post_message(TopLine.SignInsRead(states))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        job = self.job_list.current
        if action == "command":
            command = COMMANDS[str(parameters[0])]
            return self._applies(command) and not command.obstacle(self._command_context())
        if action == "edit":
            return job is not None and self.detail.can_edit
        if action == "back":
            return self.detail.has_focus_within or self.filter.display
        if action == "filter":
            return not (self._welcome.display or self.filter.has_focus)
        return job is not None or action not in NEED_A_JOB

    @on(events.Key)
    @on(events.Click)
    def _on_user_input(self) -> None:
        self._has_acted = True
        self.read_marks.user_acted()

    def on_key(self, event: events.Key) -> None:
        if event.key in ("up", "down") and self.filter.has_focus:
            self.job_list.action_move(1 if event.key == "down" else -1)
        elif event.key not in self.screen.active_bindings:
            self._explain_obstacle(key_label(event.key))

    def on_descendant_focus(self) -> None:
        if self.detail.has_focus_within:
            self.read_marks.user_opened()
        else:
            self._list_pane.display = not self._welcome.display
            self._list_pane.remove_class("-folded")

    def on_line_list_highlighted(self, event: JobList.Highlighted) -> None:
        if event.line_list is self.job_list and not self._drop_if_gone(event.item):
            self._show_detail(by_user=self._has_acted)

    def on_line_list_selected(self) -> None:
        self._list_pane.add_class("-folded")
        self.screen.set_focus(self.detail.pane)
        words = self.filter.value.replace('"', " ").split()
        if words and isinstance(self.detail.pane, Reader):
            self.detail.pane.search(words[0], quietly=True)

    def on_input_submitted(self) -> None:
        self.filter.display = bool(self.filter.value)
        self.enter()

    def on_job_filter_matched(self) -> None:
        self.show_jobs()

    @foreground
    async def action_command(self, name: str) -> None:
        command, job = COMMANDS[name], self.job_list.current
        if isinstance(command, ListCommand):
            await command.function(self._command_context())
        elif job and not self._drop_if_gone(job):
            await command.function(self._command_context(), job)

    def action_edit(self) -> None:
        self.detail.edit()

    def action_filter(self) -> None:
        self.filter.display = self._list_pane.display = True
        self.screen.set_focus(self.filter)

    def action_back(self) -> None:
        if not self.detail.has_focus_within:
            self._close_filter()
        self._list_pane.display = True
        self.enter()

    def action_log(self) -> None:
        self.detail.action_view("answer" if self.detail.view == "log" else "log")

    def action_step_view(self, step: int) -> None:
        self.detail.action_view(VIEWS[(VIEWS.index(self.detail.view) + step) % len(VIEWS)])

    async def action_scroll_detail(self, pages: int) -> None:
        self.read_marks.user_opened()
        await self.app.run_action(f"page({pages})", self.detail.pane)

    def action_zoom(self) -> None:
        self._list_pane.display = not self._list_pane.display
        self.screen.set_focus(self.detail.pane)

    def action_all_projects(self) -> None:
        self.inbox.shows_all = not self.inbox.shows_all
        self.filter.search_again()

    @background
    async def _follow_store(self) -> None:
        """Keep the list in step with the store, and a worker alive while a job needs one."""
        inbox = self.inbox
        async with aclosing(changes(self._store)) as batches:
            async for ids in batches:
                if not ids or sign_ins.CHANGE_NAME in ids:
                    self.show_sign_ins()
                # The first batch is empty: catch up with what happened before the watch began.
                for job in inbox.update(await asyncio.to_thread(inbox.read, ids or None)):
                    self._announce(job)
                    self.filter.search_again()
                self.show_jobs()
                self._supervise(is_needed=needs_worker(inbox.jobs.values()))

    def _supervise(self, *, is_needed: bool) -> None:
        if is_needed and not self._supervising:
            supervision = self._command_context().client.supervise()
            self._supervising = self.run_worker(supervision, exit_on_error=False)
        elif self._supervising and not is_needed:
            self._supervising.cancel()
            self._supervising = None

    def _announce(self, job: Job) -> None:
        """Ring the bell, and show a toast unless the job is in view."""
        if not (self.app.config.window.notifications and self.inbox.is_in_scope(job)):
            return
        self.app.alert(f"Oracle {HEADLINES[job.status]}: {job.title}")
        in_view = self.job_list.current if self.display and self.screen.is_active else None
        if not (in_view and in_view.id == job.id):
            self.notify(
                one_line(job.title),
                title=f"Oracle {HEADLINES[job.status]}",
                severity="information" if job.status == "complete" else "warning",
                timeout=8,
            )

    def _applies(self, command: ListCommand | JobCommand) -> bool:
        job = self.job_list.current
        return isinstance(command, ListCommand) or bool(job and command.applies(job))

    def _explain_obstacle(self, key: str) -> None:
        """A key that is not offered still says why, to the user who knows it."""
        for name, command in COMMANDS.items():
            is_meant = self.app.key(f"jobs.{name}") == key and self._applies(command)
            if is_meant and (obstacle := command.obstacle(self._command_context())):
                self.notify(obstacle)

    def _fit_list(self) -> None:
        """Beside the detail, the list takes only the width that its rows and title need."""
        wanted = max(self.job_list.wanted_width, len(self._title) + TITLE_MARGIN, NARROWEST_LIST)
        is_beside = self.app.size.width >= WIDE
        self._list_pane.styles.max_width = min(wanted + BORDERS, WIDEST_LIST) if is_beside else None

    def _command_context(self) -> CommandContext:
        listed, current = self.job_list.items, self.job_list.current
        return CommandContext(self.app, self._store, self.inbox, listed, current, self.detail, self)

    def _show_title(self, *counts: str) -> None:
        title = " · ".join(["All projects" if self.inbox.shows_all else "Jobs", *counts])
        if title != self._title:
            self._title, self._list_pane.border_title = title, label(title)

    def _show_detail(self, *, by_user: bool) -> None:
        self.detail.show(self.job_list.current)
        self.read_marks.showing(self.job_list.current, by_user=by_user)
        self.refresh_bindings()

    def _drop_if_gone(self, job: Job | None) -> bool:
        """Nothing announces a job whose folder was removed or damaged by hand."""
        if job is None or job.id not in self.inbox.jobs or self._store.load(job.id):
            return False
        self.notify(job.title, title="This job was removed or damaged", severity="warning")
        self.inbox.update({job.id: None})
        self.show_jobs()
        return True

    def _show_welcome(self, is_wanted: bool) -> None:
        if is_wanted:
            self._welcome.show(is_signed_in=self._is_signed_in, elsewhere=len(self.inbox.jobs))
        if is_wanted != self._welcome.display:
            self._welcome.display = is_wanted
            self._list_pane.display = self.detail.display = not is_wanted
            if self.display:
                self.enter()

    def _close_filter(self) -> None:
        self.filter.value, self.filter.matching, self.filter.display = "", None, False

    def _on_app_focus_changed(self, has_focus: bool) -> None:
        if has_focus and not self._drop_if_gone(self.job_list.current):
            self.detail.recheck_files()
