"""One job: its answer, thread, log, pack and files, one view at a time."""

import asyncio
from contextlib import suppress
from pathlib import Path

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.style import Style
from textual.widget import Widget
from textual.widgets import Static

from oracle_tui.answers.references import Reference
from oracle_tui.errors import OracleError
from oracle_tui.jobs.folder import Progress
from oracle_tui.jobs.job import Job
from oracle_tui.ui.jobs import summary
from oracle_tui.ui.jobs.answer_view import AnswerView, read_turn, sent_files
from oracle_tui.ui.jobs.file_lists import FileList, pack_rows, saved_rows
from oracle_tui.ui.jobs.inbox import Inbox
from oracle_tui.ui.reading.log_view import LogView
from oracle_tui.ui.themes import MUTED
from oracle_tui.ui.widgets.labels import label
from oracle_tui.ui.window import Window
from oracle_tui.ui.workers import background, foreground

VIEWS = ("answer", "thread", "log", "pack", "files")
CURSOR_REST_SECONDS = 0.15
"""A job that the cursor merely passes is not compared with the project."""
PROGRESS_SECONDS = 0.25
LARGEST_SEARCHED_FOR_PATCHES = 200_000
"""In bytes. Searching a larger answer unasked would slow the keys down."""
CURRENT_VIEW = "bold $foreground on $primary 25%"
BORDER_CELLS = 9
"""What the corners, the padding and the shortest rule take of the top border."""


class JobDetail(Vertical):
    app: Window

    def __init__(self, inbox: Inbox) -> None:
        super().__init__(classes="pane detail")
        self.job: Job | None = None
        self.view = "answer"
        self.answer = AnswerView(inbox.store, id="answer")
        self._inbox = inbox
        self._log = LogView(id="log")
        self._pack = FileList(id="pack")
        self._files = FileList(id="files")
        self._facts, self._notice = summary.Facts(), Static(id="notice")
        self._shown: object = None
        """What the present view was loaded from, so that it is not loaded twice."""
        self._is_view_chosen = False
        self._altered: set[str] = set()
        self.without_patches: set[str] = set()
        """The ids of the jobs whose answers are known to hold none."""
        self._progress: Progress | None = None
        self._watched: str | None = None
        """The id of the running job whose progress is being read."""
        self.auto_links = False

    @property
    def pane(self) -> Widget:
        panes: dict[str, Widget] = {"log": self._log, "pack": self._pack, "files": self._files}
        return panes.get(self.view, self.answer)

    def compose(self) -> ComposeResult:
        yield from (self._facts, self._notice, self.answer, self._log, self._pack, self._files)

    def on_mount(self) -> None:
        self._update()

    @on(events.Resize)
    @on(events.DescendantFocus)
    @on(events.DescendantBlur)
    def _on_border_changed(self) -> None:
        self._update_title()

    def show(self, job: Job | None) -> None:
        """Follow the cursor, or take in a change. The log gives way to the answer when it comes."""
        if (job and job.id) != (self.job and self.job.id):
            self._is_view_chosen, self._altered = False, set()
            for files in (self._pack, self._files):
                files.clear()
            self._shown = None
        self.job = job
        running = job.id if job and job.status == "waiting" and not job.source else None
        if running != self._watched:
            self._watched, self._progress = running, None
            self.workers.cancel_group(self, "_watch_progress")
            if running:
                self._watch_progress(running)
        self._update()

    @background
    async def recheck_files(self) -> None:
        """Mark the references afresh if the project's files have changed."""
        if (job := self.job) and await self._find_altered(job) != self._altered:
            self._shown = None
            self._update()

    @property
    def can_edit(self) -> bool:
        """Whether the view in front has anything to open."""
        if isinstance(pane := self.pane, FileList):
            return pane.current is not None
        return pane is self._log or self.answer.check_action("links", ())

    def edit(self) -> None:
        if self.pane is self.answer:
            self.answer.action_links()
        elif isinstance(self.pane, FileList):
            self.pane.action_open()
        elif self.job:
            self._edit(self._inbox.store.folder(self.job.id).log, None)

    def action_view(self, view: str) -> None:
        self.view, self._is_view_chosen = view, True
        self._update()

    def on_markdown_view_mention_opened(self, event: AnswerView.MentionOpened) -> None:
        if isinstance(reference := event.target, Reference):
            self._edit(reference.project / reference.path, reference.line)

    def on_line_list_selected(self, event: FileList.Selected) -> None:
        event.stop()
        if self.job and event.item.path:
            from oracle_tui.ui.jobs.preview import FilePreview

            if event.line_list is self._files:
                self.app.push_screen(FilePreview(Path(event.item.path)))
            else:
                self._edit(self.job.project / event.item.path, event.item.line)

    def _update(self) -> None:
        had_focus = self.has_focus_within
        partial = self._progress.text if self._progress else ""
        if not self._is_view_chosen:
            self.view = "answer" if self.job is None or self.job.source or partial else "log"
        if not (self.job and self.answer.display):
            self.answer.clear()  # Otherwise the last answer stays until the next is read: no flash.
        for pane in (self.answer, self._log, self._pack, self._files):
            pane.display = pane is self.pane
        if had_focus:
            self.screen.set_focus(self.pane)
        self._update_title()
        self._update_summary()
        if not (job := self.job):
            return
        if self.view == "log":
            self._log.show(self._inbox.store.folder(job.id).log)
        jobs = self._inbox.thread(job) if self.view == "thread" else [job]
        wanted = self.view, [_version(shown) for shown in jobs]
        if partial and self.view == "answer":
            self._shown = None
            self.workers.cancel_group(self, "_load")
            self.answer.show_partial(job, partial)
        elif wanted != self._shown:
            self._shown = wanted
            self.workers.cancel_group(self, "_load")
            self.workers.cancel_group(self, "_compare_with_project")
            self._load(job, jobs)
            self._compare_with_project(job)

    def _update_title(self) -> None:
        """The question at the left of the border, and the views at its right."""
        tabs = Content("").join(
            label(
                f" {view.title()} ", CURRENT_VIEW if view == self.view else f"not bold {MUTED}"
            ).stylize(Style.from_meta({"@click": f"view({view!r})"}))
            for view in VIEWS
        )
        room = self.outer_size.width - tabs.cell_length - BORDER_CELLS
        title = label(self.job.title if self.job else "").truncate(max(0, room), ellipsis=True)
        border = "$primary" if self.has_focus_within else "$foreground 25%"
        rule = label(f" {'─' * (room - title.cell_length + 1)} ", f"not bold {border}")
        self.border_title = title + rule + tabs if self.job else ""
        self.border_subtitle = label(self.job.short_id if self.job else "")

    def _update_summary(self) -> None:
        job = self.job
        self._facts.parts = summary.facts(job, len(self._altered)) if job else []
        notice = summary.notice(job, self.app.key, self._progress) if job else Content("")
        if notice.plain != str(self._notice.content):
            self._notice.update(notice)
        self._notice.display = bool(notice)

    @background
    async def _watch_progress(self, job_id: str) -> None:
        """Nothing announces progress, so that it costs nothing while nobody looks."""
        folder = self._inbox.store.folder(job_id)
        while True:
            if self.screen.is_current and self.region:
                progress = await asyncio.to_thread(folder.read_progress)
                # It is removed just before the job is saved as ended.
                if progress and progress != self._progress:
                    self._progress = progress
                    self._update()
            await asyncio.sleep(PROGRESS_SECONDS)

    @foreground
    async def _load(self, job: Job, thread: list[Job]) -> None:
        store = self._inbox.store
        if self.view in ("answer", "thread"):
            turns = await asyncio.to_thread(lambda: [read_turn(store, turn) for turn in thread])
            self.answer.show_turns(turns, job, with_questions=self.view == "thread")
        elif self.view == "files":
            await self._files.load(lambda: saved_rows(store.folder(job.id)))

    @background
    async def _compare_with_project(self, job: Job) -> None:
        """This reads the files that were sent, which can take long."""
        if self.view == "pack":
            await self._pack.load(lambda: pack_rows(self._inbox.store.folder(job.id), job))
        await asyncio.sleep(CURSOR_REST_SECONDS)
        self._altered = await self._find_altered(job)
        self._update_summary()
        if job.status == "complete" and await asyncio.to_thread(self._lacks_patches, job):
            self.without_patches.add(job.id)
            self.refresh_bindings()

    def _lacks_patches(self, job: Job) -> bool:
        from oracle_tui.answers.apply import AnswerPatches

        store = self._inbox.store
        with suppress(OSError):
            if store.folder(job.id).response.stat().st_size <= LARGEST_SEARCHED_FOR_PATCHES:
                return not AnswerPatches(store, job).has_patches()
        return False

    async def _find_altered(self, job: Job) -> set[str]:
        return await asyncio.to_thread(lambda: set(sent_files(self._inbox.store, job).altered()))

    @foreground
    async def _edit(self, path: Path, line: int | None) -> None:
        if not path.is_file():
            raise OracleError("file_missing", f"{path} is not there.")
        self.app.edit(path, line)
        self.recheck_files()


def _version(job: Job) -> object:
    """Changes whenever the views of the job have to be read again."""
    return job.id, job.source or job.status, job.artifact_names
