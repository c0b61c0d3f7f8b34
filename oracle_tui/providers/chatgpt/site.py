"""ChatGPT, as the shared job flow sees it."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote, urlsplit

import msgspec
from playwright.async_api import Request

from oracle_tui.providers.browser.requests import Reply, Unreadable
from oracle_tui.providers.browser.tab import Tab
from oracle_tui.providers.browser.transfers import Unavailable
from oracle_tui.providers.catalog import Selection
from oracle_tui.providers.chatgpt import markdown, tiers
from oracle_tui.providers.chatgpt.api import SESSION, Api
from oracle_tui.providers.chatgpt.sender import ChatGptSender
from oracle_tui.providers.contract import Account
from oracle_tui.providers.site import FileOffer, FileSource, Record, Site, Turn


class Identified(msgspec.Struct):
    id: str


class History(msgspec.Struct):
    items: list[Identified]


class ChatGpt(Site):
    provider = "chatgpt"
    login_path = "/auth/login"
    file_hosts = ("oaiusercontent.com",)

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self._api = Api(tab)
        self.sender = ChatGptSender(self, self._api)
        tab.page.on("request", self._on_request)

    async def account(self) -> Account | None:
        return await self._api.account()

    def is_requested(self, selection: Selection, model: str, effort: str | None) -> bool:
        return tiers.is_requested(selection, model, effort)

    async def read(
        self, conversation_id: str, is_enough: Callable[[Record], bool] = lambda _: True
    ) -> Record:
        return await self._api.conversation(conversation_id, is_enough)

    async def history(self) -> list[str]:
        history = await self._api.get("conversations", History, offset=0, limit=20, order="updated")
        return [item.id for item in history.items]

    async def is_generating(self, conversation_id: str) -> bool | None:
        with suppress(Unreadable):
            reply = await self._api.get(f"conversation/{conversation_id}/stream_status", dict)
            return {"IS_STREAMING": True, "COMPLETE": False}.get(str(reply.get("status")))
        return None

    async def locate(self, conversation_id: str, offer: FileOffer) -> FileSource:
        scheme, _, place = offer.reference.partition(":")
        if scheme == "sandbox":
            path = f"conversation/{conversation_id}/interpreter/download"
            query = {"message_id": offer.message_id, "sandbox_path": place}
        else:
            path = f"files/download/{quote(place.lstrip('/'), safe='')}"
            query = {"conversation_id": conversation_id}
        reply = await self._api.get(path, dict[str, Any], **query)
        if not reply.get("download_url"):
            cause = reply.get("error_code") or reply.get("error_message") or "no address was given"
            raise Unavailable(f"the site no longer has it ({cause})")
        ending = PurePosixPath(str(reply.get("file_name"))).suffix or ".png"
        name = offer.name if scheme == "sandbox" else offer.name + ending
        return FileSource(str(reply["download_url"]), name, self._api.headers)

    def from_page(self, text: str, message_id: str) -> Turn:
        return Turn("ended", markdown.from_clipboard(text), markdown.linked_files(text, message_id))

    def _on_request(self, request: Request) -> None:
        if not request.url.startswith(f"{self.tab.origin}/"):
            return
        path = urlsplit(request.url).path
        self._api.workspace = request.headers.get("chatgpt-account-id", self._api.workspace)
        if path == SESSION:
            self._api.page_session = self.in_background(Reply.to(request))


SITE = ChatGpt
