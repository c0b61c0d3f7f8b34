"""When a job counts as read: it has been on the screen for a while, and someone was there."""

from textual.timer import Timer
from textual.widget import Widget

from oracle_tui.jobs.record import Job
from oracle_tui.jobs.store import JobStore

GLANCE_SECONDS = 1.5


class ReadMarks:
    """So neither passing over a job, nor an answer arriving in an empty room, marks it."""

    def __init__(self, owner: Widget, store: JobStore) -> None:
        self._owner = owner
        self._store = store
        self._job: Job | None = None
        self._timer: Timer | None = None
        self._has_dwelt = self._is_present = self._is_spared = False

    def showing(self, job: Job | None, *, by_user: bool) -> None:
        if _identity(job) == _identity(self._job):
            return
        self._job, self._is_present = job, by_user
        self._has_dwelt = self._is_spared = False
        if self._timer:
            self._timer.stop()
        if job and job.has_ended:
            self._timer = self._owner.set_timer(GLANCE_SECONDS, self._dwelt)

    def user_acted(self, *, opened: bool = False) -> None:
        self._is_present = True
        self._has_dwelt |= opened
        self._mark_if_read()

    def spare(self, job: Job) -> None:
        """The user wants this one unread, for as long as the cursor stays on it."""
        self._is_spared = _identity(job) == _identity(self._job)

    def _dwelt(self) -> None:
        self._has_dwelt = self._owner.display
        self._mark_if_read()

    def _mark_if_read(self) -> None:
        if self._job and self._has_dwelt and self._is_present and not self._is_spared:
            self._store.mark(self._job, "read")


def _identity(job: Job | None) -> object:
    return job and (job.id, job.attempt, job.has_ended)
