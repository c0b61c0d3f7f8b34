"""Reads what Grok sends back for a question: a socket's frames, or the earlier JSON lines."""

import re
from typing import Any

from oracle_tui.providers.browser.requests import SiteReply
from oracle_tui.providers.json_search import decode, find
from oracle_tui.providers.links import UUID
from oracle_tui.providers.sending.sender import Sender
from oracle_tui.providers.sending.states import Accepted
from oracle_tui.text import one_line

ACCEPTING_EVENTS = ("conversation.item.added", "response.")
LAST_EVENTS = ("response.done", "response.failed", "stream_error")
FAILED = {"failed", "error", "stream_error", "response.failed"}
STOPPED = {"cancelled", "incomplete"}
STREAM_ERROR = "Grok reported a stream error, as it does when a plan lacks the mode or has spent it"


class Frames:
    """Moves a send on by the frames that come back for it."""

    def __init__(self, sender: Sender) -> None:
        self._sender = sender
        self._last_error = ""

    def receive(self, frame: str | bytes) -> None:
        sender, sending, document = self._sender, self._sender.sending, decode(frame)
        kind = find(document, str, "type") or ""
        sender.likely_conversation = uuid_in(document, "session_id") or sender.likely_conversation
        self._last_error = _error_in(document) or self._last_error
        failure = self._failure(document) if kind in LAST_EVENTS else ""
        words = failure or self._last_error or find(document, str, "message") or "an error"
        is_limit = bool(failure or kind == "error") and sender.tab.data.says("limit", words)
        has_ended = kind in LAST_EVENTS or is_limit
        if isinstance(sending.state, Accepted):
            if has_ended:
                sending.accept(stream_ended=True, failure=words if is_limit else failure)
        elif failure or is_limit:
            sending.refuse(SiteReply(429 if is_limit else 400, words), is_in_stream=True)
        elif kind == "error":  # It may be the connection's, with the question stored all the same.
            sending.refuse(SiteReply(502, words))
        elif kind.startswith(ACCEPTING_EVENTS):
            sending.accept(
                conversation_id=uuid_in(document, "conversation_id"),
                message_id=kind == "response.created" and uuid_in(document, "parent_response_id"),
                stream_ended=has_ended,
            )

    def _failure(self, last: Any) -> str:
        endings = {find(last, str, key) for key in ("type", "status", "reason")}
        # A completed answer can carry a tool's error.
        if not endings.isdisjoint(FAILED) or ("completed" not in endings and _error_in(last)):
            return self._last_error or find(last, str, "message") or STREAM_ERROR
        return "it was stopped halfway" if endings & STOPPED else ""


def failure_in_lines(stream: str) -> str:
    last = next(filter(None, map(decode, reversed(stream.split("\n")))), None)
    return _error_in(last) if isinstance(last, dict) and "error" in last else ""


def uuid_in(document: Any, key: str) -> str | None:
    found = find(document, str, key) or ""
    return found if re.fullmatch(UUID, found) else None


def _error_in(document: Any) -> str:
    error = find(document, dict, "stream_error", "error")
    words = find(error, str, "message", "kind", "code") or find(document, str, "error")
    return one_line(words or "", 300)
