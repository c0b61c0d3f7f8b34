"""Finds a question on the site when its ids were never learnt, as after a crash at the click.

It is known by its message id or by its pack's name. The user's words never count: people repeat
themselves.
"""

import asyncio
from contextlib import suppress

from oracle_tui.providers.browser.requests import Unreadable
from oracle_tui.providers.collecting import page_turn
from oracle_tui.providers.contract import Paused
from oracle_tui.providers.links import conversation_id
from oracle_tui.providers.obstacles import blockers
from oracle_tui.providers.site import Record, SentQuestion
from oracle_tui.providers.site_job import SiteJob

LOOKS_AFTER_SECONDS = (0.0, 1.0, 3.0, 6.0)
"""A site's history can lag behind what it has stored."""


async def recover(job: SiteJob) -> None:
    """Leave the delivery accepted, with its conversation, or ask the user."""
    for seconds in LOOKS_AFTER_SECONDS:
        await asyncio.sleep(seconds)
        try:
            if await search(job):
                return
        except Unreadable as error:
            if error.status == 429:
                raise blockers.throttled(job.site, error.retry_after) from error
            job.handle.log(f"The history cannot be read: {error}")
            # Without a record only the page can tell, unless it drew a question that failed.
            if not job.sending.request and await shows_question(job):
                job.record(state="accepted")
                return
    name, short_id = job.site.name, job.short_id
    raise Paused(
        "unsure_if_sent",
        f"The question may have been sent, but it is not in {name}'s history. If you find it"
        f" there, run `oracle-tui finish {short_id} --url URL`. If not,"
        f" `oracle-tui retry {short_id} --resend` sends it.",
    )


async def search(job: SiteJob, most: int = 20) -> Record | None:
    """Look in the job's conversation, or else in the latest ones. What is found is recorded."""
    if known := job.handle.delivery.conversation_id:
        return await _look_in(job, known)
    if (shown := conversation_id(job.tab.page.url)) and shown not in job.ruled_out:
        with suppress(Unreadable):
            if record := await _look_in(job, shown):
                return record
    recent = (await job.site.recent(job.handle.delivery.project_id))[:most]
    for candidate in (it for it in recent if it not in job.ruled_out):
        try:
            if record := await _look_in(job, candidate):
                return record
        except Unreadable as error:
            if error.status != 404:
                raise
    return None


async def _look_in(job: SiteJob, thread: str) -> Record | None:
    is_own = thread == job.handle.delivery.conversation_id
    record = await job.site.read(thread, lambda it: not is_own or bool(find_question(job, it)))
    if question := find_question(job, record):
        job.record(state="accepted", conversation_id=thread, message_id=question.id)
        return record
    if record.questions() and not is_own:
        job.ruled_out.add(thread)
    return None


def find_question(job: SiteJob, record: Record) -> SentQuestion | None:
    """The job's question, by the surest sign that the record has."""
    delivery, questions = job.handle.delivery, record.questions()[::-1]
    by_id = [it for it in questions if it.id == delivery.message_id]
    by_pack = [it for it in questions if job.short_id in (it.attachments or "")]
    # A record may not name attachments, but the question names its own. Later ones only quote it.
    names = (*(it.name for it in job.handle.uploads if job.short_id in it.name), job.long_question)
    by_mention = [it for it in questions[::-1] if any(name in it.text for name in names)]
    has_grown = not delivery.parent_id or delivery.parent_id != record.last_node
    by_hand = questions if delivery.by_hand and has_grown and not delivery.message_id else []
    return next(iter(by_id + by_pack + by_mention + by_hand), None)


async def shows_question(job: SiteJob) -> bool:
    return (await page_turn.read(job)).found
