"""Rebuilds the messages of a turn from the event stream that answers the page's send request."""

from contextlib import suppress
from typing import Any

import msgspec

from oracle_tui.providers.chatgpt.citations import TOKEN
from oracle_tui.providers.chatgpt.messages import Json, Message
from oracle_tui.providers.chatgpt.record import ChatGptConversation, MessagePage
from oracle_tui.providers.json_search import decode, find, objects
from oracle_tui.providers.site import Streamed


class EventStream:
    def __init__(self) -> None:
        self._messages: dict[str, Json] = {}
        self._document: Json = {}
        self._last = {"p": "", "o": "add"}
        self._is_complete = False

    def feed(self, line: bytes) -> bool:
        """Take one line of a reply. Returns whether it was the last of a turn's stream."""
        if line.startswith(b"data:") and isinstance(event := decode(line[5:]), dict):
            self._take(event)
        return bool(self._messages) and line.strip() == b"data: [DONE]"

    def _take(self, event: Json) -> None:
        with suppress(LookupError, TypeError, ValueError, AttributeError):
            if "v" in event:
                # A change that names no path or operation repeats those of the one before.
                self._last = {key: event.get(key, it) for key, it in self._last.items()}
                is_message = isinstance(event["v"], dict) and "message" in event["v"]
                self._apply({"p": "", "o": "add"} | event if is_message else self._last | event)
            else:
                self._is_complete |= event.get("type") == "message_stream_complete"
                self._add(event)

    def streamed(self, question_id: str | None) -> Streamed:
        """Only what follows this question counts."""
        try:
            messages = msgspec.convert(list(self._messages.values()), list[Message])
        except msgspec.ValidationError:
            return Streamed()
        if not any(it.id == question_id and it.is_question for it in messages):
            return Streamed()
        answers = [it for it in messages if it.is_answer]
        thoughts = (part for it in messages for part in (it.metadata or {}, *objects(it.content)))
        steps = [
            str(step) for it in thoughts if (step := it.get("summary") or it.get("reasoning_title"))
        ]
        text = TOKEN.sub("", "\n\n".join(it.text for it in answers) + "\ue201")  # Ends a cut token.
        streamed = Streamed(text, steps[-1] if steps else "")
        if not (self._is_complete and answers and question_id):
            return streamed
        turn = ChatGptConversation.from_pages(MessagePage(messages), messages).turn(question_id)
        ending = find(answers[-1].meta("finish_details"), str, "type")
        if turn.state == "ended" and ending == "stop":
            return msgspec.structs.replace(streamed, is_whole=True, turn=turn)
        return msgspec.structs.replace(streamed, failure=answers[-1].problem)

    def _add(self, document: Json) -> None:
        if message := document.get("message") or document.get("input_message"):
            self._messages[message["id"]] = message
            self._document = document

    def _apply(self, change: Json) -> None:
        operation, value = change["o"], change.get("v", {})
        if operation == "patch":
            for inner in value:
                self._apply(inner)
            return
        if not change["p"]:
            self._add(value)
            return
        holder: Any = self._document
        *outer, key = change["p"].split("/")[1:]
        for step in outer:
            holder = holder[int(step) if isinstance(holder, list) else step]
        if isinstance(holder, list):
            key = int(key)
            holder.extend([None] * (key == len(holder)))
        old = holder[key] if isinstance(holder, list) else holder.get(key)
        if operation == "append" and old is not None:
            value = old | value if isinstance(old, dict) else old + value
        holder[key] = old[:value] if operation == "truncate" and old else value
