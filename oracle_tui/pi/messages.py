"""Making and reading messages in pi's own JSON shapes."""

import time
from typing import Any, TypedDict

Json = dict[str, Any]

FAILED_STOPS = ("error", "aborted")


def text_content(text: str) -> list[Json]:
    return [{"type": "text", "text": text}]


def user_message(text: str) -> Json:
    return {"role": "user", "content": text_content(text), "timestamp": _timestamp()}


def tool_result(call: Json, content: list[Json], *, is_error: bool = False) -> Json:
    return {
        "role": "toolResult",
        "toolCallId": call["id"],
        "toolName": call["name"],
        "content": content,
        "isError": is_error,
        "timestamp": _timestamp(),
    }


class Card(TypedDict, total=False):
    """What the person sees in pi in place of a text that was written for the model."""

    title: str
    note: str
    markdown: str


def custom_message(custom_type: str, text: str, *, display: bool = True, **details: Any) -> Json:
    """A message from an extension. The model reads `text` as the user's; `details` stay local."""
    return {"customType": custom_type, "content": text, "display": display, "details": details}


def text_of(message: Json) -> str:
    """The text blocks of a message or a tool result."""
    content = message.get("content") or ""
    if isinstance(content, str):
        return content
    return "\n".join(block["text"] for block in content if block.get("type") == "text")


def tool_calls(message: Json) -> list[Json]:
    """The calls that pi would run: it drops a message that ended badly."""
    if message["role"] != "assistant" or message["stopReason"] in FAILED_STOPS:
        return []
    return [block for block in message["content"] if block["type"] == "toolCall"]


def _timestamp() -> int:
    return int(time.time() * 1000)


def tool_failure(text: str) -> Json:
    """What a tool gives when it has failed, or was not run."""
    return {"content": text_content(text), "isError": True}
