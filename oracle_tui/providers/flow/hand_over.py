"""Hands a stuck job to the user, and watches its page for the moment when it can go on."""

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
from oracle_tui.providers.browser.tab import LOST, Missing
from oracle_tui.providers.contract import Paused
from oracle_tui.providers.flow import arrival
from oracle_tui.providers.flow.visit import Visit
from oracle_tui.providers.site import Dispatch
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


async def changed_page(visit: Visit, missing: Missing, *, has_display: bool) -> Paused:
    """Name the step that the page no longer allows, and keep what it looked like."""
    tab, handle = visit.tab, visit.handle
    sight = await tab.look(*arrival.PAGE_STATE)
    if arrival.is_challenge(tab, sight):
        return arrival.human_check(visit.site)
    if sight["login"] or not tab.is_on_site:
        return arrival.signed_out(visit.site.name, visit.site.provider)
    with suppress(*LOST, OSError):
        visit.set_aside("site_changed.snapshot.txt", await tab.page.locator("body").aria_snapshot())
        visit.set_aside("site_changed.png", await tab.page.screenshot(timeout=10_000))
    await tab.run(_NOTE_TOUCHES)
    visit.is_stuck = True
    step, remedy = STEPS[visit.step]
    remedy = remedy.format(
        model=handle.selection.label,
        files=" and ".join(map(str, visit.composer.files or [handle.archive])),
        question=visit.set_aside("question.md", handle.message),
    )
    if visit.step is None:
        way = (
            f"Save the answer from {visit.address} and use `oracle-tui finish {visit.mark} --file`."
        )
    elif has_display:
        way = f"Open the job's browser window and {remedy}."
    else:
        way = f"Send it by hand with `oracle-tui export {visit.mark} DIR` and `finish`."
    handle.log(f"A picture of the page is in {handle.folder / 'logs'}")
    handle.log(f"Selectors can be overridden in {overrides_path()}")
    return Paused("site_changed", f"{visit.site.name} has changed, at {step}: {missing}. {way}")


async def was_attended(visit: Visit) -> bool:
    """Whether the user has been at work in the page since the job stopped."""
    return bool(visit.step and await visit.tab.run('() => window[Symbol.for("touched")]'))


def watched(visit: Visit, pause: Paused, *, has_display: bool) -> Paused:
    """`pause`, with a watch on the page wherever the need can be met there."""
    conditions: dict[str, Callable[[Visit], Awaitable[None]]] = {"challenge": _check_passed}
    if has_display:
        conditions |= {"sign_in": _signed_in, "site_changed": _step_taken, "unsure_if_sent": _sent}
    if pause.reason == "unsure_if_sent":  # From here on, only a new send of this pack counts.
        visit.site.dispatch, visit.composer.files = Dispatch(), []
    message = pause.message
    if pause.reason == "challenge" and has_display:
        message += " Open the job's browser window and deal with it; the job then goes on."
    elif pause.reason == "challenge":
        message += (
            " There is no display here: retry the job from a desktop or over `ssh -X`, or send it"
            f" by hand with `oracle-tui export {visit.mark} DIR` and `finish`."
        )
    condition = conditions.get(pause.reason)
    until = partial(_within_patience, visit, condition) if condition else None
    return Paused(pause.reason, message, wake_at=pause.wake_at, until=until)


async def _within_patience(visit: Visit, condition: Callable[[Visit], Awaitable[None]]) -> bool:
    patience = visit.handle.config.auth.bootstrap_timeout_ms / 1000
    met = asyncio.ensure_future(condition(visit))
    try:
        wait = patience
        while wait > 0 and not met.done():
            await asyncio.wait([met], timeout=wait)
            wait = visit.shown_at + patience - time.monotonic() if visit.shown_at else 0
        with suppress(*LOST, OracleError):
            if met.done():
                met.result()
                return True
    finally:
        met.cancel()
    await visit.site.close()
    return False


async def _check_passed(visit: Visit) -> None:
    """The page has become the app, or the site has stopped asking. The check is never touched."""
    tab, gap = visit.tab, FIRST_PROBE_SECONDS
    was_stopped = visit.step != "send"  # A refused question leaves a page that looks fine.
    probe_at = time.monotonic() + gap
    async for sight in tab.watch(
        *arrival.PAGE_STATE, seconds=inf, every=lambda: FIRST_PROBE_SECONDS
    ):
        is_blocked = any(tab.data.says("blocked", alert.text) for alert in sight["alert"])
        is_free = bool(sight["editor"] or sight["login"]) and not (sight["dialog"] or is_blocked)
        if is_free and (was_stopped or visit.site.dispatch.seen):
            return
        was_stopped = was_stopped or not is_free
        if arrival.is_challenge(tab, sight) and time.monotonic() >= probe_at:
            reply = await fetch(tab, urlsplit(visit.address).path or "/")
            title = re.search(r"<title>\s*([^<]*)", reply.text)
            is_asking = reply.is_challenge or (title and tab.data.says("challenge", title[1]))
            if reply.status == 200 and not is_asking and "challenge-form" not in reply.text:
                return
            gap = min(gap * 1.5, SLOWEST_PROBE_SECONDS)
            probe_at = time.monotonic() + gap


async def _signed_in(visit: Visit) -> None:
    tab, refused = visit.tab, await visit.tab.jar.cookies()
    async for sight in tab.watch("editor", "login", "dialog", seconds=inf):
        looks_right = tab.is_on_site and sight["editor"] and not (sight["login"] or sight["dialog"])
        if looks_right and await tab.jar.cookies() != refused:
            with suppress(Unreadable):
                if account := await visit.site.account():
                    await tab.jar.confirm(account)
                    return
            refused = await tab.jar.cookies()


async def _step_taken(visit: Visit) -> None:
    """The user has pressed Send, or attached the files that the job could not."""
    uploads = visit.composer.uploads
    needs_files = visit.step == "attach" and not uploads.has_begun
    async for sight in visit.tab.watch("attachment", seconds=inf):
        if visit.step and visit.note_dispatch():
            return
        if needs_files and (uploads.has_begun or sight["attachment"]) and await was_attended(visit):
            return


async def _sent(visit: Visit) -> None:
    async for _ in visit.tab.watch(seconds=inf):
        if visit.site.dispatch.accepted and visit.note_dispatch():
            return
