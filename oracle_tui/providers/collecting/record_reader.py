"""Reads the job's turn from the site's record, and remembers how the last reads went."""

import time

from oracle_tui.providers.browser.requests import Unreadable
from oracle_tui.providers.collecting import recovery
from oracle_tui.providers.collecting.read_schedule import ReadSchedule
from oracle_tui.providers.flow.site_job import SiteJob
from oracle_tui.providers.site import Question, Turn

CONVERSATIONS_SEARCHED = 5
THROTTLE_PAUSE_SECONDS = 2.0

# For how long the record may be unreadable before the job turns to the page.
BLOCKED_SECONDS = 1.0  # A human check does not pass without a page load.
THROTTLED_SECONDS = 45.0
UNREADABLE_SECONDS = 4.0


class RecordReader:
    def __init__(self, job: SiteJob) -> None:
        self._job = job
        self._ruled_out: set[str] = set()
        self._turn: Turn | None = None
        self._changed_at = time.monotonic()
        self.schedule = ReadSchedule(time.monotonic())
        self.error: Unreadable | None = None
        """Why the last read failed, if it did."""

    @property
    def quiet_seconds(self) -> float:
        """For how long the record has given the same turn, or has been unreadable."""
        return time.monotonic() - self._changed_at

    @property
    def is_lost(self) -> bool:
        if not self.error:
            return False
        if self.error.retry_after > THROTTLED_SECONDS:  # No further read is allowed in that time.
            return True
        by_status = {403: BLOCKED_SECONDS, 429: THROTTLED_SECONDS}
        return self.quiet_seconds >= by_status.get(self.error.status, UNREADABLE_SECONDS)

    async def read(self) -> tuple[Question, Turn] | None:
        try:
            question, turn = await self._fetch()
        except Unreadable as error:
            pause = THROTTLE_PAUSE_SECONDS if error.status == 429 else 0
            self.schedule.has_read(time.monotonic(), error.retry_after or pause)
            if not self.error:
                self._changed_at = time.monotonic()
                self._job.handle.log(f"The site's record cannot be read yet: {error}")
            self._turn, self.error = None, error
            return None
        self.schedule.has_read(time.monotonic())
        if turn != self._turn:
            self._changed_at = time.monotonic()
        self._turn, self.error, self._job.partial_text = turn, None, turn.markdown
        return question, turn

    async def still_shows(self, turn: Turn) -> bool:
        if await self.read() and self._turn != turn:
            self.schedule.due = 0
        return self._turn == turn

    async def is_generating(self) -> bool | None:
        return await self._job.site.is_generating(self._job.handle.delivery.conversation_id or "")

    async def _fetch(self) -> tuple[Question, Turn]:
        record = await recovery.search(self._job, self._ruled_out, most=CONVERSATIONS_SEARCHED)
        if not (record and (question := recovery.find_question(self._job, record))):
            raise Unreadable("it does not hold the question", 404)
        return question, record.turn(question.id)
