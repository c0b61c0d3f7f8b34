"""ChatGPT's own endpoints, called from inside its page with the page's own token."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

from msgspec import Struct

from oracle_tui.providers.browser.requests import Reply, Unreadable, fetch
from oracle_tui.providers.browser.tab import Tab
from oracle_tui.providers.chatgpt.record import Conversation, Page, Tree
from oracle_tui.providers.contract import Account
from oracle_tui.providers.site import Record

T = TypeVar("T")
SESSION = "/api/auth/session"
MOST_PAGES = 50
PAGE_SESSION_SECONDS = 10


class Session(Struct, rename="camel"):
    """A signed-out visitor gets one too, empty."""

    user: dict[str, Any] | None = None
    access_token: str | None = None
    account: dict[str, Any] | None = None
    error: Any = None

    def __repr__(self) -> str:
        return "Session()"


class Api:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._session = Session()
        self._prefers_pages = False
        self.page_session: asyncio.Task[Reply] | None = None
        """The page's own session request. A second one could race it for a rotating token."""
        self.workspace: str | None = None

    @property
    def plan(self) -> str | None:
        plan = (self._session.account or {}).get("planType")
        return str(plan) if plan else None

    @property
    def headers(self) -> dict[str, str]:
        headers = {"Authorization": f"Bearer {self._session.access_token}"}
        workspace = self.workspace or (self._session.account or {}).get("id")
        return headers | ({"ChatGPT-Account-Id": str(workspace)} if workspace else {})

    async def account(self) -> Account | None:
        own, self.page_session = self.page_session, None
        if own:
            await asyncio.wait([own], timeout=PAGE_SESSION_SECONDS)
        reply = own.result() if own and own.done() else Reply(0)
        if "accessToken" not in reply.text:
            reply = await fetch(self._tab, SESSION)
        session = Session() if reply.status == 401 else reply.parse(Session)
        if not (session.user and session.access_token) or session.error:
            return None
        self._session = session
        name = session.user.get("email") or session.user.get("name") or "your account"
        return Account(str(name), self.plan)

    async def get(self, path: str, shape: type[T], **query: str | int) -> T:
        path = f"/backend-api/{path}?{urlencode(query, quote_via=quote)}".rstrip("?")
        if self._session.access_token:
            reply = await fetch(self._tab, path, headers=self.headers)
            if reply.status != 401:
                return reply.parse(shape)
        if not await self.account():
            raise Unreadable("the site has signed out", 401)
        return (await fetch(self._tab, path, headers=self.headers)).parse(shape)

    async def conversation(self, thread: str, is_enough: Callable[[Record], bool]) -> Conversation:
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

    async def _tree(self, thread: str) -> Conversation:
        return Conversation(await self.get(f"conversation/{thread}", Tree))

    async def _pages(self, thread: str, is_enough: Callable[[Record], bool]) -> Conversation:
        path = f"conversations/{thread}"
        newest = page = await self.get(path, Page, include_has_versions="true", num_turns=10)
        messages = page.messages
        for _ in range(MOST_PAGES):
            conversation = Conversation.from_pages(newest, messages)
            cursor = page.page_info.has_previous_page and page.page_info.start_cursor
            if not cursor or (conversation.questions() and is_enough(conversation)):
                break
            page = await self.get(f"{path}/messages", Page, before=cursor)
            messages = page.messages + messages
        return conversation
