"""Tells the user what a paused job needs, and watches its page until the need is met."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from math import inf
from urllib.parse import urlsplit

from oracle_tui.errors import OracleError
from oracle_tui.providers.browser import tab as tabs
from oracle_tui.providers.browser.requests import Unreadable, fetch
from oracle_tui.providers.browser.tab import BROWSER_ERRORS
from oracle_tui.providers.contract import Paused
from oracle_tui.providers.obstacles import loading
from oracle_tui.providers.sending import by_hand
from oracle_tui.providers.sending.states import Accepted
from oracle_tui.providers.site_job import SiteJob

Condition = Callable[[SiteJob], Awaitable[None]]
"""Returns once a paused job's need is met."""


def with_watch(job: SiteJob, pause: Paused, *, has_display: bool) -> Paused:
    """`pause`, with a watch on the page wherever the need can be met there."""
    conditions: dict[str, Condition] = {"challenge": _check_passed}
    if has_display:
        conditions |= {"sign_in": _signed_in, "site_changed": _step_taken, "unsure_if_sent": _sent}
    message = pause.message
    if pause.reason == "challenge" and has_display:
        message += " Open the job's browser window and deal with it; the job then goes on."
        if not job.handle.config.browser.attach:
            login = f"oracle-tui auth {job.site.provider} --login"
            message += f" If a check keeps coming back, take it in the plain window of `{login}`."
    elif pause.reason == "challenge":
        message += (
            " There is no display here: retry the job from a desktop or over `ssh -X`, or send it"
            f" by hand with `oracle-tui export {job.short_id} DIR` and `finish`."
        )
    condition = conditions.get(pause.reason)
    until = partial(_wait_until_met, job, condition) if condition else None
    return Paused(pause.reason, message, wake_at=pause.wake_at, until=until)


async def _wait_until_met(job: SiteJob, condition: Condition) -> bool:
    """Close the page and give up after a while. Showing the window starts that time again."""
    seconds = job.handle.config.auth.bootstrap_timeout_ms / 1000
    met = asyncio.ensure_future(condition(job))
    try:
        wait = seconds
        while wait > 0 and not met.done():
            await asyncio.wait([met], timeout=wait)
            wait = job.shown_at + seconds - time.monotonic() if job.shown_at else 0
        with suppress(*BROWSER_ERRORS, OracleError):
            if met.done():
                met.result()
                return True
    finally:
        met.cancel()
    await job.site.close()
    return False


async def _check_passed(job: SiteJob) -> None:
    """The page has become the app, or the site has stopped asking. The check is never touched."""
    tab, gap = job.tab, tabs.REACTION_SECONDS
    was_stopped = job.sending.step != "send"  # A refused question leaves a page that looks fine.
    probe_at = time.monotonic() + gap
    if (await tab.look("dialog"))["dialog"]:
        await by_hand.note_touches(job, "dialog")
    watch = tab.watch(*loading.PAGE_STATE, seconds=inf, every=lambda: tabs.REACTION_SECONDS)
    async for snapshot in watch:
        is_blocked = any(tab.data.says("blocked", alert.text) for alert in snapshot["alert"])
        is_app = snapshot["editor"] or snapshot["login"]
        if not is_app or is_blocked or snapshot["dialog"]:
            was_stopped = True
        elif was_stopped or job.sending.request:
            return
        if loading.is_challenge(tab, snapshot) and time.monotonic() >= probe_at:
            if await _loads_without_check(job):
                return
            gap = min(gap * 1.5, tabs.HANG_SECONDS / 2)
            probe_at = time.monotonic() + gap


async def _loads_without_check(job: SiteJob) -> bool:
    reply = await fetch(job.tab, urlsplit(job.address).path or "/")
    title = re.search(r"<title>\s*([^<]*)", reply.text)
    is_asking = reply.is_challenge or (title and job.tab.data.says("challenge", title[1]))
    return reply.status == 200 and not is_asking and "challenge-form" not in reply.text


async def _signed_in(job: SiteJob) -> None:
    tab, refused = job.tab, await job.tab.cookies.current()
    async for snapshot in tab.watch("editor", "login", "dialog", seconds=inf):
        is_app = snapshot["editor"] and not (snapshot["login"] or snapshot["dialog"])
        if is_app and tab.is_on_site and await tab.cookies.current() != refused:
            with suppress(Unreadable, Paused):
                if account := await job.site.account():
                    await tab.cookies.confirm(account)
                    return
            refused = await tab.cookies.current()


async def _step_taken(job: SiteJob) -> None:
    """The user has pressed Send, or attached the files that the job could not."""
    sending, uploads = job.sending, job.site.sender.uploads
    is_unsent, needs_files = sending.is_unsent, sending.step == "attach" and not uploads.begun
    async for _ in job.tab.watch("attachment", seconds=inf):
        if is_unsent and not sending.is_unsent:
            return
        if needs_files and await by_hand.was_touched(job) and await by_hand.has_files(job):
            return


async def _sent(job: SiteJob) -> None:
    async for _ in job.tab.watch(seconds=inf):
        if isinstance(job.sending.state, Accepted):
            return
