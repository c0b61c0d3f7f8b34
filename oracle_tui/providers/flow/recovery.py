"""Finds a question on the site when its ids were never learnt, as after a crash at the click.

It is known by its message id or by its pack's name. The user's words never count: people repeat
themselves.
"""

import asyncio
from contextlib import suppress

from oracle_tui.providers.browser.requests import Unreadable
from oracle_tui.providers.contract import Interrupted, Paused
from oracle_tui.providers.flow import page_turn
from oracle_tui.providers.flow.visit import Visit
from oracle_tui.providers.links import conversation_id
from oracle_tui.providers.site import Question, Record

LOOKS_AFTER_SECONDS = (0.0, 1.0, 3.0, 6.0)
"""A site's history can lag behind what it has stored."""


async def recover(visit: Visit) -> None:
    """Leave the delivery accepted, with its conversation, or ask the user."""
    ruled_out: set[str] = set()
    for seconds in LOOKS_AFTER_SECONDS:
        await asyncio.sleep(seconds)
        try:
            if await search(visit, ruled_out):
                return
        except Unreadable as error:
            if error.status == 429:
                raise Interrupted(f"{visit.site.name} is throttling", error.retry_after) from error
            visit.handle.log(f"The history cannot be read: {error}")
            # Without a record only the page can tell, unless it drew a question that failed.
            if not visit.site.dispatch.seen and await shows_question(visit):
                visit.record(state="accepted")
                return
    name, job = visit.site.name, visit.mark
    raise Paused(
        "unsure_if_sent",
        f"The question may have been sent, but it is not in {name}'s history. If you find it"
        f" there, run `oracle-tui finish {job} --url URL`. If not, `oracle-tui retry {job}"
        " --resend` sends it.",
    )


async def search(visit: Visit, ruled_out: set[str], most: int = 20) -> Record | None:
    """Look in the job's conversation, or else in the latest ones. What is found is recorded."""
    if known := visit.handle.delivery.conversation_id:
        return await look_in(visit, known, ruled_out)
    if (shown := conversation_id(visit.tab.page.url)) and shown not in ruled_out:
        with suppress(Unreadable):
            if record := await look_in(visit, shown, ruled_out):
                return record
    for candidate in (await visit.site.recent())[:most]:
        try:
            if candidate not in ruled_out and (
                record := await look_in(visit, candidate, ruled_out)
            ):
                return record
        except Unreadable as error:
            if error.status != 404:
                raise
    return None


async def look_in(visit: Visit, thread: str, ruled_out: set[str]) -> Record | None:
    is_own = thread == visit.handle.delivery.conversation_id
    record = await visit.site.read(thread, lambda it: not is_own or bool(find_question(visit, it)))
    if question := find_question(visit, record):
        visit.record(state="accepted", conversation_id=thread, message_id=question.id)
        return record
    if record.questions():
        ruled_out.add(thread)
    return None


def find_question(visit: Visit, record: Record) -> Question | None:
    delivery, questions = visit.handle.delivery, record.questions()[::-1]
    by_id = [it for it in questions if it.id == delivery.message_id]
    by_pack = [it for it in questions if visit.mark in (it.attachments or "")]
    # A record may not name attachments, but the question names its own. Later ones only quote it.
    names = (visit.handle.archive.name, visit.long_question)
    by_mention = [it for it in questions[::-1] if any(name in it.text for name in names)]
    has_grown = not delivery.parent_id or delivery.parent_id != record.last_node
    by_trust = questions if delivery.by_hand and has_grown and not delivery.message_id else []
    return next(iter(by_id + by_pack + by_mention + by_trust), None)


async def shows_question(visit: Visit) -> bool:
    return (await page_turn.read(visit)).found
