"""What sending a question needs from a site: its model picker, and its send request."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar

from msgspec import Struct, structs

from oracle_tui.providers.browser.requests import Reply
from oracle_tui.providers.catalog import Selection

if TYPE_CHECKING:
    from oracle_tui.providers.site import Record, Site


class Submission(Struct, frozen=True):
    """What the page's own traffic has shown of a question being sent. Any of it may be missed."""

    seen: bool = False
    body: str = ""
    message_id: str | None = None
    conversation_id: str | None = None
    model: str | None = None
    effort: str | None = None
    accepted: bool = False
    refusal: Reply | None = None
    stream_ended: bool = False
    failure: str = ""
    """Why the answer broke off, where the stream said that it did."""


class Sender(ABC):
    chips_show_progress: ClassVar[bool] = True
    """Otherwise an upload's request is always waited out, however ready the page looks."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.tab = site.tab
        self.submission = Submission()
        self.likely_conversation: str | None = None
        """An id from the page's traffic that may be the new conversation's."""

    @abstractmethod
    async def choose(self, selection: Selection, record: Record | None) -> str:
        """Set the model and return what the picker shows. Raises `Paused` if it is not on offer.

        `record` is the thread being continued, where there is one and it can be read.
        """

    @abstractmethod
    async def shows(self, selection: Selection) -> bool:
        """Whether the closed picker names this model."""

    @abstractmethod
    async def choices(self) -> list[str]:
        """What the picker offers, for `doctor`. It changes nothing."""

    def update_submission(self, **facts: Any) -> None:
        """Add to `submission`. A site calls this from its listeners on the page's traffic."""
        self.submission = structs.replace(self.submission, **facts)
        self.tab.wake()
