"""What sending needs from a site: the names of its models, and what is particular to its page."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from oracle_tui.providers.catalog import Selection
from oracle_tui.providers.contract import Paused
from oracle_tui.providers.sending.picker import NotOffered, Picker, PickerChoice
from oracle_tui.providers.sending.request_check import Body
from oracle_tui.providers.sending.states import Fault, Sending, Withheld
from oracle_tui.providers.sending.tier_names import ListedTier, TierNames
from oracle_tui.providers.sending.traffic import Traffic
from oracle_tui.providers.sending.uploads import Uploads

if TYPE_CHECKING:
    from oracle_tui.providers.site import Record, Site


class Sender(ABC):
    """A site overrides `tiers` and `tier_named`. Everything else has a working default."""

    tiers: ClassVar[tuple[str, ...]]
    """What its picker offers, in the usual order. A selection's `label` is one of these."""
    send_path: ClassVar[str] = "(?!)"
    """A regular expression for the send request's path. It is also known by its shape."""
    saves_choice: ClassVar[bool] = False
    """The site keeps the picker's choice on the account, so a job has to put it back."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.tab = site.tab
        self.sending = Sending(self.tab.wake)
        self.uploads = Uploads(site)
        self.traffic = Traffic(self)
        self.picker = Picker(self.tab)
        self.likely_conversation: str | None = None
        """An id from the page's traffic that may be the new conversation's."""

    @abstractmethod
    def tier_named(self, label: str, selection: Selection | None) -> str | None:
        """The tier that a row of the picker names, or None for an unknown name."""

    async def listed_tiers(self) -> list[ListedTier]:
        """The picker's rows by the site's own list, where it has one."""
        return []

    async def start_address(self, selection: Selection) -> str:
        """The page on which a new conversation starts. The site's home is open when it is asked."""
        return self.tab.home

    async def choose(
        self, selection: Selection, record: Record | None, withheld: Sequence[Withheld] = ()
    ) -> PickerChoice:
        """Set the model. Raises `Paused` if it is not on offer.

        Args:
            record: The thread being continued, where there is one and it can be read.
            withheld: The job's earlier tries, whose requests were stopped.
        """
        names = await self.tier_names(selection)
        names.ruled_out = {it.draft.picked for it in withheld if it.fault.step == "model"}
        self.traffic.forget_model()
        try:
            if names.is_locked(selection.label):
                raise NotOffered([it.title for it in names.listed if not it.is_locked])
            return await self.picker.choose(selection.label, names)
        except NotOffered as absence:
            raise self.not_offered(selection, absence) from None

    async def tier_names(self, selection: Selection | None = None) -> TierNames:
        learned = self.tab.learned.get("tiers", dict[str, str]) or {}
        listed = await self.listed_tiers()
        return TierNames(lambda it: self.tier_named(it, selection), self.tiers, listed, learned)

    def learn_tier(self, label: str, tier: str | None) -> None:
        """Remember what an unknown name has proven to mean, or with None forget it."""
        if not self.tier_named(label, None):
            learned = (self.tab.learned.get("tiers", dict[str, str]) or {}) | {label: tier or ""}
            self.tab.learned.put("tiers", {name: it for name, it in learned.items() if it} or None)

    def not_offered(self, selection: Selection, absence: NotOffered) -> Paused:
        offered = f" It offers: {', '.join(absence.offered)}." if absence.offered else ""
        return Paused(
            "model_unavailable",
            f"{self.site.name} does not offer {selection.label} to this account.{offered} Nothing"
            " was sent: cancel the job and ask another model, or retry once it is there.",
        )

    async def choices(self) -> list[str]:
        """What the picker offers, for `doctor`. It changes nothing."""
        return await self.picker.offered(await self.tier_names())

    async def switch_on_tool(self, selection: Selection) -> None:  # noqa: B027
        """Called once the question is in the editor."""

    def is_send_path(self, path: str) -> bool:
        return bool(path and re.fullmatch(self.send_path, path))

    def is_preparation(self, path: str) -> bool:
        """Whether a request only announces the question, although it looks like the send."""
        return False

    def fault_in(
        self, selection: Selection, body: Body, model: str | None, effort: str | None
    ) -> Fault | None:
        """Why the send request must not leave, apart from its question and its files."""
        is_right = self.site.is_requested(selection, model, effort) if model else None
        if is_right is False or (is_right is None and self.sending.draft.is_doubtful):
            named = f"{model} at {effort} effort" if effort else model or "an unnamed model"
            return Fault("model", f"asked for {named}, not for {selection.label}")
        return None

    def failure_in(self, reply: str) -> str:
        """Why the answer broke off, where the send request's whole reply says so."""
        return ""

    def on_question_frame(self, frame: str) -> None:  # noqa: B027
        """Called with the socket's frame that asks the question."""

    def on_reply_frame(self, frame: str | bytes) -> None:  # noqa: B027
        """Called with each frame that comes back on that socket. It moves `sending` on."""
