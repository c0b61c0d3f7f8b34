"""An answer, or a whole thread as one conversation, with its file references marked."""

from collections.abc import Sequence
from typing import NamedTuple

from oracle_tui.answers.references import SentFiles
from oracle_tui.errors import OracleError, explain
from oracle_tui.jobs.record import Job
from oracle_tui.jobs.store import JobStore
from oracle_tui.pack.manifest import Manifest
from oracle_tui.ui.reading.lines import Mention
from oracle_tui.ui.reading.markdown_view import MarkdownView
from oracle_tui.ui.themes import MUTED

MARKS = {
    "same": ("$text-secondary", ""),
    "changed": ("$text-warning", "(changed)"),
    "missing": ("$text-error", "(missing)"),
}


class Turn(NamedTuple):
    job: Job
    question: str
    answer: str
    files: SentFiles

    def mentions(self, text: str) -> list[Mention]:
        return [
            Mention(start, end, ref, *MARKS[ref.state])
            for start, end, ref in self.files.references(text)
        ]


def sent_files(store: JobStore, job: Job) -> SentFiles:
    try:
        manifest = store.folder(job.id).read_manifest()
    except (OracleError, OSError):  # A damaged list of files must not hide the answer.
        manifest = Manifest(files=[], bytes=0, initial_bytes=0, sha256="")
    return SentFiles(job.project, manifest, job.created_at)


def read_turn(store: JobStore, job: Job) -> Turn:
    folder = store.folder(job.id)
    try:
        question = folder.read_prompt()
        answer = folder.read_response() if job.source else ""
    except OSError as error:
        question, answer = job.title, str(explain(error))
    return Turn(job, question, answer, sent_files(store, job))


class AnswerView(MarkdownView):
    def __init__(self, *, id: str) -> None:
        super().__init__(id=id)
        self._showing: tuple[str, bool] | None = None

    def show_turns(self, turns: Sequence[Turn], current: Job, *, with_questions: bool) -> None:
        """The same job shown again keeps its place; a thread opens at `current`'s turn."""
        is_again = self._showing == (current.id, with_questions)
        top = self.top_line if is_again else 0
        self._showing = current.id, with_questions
        self.clear()
        for turn in turns:
            if turn.job.id == current.id and not is_again:
                self.bookmark()
            if with_questions or not turn.answer:
                self.note(turn.question, "bold", bar="$accent", heading=1)
            if turn.answer:
                self.add(turn.answer, turn.mentions)
            else:
                is_over = turn.job.has_ended
                self.note(f"No answer: {turn.job.status}." if is_over else "No answer yet.", MUTED)
        if top:
            self.bookmark(top)
