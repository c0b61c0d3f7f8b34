"""ChatGPT, as the shared job flow sees it."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from playwright.async_api import Page

from oracle_tui.providers.browser.requests import Unreadable
from oracle_tui.providers.browser.streams import follow_streams
from oracle_tui.providers.browser.tab import Tab
from oracle_tui.providers.browser.transfers import Unavailable
from oracle_tui.providers.catalog import Selection
from oracle_tui.providers.chatgpt import markdown, tiers
from oracle_tui.providers.chatgpt.api import ENDPOINTS, ChatGptApi, parse_record
from oracle_tui.providers.chatgpt.sender import ChatGptSender
from oracle_tui.providers.chatgpt.stream import EventStream
from oracle_tui.providers.contract import Account
from oracle_tui.providers.site import FileOffer, FileSource, Record, Site, Streamed, Turn


class ChatGpt(Site):
    provider = "chatgpt"
    login_path = "/auth/login"
    file_hosts = ("oaiusercontent.com",)
    seconds_per_read = 60
    known_endpoints = ENDPOINTS

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self._api = ChatGptApi(self.endpoints, self.reads)
        self._stream = EventStream()
        self.sender = ChatGptSender(self, self._api)
        tab.page.once("domcontentloaded", self._follow_streams)

    async def account(self) -> Account | None:
        return await self._api.account()

    def is_requested(self, selection: Selection, model: str, effort: str | None) -> bool | None:
        return tiers.is_requested(selection, model, effort)

    async def fetch_record(
        self, conversation_id: str, is_enough: Callable[[Record], bool]
    ) -> Record:
        return await self._api.conversation(conversation_id, is_enough)

    @staticmethod
    def parse_record(document: object) -> Record:
        return parse_record(document)

    async def loaded(self, conversation_id: str) -> Record | None:
        return await self._api.loaded(conversation_id)

    def streamed(self, question_id: str | None) -> Streamed:
        return self._stream.streamed(question_id)

    async def history(self, project_id: str | None) -> list[str]:
        """Sources disagree on whether the main list holds a project's conversations."""
        in_project = []
        with suppress(Unreadable):
            in_project = await self._api.project_history(project_id) if project_id else []
        try:
            return list(dict.fromkeys([*in_project, *await self._api.history()]))
        except Unreadable:
            if in_project:
                return in_project
            raise

    async def is_generating(self, conversation_id: str) -> bool | None:
        return await self._api.is_generating(conversation_id)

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

    def _follow_streams(self, _: Page) -> None:
        self.in_background(follow_streams(self.tab, self._stream.feed))


SITE = ChatGpt
