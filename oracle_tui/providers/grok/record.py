"""A Grok conversation and the frames of a reply, and what they prove about one turn."""

import json
from typing import Any, Literal, Self

import msgspec
from msgspec import Struct

from oracle_tui.providers.browser.requests import Unreadable
from oracle_tui.providers.grok import cards
from oracle_tui.providers.grok.modes import mode_in
from oracle_tui.providers.json_search import decode, find
from oracle_tui.providers.site import SentQuestion, State, Streamed, Turn

Json = dict[str, Any]

ANSWER_CHANNEL = "ASSISTANT_RESPONSE"
PASSING_ERROR = "STREAM_ERROR_SEVERITY_NORMAL"
"""One of the model's tools failed, and the answer went on."""


class GrokMessage(Struct, rename="camel"):
    response_id: str
    sender: str = ""
    parent_response_id: str | None = None
    message: str = ""
    partial: bool = False
    is_control: bool = False
    model: Any = None
    metadata: Any = None
    request_metadata: Any = None
    stream_errors: Any = None
    card_attachments_json: list[Any] = []
    generated_image_urls: list[Any] = []
    file_attachments: Any = None
    file_attachments_metadata: Any = None
    file_uris: Any = None

    @property
    def attachments(self) -> str | None:
        """Empty when it has no files. Files that are listed without names tell nothing."""
        lists = [self.file_attachments, self.file_attachments_metadata, self.file_uris]
        if find(lists, str, "file_name", "name"):
            return json.dumps(lists, ensure_ascii=False)
        return "" if self.file_attachments == [] and not any(lists) else None

    @property
    def requested_mode(self) -> str | None:
        request = self.request_metadata or find(self.metadata, dict, "request_metadata")
        names = (find(request, str, key) or "" for key in ("mode", "model"))
        return next(filter(mode_in, names), None)


class GrokConversation:
    def __init__(self, messages: list[GrokMessage], inflight: list[Any], document: object) -> None:
        self.document = document
        self._messages = {it.response_id: it for it in messages}
        self._awaited = {find(it, str, "parent_response_id") for it in inflight}
        self.last_node = next(reversed(self._messages), None)

    @classmethod
    def parse(cls, outline: object, contents: object) -> Self:
        """An answer may be only among the outline's responses in flight, or a node as well."""
        nodes, responses = find(outline, list, "response_nodes"), find(contents, list, "responses")
        if nodes is None or responses is None:
            raise Unreadable("an unfamiliar record", 200)
        if nodes and not any(isinstance(it, dict) and "message" in it for it in responses):
            raise Unreadable("its messages have no text", 200)
        merged: dict[str, Json] = {}
        for part in (it for it in (*nodes, *responses) if isinstance(it, dict)):
            known = {key: value for key, value in part.items() if value not in ("", None)}
            merged.setdefault(str(part.get("responseId")), {}).update(known)
        try:
            messages = msgspec.convert(list(merged.values()), list[GrokMessage])
        except msgspec.ValidationError as error:
            raise Unreadable(f"an unfamiliar record ({error})", 200) from error
        return cls(messages, find(outline, list, "inflight_responses") or [], [outline, contents])

    def questions(self) -> list[SentQuestion]:
        return [
            SentQuestion(it.response_id, it.attachments, it.message) for it in self._by("human")
        ]

    def turn(self, question_id: str) -> Turn:
        replies = [it for it in self._by("assistant") if it.parent_response_id == question_id]
        turns = [self._turn(self._messages[question_id], it) for it in replies or [GrokMessage("")]]
        # Regenerating adds a reply. The newest whole one counts.
        return next((it for it in reversed(turns) if it.state == "ended"), turns[-1])

    def _by(self, sender: str) -> list[GrokMessage]:
        messages = self._messages.values()
        return [it for it in messages if it.sender.lower() == sender and not it.is_control]

    def _turn(self, question: GrokMessage, reply: GrokMessage) -> Turn:
        known_cards = cards.parse(reply.card_attachments_json)
        text = cards.markdown(reply.message, known_cards)
        offers = cards.offers(known_cards, reply.generated_image_urls)
        state, problem = self._state(question, reply, has_content=bool(text.strip() or offers))
        # `model` is often one name for every mode, and the mode is then among the metadata.
        named = str(reply.model or "")
        model = named if mode_in(named) else reply.requested_mode or question.requested_mode
        work: Literal["task"] | None = "task" if state == "running" else None
        return Turn(state, text, offers, model=model or named or None, problem=problem, work=work)

    def _state(
        self, question: GrokMessage, reply: GrokMessage, *, has_content: bool
    ) -> tuple[State, str]:
        if self._awaited & {question.response_id, None}:
            return "running", ""
        is_whole = has_content and not reply.partial
        errors = reply.stream_errors
        for error in errors if isinstance(errors, list) else filter(None, [errors]):
            if not (is_whole and find(error, str, "severity") == PASSING_ERROR):
                return "broken", find(error, str, "message", "kind") or str(error)
        if is_whole:
            return "ended", ""
        # An opening stub is empty, and yet not partial.
        if has_content:
            return "idle", "it was stopped halfway"
        return "idle", "Grok wrote nothing"


class FrameStream:
    """Follows a reply in the frames of the page's socket."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._ending: str | None = None

    def feed(self, frame: str | bytes) -> None:
        """A frame after the first reply's last belongs to some other question."""
        if self._ending is not None:
            return
        event = decode(frame)
        kind = find(event, str, "type") or ""
        if kind.endswith(".done") and kind.count(".") == 1:
            self._ending = find(event, str, "status") or ""
        elif kind.endswith("text.delta") or ANSWER_CHANNEL in (find(event, str, "channel") or ""):
            self._pieces.append(find(event, str, "text", "delta") or "")

    def streamed(self) -> Streamed:
        return Streamed("".join(self._pieces), is_whole=self._ending == "completed")
