"""Watches a question leave the page: over a socket, or as the earlier stream of JSON lines."""

import re
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import Request, WebSocket

from oracle_tui.providers.browser.requests import Reply, response_to
from oracle_tui.providers.grok.api import CHATS
from oracle_tui.providers.grok.modes import mode_in
from oracle_tui.providers.json_search import decode, find
from oracle_tui.providers.links import UUID
from oracle_tui.providers.sender import Sender
from oracle_tui.text import one_line

SOCKET_PATH = re.compile(r"/ws/m?gw/?")
SEND_PATH = re.compile(rf"{CHATS}/(new|[^/]+/responses)")
SENDING_EVENTS = ("conversation.item.create", "response.create")
ACCEPTING_EVENTS = ("conversation.item.added", "response.")
LAST_EVENTS = ("response.done", "response.failed", "stream_error")
FAILED = {"failed", "error", "stream_error", "response.failed"}
STOPPED = {"cancelled", "incomplete"}
STREAM_ERROR = "Grok reported a stream error, as it does when a plan lacks the mode or has spent it"


class Traffic:
    def __init__(self, sender: Sender) -> None:
        self._sender = sender
        self.mode: str | None = None
        """The last one that the page named to the server."""
        self._last_error = ""
        sender.tab.page.on("websocket", self._on_socket)
        sender.tab.page.on("request", self._on_request)

    def sent(self, frame: str | bytes) -> None:
        document = decode(frame)
        kind = find(document, str, "type") or ""
        if kind.startswith("session.") or kind in SENDING_EVENTS:
            self.mode = _mode(document) or self.mode
        if kind in SENDING_EVENTS:
            # A new conversation often takes its session's id.
            self._sender.likely_conversation = _uuid(document, "session_id")
            self._note_send(frame if isinstance(frame, str) else frame.decode(errors="replace"))

    def received(self, frame: str | bytes) -> None:
        sender, submission = self._sender, self._sender.submission
        if not submission.seen or submission.stream_ended:
            return
        document = decode(frame)
        kind = find(document, str, "type") or ""
        sender.likely_conversation = _uuid(document, "session_id") or sender.likely_conversation
        self._last_error = _error_in(document) or self._last_error
        failure = self._failure(document) if kind in LAST_EVENTS else ""
        words = failure or self._last_error or find(document, str, "message") or "an error"
        is_limit = bool(failure or kind == "error") and sender.tab.data.says("limit", words)
        if kind in LAST_EVENTS or is_limit:
            sender.update_submission(stream_ended=True, failure=words if is_limit else failure)
        if submission.accepted:
            return
        if failure or is_limit:
            sender.update_submission(refusal=Reply(429 if is_limit else 400, words))
        elif kind == "error":  # It may be the connection's, with the question stored all the same.
            sender.update_submission(refusal=Reply(502, words))
        elif kind.startswith(ACCEPTING_EVENTS):
            thread = _uuid(document, "conversation_id")
            sender.update_submission(accepted=True, conversation_id=thread)

    def _failure(self, last: Any) -> str:
        endings = {find(last, str, key) for key in ("type", "status", "reason")}
        # A completed answer can carry a tool's error.
        if not endings.isdisjoint(FAILED) or ("completed" not in endings and _error_in(last)):
            return self._last_error or find(last, str, "message") or STREAM_ERROR
        return "it was stopped halfway" if endings & STOPPED else ""

    def _note_send(self, body: str) -> None:
        submission, self._last_error = self._sender.submission, ""
        if not submission.accepted:
            self._sender.update_submission(seen=True, body=submission.body + body, model=self.mode)

    def _on_socket(self, socket: WebSocket) -> None:
        if SOCKET_PATH.fullmatch(urlsplit(socket.url).path):
            socket.on("framesent", self.sent)
            socket.on("framereceived", self.received)

    def _on_request(self, request: Request) -> None:
        path = request.url.removeprefix(self._sender.tab.origin).partition("?")[0]
        if request.method == "POST" and SEND_PATH.fullmatch(path):
            body = (request.post_data_buffer or b"").decode(errors="replace")
            is_first = not self._sender.submission.seen
            self.mode = _mode(decode(body))
            self._note_send(body)
            if is_first:
                self._sender.site.in_background(self._follow(request))

    async def _follow(self, request: Request) -> None:
        response = await response_to(request)
        if not (response and response.ok):
            self._sender.update_submission(refusal=await Reply.to(request))
            return
        self._sender.update_submission(accepted=True)
        lines = [decode(line) for line in (await Reply.to(request)).text.split("\n")]
        last = next(filter(None, reversed(lines)), None)
        failure = _error_in(last) if isinstance(last, dict) and "error" in last else ""
        thread = _uuid(lines[0], "conversation_id")
        self._sender.update_submission(stream_ended=True, conversation_id=thread, failure=failure)


def _mode(document: Any) -> str | None:
    names = (find(document, str, key) or "" for key in ("mode_id", "model_mode", "model"))
    return next(filter(mode_in, names), None)


def _uuid(document: Any, key: str) -> str | None:
    found = find(document, str, key) or ""
    return found if re.fullmatch(UUID, found) else None


def _error_in(document: Any) -> str:
    error = find(document, dict, "stream_error", "error")
    words = find(error, str, "message", "kind", "code") or find(document, str, "error")
    return one_line(words or "", 300)
