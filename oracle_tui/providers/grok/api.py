"""Grok's REST endpoints, read from inside its page. None of them sends a question."""

import asyncio
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urlencode

from oracle_tui.providers.browser.requests import Unreadable, fetch
from oracle_tui.providers.browser.tab import Tab
from oracle_tui.providers.contract import Account
from oracle_tui.providers.grok.record import Contents, Conversation, Outline
from oracle_tui.providers.json_search import find

CHATS = "/rest/app-chat/conversations"
OPTIONAL_SECONDS = 10
"""How long to wait for a reply that a job can do without."""


class Allowance(NamedTuple):
    left: int
    total: int | None
    window_seconds: int | None
    wait_seconds: int | None

    @property
    def is_spent(self) -> bool:
        """A total of none means that the plan lacks the mode, or counts something else."""
        return self.left <= 0 and self.total != 0


class Listing(NamedTuple):
    title: str | None
    """The mode's name in the page's language."""
    needs_upgrade: bool


class Api:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab

    async def account(self) -> Account | None:
        """Guests have a user id too, but no address."""
        reply = await fetch(self._tab, "/rest/auth/get-user")
        if reply.status == 401:
            return None
        user = reply.parse(dict[str, Any])
        email = find(user, str, "email")
        return Account(email) if email and not find(user, bool, "anonymous") else None

    async def conversation(self, conversation_id: str) -> Conversation:
        # The outline comes first: text read after "nothing is in flight" is final.
        tab, path = self._tab, f"{CHATS}/{conversation_id}"
        outline = (await fetch(tab, f"{path}/response-node?includeThreads=true")).parse(Outline)
        wanted = {"responseIds": [node.get("responseId") for node in outline.response_nodes]}
        try:
            contents = (await fetch(tab, f"{path}/load-responses", post=wanted)).parse(Contents)
        except Unreadable as error:
            if error.status == 429:
                raise
            contents = (await fetch(tab, f"{path}/responses")).parse(Contents)
        return Conversation.parse(outline, contents)

    async def history(self) -> list[str]:
        reply = (await fetch(self._tab, f"{CHATS}?pageSize=20")).parse(object)
        if (items := find(reply, list, "conversations")) is None:
            raise Unreadable("an unfamiliar history", 200)
        return [found for item in items if (found := find(item, str, "conversation_id", "id"))]

    async def signed_address(self, conversation_id: str, path: str) -> str:
        """The address on a file's own card is refused."""
        query = urlencode({"conversationId": conversation_id, "path": path})
        reply = (await fetch(self._tab, f"/rest/conversations/files/content?{query}")).parse(object)
        if not (url := find(reply, str, "download_signed_url", "signed_url")):
            raise Unreadable("the site gave no address for it", 404)
        return url

    async def allowance(self, mode: str) -> Allowance | None:
        reply = await self._post_optional("/rest/rate-limits", {"modelName": mode})
        keys = ("remaining_queries", "total_queries", "window_size_seconds", "wait_time_seconds")
        left, total, window, wait = (find(reply, int, key) for key in keys)
        return None if left is None else Allowance(left, total, window, wait)

    async def listing(self, mode: str) -> Listing:
        locale = await self._tab.run("() => document.documentElement.lang")
        reply = await self._post_optional("/rest/modes", {"locale": locale or "en"})
        entries = find(reply, list, "modes") or []
        entry = next((it for it in entries if find(it, str, "id", "mode_id") == mode), None)
        return Listing(find(entry, str, "title"), find(entry, dict, "requires_upgrade") is not None)

    async def _post_optional(self, path: str, body: dict[str, str]) -> object:
        with suppress(Unreadable, TimeoutError):
            async with asyncio.timeout(OPTIONAL_SECONDS):
                return (await fetch(self._tab, path, post=body)).parse(object)
        return None
