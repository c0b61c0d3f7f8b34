"""ChatGPT's own endpoints, called from inside its page with the page's own token."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

import msgspec

from oracle_tui.providers.browser.requests import SiteReply, Unreadable
from oracle_tui.providers.chatgpt.messages import Json
from oracle_tui.providers.chatgpt.record import ChatGptConversation, MessagePage, Tree
from oracle_tui.providers.contract import Account
from oracle_tui.providers.endpoints import THREAD, Endpoint, Endpoints
from oracle_tui.providers.json_search import decode, find, objects, parts
from oracle_tui.providers.read_budget import ReadBudget
from oracle_tui.providers.site import Record

T = TypeVar("T")
BASE = "/backend-api"
MOST_PAGES = 50
STATUSES = {"IS_STREAMING": True, "COMPLETE": False}


def _holding(key: str, kind: type) -> Callable[[Any], Json | None]:
    """Finds the object that holds the messages, however the site has wrapped it."""

    def outermost(document: Any) -> Json | None:
        return next((it for it in objects(document) if type(it.get(key)) is kind), None)

    return outermost


def _status(document: Any) -> str | None:
    return next((it for it in parts(document) if isinstance(it, str) and it in STATUSES), None)


def _listed(document: Any) -> list[str]:
    """The ids in a list of conversations."""
    items = (it for it in objects(document) if "title" in it and isinstance(it.get("id"), str))
    return [it["id"] for it in items if any("time" in key for key in it) or len(it["id"]) == 36]


SESSION = Endpoint("session", "/api/auth/session", lambda it: find(it, str, "access_token"))
# Without this query, the tree leaves out a research.
TREE = Endpoint(
    "tree",
    f"{BASE}/conversation/{THREAD}?include_visually_hidden_messages=true&include_widget_state=true",
    _holding("mapping", dict),
)
PAGES = Endpoint(
    "pages",
    f"{BASE}/conversations/{THREAD}?include_has_versions=true&num_turns=10",
    _holding("messages", list),
)
STATUS = Endpoint("status", f"{BASE}/conversation/{THREAD}/stream_status", _status)
HISTORY = Endpoint(
    "history",
    f"{BASE}/conversations?offset=0&limit=20&order=updated",
    lambda it: _listed(it) or (isinstance(it, dict) and it.get("items") == [] and "total" in it),
)
ENDPOINTS = (SESSION, TREE, PAGES, STATUS, HISTORY)


class ChatGptApi:
    def __init__(self, endpoints: Endpoints, reads: ReadBudget) -> None:
        self.endpoints = endpoints
        self._reads = reads
        self._session: Any = None
        self._page_session: SiteReply | None = None
        self._prefers_pages = False

    @property
    def plan(self) -> str | None:
        return find(self._session, str, "plan_type")

    @property
    def headers(self) -> dict[str, str]:
        """The session's token, else the one that the page itself sends."""
        own, token = self.endpoints.page_headers, find(self._session, str, "access_token")
        account = find(find(self._session, dict, "account"), str, "id")
        headers = {
            "Authorization": f"Bearer {token}" if token else own.get("authorization"),
            "ChatGPT-Account-Id": own.get("chatgpt-account-id", account),
        }
        return {name: value for name, value in headers.items() if value}

    async def account(self) -> Account | None:
        """A signed-out visitor gets a session too, an empty one."""
        # A second request could race the page's own for a rotating token.
        reply = await self.endpoints.page_reply(SESSION)
        if reply and reply is not self._page_session and SESSION.fits(decode(reply.text)):
            self._page_session = reply
        else:
            reply = await self.endpoints.fetch(SESSION)
        session = {} if reply.status == 401 else reply.parse(dict[str, Any])
        user = find(session, dict, "user")
        if not (user and SESSION.fits(session)) or session.get("error"):
            return None
        self._session = session
        return Account(find(user, str, "email", "name") or "your account", self.plan)

    async def get(self, path: str, shape: type[T], **query: str | int) -> T:
        path = f"{BASE}/{path}?{urlencode(query, quote_via=quote)}".rstrip("?")
        reply = await self._signed(lambda: self.endpoints.fetch_beside(path, self.headers))
        return reply.parse(shape)

    async def history(self) -> list[str]:
        document = await self._fetch(HISTORY)
        if not HISTORY.fits(document):
            raise Unreadable("an unfamiliar history", 200)
        return _listed(document)

    async def project_history(self, project: str) -> list[str]:
        return _listed(await self.get(f"gizmos/{project}/conversations", object, cursor=0))

    async def is_generating(self, thread: str) -> bool | None:
        with suppress(Unreadable):
            return STATUSES.get(_status(await self._fetch(STATUS, thread)) or "")
        return None

    async def conversation(
        self, thread: str, is_enough: Callable[[Record], bool]
    ) -> ChatGptConversation:
        """In whichever of its two forms the site gives; the one that worked is tried first."""
        forms = [self._tree(thread), self._pages(thread, is_enough)]
        first, second = forms[::-1] if self._prefers_pages else forms
        try:
            return await first
        except Unreadable as error:
            if error.status in (0, 401, 429):
                raise
            try:
                conversation = await second
            except Unreadable as other:
                raise (error if other.status == 404 else other) from None
            self._prefers_pages = not self._prefers_pages
            return conversation
        finally:
            second.close()

    async def loaded(self, thread: str) -> ChatGptConversation | None:
        for form in (PAGES, TREE):
            with suppress(Unreadable):
                return parse_record(await self.endpoints.page_document(form, thread))
        return None

    async def _tree(self, thread: str) -> ChatGptConversation:
        return parse_record(await self._read(self._fetch(TREE, thread)))

    async def _pages(self, thread: str, is_enough: Callable[[Record], bool]) -> ChatGptConversation:
        document = await self._read(self._fetch(PAGES, thread))
        newest = page = _converted(PAGES, document, MessagePage)
        messages = page.messages
        for _ in range(MOST_PAGES):
            conversation = ChatGptConversation.from_pages(newest, messages)
            cursor = page.page_info.has_previous_page and page.page_info.start_cursor
            if not cursor or (conversation.questions() and is_enough(conversation)):
                break
            older = self.get(f"conversations/{thread}/messages", object, before=cursor)
            page = _converted(PAGES, await self._read(older), MessagePage)
            messages = page.messages + messages
        conversation.document = document
        return conversation

    async def _read(self, request: Awaitable[object]) -> object:
        self._reads.spend()
        return await request

    async def _fetch(self, endpoint: Endpoint, thread: str = "") -> object:
        def request() -> Awaitable[SiteReply]:
            return self.endpoints.fetch(endpoint, thread, headers=self.headers)

        return (await self._signed(request)).parse(object)

    async def _signed(self, request: Callable[[], Awaitable[SiteReply]]) -> SiteReply:
        """Make a request, and once more with a new token if the site refuses this one."""
        if "Authorization" in self.headers and (reply := await request()).status != 401:
            return reply
        if not await self.account():
            raise Unreadable("the site has signed out", 401)
        return await request()


def parse_record(document: object) -> ChatGptConversation:
    """A conversation in either form."""
    if TREE.fits(document):
        conversation = ChatGptConversation(_converted(TREE, document, Tree))
    else:
        page = _converted(PAGES, document, MessagePage)
        conversation = ChatGptConversation.from_pages(page, page.messages)
    conversation.document = document
    return conversation


def _converted(form: Endpoint, document: object, shape: type[T]) -> T:
    try:
        return msgspec.convert(form.fits(document), shape)
    except msgspec.ValidationError as error:
        raise Unreadable(f"an unfamiliar record ({error})", 200) from error
