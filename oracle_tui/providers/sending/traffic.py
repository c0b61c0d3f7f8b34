"""Sees the question leave the page, by request or by socket, and stops it if it is wrong.

A request is only ever let through or aborted. None is made, changed or repeated.
"""

from __future__ import annotations

import asyncio
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from playwright.async_api import Request, Route, WebSocket

from oracle_tui.providers.browser.requests import SiteReply, response_to
from oracle_tui.providers.browser.tab import BROWSER_ERRORS
from oracle_tui.providers.catalog import Selection
from oracle_tui.providers.links import UUID
from oracle_tui.providers.sending.request_check import Body, Contents
from oracle_tui.providers.sending.states import (
    Accepted,
    Composing,
    Fault,
    Pressed,
    SendRequest,
    Withheld,
)

if TYPE_CHECKING:
    from oracle_tui.providers.sending.sender import Sender

CALLS = ("fetch", "xhr", "eventsource", "document", "other")
CONVERSATION_ID = re.compile(rf'(?i)"(?:conversation|thread|chat)_?id":\s*"({UUID})"')

# The browser has no way to hold a socket's frame, so the page's own sends queue up for a verdict.
_HOLD_FRAMES = """({ memory }) => {
  const { prototype } = WebSocket;
  const send = (memory.sendFrame ??= prototype.send);
  prototype.send = function (data) {
    const text = new Blob([data]).text();
    const pass = async () => (await window.oracleTuiMayLeave(await text)) && send.call(this, data);
    memory.frames = Promise.resolve(memory.frames).then(pass).catch(console.warn);
  };
}"""
_RELEASE_FRAMES = """async ({ memory }) => {
  await memory.frames;
  if (memory.sendFrame) WebSocket.prototype.send = memory.sendFrame;
}"""


class Traffic:
    def __init__(self, sender: Sender) -> None:
        self._sender = sender
        self._sending = sender.sending
        self._tab = sender.tab
        self.selection: Selection | None = None
        """What the job asks for. Until it is set, nothing is looked at."""
        self.unread = 0
        """Requests since the press that could not be read, and so may have been the question."""
        self.in_flight: set[Request] = set()
        """Other requests since the press, after which the page may still send."""
        self._verdicts: dict[Request, SendRequest] = {}
        self._stopped: set[SendRequest] = set()
        self._draft_paths: set[str] = set()
        """Where the page has posted the question before any press, as it does to save a draft."""
        self._passed: list[SendRequest] = []
        self._held_frames: dict[str, SendRequest | None] = {}
        self._socket_model: tuple[str | None, str | None] = None, None
        self._is_pressed_again: Callable[[], bool] = lambda: False
        self._has_binding = False
        page = self._tab.page
        page.on("request", self._on_request)
        page.on("requestfinished", lambda it: self.in_flight.discard(it))
        page.on("requestfailed", lambda it: self.in_flight.discard(it))
        page.on("websocket", self._on_socket)

    def forget_model(self) -> None:
        """The picker is about to change, and the page need not name the new model as it did."""
        self._socket_model = None, None

    @asynccontextmanager
    async def checking(self, is_pressed_again: Callable[[], bool]) -> AsyncIterator[None]:
        """Within the block, whatever the page sends waits for a verdict."""
        page = self._tab.page
        self.unread, self._passed, self._is_pressed_again = 0, [], is_pressed_again
        self._held_frames.clear()
        await asyncio.gather(page.route("**/*", self._on_held_request), self._hold_frames())
        try:
            yield
        finally:
            with suppress(*BROWSER_ERRORS):
                if isinstance(self._sending.state, Withheld):
                    await page.goto("about:blank")  # Or the page could try it again, unchecked.
                unrouting = page.unroute("**/*", self._on_held_request)
                await asyncio.gather(unrouting, self._tab.run(_RELEASE_FRAMES))

    async def _hold_frames(self) -> None:
        if not self._has_binding:
            self._has_binding = True
            await self._tab.page.expose_function("oracleTuiMayLeave", self._on_held_frame)
        await self._tab.run(_HOLD_FRAMES)

    def _examine(self, body: Body, path: str) -> SendRequest | None:
        """The send that this is, if it is one. Sockets have no path."""
        sender, draft, selection = self._sender, self._sending.draft, self.selection
        if not selection or isinstance(self._sending.state, Accepted):
            return None

        def judge(model: str, effort: str | None) -> bool | None:
            return sender.site.is_requested(selection, model, effort)

        model, effort = body.model(judge, draft.text)
        if not path:  # A socket's session may have been given its model in an earlier frame.
            if model and (judge(model, effort) is not None or not self._socket_model[0]):
                self._socket_model = model, effort
            model, effort = self._socket_model
        contents = Contents.of(body, draft, sender.uploads.ids)
        is_known = sender.is_send_path(path) or (not path and bool(model))
        is_whole = bool(body.message_id) or sender.is_send_path(path)
        is_send = contents.is_send(names_model=bool(model), is_at_send_path=is_known and is_whole)
        if not is_send or sender.is_preparation(path) or path in self._draft_paths:
            return None
        is_unpressed = isinstance(self._sending.state, Composing) and self._sending.step != "send"
        if path and is_unpressed and not is_whole:
            self._draft_paths.add(path)
            return None
        fault = sender.fault_in(selection, body, model, effort)
        fault = fault or contents.fault(draft, is_familiar=is_whole and bool(path))
        if draft.files and not (fault or is_whole or contents.files):
            return None  # It may only prepare the send, which must still be checked.
        return SendRequest(path, body.message_id, model, effort, fault)

    def _note(self, request: SendRequest) -> None:
        if not self._must_stop_all(request):
            self._sending.leave(request)

    def _must_stop_all(self, request: SendRequest | None) -> bool:
        """Nothing follows a stopped request, and a second press makes no second send."""
        is_repeat = request and any(it.path == request.path for it in self._passed)
        is_withheld = isinstance(self._sending.state, Withheld)
        return is_withheld or bool(is_repeat and self._is_pressed_again())

    def _may_leave(self, request: SendRequest | None) -> bool:
        if self._must_stop_all(request) or (request and request.fault):
            self._stopped.update([request] if request else [])
            return False
        self._passed += [request] if request else []
        return True

    def _withhold(self, request: SendRequest | None) -> None:
        fault: Fault | None = request.fault if request else None
        if request and fault and not self._passed:
            self._sending.withhold(request, fault)

    def _on_request(self, request: Request) -> None:
        address = urlsplit(request.url)
        if isinstance(self._sending.state, Accepted):
            return
        if request.resource_type not in CALLS or (request.method == "GET" and not address.query):
            return
        content = request.post_data_buffer
        body = Body(content or b"", address.query)
        if sent := self._examine(body, address.path):
            self._verdicts[request] = sent
            self._note(sent)
            self._sender.site.in_background(self._follow(request, sent))
        elif isinstance(self._sending.state, Pressed):
            self.in_flight.add(request)
            is_hidden = content is None and request.method == "POST"
            is_unread = body.is_opaque or is_hidden or body.share_of(self._sending.draft.text) > 0.5
            self.unread += is_unread and not self._sender.uploads.is_under_way

    async def _on_held_request(self, route: Route) -> None:
        sent = self._verdicts.get(route.request)
        with suppress(*BROWSER_ERRORS):
            if (route.request.method == "GET" and not sent) or self._may_leave(sent):
                await route.fallback()
            else:
                await route.abort("aborted")
                self._withhold(sent)

    async def _follow(self, request: Request, sent: SendRequest) -> None:
        """The stream can end long before the answer, or never. Its end is only a cue to look."""
        response = await response_to(request)
        if sent in self._stopped:
            return
        if not (response and response.ok):
            reply = await SiteReply.to(request)
            if self._sending.request is sent:
                self._sending.refuse(reply)
        elif self._sending.request is sent:
            self._sending.accept()
            text = (await SiteReply.to(request)).text
            found = CONVERSATION_ID.search(text)
            self._sending.accept(
                stream_ended=True,
                conversation_id=found and found[1],
                failure=self._sender.failure_in(text),
            )

    def _on_held_frame(self, frame: str) -> bool:
        sent = self._held_frames[frame] = self._on_frame(frame)
        if self._may_leave(sent):
            return True
        self._withhold(sent)
        return False

    def _on_frame(self, frame: str | bytes) -> SendRequest | None:
        body = Body(frame)
        if sent := self._examine(body, ""):
            self._note(sent)
        elif isinstance(self._sending.state, Pressed):
            self.unread += body.is_opaque or body.share_of(self._sending.draft.text) > 0.5
        return sent

    def _on_socket(self, socket: WebSocket) -> None:
        has_question = False

        def on_sent(frame: str | bytes) -> None:
            nonlocal has_question
            text = frame if isinstance(frame, str) else frame.decode(errors="replace")
            sent = self._held_frames[text] if text in self._held_frames else self._on_frame(frame)
            has_question = has_question or bool(sent)
            if sent:
                self._sender.on_question_frame(text)

        def on_received(frame: str | bytes) -> None:
            if has_question and not self._sending.stream_ended:
                self._sender.on_reply_frame(frame)

        socket.on("framesent", on_sent)
        socket.on("framereceived", on_received)
