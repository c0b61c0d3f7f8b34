"""Takes the answer from the page when the site's record cannot be read.

Only a fresh load proves it whole, since a frozen page looks finished too.
"""

from oracle_tui.providers.browser.tab import Missing
from oracle_tui.providers.collecting import page_turn, turn_watcher, unfinished
from oracle_tui.providers.collecting.page_turn import Copied
from oracle_tui.providers.collecting.record_reader import RecordReader
from oracle_tui.providers.collecting.turn_watcher import TurnWatcher
from oracle_tui.providers.flow.site_job import SiteJob

MOST_FRUITLESS_RELOADS = 2


async def answer_from_page(job: SiteJob, page: TurnWatcher, record: RecordReader) -> Copied | None:
    """The answer; or None while it may still come, from the page or the record."""
    if not (record.is_lost and (error := record.error)):
        return None
    notice, had_error = page.notice_text, page.shows_error
    if job.site.submission.failure:
        raise await unfinished.broken_off(job, notice)
    can_reload = bool(job.handle.delivery.conversation_id)
    if page.quiet_seconds < _seconds_before_reload(page, error.status, can_reload=can_reload):
        return None
    if page.shown.length and not page.is_busy:
        job.partial_text = await page_turn.rebuilt_text(job)
    if can_reload:
        await page.reload()
        # The load may have been all that the record needed.
        if error.status != 429 and await record.read():
            record.schedule.due = 0
        if not record.is_lost:
            return None
        if page.looks_finished:
            return await page_turn.copy(job, page.shown)
    if page.looks_running:
        return None
    if had_error:
        raise await unfinished.broken_off(job, notice)
    if 0 < page.reloads < MOST_FRUITLESS_RELOADS or error.status == 429:
        return None
    job.handle.log(f"The answer cannot be proven whole.{unfinished.save_partial(job)}")
    control = "answer_actions" if page.shown.length else "answer"
    fault = f"was not found, and the record cannot be read ({error})"
    raise Missing(control if can_reload else "conversation", fault)


def _seconds_before_reload(page: TurnWatcher, status: int, *, can_reload: bool) -> float:
    """For how long the page must have been quiet."""
    stalled = turn_watcher.STALLED_SECONDS
    if not can_reload:
        return stalled
    is_offline_or_signed_out = status in (0, 401)  # A load tells which.
    if not page.reloads and (page.looks_finished or is_offline_or_signed_out):
        return 0
    # A frozen page loses its Stop, but never gains the answer's buttons.
    may_be_frozen = page.was_ever_busy and page.shown.length and not page.reloads
    if not page.is_busy and (page.looks_finished or page.shows_error or may_be_frozen):
        return turn_watcher.STEADY_SECONDS
    return (stalled if page.is_busy else stalled / 4) * 2.0**page.reloads
