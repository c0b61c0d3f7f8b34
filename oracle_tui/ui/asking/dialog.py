"""The new-job dialog: the question, the model, and exactly what will be sent."""

import asyncio
from collections.abc import Iterator, Sequence

from msgspec import structs
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static, TextArea

from oracle_tui.errors import OracleError, explain
from oracle_tui.jobs.client import WorkerClient
from oracle_tui.jobs.question import Question, resolve
from oracle_tui.jobs.record import Job
from oracle_tui.pack.manifest import SECRET, Redaction
from oracle_tui.pack.plan import Plan, plan_pack
from oracle_tui.text import count, printable, size
from oracle_tui.ui.actions import Action, actions
from oracle_tui.ui.asking.draft import Draft
from oracle_tui.ui.asking.file_tree import FileTree
from oracle_tui.ui.asking.redactions import RedactionScan, describe
from oracle_tui.ui.asking.selection import FileSelection
from oracle_tui.ui.asking.targets import choose_target, is_signed_out, target_name
from oracle_tui.ui.dialogs.dialog import Dialog
from oracle_tui.ui.themes import MUTED
from oracle_tui.ui.widgets.labels import dotted, hint, key_hint, label
from oracle_tui.ui.workers import background, foreground

BAR_WIDTH = 20


class AskDialog(Dialog[Job]):
    """Dismissed with the queued job. Closing it in any other way keeps the draft."""

    SHEET = "ask"
    AUTO_FOCUS = "TextArea"
    BINDINGS = actions(
        "ask",
        Action("send", "ctrl+s,ctrl+enter,f2", "Pack the files and send", "send", priority=True),
        Action("switch", "tab", "Between question and files", "files", "app.focus_next"),
        Action("target", "ctrl+t,f3", "Choose the provider and model", "model", priority=True),
        Action("edit", "ctrl+g,f4", "Write the question in $EDITOR", "editor", priority=True),
    )

    def __init__(self, title: str, purpose: str, question: Question, client: WorkerClient) -> None:
        """`purpose` names the draft. `question` holds what is known so far."""
        super().__init__(title, large=True)
        resolved = resolve(question, client.store)
        self._question = structs.replace(question, paths=resolved.paths, base=resolved.base)
        self._selection = resolved.selection
        self._client = client
        self._draft = Draft(question.project, purpose)
        self._is_review = purpose == "review"
        self._is_sending = False
        self._prompt = TextArea(
            printable(self._draft.read() or question.prompt),
            placeholder="What do you want to know?",
            highlight_cursor_line=False,
            classes="pane",
        )
        self._prompt.cursor_blink = False
        self._redactions = RedactionScan()
        self._has_failed = False
        self._is_tree_loaded = asyncio.Event()
        self._tree = FileTree(self._on_files_changed, self._redactions.by_path)
        self._target, self._status = Static(id="target"), Static(id="status")

    def body(self) -> ComposeResult:
        yield from (self._target, self._prompt, self._tree, self._status)

    def on_mount(self) -> None:
        self._prompt.border_title = label("Question")
        self._prompt.move_cursor(self._prompt.document.end)
        if self._prompt.text != self._question.prompt:
            self._prompt.border_subtitle = label("your unsent draft")
        self._tree.border_title = label("Files")
        self._show_target()
        self._load_plan()

    @foreground
    async def on_descendant_focus(self) -> None:
        """A key meant to leave a file out must not find the tree empty."""
        if self._tree.has_focus:
            await self._is_tree_loaded.wait()

    def on_text_area_changed(self) -> None:
        self._prompt.border_subtitle = ""
        text = self._prompt.text
        self._draft.save(text if text.strip() != self._question.prompt else "")

    def _on_files_changed(self, files: FileSelection) -> None:
        changes = {"paths": files.paths(), "allow_secrets": files.secrets()}
        self._question = structs.replace(self._question, **changes)
        self.workers.cancel_group(self, "_load_plan")
        self._load_plan()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (self._is_sending and action in ("send", "target", "edit"))

    @foreground
    async def action_close(self) -> None:
        try:
            self._draft.flush()
        except OSError as error:
            cause = f"The draft could not be saved. {explain(error).message}"
            if not await self.app.confirm("Lose the question?", cause, "close anyway"):
                return
        self.dismiss(None)

    @foreground
    async def action_target(self) -> None:
        in_thread = self._question.follow_up is not None
        self._selection = await choose_target(self.app, self._selection, in_thread=in_thread)
        self._show_target()

    @foreground
    async def action_edit(self) -> None:
        self._draft.save(self._prompt.text or "\n")
        self._draft.flush()
        self.app.edit(self._draft.path)
        self._prompt.replace(
            printable(self._draft.read()).strip("\n"), (0, 0), self._prompt.document.end
        )

    @foreground
    async def action_send(self) -> None:
        if await self.app.confirm_if_typed("Send this question?", self._prompt.text, "send it"):
            self._set_sending(True)
            self.app.type_ahead.wait_for(self._send(), stoppable_after=0)

    @background
    async def _send(self) -> None:
        loop = asyncio.get_running_loop()

        def report(done: int, total: int) -> None:
            loop.call_soon_threadsafe(self._show_progress, done, total)

        chosen = {"provider": self._selection.provider, "options": self._selection.given}
        question = structs.replace(self._question, prompt=self._prompt.text, **chosen)
        try:
            _require_paths(question)
            job = await self._client.submit(question, report)
        except (OracleError, OSError) as error:
            if not (job_id := explain(error).details.get("jobId")):
                self._show_failure(error)
                return
            job = self._client.store.get(job_id)  # It exists, and says itself what went wrong.
        finally:
            self._set_sending(False)
        self._draft.save("")
        self.dismiss(job)

    @background
    async def _load_plan(self) -> None:
        """Ask the packer itself, so that what is shown is what would be sent."""
        try:
            await self._show_files(self._question)
        except (OracleError, OSError) as error:
            self._tree.empty = Content("")
            self._tree.border_title = label("Files")
            self._tree.refresh()
            self._show_failure(error)
            self._is_tree_loaded.set()

    async def _show_files(self, question: Question) -> None:
        if files := self._tree.files:
            plan = await _plan(question)
            files.show(plan)
        else:
            whole = await _plan(structs.replace(question, paths=["."]))
            files = await asyncio.to_thread(FileSelection, whole)
            try:
                plan = whole if question.paths == ["."] else await _plan(question)
            except OracleError:  # A follow-up's paths may be gone. Others can then be picked.
                self._tree.show(files)
                raise
            await asyncio.to_thread(files.show, plan)
        self._tree.show(files)
        self._show_plan(plan)
        self._is_tree_loaded.set()
        if redacted := await self._redactions.of(plan):
            self._tree.refresh()
            if not (self._is_sending or self._has_failed):
                self._show_plan(plan, redacted)

    def _set_sending(self, is_sending: bool) -> None:
        self._is_sending = self._prompt.read_only = self._tree.disabled = is_sending
        self.refresh_bindings()

    def _show_target(self) -> None:
        line = label("To ", MUTED) + label(target_name(self._selection), "bold")
        line += label("  ") + key_hint(self.app.key("ask.target"), "change")
        if is_signed_out(self.app, self._selection):
            line += label("\nYou are signed out: the job will wait for you.", "$text-warning")
        self._target.update(line)

    def _show_plan(self, plan: Plan, redacted: Sequence[Redaction] = ()) -> None:
        self._has_failed = False
        self._tree.border_title = label(f"{count(len(plan.files), 'file')}, {size(plan.bytes)}")
        lines = dotted(*self._plan_facts(plan)), describe(redacted)
        self._status.update(Content("\n").join(filter(None, lines)))
        self.call_after_refresh(self._prompt.scroll_cursor_visible)  # The status may have grown.

    def _plan_facts(self, plan: Plan) -> Iterator[Content]:
        if plan.changes:
            yield label(f"± {count(len(plan.changes), 'pending change')}", "$text-warning")
        elif self._is_review:
            yield label("No pending changes to review", "$text-warning")
        else:
            yield label("No pending changes", MUTED)
        if let_in := len(self._question.allow_secrets):
            yield label(f"{count(let_in, 'secret file')} let in", "bold $text-error")
        if secrets := sum(entry.reason == SECRET for entry in plan.left_out):
            yield label(f"{count(secrets, 'secret')} kept out", MUTED)
        if others := len(plan.left_out) - secrets:
            yield label(f"{others:,} left out", MUTED)

    def _show_progress(self, done: int, total: int) -> None:
        if self._is_sending:
            filled = min(BAR_WIDTH, BAR_WIDTH * done // max(1, total))
            bar = label("━" * filled, "$primary") + label("━" * (BAR_WIDTH - filled), "$panel")
            self._status.update(bar + hint(f" Packing; `{self.app.key('dialog.close')}` stops"))

    def _show_failure(self, error: Exception) -> None:
        self._has_failed = True
        self._status.update(label(str(explain(error)), "$text-error"))


async def _plan(question: Question) -> Plan:
    _require_paths(question)
    return await asyncio.to_thread(
        plan_pack,
        question.project,
        question.paths,
        base=question.base,
        allow_secrets=question.allow_secrets,
    )


def _require_paths(question: Question) -> None:
    """To the packer, naming no path means the whole project."""
    if not question.paths:
        raise OracleError("archive_input_required", "No file is ticked.", "Space ticks one.")
