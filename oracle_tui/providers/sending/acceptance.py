"""After Send is pressed: learns whether the site accepted the question or refused it."""

import asyncio
import time
from contextlib import suppress

from oracle_tui.errors import OracleError
from oracle_tui.providers.browser import tab as tabs
from oracle_tui.providers.browser.requests import SiteReply, Unreadable
from oracle_tui.providers.collecting import page_turn, recovery
from oracle_tui.providers.obstacles import blockers
from oracle_tui.providers.obstacles.limits import usage_limit
from oracle_tui.providers.sending.states import Accepted, Refused, Withheld
from oracle_tui.providers.site import Site
from oracle_tui.providers.site_job import SiteJob

CONTROLS = ("stop", "editor")
INCONCLUSIVE_STATUSES = (408, 409, 499)


async def await_acceptance(job: SiteJob) -> None:
    """Leave the delivery accepted or withheld, or attempted if nothing shows what became of it."""
    if await _is_accepted(job):
        job.sending.accept()
    job.sending.save()
    if job.handle.delivery.state == "accepted":
        job.handle.log(f"{job.site.name} has the question")


async def _is_accepted(job: SiteJob) -> bool:
    sending, started = job.sending, time.monotonic()
    search_after = tabs.REACTION_SECONDS
    if isinstance(sending.state, Accepted):
        return True
    watch = job.tab.watch(*CONTROLS, seconds=tabs.HANG_SECONDS, every=lambda: search_after / 4)
    async for snapshot in watch:
        state, waited = sending.state, time.monotonic() - started
        if isinstance(state, Accepted | Withheld):
            return isinstance(state, Accepted)
        if isinstance(state, Refused):
            await _raise_if_not_stored(job, state)
            return False
        if not sending.request:
            # A page draws the question before the site has it, so a request outranks this.
            shown = await page_turn.read(job)
            has_left = shown.found or (snapshot["stop"] and await job.composer.holds(""))
            has_waited = waited > tabs.REACTION_SECONDS and not job.site.sender.traffic.in_flight
            if not sending.request and (shown.length or (has_left and has_waited)):
                return True
            if waited > tabs.CONTROL_SECONDS:
                return False
        elif waited > search_after:  # The site may have acknowledged it in unknown words.
            search_after *= 2
            if await _is_stored(job, most=1) or (await page_turn.read(job)).length:
                return True
    return False


async def _is_stored(job: SiteJob, most: int) -> bool:
    with suppress(Unreadable):
        return bool(await recovery.search(job, most))
    return False


async def _raise_if_not_stored(job: SiteJob, refused: Refused) -> None:
    """Only a 4xx proves that nothing was stored. Anything else is left to `recovery`."""
    site, reply = job.site, refused.reply
    job.handle.log(f"{site.name} answered the question with: {reply.reason}")
    if not 400 <= reply.status < 500 or reply.status in INCONCLUSIVE_STATUSES:
        return
    if refused.is_in_stream:  # An error in a stream can come after the question was stored.
        await asyncio.sleep(tabs.REACTION_SECONDS)
    if await _is_stored(job, most=3) or job.sending.state is not refused:
        return
    job.sending.refusal_stored_nothing()
    if reply.status == 401:
        site.tab.cookies.mark_rejected()
    raise _refusal(site, reply)


def _refusal(site: Site, reply: SiteReply) -> Exception:
    data = site.tab.data
    if reply.is_challenge:
        return blockers.human_check(site)
    if reply.status == 401:
        return blockers.signed_out(site.provider)
    if reply.status == 403 and data.says("blocked", reply.text):
        return blockers.needs_attention(site, reply.reason)
    # A limit in unknown words must not become a loop of silent uploads.
    is_limit = data.says("limit", reply.text)
    is_brief = data.says("throttled", reply.text) or 0 < reply.retry_after <= tabs.HANG_SECONDS
    if reply.status == 429 and is_brief and not is_limit:
        return blockers.throttled(site, reply.retry_after)
    if reply.status == 429 or (reply.status == 403 and is_limit):
        return usage_limit(f"{site.name} says: {reply.reason}", reply.text, reply.retry_after)
    reason = reply.reason.rstrip(".")
    return OracleError("question_rejected", f"{site.name} refused the question: {reason}.")
