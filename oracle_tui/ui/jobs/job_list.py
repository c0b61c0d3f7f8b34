"""The list of jobs: a glyph, the question, the model and what is happening."""

from datetime import datetime
from itertools import pairwise

from textual.content import Content
from textual.timer import Timer

from oracle_tui.jobs.record import Job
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
MODEL_WIDTH = 10
STATE_WIDTH = 9
IDLE_TICK_SECONDS = 30
NARROWEST_WITH_MODEL = 44


class JobList(LineList[Job]):
    def __init__(self, inbox: Inbox) -> None:
        super().__init__(self._row, lambda job: job.id)
        self._inbox = inbox
        self._replies: set[str] = set()
        self._clock: Timer | None = None
        self._tick_seconds = 0

    def show(self, jobs: list[Job], select: str | None = None) -> None:
        pairs = pairwise(jobs)
        self._replies = {job.id for above, job in pairs if above.thread_id == job.thread_id}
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
        if job.id in self._replies:
            left += label("└ ", FAINT)
        elif self._inbox.shows_all:
            left += label(f"{one_line(job.project.name, 16)} ", "$text-accent")
        title_style = MUTED if job.status == "cancelled" else ""
        left += label(job.title, "bold" if is_unread else title_style)
        state_style = MUTED if job.status == "complete" else colour
        if width < NARROWEST_WITH_MODEL:
            return spread(left, label(self._state(job), state_style), width)
        model = label(one_line(job.selection.label.rpartition("/")[2], MODEL_WIDTH), MUTED)
        state = label(self._state(job).rjust(STATE_WIDTH), state_style)
        return spread(left, model + " " + state, width)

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


def _started(job: Job) -> datetime:
    return min(job.submitted_at or job.created_at, now())
