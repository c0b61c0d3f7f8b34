"""What can keep a job from using a page: a sign-out, a human check, throttling or a dialog."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from oracle_tui.providers.browser.tab import Missing, Snapshot, Tab
from oracle_tui.providers.catalog import PROVIDERS
from oracle_tui.providers.contract import Interrupted, Paused
from oracle_tui.providers.site import Site
from oracle_tui.text import one_line

THROTTLE_SECONDS = 15.0
DIALOG_CLOSE_SECONDS = 2.0


def signed_out(provider: str) -> Paused:
    name = PROVIDERS[provider].name
    return Paused("sign_in", f"Sign in to {name}: `oracle-tui auth {provider} --login`.")


def human_check(site: Site) -> Paused:
    return Paused("challenge", f"{site.name} asks for a human check.")


def needs_attention(site: Site, words: str) -> Paused:
    return Paused("challenge", f"{site.name} needs your attention: {words.rstrip('.')}.")


def throttled(site: Site, retry_after: float = 0) -> Interrupted:
    return Interrupted(f"{site.name} is throttling this account", retry_after or THROTTLE_SECONDS)


def raise_if_blocking(site: Site, notice: str) -> None:
    """Stop the job if `notice`, which the site itself wrote, forbids going on."""
    data = site.tab.data
    if data.says("throttled", notice):
        raise throttled(site)
    if data.says("blocked", notice) or data.says("consent", notice):
        raise needs_attention(site, notice)


@contextmanager
def closing_dialogs(site: Site) -> Iterator[None]:
    """Within the block, close each announcement that appears, and stop at any other dialog."""
    tab = site.tab
    next_try: dict[str, float] = {}

    async def handle(snapshot: Snapshot) -> None:
        if snapshot["throttle_dialog"]:
            raise throttled(site)
        for alert in snapshot["alert"]:
            if tab.data.says("blocked", alert.text):
                raise needs_attention(site, alert.text)
        text = one_line(" ".join(dialog.text for dialog in snapshot["dialog"]), 300)
        raise_if_blocking(site, text)
        if tab.data.says("account_chooser", text):
            raise signed_out(site.provider)
        if snapshot["dialog"] and time.monotonic() >= next_try.get(text, 0):
            next_try[text] = time.monotonic() + DIALOG_CLOSE_SECONDS
            await _close_dialog(tab)

    tab.on_obstacle = handle
    try:
        yield
    finally:
        tab.on_obstacle = None


async def _close_dialog(tab: Tab) -> None:
    """Never by one of its other buttons: those accept, upgrade or vote."""
    if (await tab.look("dialog_close"))["dialog_close"]:
        with suppress(Missing):
            await tab.click("dialog_close", seconds=DIALOG_CLOSE_SECONDS)
    else:
        await tab.page.keyboard.press("Escape")
