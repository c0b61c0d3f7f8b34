"""Chooses Grok's mode, within the account's plan and allowance."""

import asyncio
from urllib.parse import urlsplit

from oracle_tui.providers.browser.tab import Missing, Tab
from oracle_tui.providers.catalog import Selection
from oracle_tui.providers.contract import Paused
from oracle_tui.providers.flow import loading
from oracle_tui.providers.flow.limits import UNKNOWN_WAIT, usage_limit
from oracle_tui.providers.grok.api import Allowance, Api
from oracle_tui.providers.grok.picker import Picker
from oracle_tui.providers.grok.traffic import Traffic
from oracle_tui.providers.sender import Sender
from oracle_tui.providers.site import Record, Site
from oracle_tui.text import duration

TERMS_PATH = "/tos-gate"


class GrokSender(Sender):
    chips_show_progress = False

    def __init__(self, site: Site, api: Api) -> None:
        super().__init__(site)
        self._api = api
        self._picker = Picker(self.tab)
        self._traffic = Traffic(self)
        self._titles: list[str] = []

    async def choose(self, selection: Selection, record: Record | None) -> str:
        mode, label = selection.requested, selection.label
        listing, allowance = await asyncio.gather(
            self._api.listing(mode), self._api.allowance(mode)
        )
        if allowance and allowance.is_spent and not listing.needs_upgrade:
            raise _spent(label, allowance)
        self._titles = [listing.title] if listing.title else []
        if self._traffic.mode and not self.site.is_requested(selection, self._traffic.mode, None):
            self._traffic.mode = None  # The page need not name the new mode in words that we know.
        try:
            is_set = not listing.needs_upgrade and await self._picker.choose([label, *self._titles])
        except Missing:
            await wait_out_terms(self.tab)  # A page that had started can still be led there.
            raise
        if not is_set:
            raise Paused(
                "model_unavailable",
                f"Grok does not grant {label} to this account. Nothing was sent: cancel the job and"
                f" ask another provider, or retry once your plan includes {label}.",
            )
        return label

    async def shows(self, selection: Selection) -> bool:
        return await self._picker.shows([selection.label, *self._titles])

    async def choices(self) -> list[str]:
        rows = await self._picker.choices()
        if (await self._api.listing("heavy")).needs_upgrade:
            return [*rows, "but this plan lacks Heavy"]
        allowance = await self._api.allowance("heavy")
        return [*rows, f"{allowance.left} Heavy questions left" if allowance else "limits unknown"]


async def wait_out_terms(tab: Tab) -> None:
    """The terms page is sometimes a passing hop. Where it stays, only the user may agree."""
    if not _is_at_terms(tab):
        return
    async for _ in tab.watch(seconds=loading.CHALLENGE_SECONDS):
        if not _is_at_terms(tab):
            return
    raise Paused("challenge", "Grok asks you to accept its terms.")


def _is_at_terms(tab: Tab) -> bool:
    return urlsplit(tab.page.url).path.startswith(TERMS_PATH)


def _spent(label: str, allowance: Allowance) -> Paused:
    message, seconds = f"Grok's {label} allowance is used up", allowance.wait_seconds or 0
    if allowance.window_seconds and not seconds:
        # The window rolls, so a question can be free well before its whole length has passed.
        message += f", for at most {duration(allowance.window_seconds)}"
        seconds = min(allowance.window_seconds, int(UNKNOWN_WAIT.total_seconds()))
    return usage_limit(message, seconds=seconds)
