"""What is particular to sending on Grok: its modes, its allowance, its terms and its socket."""

import asyncio
import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from oracle_tui.providers.browser.tab import Missing, Tab
from oracle_tui.providers.catalog import Selection
from oracle_tui.providers.contract import Paused
from oracle_tui.providers.grok import frames
from oracle_tui.providers.grok.api import CHATS, Allowance, GrokApi
from oracle_tui.providers.grok.modes import MODES, mode_in
from oracle_tui.providers.json_search import decode
from oracle_tui.providers.obstacles.limits import UNKNOWN_WAIT, usage_limit
from oracle_tui.providers.sending.picker import PickerChoice
from oracle_tui.providers.sending.sender import Sender
from oracle_tui.providers.sending.states import Withheld
from oracle_tui.providers.sending.tier_names import OTHER, ListedTier
from oracle_tui.providers.site import Record, Site
from oracle_tui.text import duration

TERMS_PATH = "/tos-gate"


class GrokSender(Sender):
    tiers = tuple(it.title() for it in MODES)
    send_path = rf"{CHATS}/(new|[^/]+/responses)"

    def __init__(self, site: Site, api: GrokApi) -> None:
        super().__init__(site)
        self._api = api
        self._frames = frames.Frames(self)
        self._listed: list[ListedTier] = []

    def tier_named(self, label: str, selection: Selection | None) -> str | None:
        """Only the first word counts: a row's hint may name another mode."""
        first = re.match(r"(?i)\W*(?:(?:grok|mode|model)\b[\W\d]*)*([a-z]+)\b", label)
        return mode.title() if first and (mode := mode_in(first[1])) else None

    async def listed_tiers(self) -> list[ListedTier]:
        self._listed = self._listed or [
            ListedTier(it.title, (mode_in(it.id) or "").title() or OTHER, it.needs_upgrade)
            for it in await self._api.modes()
        ]
        return self._listed

    async def choose(
        self, selection: Selection, record: Record | None, withheld: Sequence[Withheld] = ()
    ) -> PickerChoice:
        self._listed = []
        names, allowance = await asyncio.gather(
            self.tier_names(), self._api.allowance(selection.requested)
        )
        if allowance and allowance.is_spent and not names.is_locked(selection.label):
            raise _spent(selection.label, allowance)
        try:
            return await super().choose(selection, record, withheld)
        except Missing:
            await wait_out_terms(self.tab)  # A page that had started can still be led there.
            raise

    async def choices(self) -> list[str]:
        rows = await super().choices()
        if (await self.tier_names()).is_locked("Heavy"):
            return [*rows, "but this plan lacks Heavy"]
        allowance = await self._api.allowance("heavy")
        return [*rows, f"{allowance.left} Heavy questions left" if allowance else "limits unknown"]

    def failure_in(self, reply: str) -> str:
        return frames.failure_in_lines(reply)

    def on_question_frame(self, frame: str) -> None:
        self._frames = frames.Frames(self)
        # A new conversation often takes its session's id.
        self.likely_conversation = frames.uuid_in(decode(frame), "session_id")

    def on_reply_frame(self, frame: str | bytes) -> None:
        self._frames.receive(frame)


async def wait_out_terms(tab: Tab) -> None:
    """The terms page is sometimes a passing hop. Where it stays, only the user may agree."""
    if not _is_at_terms(tab):
        return
    async for _ in tab.watch():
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
