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
from oracle_tui.providers.browser.requests import Unreadable, fetch
from oracle_tui.providers.browser.tab import BROWSER_ERRORS, Missing
from oracle_tui.providers.contract import Paused
from oracle_tui.providers.flow import blockers, loading
from oracle_tui.providers.flow.site_job import SiteJob
from oracle_tui.providers.site import Submission
from oracle_tui.providers.site_data import overrides_path

FIRST_PROBE_SECONDS = 2.0
SLOWEST_PROBE_SECONDS = 30.0

# Each step's name, and how the user takes it.
STEPS = {
    "thread": ("opening the conversation", "wait for its turns, then retry the job"),
    "model": ("choosing the model", "choose {model}, then retry the job"),
    "attach": ("attaching the pack", "attach {files}"),
    "write": ("writing the question", "paste the text of {question} and press Send"),
    "send": ("pressing Send", "press Send"),
    None: ("reading the answer", "check that it has ended"),
}

# A file chosen in the page counts as a touch, through its `change` event.
_NOTE_TOUCHES = """() => {
  window[Symbol.for("touched")] = false;
  for (const type of ["pointerdown", "keydown", "click", "change", "drop"])
    addEventListener(type, () => (window[Symbol.for("touched")] = true), true);
}"""


async def changed_page(job: SiteJob, missing: Missing, *, has_display: bool) -> Paused:
    """Name the step that the page no longer allows, and keep what it looked like."""
    tab, handle = job.tab, job.handle
    snapshot = await tab.look(*loading.PAGE_STATE)
    if loading.is_challenge(tab, snapshot):
        return blockers.human_check(job.site)
    if snapshot["login"] or not tab.is_on_site:
        return blockers.signed_out(job.site.provider)
    with suppress(*BROWSER_ERRORS, OSError):
        job.save_in_logs(
            "site_changed.snapshot.txt", await tab.page.locator("body").aria_snapshot()
        )
        job.save_in_logs("site_changed.png", await tab.page.screenshot(timeout=10_000))
    await tab.run(_NOTE_TOUCHES)
    job.is_stuck = True
    step, remedy = STEPS[job.step]
    remedy = remedy.format(
        model=handle.selection.label,
        files=" and ".join(map(str, job.composer.files or [handle.archive])),
        question=job.save_in_logs("question.md", handle.message),
    )
    if job.step is None:
        way = (
            f"Save the answer from {job.address} and use `oracle-tui finish {job.short_id} --file`."
        )
    elif has_display:
        way = f"Open the job's browser window and {remedy}."
    else:
        way = f"Send it by hand with `oracle-tui export {job.short_id} DIR` and `finish`."
    handle.log(f"A picture of the page is in {handle.folder / 'logs'}")
    handle.log(f"Selectors can be overridden in {overrides_path()}")
    return Paused("site_changed", f"{job.site.name} has changed, at {step}: {missing}. {way}")


async def was_attended(job: SiteJob) -> bool:
    """Whether the user has been at work in the page since the job stopped."""
    return bool(job.step and await job.tab.run('() => window[Symbol.for("touched")]'))


def with_watch(job: SiteJob, pause: Paused, *, has_display: bool) -> Paused:
    """`pause`, with a watch on the page wherever the need can be met there."""
    conditions: dict[str, Callable[[SiteJob], Awaitable[None]]] = {"challenge": _check_passed}
    if has_display:
        conditions |= {"sign_in": _signed_in, "site_changed": _step_taken, "unsure_if_sent": _sent}
    if pause.reason == "unsure_if_sent":  # From here on, only a new send of this pack counts.
        job.site.submission, job.composer.files = Submission(), []
    message = pause.message
    if pause.reason == "challenge" and has_display:
        message += " Open the job's browser window and deal with it; the job then goes on."
    elif pause.reason == "challenge":
        message += (
            " There is no display here: retry the job from a desktop or over `ssh -X`, or send it"
            f" by hand with `oracle-tui export {job.short_id} DIR` and `finish`."
        )
    condition = conditions.get(pause.reason)
    until = partial(_wait_until_met, job, condition) if condition else None
    return Paused(pause.reason, message, wake_at=pause.wake_at, until=until)


async def _wait_until_met(job: SiteJob, condition: Callable[[SiteJob], Awaitable[None]]) -> bool:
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
    tab, gap = job.tab, FIRST_PROBE_SECONDS
    was_stopped = job.step != "send"  # A refused question leaves a page that looks fine.
    probe_at = time.monotonic() + gap
    async for snapshot in tab.watch(
        *loading.PAGE_STATE, seconds=inf, every=lambda: FIRST_PROBE_SECONDS
    ):
        is_blocked = any(tab.data.says("blocked", alert.text) for alert in snapshot["alert"])
        is_free = bool(snapshot["editor"] or snapshot["login"]) and not (
            snapshot["dialog"] or is_blocked
        )
        if is_free and (was_stopped or job.site.submission.seen):
            return
        was_stopped = was_stopped or not is_free
        if loading.is_challenge(tab, snapshot) and time.monotonic() >= probe_at:
            reply = await fetch(tab, urlsplit(job.address).path or "/")
            title = re.search(r"<title>\s*([^<]*)", reply.text)
            is_asking = reply.is_challenge or (title and tab.data.says("challenge", title[1]))
            if reply.status == 200 and not is_asking and "challenge-form" not in reply.text:
                return
            gap = min(gap * 1.5, SLOWEST_PROBE_SECONDS)
            probe_at = time.monotonic() + gap


async def _signed_in(job: SiteJob) -> None:
    tab, refused = job.tab, await job.tab.cookies.current()
    async for snapshot in tab.watch("editor", "login", "dialog", seconds=inf):
        looks_right = (
            tab.is_on_site and snapshot["editor"] and not (snapshot["login"] or snapshot["dialog"])
        )
        if looks_right and await tab.cookies.current() != refused:
            with suppress(Unreadable):
                if account := await job.site.account():
                    await tab.cookies.confirm(account)
                    return
            refused = await tab.cookies.current()


async def _step_taken(job: SiteJob) -> None:
    """The user has pressed Send, or attached the files that the job could not."""
    uploads = job.composer.uploads
    needs_files = job.step == "attach" and not uploads.has_begun
    async for snapshot in job.tab.watch("attachment", seconds=inf):
        if job.step and job.record_submission():
            return
        if (
            needs_files
            and (uploads.has_begun or snapshot["attachment"])
            and await was_attended(job)
        ):
            return


async def _sent(job: SiteJob) -> None:
    async for _ in job.tab.watch(seconds=inf):
        if job.site.submission.accepted and job.record_submission():
            return
