"""Grok, as the shared job flow sees it."""

import asyncio
from collections.abc import Callable
from urllib.parse import urlsplit

from oracle_tui.providers.browser.tab import Missing, Tab
from oracle_tui.providers.catalog import Selection
from oracle_tui.providers.contract import Account, Paused
from oracle_tui.providers.flow import loading
from oracle_tui.providers.flow.limits import UNKNOWN_WAIT, usage_limit
from oracle_tui.providers.grok import cards, images
from oracle_tui.providers.grok.api import Allowance, Api
from oracle_tui.providers.grok.modes import mode_in
from oracle_tui.providers.grok.picker import Picker
from oracle_tui.providers.grok.traffic import Traffic
from oracle_tui.providers.site import FileOffer, FileSource, Record, Site, Turn
from oracle_tui.text import duration

TERMS_PATH = "/tos-gate"


class Grok(Site):
    provider = "grok"
    chips_show_progress = False
    silent_seconds = 15.0

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self._api = Api(tab)
        self._picker = Picker(tab)
        self._traffic = Traffic(self)
        self._titles: list[str] = []

    async def account(self) -> Account | None:
        await self._wait_out_terms()
        return await self._api.account()

    async def choose(self, selection: Selection, record: Record | None) -> str:
        mode, label = selection.requested, selection.label
        listing, allowance = await asyncio.gather(
            self._api.listing(mode), self._api.allowance(mode)
        )
        if allowance and allowance.is_spent and not listing.needs_upgrade:
            raise _spent(label, allowance)
        self._titles = [listing.title] if listing.title else []
        if self._traffic.mode and not self.is_requested(selection, self._traffic.mode, None):
            self._traffic.mode = None  # The page need not name the new mode in words that we know.
        try:
            is_set = not listing.needs_upgrade and await self._picker.choose([label, *self._titles])
        except Missing:
            await self._wait_out_terms()  # A page that had started can still be led there.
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

    def is_requested(self, selection: Selection, model: str, effort: str | None) -> bool | None:
        mode = mode_in(model)
        return mode == selection.requested if mode else None

    async def read(
        self, conversation_id: str, is_enough: Callable[[Record], bool] = lambda _: True
    ) -> Record:
        return await self._api.conversation(conversation_id)

    async def history(self) -> list[str]:
        return await self._api.history()

    async def is_at_limit(self, selection: Selection) -> bool:
        allowance = await self._api.allowance(selection.requested)
        return bool(allowance and allowance.is_spent)

    async def locate(self, conversation_id: str, offer: FileOffer) -> FileSource:
        if not offer.reference.startswith(cards.FILE_SCHEME):
            content = await images.download(self.tab, offer.reference)
            return FileSource(offer.reference, offer.name, content=content)
        path = offer.reference.removeprefix(cards.FILE_SCHEME)
        url = await self._api.signed_address(conversation_id, path)
        return FileSource(url, offer.name, is_signed=True)

    def from_page(self, text: str, message_id: str) -> Turn:
        return Turn("ended", cards.markdown(text, {}))

    async def _wait_out_terms(self) -> None:
        """The terms page is sometimes a passing hop. Where it stays, only the user may agree."""
        if not self._is_at_terms:
            return
        async for _ in self.tab.watch(seconds=loading.CHALLENGE_SECONDS):
            if not self._is_at_terms:
                return
        raise Paused("challenge", "Grok asks you to accept its terms.")

    @property
    def _is_at_terms(self) -> bool:
        return urlsplit(self.tab.page.url).path.startswith(TERMS_PATH)


def _spent(label: str, allowance: Allowance) -> Paused:
    message, seconds = f"Grok's {label} allowance is used up", allowance.wait_seconds or 0
    if allowance.window_seconds and not seconds:
        # The window rolls, so a question can be free well before its whole length has passed.
        message += f", for at most {duration(allowance.window_seconds)}"
        seconds = min(allowance.window_seconds, int(UNKNOWN_WAIT.total_seconds()))
    return usage_limit(message, seconds=seconds)


SITE = Grok
