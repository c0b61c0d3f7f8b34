"""A council's answers side by side, with what they share and a model's comparison of them."""

import asyncio
import re
from contextlib import aclosing
from pathlib import Path
from typing import Literal, NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Static

from oracle_tui.answers.references import Reference
from oracle_tui.council.comparison import CITATION, Council, byline
from oracle_tui.council.overlap import overlap_markdown
from oracle_tui.errors import OracleError
from oracle_tui.jobs.job import Job, Status
from oracle_tui.jobs.store import JobStore
from oracle_tui.jobs.watch import changes
from oracle_tui.text import one_line
from oracle_tui.ui.actions import Action, actions
from oracle_tui.ui.asking.targets import choose_pi_model
from oracle_tui.ui.dialogs.dialog import Dialog
from oracle_tui.ui.jobs.answer_view import MARKS, AnswerView, read_turn, sent_files
from oracle_tui.ui.jobs.detail import CURRENT_VIEW, PROGRESS_SECONDS
from oracle_tui.ui.jobs.job_list import GLYPHS
from oracle_tui.ui.reading.lines import Mention
from oracle_tui.ui.reading.markdown_view import MarkdownView
from oracle_tui.ui.themes import MUTED
from oracle_tui.ui.widgets.labels import label
from oracle_tui.ui.workers import background, foreground

NARROWEST_COLUMN = 44
REPORT_TITLE = "Compared"


class Wish(NamedTuple):
    """What the user left the screen for, and the member that was in front."""

    action: Literal["go_to", "put_others", "add_member"]
    job: Job


class AnswerCitation(NamedTuple):
    letter: str
    line: int

    def __str__(self) -> str:
        return f"Answer {self.letter}, line {self.line}"


class CouncilScreen(Dialog[Wish]):
    SHEET = "council"
    AUTO_FOCUS = None
    BINDINGS = actions(
        "council",
        Action("next", "right,tab,S,right_square_bracket", "Next answer", "next", "step(1)", True),
        Action(
            "previous",
            "left,shift+tab,left_square_bracket",
            "Previous answer",
            run="step(-1)",
            priority=True,
        ),
        Action("compare", "C", "Have a pi model compare the answers", "compare"),
        Action(
            "put_others",
            "f",
            "Put the other answers to this member",
            "put others to it",
            "leave('put_others')",
        ),
        Action("add_member", "A", "Ask a further model", "add", "leave('add_member')"),
        Action("go_to", "enter", "Go to this member in the list", "go to", "leave('go_to')"),
    )

    def __init__(self, store: JobStore, members: list[Job], current: Job) -> None:
        super().__init__(one_line(members[0].title, 60), large=True)
        self._store = store
        self._members = members
        self._council: Council | None = None
        self._answers = [AnswerView(store, id=f"answer-{n}") for n in range(len(members))]
        self._report = MarkdownView(id="report")
        self._panes: list[MarkdownView] = [*self._answers, self._report]
        self._front = [job.id for job in members].index(current.id)
        self._leftmost = 0
        self._is_comparing = False
        self._strip = Static(id="members")

    def body(self) -> ComposeResult:
        yield self._strip
        yield Horizontal(*(pane.add_class("pane") for pane in self._panes), id="columns")

    def on_mount(self) -> None:
        self._arrange()
        self._follow_members()
        self._follow_progress()

    def on_resize(self) -> None:
        self._arrange()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if event.widget is self.focused and event.widget is not self._panes[self._front]:
            self._bring_forward([pane.id for pane in self._panes].index(event.widget.id))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        answered = {job.id for job in self._members if job.source}
        if action == "compare":
            return len(answered) > 1 and not self._is_comparing
        if action != "leave" or parameters == ("add_member",):
            return True
        if not (job := self._job_in_front()):
            return False
        return parameters == ("go_to",) or (job.id in answered and len(answered) > 1)

    def action_step(self, step: int) -> None:
        self._bring_forward((self._front + step) % len(self._panes))

    def action_leave(self, action: Literal["go_to", "put_others", "add_member"]) -> None:
        self.dismiss(Wish(action, self._job_in_front() or self._members[0]))

    @foreground
    async def action_compare(self) -> None:
        if model := await choose_pi_model(self.app, "Compare the answers with", "compare them"):
            self._bring_forward(len(self._answers))
            self._compare(model)

    @foreground
    async def on_markdown_view_mention_opened(self, event: MarkdownView.MentionOpened) -> None:
        match event.target:
            case AnswerCitation(letter, line) if self._council:
                self._bring_forward(place := ord(letter) - ord("A"))
                # An answer is drawn without its markup, so the line is found by its plain words.
                words = re.findall(r"\w[\w ,.']*\w", self._council.cited_line(letter, line) or "")
                self._answers[place].search(max(words, key=len, default=""), quietly=True)
            case Reference(project, path, line) if Path(project, path).is_file():
                self.app.edit(project / path, line)

    def _job_in_front(self) -> Job | None:
        return self._members[self._front] if self._front < len(self._members) else None

    def _bring_forward(self, place: int) -> None:
        self._front = place
        self._arrange()

    def _arrange(self) -> None:
        """Show as many panes as fit, sliding along so that the one in front is among them."""
        fitting = min(max(1, self.app.size.width // NARROWEST_COLUMN), len(self._panes))
        leftmost = min(self._leftmost, self._front, len(self._panes) - fitting)
        self._leftmost = max(leftmost, self._front - fitting + 1)
        for place, pane in enumerate(self._panes):
            pane.display = 0 <= place - self._leftmost < fitting
        self.set_focus(self._panes[self._front])
        for job, pane in zip(self._members, self._answers, strict=True):
            if pane.display and job.source:
                self._store.mark(job, "read")
        self._show_names()
        self.refresh_bindings()

    def _show_names(self) -> None:
        letters = [chr(ord("A") + place) for place in range(len(self._members))]
        names = [one_line(job.selection.full_name, 40) for job in self._members]
        has_room = (
            sum(len(name) + len(" ✓ A  ") for name in [*names, REPORT_TITLE]) < self.app.size.width
        )
        tabs = []
        for letter, name, job, pane in zip(
            letters, names, self._members, self._answers, strict=True
        ):
            glyph, colour = GLYPHS[job.status]
            tabs.append(
                label(f" {glyph}", colour)
                + label(f" {letter} {name} " if has_room else f" {letter} ")
            )
            pane.border_title = label(f"{letter}: {name}")
            pane.border_subtitle = label("" if job.source else job.status)
        tabs.append(label(f" {REPORT_TITLE} "))
        self._report.border_title = label(REPORT_TITLE)
        tabs[self._front] = tabs[self._front].stylize_before(CURRENT_VIEW)
        self._strip.update(Content("").join(tabs))

    @background
    async def _follow_members(self) -> None:
        ids = {job.id for job in self._members}
        shown: dict[str, tuple[Status, str | None]] = {}
        async with aclosing(changes(self._store)) as batches:
            async for changed in batches:
                if changed and not changed & ids:
                    continue
                self._members = [self._store.load(job.id) or job for job in self._members]
                states = {job.id: (job.status, job.source) for job in self._members}
                for job, pane in zip(self._members, self._answers, strict=True):
                    if states[job.id] != shown.get(job.id):
                        await self._show_answer(job, pane)
                if states != shown:
                    shown = states
                    self._arrange()
                    self._council = await asyncio.to_thread(Council, self._store, self._members)
                    if not self._is_comparing:
                        self._show_report(self._council)

    async def _show_answer(self, job: Job, pane: AnswerView) -> None:
        if job.source:
            turn = await asyncio.to_thread(read_turn, self._store, job)
            pane.show_turns([turn], job, with_questions=False)
            return
        pane.clear()
        problem = job.needs.message if job.needs else job.error
        pane.note(
            problem or f"No answer: it is {job.status}.", "$text-warning" if problem else MUTED
        )

    @background
    async def _follow_progress(self) -> None:
        seen: dict[str, str] = {}
        while True:
            for job, pane in zip(self._members, self._answers, strict=True):
                is_running = job.status == "waiting" and not job.source
                if (
                    is_running
                    and pane.display
                    and (now := self._store.folder(job.id).read_progress())
                ):
                    pane.border_subtitle = label(one_line(now.status, 40))
                    if now.text != seen.get(job.id, ""):
                        seen[job.id] = now.text
                        pane.show_partial(job, now.text)
            await asyncio.sleep(PROGRESS_SECONDS)

    def _show_report(self, council: Council) -> None:
        files = sent_files(self._store, self._members[0])

        def mentions(text: str) -> list[Mention]:
            found = [Mention(a, b, it, *MARKS[it.state]) for a, b, it in files.references(text)]
            cited = (it for it in CITATION.finditer(text) if council.cited_line(it[1], int(it[2])))
            found += [
                Mention(*it.span(), AnswerCitation(it[1], int(it[2])), "$text-accent")
                for it in cited
            ]
            return sorted(found, key=lambda mention: mention.start)

        self._report.clear()
        self._report.add(
            f"## Shared files and lines\n\n{overlap_markdown(council.places)}", mentions
        )
        if comparison := council.saved_comparison():
            self._report.add(comparison.text, mentions)
            self._report.note(byline(comparison), MUTED)
        elif self.check_action("compare", ()):
            key = self.app.key("council.compare")
            self._report.note(f"Press {key} to have a pi model compare the answers.", MUTED)

    @background
    async def _compare(self, model: str) -> None:
        council = await asyncio.to_thread(Council, self._store, self._members)
        self._is_comparing = True
        self.refresh_bindings()
        self._report.clear()
        self._report.note(f"Asking {model}…", MUTED)
        try:
            await council.compare(model, self._report.append)
        except OracleError as error:
            self.app.show_error(error)
        finally:
            self._is_comparing = False
        self._council = council
        self._show_report(council)
        self.refresh_bindings()
