"""What can keep a job from using a page: a sign-out, a human check, throttling or a dialog."""

from contextlib import AbstractContextManager

from oracle_tui.providers.browser import tab as tabs
from oracle_tui.providers.browser.tab import Snapshot
from oracle_tui.providers.catalog import PROVIDERS
from oracle_tui.providers.contract import Interrupted, Paused
from oracle_tui.providers.obstacles import dialogs
from oracle_tui.providers.site import Site
from oracle_tui.text import one_line


def signed_out(provider: str) -> Paused:
    name = PROVIDERS[provider].name
    return Paused("sign_in", f"Sign in to {name}: `oracle-tui auth {provider} --login`.")


def human_check(site: Site) -> Paused:
    return Paused("challenge", f"{site.name} asks for a human check.")


def needs_attention(site: Site, words: str) -> Paused:
    return Paused("challenge", f"{site.name} needs your attention: {words.rstrip('.')}.")


def throttled(site: Site, retry_after: float = 0) -> Interrupted:
    return Interrupted(
        f"{site.name} is throttling this account", retry_after or tabs.CONTROL_SECONDS
    )


def raise_if_blocking(site: Site, notice: str) -> None:
    """Stop the job if `notice`, which the site itself wrote, forbids going on."""
    data = site.tab.data
    if data.says("throttled", notice):
        raise throttled(site)
    if data.says("blocked", notice) or data.says("consent", notice):
        raise needs_attention(site, notice)


def closing_dialogs(site: Site) -> AbstractContextManager[None]:
    """Within the block, close each announcement that appears, and stop at any other dialog."""
    tab, left_open = site.tab, set[str]()

    async def handle(snapshot: Snapshot) -> None:
        for alert in snapshot["alert"]:
            if tab.data.says("blocked", alert.text):
                raise needs_attention(site, alert.text)
        text = one_line(" ".join(dialog.text for dialog in snapshot["dialog"]), 300)
        raise_if_blocking(site, text)
        if tab.data.says("account_chooser", text):
            raise signed_out(site.provider)
        if snapshot["dialog"] and text not in left_open and not await dialogs.dismiss(tab):
            if any(dialog.is_modal for dialog in snapshot["dialog"]):
                raise needs_attention(site, text or "a dialog covers the page")
            left_open.add(text)  # The keyboard still reaches what lies under a banner.

    return tab.on_obstacles(handle)
