"""ChatGPT, as the shared job flow sees it."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote, urlsplit

import msgspec
from playwright.async_api import Request

from oracle_tui.errors import OracleError
from oracle_tui.providers.browser.requests import Reply, Unreadable, response_to
from oracle_tui.providers.browser.tab import Tab
from oracle_tui.providers.browser.transfers import Unavailable
from oracle_tui.providers.catalog import Selection
from oracle_tui.providers.chatgpt import markdown, tiers, work_mode
from oracle_tui.providers.chatgpt.api import SESSION, Api
from oracle_tui.providers.chatgpt.picker import Picker
from oracle_tui.providers.chatgpt.record import Conversation
from oracle_tui.providers.contract import Account
from oracle_tui.providers.links import UUID
from oracle_tui.providers.site import FileOffer, FileSource, Record, Site, Turn

# Exact paths: `/f/conversation/prepare` is posted while typing.
SEND_PATHS = ("/backend-api/f/conversation", "/backend-api/conversation")
STREAMED_ID = re.compile(rf'"conversation_id":\s*"({UUID})"')


class Identified(msgspec.Struct):
    id: str


class Sent(msgspec.Struct):
    messages: list[Identified] = []
    model: str | None = None
    thinking_effort: str | None = None


class History(msgspec.Struct):
    items: list[Identified]


class ChatGpt(Site):
    provider = "chatgpt"
    login_path = "/auth/login"
    file_hosts = ("oaiusercontent.com",)

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self._api = Api(tab)
        tab.page.on("request", self._on_request)

    async def account(self) -> Account | None:
        return await self._api.account()

    async def choose(self, selection: Selection, record: Record | None) -> str:
        if isinstance(record, Conversation) and any(it.endswith("-wm") for it in record.models()):
            raise OracleError(
                "conversation_unusable",
                "That is a ChatGPT Work conversation, which spends another quota.",
                "Ask in a new conversation. Nothing was sent.",
            )
        await work_mode.leave(self.tab)
        return await Picker(self.tab, self._api.plan).choose(selection)

    async def shows(self, selection: Selection) -> bool:
        snapshot = await self.tab.look("picker", *work_mode.CONTROLS)
        shown = [tiers.tier_of(trigger.text) for trigger in snapshot["picker"]]
        return shown == [selection.label] and not work_mode.is_on(self.tab, snapshot)

    async def choices(self) -> list[str]:
        return await Picker(self.tab, self._api.plan).choices()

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
        elif path in SEND_PATHS and request.method == "POST" and not self.submission.seen:
            body, sent = request.post_data_buffer or b"", Sent()
            with suppress(msgspec.DecodeError):
                sent = msgspec.json.decode(body, type=Sent)
            self.update_submission(
                seen=True,
                body=body.decode(errors="replace"),
                message_id=sent.messages[0].id if sent.messages else None,
                model=sent.model,
                effort=sent.thinking_effort,
            )
            self.in_background(self._follow_send(request))

    async def _follow_send(self, request: Request) -> None:
        """The stream can end long before the answer, or never. Its end is only a cue to look."""
        response = await response_to(request)
        if not (response and response.ok):
            self.update_submission(refusal=await Reply.to(request))
            return
        self.update_submission(accepted=True)
        found = STREAMED_ID.search((await Reply.to(request)).text)
        self.update_submission(stream_ended=True, conversation_id=found[1] if found else None)


SITE = ChatGpt
