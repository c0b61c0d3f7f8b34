"""Loading a page, and telling a usable one from a human check, a sign-out or an outage."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from playwright.async_api import Error

from oracle_tui.providers.browser import tab as tabs
from oracle_tui.providers.browser.requests import Reply, Unreadable
from oracle_tui.providers.browser.tab import Missing, Snapshot, Tab
from oracle_tui.providers.contract import Account, Interrupted, Paused
from oracle_tui.providers.site import Site
from oracle_tui.text import one_line

LOAD_SECONDS = 60
CHALLENGE_SECONDS = 12.0
"""A human check often passes by itself within this time."""
THROTTLE_SECONDS = 15.0
CLOSING_SECONDS = 2.0
STRANGE_SECONDS = 3.0
"""A page that is still unrecognised after this long may be one for guests."""
PAGE_STATE = ("title", "challenge", "login", "editor", "question", "alert", "dialog")


async def load_page(site: Site, url: str) -> Account | None:
    """Load `url`, signed in. No account is returned when only the page vouches for one."""
    has_failed = was_signed_out = False  # Each earns one more load.
    while True:
        reply = await _load(site, url)
        snapshot = await _settle(site, reply)
        if trouble := _outage(site.tab, reply, snapshot):
            if has_failed or reply.status == 429:
                pause = reply.retry_after or THROTTLE_SECONDS * (reply.status == 429)
                raise Interrupted(f"{site.name} is not working: {trouble}", pause)
            has_failed = True
            continue
        if site.tab.is_on_site and not snapshot["login"]:
            try:
                if account := await site.account():
                    return account
            except Unreadable:
                return None
        if was_signed_out:
            site.tab.cookies.reject()
            raise signed_out(site.name, site.provider)
        was_signed_out = True
        await site.tab.cookies.restore()  # A request with the previous token may have emptied it.


def signed_out(name: str, provider: str) -> Paused:
    return Paused("sign_in", f"Sign in to {name}: `oracle-tui auth {provider} --login`.")


def human_check(site: Site) -> Paused:
    return Paused("challenge", f"{site.name} asks for a human check.")


def needs_attention(site: Site, words: str) -> Paused:
    return Paused("challenge", f"{site.name} needs your attention: {words.rstrip('.')}.")


def is_challenge(tab: Tab, snapshot: Snapshot) -> bool:
    """Healthy pages carry the checker's script and frames too, so the app must be absent."""
    if snapshot["editor"] or snapshot["question"]:
        return False
    titled = any(tab.data.says("challenge", title.text) for title in snapshot["title"])
    return titled or bool(snapshot["challenge"])


@contextmanager
def dialogs_cleared(site: Site) -> Iterator[None]:
    """Meanwhile, close each announcement that appears, and stop at any dialog that matters."""
    tab, retry_at = site.tab, dict[str, float]()

    async def clear(snapshot: Snapshot) -> None:
        text = one_line(" ".join(dialog.text for dialog in snapshot["dialog"]), 300)
        if snapshot["throttle_dialog"] or tab.data.says("throttled", text):
            raise Interrupted(f"{site.name} is throttling this account", THROTTLE_SECONDS)
        alarms = [it.text for it in snapshot["alert"] if tab.data.says("blocked", it.text)]
        if alarms or tab.data.says("blocked", text) or tab.data.says("gate", text):
            raise needs_attention(site, text or alarms[0])
        if tab.data.says("account_chooser", text):
            raise signed_out(site.name, site.provider)
        if snapshot["dialog"] and time.monotonic() >= retry_at.get(text, 0):
            retry_at[text] = time.monotonic() + CLOSING_SECONDS
            # Never one of its other buttons: those accept, upgrade or vote.
            if (await tab.look("dialog_close"))["dialog_close"]:
                with suppress(Missing):
                    await tab.click("dialog_close", seconds=CLOSING_SECONDS)
            else:
                await tab.page.keyboard.press("Escape")

    tab.on_obstacle = clear
    try:
        yield
    finally:
        tab.on_obstacle = None


async def _load(site: Site, url: str) -> Reply:
    try:
        response = await site.tab.page.goto(url, wait_until="commit", timeout=LOAD_SECONDS * 1000)
    except Error as error:
        if "net::" not in error.message:
            raise
        cause = error.message.partition("net::")[2].split()[0]
        raise Interrupted(f"{site.name} cannot be reached ({cause})") from error
    return Reply(response.status, headers=response.headers) if response else Reply(200)


async def _settle(site: Site, reply: Reply) -> Snapshot:
    """Wait until the page shows what it is."""
    tab, snapshot = site.tab, Snapshot()
    for seconds in (STRANGE_SECONDS, 2 * tabs.CONTROL_SECONDS):
        async for snapshot in tab.watch(*PAGE_STATE, seconds=seconds):
            if reply.is_challenge or is_challenge(tab, snapshot):
                return await _outlast_challenge(site)
            is_known = _is_app(snapshot) or snapshot["dialog"] or _outage(tab, reply, snapshot)
            if is_known or not tab.is_on_site or reply.status == 404:
                return snapshot
        with suppress(Unreadable):
            if not await site.account():
                break
    return snapshot


async def _outlast_challenge(site: Site) -> Snapshot:
    async for snapshot in site.tab.watch(*PAGE_STATE, seconds=CHALLENGE_SECONDS):
        if _is_app(snapshot):
            return snapshot
    raise human_check(site)


def _is_app(snapshot: Snapshot) -> bool:
    return bool(snapshot["editor"] or snapshot["question"] or snapshot["login"])


def _outage(tab: Tab, reply: Reply, snapshot: Snapshot) -> str:
    if _is_app(snapshot):
        return ""
    if reply.status >= 500 or reply.status == 429:
        return f"HTTP {reply.status}"
    return next((it.text for it in snapshot["alert"] if tab.data.says("outage", it.text)), "")
