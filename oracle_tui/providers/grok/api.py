"""Grok's REST endpoints, read from inside its page. None of them sends a question."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urlencode

from oracle_tui.providers.browser.requests import Unreadable
from oracle_tui.providers.browser.tab import CONTROL_SECONDS, Tab
from oracle_tui.providers.contract import Account
from oracle_tui.providers.endpoints import THREAD, Endpoint, Endpoints
from oracle_tui.providers.grok.record import GrokConversation
from oracle_tui.providers.json_search import find

CHATS = "/rest/app-chat/conversations"


def _listed(document: Any) -> list[str]:
    items = find(document, list, "conversations") or []
    return [found for item in items if (found := find(item, str, "conversation_id", "id"))]


def _has(key: str, kind: type = list) -> Callable[[Any], bool]:
    return lambda document: find(document, kind, key) is not None


USER = Endpoint("user", "/rest/auth/get-user", _has("email", str))
HISTORY = Endpoint("history", f"{CHATS}?pageSize=20", _has("conversations"))
OUTLINE = Endpoint(
    "outline", f"{CHATS}/{THREAD}/response-node?includeThreads=true", _has("response_nodes")
)
CONTENTS = Endpoint(
    "contents", f"{CHATS}/{THREAD}/load-responses", _has("responses"), frozenset({"responseIds"})
)
ALL_CONTENTS = Endpoint("all contents", f"{CHATS}/{THREAD}/responses", _has("responses"))
LIMITS = Endpoint(
    "limits", "/rest/rate-limits", _has("remaining_queries", int), frozenset({"modelName"})
)
MODES = Endpoint("modes", "/rest/modes", _has("modes"), frozenset({"locale"}))
ENDPOINTS = (USER, HISTORY, OUTLINE, CONTENTS, ALL_CONTENTS, LIMITS, MODES)


class Allowance(NamedTuple):
    left: int
    total: int | None
    window_seconds: int | None
    wait_seconds: int | None

    @property
    def is_spent(self) -> bool:
        """A total of none means that the plan lacks the mode, or counts something else."""
        return self.left <= 0 and self.total != 0


class ListedMode(NamedTuple):
    id: str
    title: str
    """The mode's name in the page's language."""
    needs_upgrade: bool


class GrokApi:
    def __init__(self, tab: Tab, endpoints: Endpoints) -> None:
        self._tab = tab
        self.endpoints = endpoints

    async def account(self) -> Account | None:
        """Guests have a user id too, but no address."""
        reply = await self.endpoints.fetch(USER)
        if reply.status == 401:
            return None
        user = reply.parse(dict[str, Any])
        email = find(user, str, "email")
        return Account(email) if email and not find(user, bool, "anonymous") else None

    async def conversation(self, thread: str) -> GrokConversation:
        # The outline comes first: text read after "nothing is in flight" is final.
        outline = (await self.endpoints.fetch(OUTLINE, thread)).parse(object)
        nodes = find(outline, list, "response_nodes") or []
        wanted = {"responseIds": [find(node, str, "response_id") for node in nodes]}
        try:
            contents = (await self.endpoints.fetch(CONTENTS, thread, post=wanted)).parse(object)
        except Unreadable as error:
            if error.status == 429:
                raise
            contents = (await self.endpoints.fetch(ALL_CONTENTS, thread)).parse(object)
        return GrokConversation.parse(outline, contents)

    async def loaded(self, thread: str) -> GrokConversation | None:
        outline = await self.endpoints.page_document(OUTLINE, thread)
        for form in (CONTENTS, ALL_CONTENTS):
            with suppress(Unreadable):
                return GrokConversation.parse(
                    outline, await self.endpoints.page_document(form, thread)
                )
        return None

    async def history(self) -> list[str]:
        document = (await self.endpoints.fetch(HISTORY)).parse(object)
        if not HISTORY.fits(document):
            raise Unreadable("an unfamiliar history", 200)
        return _listed(document)

    async def signed_address(self, conversation_id: str, path: str) -> str:
        """The address on a file's own card is refused."""
        query = urlencode({"conversationId": conversation_id, "path": path})
        reply = await self.endpoints.fetch_beside(f"/rest/conversations/files/content?{query}")
        if not (url := find(reply.parse(object), str, "download_signed_url", "signed_url")):
            raise Unreadable("the site gave no address for it", 404)
        return url

    async def allowance(self, mode: str) -> Allowance | None:
        reply = await self._post_optional(LIMITS, {"modelName": mode})
        keys = ("remaining_queries", "total_queries", "window_size_seconds", "wait_time_seconds")
        left, total, window, wait = (find(reply, int, key) for key in keys)
        return None if left is None else Allowance(left, total, window, wait)

    async def modes(self) -> list[ListedMode]:
        locale = await self._tab.run("() => document.documentElement.lang")
        reply = await self._post_optional(MODES, {"locale": locale or "en"})
        return [
            ListedMode(
                find(it, str, "id", "mode_id") or "",
                find(it, str, "title") or "",
                find(it, dict, "requires_upgrade") is not None,
            )
            for it in find(reply, list, "modes") or []
        ]

    async def _post_optional(self, endpoint: Endpoint, body: dict[str, str]) -> object:
        with suppress(Unreadable, TimeoutError):
            async with asyncio.timeout(CONTROL_SECONDS):
                return (await self.endpoints.fetch(endpoint, post=body)).parse(object)
        return None
