"""An answer as it arrives, when it is whole, or in its thread, with its file references marked."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from oracle_tui.answers.references import SentFiles
from oracle_tui.errors import OracleError, explain
from oracle_tui.files import private_opener
from oracle_tui.jobs.job import Job
from oracle_tui.jobs.store import JobStore
from oracle_tui.pack.manifest import Manifest
from oracle_tui.ui.reading.document import Place
from oracle_tui.ui.reading.lines import Mention
from oracle_tui.ui.reading.markdown_view import MarkdownView
from oracle_tui.ui.reading.source import CodeSource, Source, sources
from oracle_tui.ui.themes import MUTED

MARKS = {
    "same": ("$text-secondary", ""),
    "changed": ("$text-warning", "(changed)"),
    "missing": ("$text-error", "(missing)"),
}


class ThreadTurn(NamedTuple):
    job: Job
    question: str
    answer: list[Source | CodeSource]
    """Empty while there is none."""


def sent_files(store: JobStore, job: Job) -> SentFiles:
    try:
        manifest = store.folder(job.id).read_manifest()
    except (OracleError, OSError):  # A damaged list of files must not hide the answer.
        manifest = Manifest(files=[], bytes=0, initial_bytes=0, sha256="")
    return SentFiles(job.project, manifest, job.created_at)


def read_turn(store: JobStore, job: Job) -> ThreadTurn:
    """It blocks, for as long as a huge answer takes to read and split."""
    folder, files = store.folder(job.id), sent_files(store, job)

    def mentions(text: str) -> list[Mention]:
        found = files.references(text)
        return [Mention(start, end, ref, *MARKS[ref.state]) for start, end, ref in found]

    try:
        question = folder.read_prompt()
        answer = folder.read_response() if job.source else ""
    except OSError as error:
        question, answer = job.title, str(explain(error))
    return ThreadTurn(job, question, list(sources(answer, mentions)) if answer else [])


class AnswerView(MarkdownView):
    """Each answer's reading position is kept in its job's folder."""

    def __init__(self, store: JobStore, *, id: str) -> None:
        super().__init__(id=id)
        self._store = store
        self._showing: tuple[str, bool] | None = None
        """The job's id, and whether its whole thread shows."""
        self._partial: str | None = None
        """The text so far, while that is what shows."""
        self._place_file: Path | None = None
        self._saved_place = Place()

    def show_turns(
        self, turns: Sequence[ThreadTurn], current: Job, *, with_questions: bool
    ) -> None:
        """The same job shown again keeps its place; a thread opens at `current`'s turn."""
        place = None
        if self._showing == (current.id, with_questions) and self._partial is None:
            place = self.place
        elif self._showing == (current.id, False) and not self.is_following:
            place = Place(0, self.scroll_offset.y)  # The user has begun to read the text so far.
        self.clear()
        self._showing = current.id, with_questions
        for turn in turns:
            if with_questions and turn.job.id == current.id:
                place = place or self.end
            self._add_turn(turn, with_question=with_questions or not turn.answer)
        if current.source and not with_questions:
            self._place_file = self._store.mark_path(current, "place")
            self._saved_place = _read_place(self._place_file)
        self.place = place or self._saved_place

    def show_partial(self, job: Job, text: str) -> None:
        """Show the text so far, following its end until the user scrolls up."""
        shown = self._partial if self._showing == (job.id, False) else None
        if shown is not None and text.startswith(shown):
            self.append(text[len(shown) :])
        else:  # A site can rewrite what it has shown.
            row = None if shown is None or self.is_following else self.scroll_offset.y
            self.clear()
            self.add(text)
            self.is_following = True
            if row is not None:
                self.place = Place(0, row)
        self._showing, self._partial = (job.id, False), text

    def clear(self) -> None:
        self.save_place()
        super().clear()
        self._showing = self._partial = self._place_file = None
        self._saved_place = Place()

    def save_place(self) -> None:
        if self._place_file and (place := self.place) != self._saved_place:
            self._saved_place = place
            with suppress(OSError), open(self._place_file, "w", opener=private_opener) as file:
                file.write(f"{place.line} {place.row}\n")

    def on_unmount(self) -> None:
        self.save_place()

    def _add_turn(self, turn: ThreadTurn, *, with_question: bool) -> None:
        if with_question:
            self.note(turn.question, "bold", bar="$accent", heading=1)
        if turn.answer:
            self.add_sources(turn.answer)
        elif turn.job.has_ended:
            self.note(f"No answer: {turn.job.status}.", MUTED)
        else:
            self.note("No answer yet.", MUTED)


def _read_place(path: Path) -> Place:
    with suppress(OSError, ValueError):
        line, row = map(int, path.read_text().split())
        return Place(max(0, line), row)
    return Place()
