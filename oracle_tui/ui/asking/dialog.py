"""The new-job dialog: the question, the model, and exactly what will be sent."""

import asyncio
from collections.abc import Collection
from contextlib import suppress

from msgspec import Struct, structs
from textual.app import ComposeResult
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from oracle_tui.errors import OracleError, explain
from oracle_tui.jobs.client import WorkerClient
from oracle_tui.jobs.contents import changed_since
from oracle_tui.jobs.council import target_of
from oracle_tui.jobs.estimate import estimate_question
from oracle_tui.jobs.export import bundle_job
from oracle_tui.jobs.job import Job
from oracle_tui.jobs.question import Question, resolve, still_there
from oracle_tui.pack.ranking.rank import with_logs
from oracle_tui.providers.catalog import Selection
from oracle_tui.text import printable
from oracle_tui.ui.actions import Action, actions
from oracle_tui.ui.asking.attaching import Attachments
from oracle_tui.ui.asking.file_chooser import ChosenFiles, FileChooser
from oracle_tui.ui.asking.question_box import QuestionBox
from oracle_tui.ui.asking.status import estimate_line, status_lines
from oracle_tui.ui.asking.targets import choose_others, choose_target, is_signed_out, target_name
from oracle_tui.ui.dialogs.dialog import Dialog
from oracle_tui.ui.drafts import DraftFile, question_draft
from oracle_tui.ui.themes import MUTED
from oracle_tui.ui.widgets.labels import hint, key_hint, label
from oracle_tui.ui.workers import background, foreground

BAR_WIDTH = 20
ESTIMATE_DELAY = 0.6
"""Seconds without a change before a paid model is asked what fits."""


class UnsentFiles(Struct, frozen=True):
    """Kept beside the question's draft. A secret must be let in anew."""

    chosen: ChosenFiles
    attachments: list[str]


class AskDialog(Dialog[Job]):
    """Dismissed with the queued job. Closing it in any other way keeps the draft and the files."""

    SHEET = "ask"
    AUTO_FOCUS = "QuestionBox"
    BINDINGS = actions(
        "ask",
        Action("send", "ctrl+s,ctrl+enter,f2", "Pack the files and send", "send", priority=True),
        Action("switch", "tab", "Between question and files", "files", "app.focus_next"),
        Action("auto", "ctrl+r,f5", "Tick what the question needs", "auto", priority=True),
        Action("attach", "ctrl+o,f6", "Attach a log or a picture", "attach", priority=True),
        Action("target", "ctrl+t,f3", "Choose the provider and model", priority=True),
        Action("also", "ctrl+n,f8", "Ask a further model too, or take one out", priority=True),
        Action("edit", "ctrl+g,f4", "Write the question in $EDITOR", "editor", priority=True),
        Action("copy", "ctrl+l,f7", "Copy it all, to send by hand", "by hand", priority=True),
    )

    def __init__(
        self, title: str, purpose: str, question: Question, client: WorkerClient, quote: str = ""
    ) -> None:
        """`purpose` names the draft. `question` holds what is known so far.

        `quote` is added to the end of the question's text.
        """
        super().__init__(title, large=True)
        self.set_class(bool(quote), "-quoting", update=False)
        resolved = resolve(question, client.store)
        self._question, self._client = question, client
        self._selection, self._parent_job = resolved.selection, resolved.parent
        self._usual_selection = resolved.selection
        self._others: list[Selection] = []
        self._estimate = Content("")
        self._estimated_for: Question | None = None
        self._is_review = purpose == "review"
        self._is_sending = False
        self._failure: OracleError | None = None
        self._draft = question_draft(question.project, purpose)
        self._files_draft = DraftFile(self._draft.path.with_suffix(".json"))
        chosen = ChosenFiles(paths=resolved.paths, narrowing=resolved.narrowing, base=resolved.base)
        self._default_files = UnsentFiles(chosen, list(question.attachments))
        self._start = self._kept = self._unsent_files()
        self._chooser = FileChooser(question.project, self._start.chosen, self._on_files_changed)
        self._attachments = Attachments(question.project)
        text = self._draft.read() or question.prompt
        self._is_restored = text != question.prompt or self._start != self._default_files
        if quote.strip() not in text:
            text = f"{text.rstrip()}\n\n{quote}".lstrip("\n")
        self._prompt = QuestionBox(printable(text), self._chooser.known_paths, self._chooser.tick)
        self._target, self._status = Static(id="target"), Static(id="status")

    def body(self) -> ComposeResult:
        yield from (self._target, self._prompt, self._prompt.offers, self._chooser, self._status)

    def on_mount(self) -> None:
        self._prompt.border_title = label("Question")
        self._prompt.move_cursor(self._prompt.document.end)
        if self._is_restored:
            self._prompt.border_subtitle = label("your unsent draft")
        self._show_target()
        self._restore_attachments()
        self._follow_loading()

    def on_descendant_focus(self) -> None:
        self.set_class(not self._prompt.has_focus, "-browsing")

    def on_text_area_changed(self) -> None:
        self._prompt.border_subtitle = ""
        text = self._prompt.text
        self._draft.save(text if text.strip() != self._question.prompt else "")
        self._update_estimate()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        waits = ("send", "auto", "attach", "target", "also", "edit", "copy")
        return not (self._is_sending and action in waits)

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
    async def action_auto(self) -> None:
        await self._chooser.choose_for(with_logs(self._prompt.text, self._attachments.contents))

    @foreground
    async def action_attach(self) -> None:
        await self._attachments.edit(self.app)
        self._on_files_changed()

    @foreground
    async def action_target(self) -> None:
        in_thread = self._question.follow_up is not None
        self._selection = await choose_target(self.app, self._selection, in_thread=in_thread)
        self._others = [other for other in self._others if other != self._selection]
        self._show_target()

    @foreground
    async def action_also(self) -> None:
        self._others = await choose_others(self.app, self._selection, self._others)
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
        text, is_new = self._prompt.text, self._parent_job is None
        if text.strip() and is_new and not (self._chooser.chosen.paths or self._attachments.paths):
            is_wanted = await self.app.confirm("Send this with no files?", text, "send it")
        else:
            is_wanted = await self.app.confirm_if_typed("Send this question?", text, "send it")
        if is_wanted:
            self._start_sending(by_hand=False)

    def action_copy(self) -> None:
        self._start_sending(by_hand=True)

    def _start_sending(self, *, by_hand: bool) -> None:
        self._failure = None
        self._set_sending(True)
        self.app.type_ahead.wait_for(self._send(by_hand), stoppable_after=0)

    @background
    async def _send(self, by_hand: bool) -> None:
        loop = asyncio.get_running_loop()

        def report(done: int, total: int) -> None:
            loop.call_soon_threadsafe(self._show_progress, done, total)

        try:
            job = await self._client.submit(self._as_question(by_hand), report)
        except (OracleError, OSError) as error:
            self._failure = explain(error)
            if not (job_id := self._failure.details.get("jobId")):
                return
            job = self._client.store.get(job_id)  # It exists, and says itself what went wrong.
        finally:
            self._set_sending(False)
        if by_hand:
            bundle = await asyncio.to_thread(bundle_job, self._client.store, job)
            self.app.copy(bundle.text, "the question and its files")
            self.app.notify(bundle.next_steps(self.app.key("jobs.finish")), timeout=20)
        self._draft.save("")
        self._files_draft.save("")
        self.dismiss(job)

    def _as_question(self, by_hand: bool) -> Question:
        chosen, is_changed = self._chooser.chosen, self._selection != self._usual_selection
        return structs.replace(
            self._question,
            prompt=self._prompt.text,
            provider=self._selection.provider,
            options=self._selection.given if is_changed else self._question.options,
            also=[target_of(other) for other in self._others],
            paths=chosen.paths,
            no_files=not chosen.paths,
            narrowing=chosen.narrowing,
            base=chosen.base or "",
            attachments=self._attachments.paths,
            allow_secrets=[*chosen.secrets, *self._attachments.secrets],
            by_hand=by_hand,
        )

    def _unsent_files(self) -> UnsentFiles:
        if not (kept := self._files_draft.read_as(UnsentFiles)):
            return self._default_files
        paths = still_there(self._question.project, kept.chosen.paths)
        return structs.replace(kept, chosen=structs.replace(kept.chosen, paths=paths))

    @foreground
    async def _restore_attachments(self) -> None:
        for path in self._start.attachments:
            try:
                await self._attachments.add([path])
            except (OracleError, OSError) as error:
                self.app.show_error(error)
        self._start = structs.replace(self._start, attachments=[])
        self._on_files_changed()

    @background
    async def _follow_loading(self) -> None:
        await self._chooser.is_loaded.wait()
        self._prompt.update_offers()
        if self._parent_job:
            with suppress(OracleError, OSError):
                paths = await asyncio.to_thread(changed_since, self._client.store, self._parent_job)
                if paths is not None:
                    self._chooser.show_changed_since(paths)

    def _on_files_changed(self) -> None:
        chosen = self._chooser.chosen
        paths = [path for path in chosen.paths if path not in chosen.secrets]
        attached = [*self._start.attachments, *self._attachments.paths]
        files = UnsentFiles(
            structs.replace(chosen, paths=paths, secrets=[]),
            [path for path in attached if path not in self._attachments.secrets],
        )
        if files != self._kept:
            self._kept, self._failure = files, None
            self._files_draft.save_as_json(None if files == self._default_files else files)
        self._update_estimate()
        self._show_status()

    def _update_estimate(self) -> None:
        """For pi's models, find out what fits and what it costs."""
        is_paid = any(it.descriptor.estimator for it in (self._selection, *self._others))
        question = self._as_question(by_hand=False) if is_paid else None
        if question != self._estimated_for:
            self._estimated_for = question
            self.workers.cancel_group(self, "_estimate_cost")
            self._show_estimate(label("Working out the cost…" * is_paid, MUTED))
            if question:
                self._estimate_cost(question)

    @background
    async def _estimate_cost(self, question: Question) -> None:
        await asyncio.sleep(ESTIMATE_DELAY)
        try:
            prompt = question.prompt.strip() or "?"
            estimates = await estimate_question(structs.replace(question, prompt=prompt))
        except (OracleError, OSError) as error:
            is_shown = self._chooser.problem is not None
            self._show_estimate(label("" if is_shown else str(explain(error)), "$text-error"))
        else:
            too_large = {path for estimate in estimates for path in estimate.too_large}
            self._show_estimate(Content("\n").join(map(estimate_line, estimates)), too_large)

    def _show_estimate(self, text: Content, too_large: Collection[str] = ()) -> None:
        self._estimate, self._chooser.files.too_large = text, too_large
        self._chooser.files.refresh()
        self._show_status()

    def _set_sending(self, is_sending: bool) -> None:
        self._is_sending = self._prompt.read_only = self._chooser.disabled = is_sending
        self.refresh_bindings()
        self._show_status()

    def _show_target(self) -> None:
        members = [self._selection, *self._others]
        line = label("To ", MUTED) + label(" + ".join(map(target_name, members)), "bold")
        line += label("  ") + key_hint(self.app.key("ask.target"), "change")
        line += label("  ") + key_hint(self.app.key("ask.also"), "also")
        if names := {it.descriptor.name: None for it in members if is_signed_out(self.app, it)}:
            where = f" of {' and '.join(names)}" if self._others else ""
            line += label(
                f"\nYou are signed out{where}: the job will wait for you.", "$text-warning"
            )
        self._target.update(line)
        self._update_estimate()

    def _show_status(self) -> None:
        if self._is_sending:
            return
        lines = status_lines(self._chooser, self._attachments.redacted, self._is_review)
        lines.append(self._estimate)
        if self._failure:
            lines = [label(str(self._failure), "$text-error")]
        self._status.update(Content("\n").join(filter(None, [self._attachments.line(), *lines])))
        self.call_after_refresh(self._prompt.scroll_cursor_visible)  # The status may have grown.

    def _show_progress(self, done: int, total: int) -> None:
        if self._is_sending:
            filled = min(BAR_WIDTH, BAR_WIDTH * done // max(1, total))
            bar = label("━" * filled, "$primary") + label("━" * (BAR_WIDTH - filled), "$panel")
            self._status.update(bar + hint(f" Packing; `{self.app.key('dialog.close')}` stops"))


class FollowUpDialog(AskDialog):
    """It takes the lower half of the window, so that the answer can be read above it."""

    BINDINGS = actions(
        "follow_up",
        Action("page_down", "pagedown", "Scroll the answer down", run="page(1)", priority=True),
        Action("page_up", "pageup", "Scroll the answer up", run="page(-1)", priority=True),
    )

    def __init__(
        self,
        title: str,
        purpose: str,
        question: Question,
        client: WorkerClient,
        quote: str,
        answer: Widget,
    ) -> None:
        super().__init__(title, purpose, question, client, quote)
        self.add_class("-follow-up", update=False)
        self._answer, self._window = answer, answer.screen

    def on_mount(self) -> None:
        self._window.add_class("-above-dialog")

    def on_unmount(self) -> None:
        self._window.remove_class("-above-dialog")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        is_for_files = action == "page" and self._chooser.has_focus_within
        return not is_for_files and super().check_action(action, parameters)

    async def action_page(self, pages: int) -> None:
        await self.app.run_action(f"page({pages})", self._answer)
