"""The list of jobs: a glyph, the question, the model and what is happening."""

from collections.abc import Iterable
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from rich.cells import cell_len
from textual.content import Content
from textual.timer import Timer

from oracle_tui.jobs.job import Job
from oracle_tui.text import duration, now, one_line
from oracle_tui.ui.jobs.inbox import Inbox
from oracle_tui.ui.themes import FAINT, MUTED
from oracle_tui.ui.widgets.labels import label, spread
from oracle_tui.ui.widgets.line_list import LineList

GLYPHS = {
    "queued": ("○", MUTED),
    "waiting": ("◐", "$text-secondary"),
    "paused": ("!", "bold $text-warning"),
    "complete": ("✓", "$text-success"),
    "failed": ("✗", "$text-error"),
    "cancelled": ("–", MUTED),
}
NEEDS = {
    "sign_in": "sign in",
    "challenge": "captcha",
    "usage_limit": "limit",
    "model_unavailable": "no model",
    "site_changed": "stuck",
    "unsure_if_sent": "sent?",
}
WIDEST_NAME = 16
"""Of a model or a project."""
STATE_WIDTH = len("120:00")
MARGINS = len("▌✓ └  |")
MOST_MEASURED = 200
IDLE_TICK_SECONDS = 30
NARROWEST_TITLE = 24
"""The model's column gives way before a title gets narrower."""


class Widths(NamedTuple):
    """Of the columns, which all rows share."""

    project: int
    title: int
    model: int
    state: int


class JobList(LineList[Job]):
    def __init__(self, inbox: Inbox) -> None:
        super().__init__(self._row, lambda job: job.id)
        self._inbox = inbox
        self._replies: set[str] = set()
        self._further_members: set[str] = set()
        self._clock: Timer | None = None
        self._tick_seconds = 0
        self._widths = Widths(0, 0, 0, STATE_WIDTH)

    @property
    def wanted_width(self) -> int:
        return MARGINS + sum(width + 2 for width in self._widths if width)

    def show(self, jobs: list[Job], select: str | None = None) -> None:
        pairs = pairwise(jobs)
        self._replies = {job.id for above, job in pairs if above.thread_id == job.thread_id}
        shown = {job.id for job in jobs}
        self._further_members = {job.id for job in jobs if job.first_of_group in shown}
        newest, shows_all = jobs[:MOST_MEASURED], self._inbox.shows_all
        self._widths = Widths(
            project=_widest(_project(job) for job in newest if shows_all),
            title=_widest(map(self._title, newest)),
            model=_widest(map(_model, newest)),
            state=max(STATE_WIDTH, _widest(map(self._state, newest))),
        )
        self.set_items(jobs, select)
        seconds = 1 if any(job.status == "waiting" for job in jobs) else IDLE_TICK_SECONDS
        if seconds != self._tick_seconds:
            if self._clock:
                self._clock.stop()
            self._tick_seconds, self._clock = seconds, self.set_interval(seconds, self.refresh)

    def _row(self, job: Job, width: int) -> Content:
        is_unread = job.id in self._inbox.unread
        glyph, colour = GLYPHS[job.status]
        if is_unread and job.status == "complete":
            glyph, colour = "●", "$text-primary"
        left = label(f"{glyph} ", colour)
        widths = self._widths
        if widths.project:
            left += _column(_project(job), widths.project, "$text-accent") + " "
        if job.id in self._replies:
            left += label("└ ", FAINT)
        elif job.id in self._further_members:
            left += label("+ ", FAINT)
        title_style = MUTED if job.status == "cancelled" else ""
        left += label(self._title(job), "bold" if is_unread else title_style)
        state_style = MUTED if job.status == "complete" else colour
        right = label(self._state(job).rjust(widths.state), state_style)
        room = width - MARGINS - widths.project - widths.model - widths.state
        if room >= min(widths.title, NARROWEST_TITLE):
            right = label(" ") + _column(_model(job), widths.model, MUTED) + " " + right
        return spread(left, right, width)

    def _title(self, job: Job) -> str:
        """A council's question stands once, on its first member."""
        is_repeat = job.id in self._further_members and job.id not in self._replies
        return one_line(job.selection.full_name) if is_repeat else job.title

    def _state(self, job: Job) -> str:
        if job.needs:
            return NEEDS[job.needs.reason]
        if job.status == "queued":
            return f"queued {self._inbox.places.get(job.id, '')}".strip()
        if job.status == "waiting":
            minutes, seconds = divmod(int((now() - _started(job)).total_seconds()), 60)
            return f"{minutes}:{seconds:02}"
        if job.status == "complete":
            age = (now() - (job.completed_at or job.created_at)).total_seconds()
            return duration(age) if age >= 60 else "now"
        return job.status


def _project(job: Job) -> str:
    return one_line(job.project.name, WIDEST_NAME)


def _model(job: Job) -> str:
    return one_line(job.selection.label.rpartition("/")[2], WIDEST_NAME)


def _widest(texts: Iterable[str]) -> int:
    return max(map(cell_len, texts), default=0)


def _column(text: str, width: int, style: str) -> Content:
    return label(text, style).truncate(width, ellipsis=True, pad=True)


def _started(job: Job) -> datetime:
    return min(job.submitted_at or job.created_at, now())
