"""One message of a ChatGPT conversation. Any field may be absent."""

from typing import Any

from msgspec import Struct, field

Json = dict[str, Any]
LONGEST_NOTICE = 200  # A longer text is what there was of the answer.


class Author(Struct):
    role: str | None = None


class Message(Struct):
    id: str
    author: Author = field(default_factory=Author)
    recipient: str | None = None
    channel: str | None = None
    status: str | None = None
    end_turn: bool | None = None
    content: Json | None = None
    metadata: Json | None = None

    def meta(self, key: str) -> Any:
        return (self.metadata or {}).get(key)

    @property
    def parts(self) -> list[Any]:
        parts = (self.content or {}).get("parts")
        return parts if isinstance(parts, list) else []

    @property
    def text(self) -> str:
        texts = (part.get("text") if isinstance(part, dict) else part for part in self.parts)
        return "\n\n".join(text for text in texts if text and isinstance(text, str))

    @property
    def body(self) -> str:
        """Its text, also where it is a tool's call or result."""
        return self.text or str((self.content or {}).get("text") or "")

    @property
    def images(self) -> list[str]:
        """Pointers such as `sediment://file_…`."""
        return [
            str(part.get("asset_pointer"))
            for part in self.parts
            if isinstance(part, dict) and part.get("content_type") == "image_asset_pointer"
        ]

    @property
    def is_hidden(self) -> bool:
        return bool(self.meta("is_visually_hidden_from_conversation"))

    @property
    def is_text(self) -> bool:
        return (self.content or {}).get("content_type") in ("text", "multimodal_text")

    @property
    def is_question(self) -> bool:
        return self.author.role == "user" and self.is_text and not self.is_hidden

    @property
    def is_answer(self) -> bool:
        """Text for the user, finished or not: no preamble, reasoning or tool call."""
        return (
            self.author.role == "assistant"
            and self.recipient in ("all", None)
            and self.is_text
            and self.channel in ("final", None)
            and not self.meta("is_thinking_preamble_message")
            and not self.is_hidden
        )

    @property
    def is_final(self) -> bool:
        is_finished = self.status == "finished_successfully" and self.end_turn is True
        return self.is_answer and is_finished and not self.problem

    @property
    def is_unmarked(self) -> bool:
        """It does not say whether it is finished, either way."""
        return self.status is None and self.end_turn is None

    @property
    def problem(self) -> str:
        """Why the model's message ended before its end, if it did."""
        if self.author.role != "assistant":
            return ""
        if self.meta("is_error"):
            words = self.body
            return words if 0 < len(words) < LONGEST_NOTICE else "the site marks it as an error"
        details = self.meta("finish_details")
        ending = details.get("type") if isinstance(details, dict) else None
        if ending in ("interrupted", "max_tokens", "content_filter", "error"):
            return f"the site marks it `{ending}`"
        if self.status in ("finished_partial_completion", "failed", "error", "cancelled"):
            return f"the site marks it `{self.status}`"
        return ""
