"""Loads a page, and tells a usable one from a human check, a sign-out or an outage."""

import time
from contextlib import suppress

from playwright.async_api import Error

from oracle_tui.providers.browser import tab as tabs
from oracle_tui.providers.browser.requests import SiteReply, Unreadable
from oracle_tui.providers.browser.tab import Snapshot, Tab
from oracle_tui.providers.contract import Account, Interrupted
from oracle_tui.providers.links import conversation_id
from oracle_tui.providers.obstacles import blockers
from oracle_tui.providers.site import Site

UNRECOGNISED_LOOKS = 4
"""A loaded page that shows no app is looked at this often. Then each step seeks its own control."""
PAGE_STATE = ("title", "challenge", "login", "editor", "question", "alert", "dialog")
ERROR_PAGES = ("outage", "throttled", "blocked", "account_chooser")


async def load_page(site: Site, url: str) -> Account | None:
    """Load `url`, signed in. Returns None if the page looks so but the account is unreadable."""
    tab = site.tab
    had_outage = was_signed_out = False  # Each gets one more load.
    while True:
        reply = await _navigate(site, url)
        snapshot = await _wait_for_app(site, reply)
        if outage := _outage(tab, reply, snapshot):
            if had_outage:
                raise Interrupted(f"{site.name} is not working: {outage}", reply.retry_after)
            had_outage = True
            continue
        for notice in snapshot.get("page_text", []):
            blockers.raise_if_blocking(site, notice.text)
        if not _asks_to_sign_in(tab, snapshot):
            try:
                if account := await site.account():
                    return account
            except Unreadable:
                return None
        if was_signed_out:
            tab.cookies.mark_rejected()
            raise blockers.signed_out(site.provider)
        was_signed_out = True
        await tab.cookies.restore()  # A request with the previous token may have cleared them.


def is_challenge(tab: Tab, snapshot: Snapshot) -> bool:
    """Healthy pages carry the checker's script and frames too, so the app must be absent."""
    if snapshot["editor"] or snapshot["question"]:
        return False
    return bool(snapshot["challenge"] or _find_words(tab, snapshot, "challenge", "title"))


async def _navigate(site: Site, url: str) -> SiteReply:
    try:
        response = await site.tab.page.goto(
            url, wait_until="commit", timeout=tabs.HANG_SECONDS * 1000
        )
    except Error as error:
        if "net::" not in error.message:
            raise
        cause = error.message.partition("net::")[2].split()[0]
        raise Interrupted(f"{site.name} cannot be reached ({cause})") from error
    reply = SiteReply(response.status, headers=response.headers) if response else SiteReply(200)
    if reply.status == 429 and not reply.is_challenge:
        raise blockers.throttled(site, reply.retry_after)
    return reply


async def _wait_for_app(site: Site, reply: SiteReply) -> Snapshot:
    """The page once it shows the app, or shows why it does not."""
    tab = site.tab
    deadline, complete_looks = time.monotonic() + tabs.HANG_SECONDS, 0
    while complete_looks < UNRECOGNISED_LOOKS and time.monotonic() < deadline:
        async for snapshot in tab.watch(*PAGE_STATE, seconds=2 * tabs.REACTION_SECONDS):
            if reply.is_challenge or is_challenge(tab, snapshot):
                return await _wait_out_challenge(site)
            is_known = _is_app(snapshot) or snapshot["dialog"] or _outage(tab, reply, snapshot)
            if is_known or not tab.is_on_site or reply.status == 404:
                return snapshot
        snapshot |= await tab.look("page_text")
        if any(_find_words(tab, snapshot, kind, "page_text") for kind in ERROR_PAGES):
            break
        complete_looks += await tab.run("() => document.readyState === 'complete'")
        with suppress(Unreadable):
            if complete_looks == 1 and not await site.account():
                break
    return snapshot


async def _wait_out_challenge(site: Site) -> Snapshot:
    """A human check often passes by itself."""
    async for snapshot in site.tab.watch(*PAGE_STATE):
        if _is_app(snapshot):
            return snapshot
    raise blockers.human_check(site)


def _is_app(snapshot: Snapshot) -> bool:
    return bool(snapshot["editor"] or snapshot["question"] or snapshot["login"])


def _asks_to_sign_in(tab: Tab, snapshot: Snapshot) -> bool:
    chooser = _find_words(tab, snapshot, "account_chooser", "dialog", "page_text")
    return bool(snapshot["login"] or chooser or not tab.is_on_site)


def _outage(tab: Tab, reply: SiteReply, snapshot: Snapshot) -> str:
    if _is_app(snapshot) and conversation_id(tab.page.url):
        return ""  # An alert may belong to one of its turns.
    if reply.status >= 500 and not _is_app(snapshot):
        return f"HTTP {reply.status}"
    return _find_words(tab, snapshot, "outage", "alert", "page_text")


def _find_words(tab: Tab, snapshot: Snapshot, kind: str, *controls: str) -> str:
    """The text of the first of these controls that has words of this kind."""
    texts = (it.text for control in controls for it in snapshot.get(control, []))
    return next((text for text in texts if tab.data.says(kind, text)), "")
