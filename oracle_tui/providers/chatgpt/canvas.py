"""Documents that ChatGPT writes into a canvas. They are in its tool calls, and in no message."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from oracle_tui.providers.chatgpt.messages import Json, Message
from oracle_tui.providers.json_search import decode, find, objects
from oracle_tui.providers.markdown import fenced


@dataclass
class Canvas:
    kind: str
    """`document`, or a language as in `code/python`."""
    text: str
    written_by: str
    """The id of the call that last changed it."""

    @property
    def markdown(self) -> str:
        kind, _, language = self.kind.partition("/")
        return fenced(self.text, language) if kind == "code" else self.text


def written(thread: Sequence[Message]) -> dict[str, str]:
    """Each canvas as `thread` leaves it, by the id of the call that last changed it."""
    canvases: dict[str | None, Canvas] = {}
    for call, result in pairwise(thread):
        is_call = call.author.role == "assistant" and call.recipient not in ("all", None)
        arguments = decode(call.body) if is_call else None
        if not isinstance(arguments, dict) or find(result.metadata, bool, "is_failure"):
            continue
        key = find(result.metadata, str, "textdoc_id")
        if all(isinstance(arguments.get(it), str) for it in ("name", "type", "content")):
            canvases[key or call.id] = Canvas(arguments["type"], arguments["content"], call.id)
        elif edits := [it for it in objects(arguments) if it.keys() >= {"pattern", "replacement"}]:
            known = canvases.get(key) if key else next(reversed(canvases.values()), None)
            kind = find(result.metadata, str, "textdoc_type") or "document"
            canvas = known or canvases.setdefault(key, Canvas(kind, "", call.id))
            canvas.written_by = call.id
            for edit in edits:
                canvas.text = _edited(canvas.text, edit)
    return {it.written_by: it.markdown for it in canvases.values()}


def _edited(text: str, edit: Json) -> str:
    """An edit that finds no place, as after the user's own changes, is added at the end."""
    new = str(edit["replacement"])
    try:
        pattern = re.compile(str(edit["pattern"]), re.DOTALL)
        if first := pattern.search(text):
            is_once = not edit.get("multiple") or first[0] == text
            # Without groups to refer to, a backslash is a part of the text.
            return pattern.sub(new if pattern.groups else lambda _: new, text, count=int(is_once))
    except re.error:
        pass
    return f"{text}\n\n{new}".lstrip("\n")
