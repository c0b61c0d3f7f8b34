"""What the shared job flow needs from a site. A site is a folder with `site.py` and `site.toml`."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine
from importlib import import_module
from typing import Any, ClassVar, Literal, Protocol

from msgspec import Struct
from playwright.async_api import Page

from oracle_tui.providers import links
from oracle_tui.providers.browser.requests import Unreadable
from oracle_tui.providers.browser.tab import Tab
from oracle_tui.providers.catalog import PROVIDERS, Selection
from oracle_tui.providers.contract import Account
from oracle_tui.providers.endpoints import Endpoint, Endpoints
from oracle_tui.providers.read_budget import ReadBudget
from oracle_tui.providers.sending.sender import Sender
from oracle_tui.providers.sending.states import Sending

State = Literal["running", "idle", "ended", "broken"]
"""`idle`: no answer yet, and no sign of work either."""

_OWN_LINKS = "() => [...document.links].filter((it) => it.origin === origin).map((it) => it.href)"


class SentQuestion(Struct, frozen=True):
    id: str
    attachments: str | None
    """Text that holds its files' names; None when the record does not list files."""
    text: str = ""


class FileOffer(Struct, frozen=True):
    """A file that an answer offers."""

    name: str
    reference: str = ""
    """Whatever `Site.locate` needs to find it."""
    message_id: str = ""
    label: str = ""
    content: bytes | None = None
    """The file itself, where there is nothing to fetch."""


class FileSource(Struct, frozen=True):
    """Where an offered file can be fetched."""

    url: str
    name: str
    headers: dict[str, str] = {}
    """Sent only when `url` is on the site itself."""
    is_signed: bool = False
    """The address alone grants access. It may be on any host, and gets no cookies or headers."""
    content: bytes | None = None
    """The file itself, where only the site's own driver can fetch it."""


class Turn(Struct, frozen=True):
    """The reply to one question, by the site's own record."""

    state: State
    markdown: str = ""
    """The answer, or what there is of it."""
    offers: tuple[FileOffer, ...] = ()
    alternatives: tuple[str, ...] = ()
    """Other finished answers to the same question."""
    has_open_branch: bool = False
    model: str | None = None
    effort: str | None = None
    rerouted: str | None = None
    """Why the site says that it used a lesser model."""
    is_image: bool = False
    """Images rightly come from another model."""
    may_be_whole: bool = False
    """It is idle, but of a kind that gets no mark of its end, such as a lone image."""
    problem: str = ""
    is_at_limit: bool = False
    """The problem is an allowance that is used up."""
    work: Literal["task", "research"] | None = None
    """What the site says that it does apart from the reply. A research stays so once it ends."""
    activity: str = ""
    """What the model is doing, for the user to read."""
    progress: str = ""
    """Changes whenever the turn grows."""
    raw: str | None = None
    """The answer as the site holds it, where `markdown` had to lose something."""


class Streamed(Struct, frozen=True):
    """What the page's own stream has carried of the reply. A page that was reloaded has none."""

    text: str = ""
    activity: str = ""
    has_ended: bool = False
    """The stream has. The answer may go on without it."""
    is_whole: bool = False
    """It said that the answer came to its natural end."""
    failure: str = ""
    turn: Turn | None = None
    """The whole reply, where the stream spells it as the record does."""


class Record(Protocol):
    """A conversation as the site stores it."""

    document: object
    """The site's JSON, which `Site.parse_record` turns into this again."""

    @property
    def last_node(self) -> str | None: ...
    def questions(self) -> list[SentQuestion]:
        """Oldest first, with those of the branch in view last."""

    def turn(self, question_id: str) -> Turn: ...


class Site(ABC):
    """One tab on a site. Reads raise `Unreadable`; controls that fail raise `Missing`."""

    provider: ClassVar[str]
    login_path: ClassVar[str] = "/"
    file_hosts: ClassVar[tuple[str, ...]] = ()
    """Domains, other than the site's, from which an answer's files may be fetched."""
    silent_seconds: ClassVar[float | None] = None
    """An `idle` turn is given up after this, where the record always lists work under way."""
    seconds_per_read: ClassVar[float] = 1
    """How fast the site gives back the reads of conversations that an account has spent."""

    known_endpoints: ClassVar[tuple[Endpoint, ...]] = ()
    """These are looked for in the page's traffic once they have moved."""

    sender: Sender
    """Set by each site's constructor."""

    def __init__(self, tab: Tab) -> None:
        self.tab = tab
        self.name = PROVIDERS[self.provider].name
        self._tasks: set[asyncio.Task[Any]] = set()
        self.endpoints = Endpoints(tab, self.known_endpoints)
        self.reads = ReadBudget(tab.learned, self.seconds_per_read)
        tab.page.on("domcontentloaded", self._count_load)

    @property
    def sending(self) -> Sending:
        return self.sender.sending

    @abstractmethod
    async def account(self) -> Account | None:
        """Who the site says is signed in."""

    @abstractmethod
    def is_requested(self, selection: Selection, model: str, effort: str | None) -> bool | None:
        """Whether a model, by the site's name for it, is the one asked for. None: it may be."""

    @abstractmethod
    async def fetch_record(
        self, conversation_id: str, is_enough: Callable[[Record], bool]
    ) -> Record:
        """The conversation. Where it comes in pages, older ones are added until `is_enough`."""

    async def read(
        self, conversation_id: str, is_enough: Callable[[Record], bool] = lambda _: True
    ) -> Record:
        """Like `fetch_record`, but once the site has told one job to wait, they all do."""
        if seconds := self.reads.seconds_until_allowed:
            raise Unreadable("too many requests", 429, seconds)
        try:
            return await self.fetch_record(conversation_id, is_enough)
        except Unreadable as error:
            if error.status == 429:
                self.reads.note_refusal(error.retry_after)
            raise

    @staticmethod
    @abstractmethod
    def parse_record(document: object) -> Record: ...

    async def loaded(self, conversation_id: str) -> Record | None:
        """The conversation as the page fetched it for itself, which costs no further read."""
        return None

    def streamed(self, question_id: str | None) -> Streamed:
        return Streamed()

    @abstractmethod
    async def history(self, project_id: str | None) -> list[str]:
        """The ids of the latest conversations, newest first. Those of a project may stand apart."""

    @abstractmethod
    async def locate(self, conversation_id: str, offer: FileOffer) -> FileSource: ...

    async def recent(self, project_id: str | None = None) -> list[str]:
        """The history, or failing that the conversations in the page's sidebar."""
        try:
            return await self.history(project_id)
        except Unreadable as error:
            in_sidebar = map(links.conversation_id, await self.tab.run(_OWN_LINKS))
            found = list(
                dict.fromkeys(filter(None, [self.sender.likely_conversation, *in_sidebar]))
            )
            if error.status == 429 or not found:
                raise
            return found

    async def is_generating(self, conversation_id: str) -> bool | None:
        """A second opinion beside the record. None when the site does not say."""
        return None

    async def is_at_limit(self, selection: Selection) -> bool:
        """Whether the site says that the account has used up this model."""
        return False

    def from_page(self, text: str, message_id: str) -> Turn:
        """An ended turn, from text that was copied out of the page."""
        return Turn("ended", text)

    def thread_url(self, conversation_id: str) -> str:
        return f"{self.tab.origin}{self.tab.learned.get('threads', str) or '/c'}/{conversation_id}"

    def in_background(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        """Follow some traffic in the background, for as long as the page lives."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def _count_load(self, page: Page) -> None:
        if links.conversation_id(page.url):
            self.reads.spend()

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await self.tab.close()


def site_class(provider: str) -> type[Site]:
    site: type[Site] = import_module(f"{__package__}.{provider}.site").SITE
    return site
