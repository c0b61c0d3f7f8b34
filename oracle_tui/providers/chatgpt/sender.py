"""Chooses ChatGPT's model, and watches a question leave its page."""

import re
from contextlib import suppress

import msgspec
from playwright.async_api import Request

from oracle_tui.errors import OracleError
from oracle_tui.providers.browser.requests import Reply, response_to
from oracle_tui.providers.catalog import Selection
from oracle_tui.providers.chatgpt import tiers, work_mode
from oracle_tui.providers.chatgpt.api import Api
from oracle_tui.providers.chatgpt.picker import Picker
from oracle_tui.providers.chatgpt.record import Conversation
from oracle_tui.providers.links import UUID
from oracle_tui.providers.sender import Sender
from oracle_tui.providers.site import Record, Site

# Exact paths: `/f/conversation/prepare` is posted while typing.
SEND_PATHS = ("/backend-api/f/conversation", "/backend-api/conversation")
STREAMED_ID = re.compile(rf'"conversation_id":\s*"({UUID})"')


class SentMessage(msgspec.Struct):
    id: str


class Sent(msgspec.Struct):
    messages: list[SentMessage] = []
    model: str | None = None
    thinking_effort: str | None = None


class ChatGptSender(Sender):
    def __init__(self, site: Site, api: Api) -> None:
        super().__init__(site)
        self._api = api
        self.tab.page.on("request", self._on_request)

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

    def _on_request(self, request: Request) -> None:
        path = request.url.removeprefix(self.tab.origin).partition("?")[0]
        if path in SEND_PATHS and request.method == "POST" and not self.submission.seen:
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
            self.site.in_background(self._follow_send(request))

    async def _follow_send(self, request: Request) -> None:
        """The stream can end long before the answer, or never. Its end is only a cue to look."""
        response = await response_to(request)
        if not (response and response.ok):
            self.update_submission(refusal=await Reply.to(request))
            return
        self.update_submission(accepted=True)
        found = STREAMED_ID.search((await Reply.to(request)).text)
        self.update_submission(stream_ended=True, conversation_id=found[1] if found else None)
