"""Marks a job as read once it has been on the screen for a while, with the user present.

Moving the cursor past a job does not mark it, nor does an answer that arrives unattended.
"""

from textual.timer import Timer
from textual.widget import Widget

from oracle_tui.jobs.job import Job
from oracle_tui.jobs.store import JobStore

READING_SECONDS = 1.5


class ReadMarks:
    def __init__(self, owner: Widget, store: JobStore) -> None:
        self._owner = owner
        self._store = store
        self._job: Job | None = None
        self._timer: Timer | None = None
        self._was_shown_long = self._user_is_present = self._keeps_unread = False

    def showing(self, job: Job | None, *, by_user: bool) -> None:
        if _identity(job) == _identity(self._job):
            return
        self._job, self._user_is_present = job, by_user
        self._was_shown_long = self._keeps_unread = False
        if self._timer:
            self._timer.stop()
        if job and job.has_ended:
            self._timer = self._owner.set_timer(READING_SECONDS, self._on_timer)

    def user_acted(self) -> None:
        self._user_is_present = True
        self._mark_if_read()

    def user_opened(self) -> None:
        self._was_shown_long = True
        self.user_acted()

    def keep_unread(self, job: Job) -> None:
        """For as long as the cursor stays on it."""
        self._keeps_unread = _identity(job) == _identity(self._job)

    def _on_timer(self) -> None:
        self._was_shown_long = self._owner.display
        self._mark_if_read()

    def _mark_if_read(self) -> None:
        if self._job and self._was_shown_long and self._user_is_present and not self._keeps_unread:
            self._store.mark(self._job, "read")


def _identity(job: Job | None) -> object:
    return job and (job.id, job.attempt, job.has_ended)
