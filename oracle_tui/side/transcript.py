"""A side thread as people see it. The host keeps one, and each client builds the same."""

from datetime import datetime
from typing import Literal, Self

from msgspec import Struct

from oracle_tui.errors import OracleError, explain
from oracle_tui.pi.messages import Json
from oracle_tui.text import dollars

Kind = Literal[
    "question", "thinking", "text", "tool", "result", "failure",
    "approval", "retry", "notice", "error", "usage",
]  # fmt: skip
STREAMED = ("thinking", "text")


class Usage(Struct, rename="camel", frozen=True):
    """`input` is all that was sent, and `cached` the part of it that came from the cache."""

    input: int = 0
    cached: int = 0
    output: int = 0
    cost_usd: float = 0

    def plus(self, spent: Json) -> Self:
        """With one more model call, whose usage is in pi's shape."""
        return type(self)(
            self.input + spent["input"] + spent["cacheRead"] + spent["cacheWrite"],
            self.cached + spent["cacheRead"],
            self.output + spent["output"],
            self.cost_usd + spent["cost"]["total"],
        )


class TranscriptEvent(Struct, omit_defaults=True):
    """`detail` is a tool's argument, the reason for an approval, or the step after an error."""

    kind: Kind
    text: str = ""
    detail: str = ""
    usage: Usage | None = None

    @classmethod
    def from_error(cls, error: Exception) -> Self:
        failure = explain(error)
        return cls("error", failure.message, failure.next_step)


class Transcript(Struct, rename="camel"):
    id: str
    started_at: datetime
    model: str
    thinking_level: str
    events: list[TranscriptEvent] = []
    usage: Usage = Usage()

    @property
    def questions(self) -> list[str]:
        return [event.text for event in self.events if event.kind == "question"]

    @property
    def answer(self) -> str:
        """What the model said last to the newest question, as far as it got."""
        for event in reversed(self.events):
            if event.kind == "text":
                return event.text
            if event.kind == "question":
                break
        return ""

    @property
    def error(self) -> TranscriptEvent | None:
        return self.events[-1] if self.events and self.events[-1].kind == "error" else None

    @property
    def summary(self) -> list[str]:
        """The model and what it has cost, most important first."""
        usage = self.usage
        if not usage.input:
            return [self.model]
        return [
            self.model,
            f"{_tokens(usage.input)} in",
            f"{usage.cached * 100 // usage.input}% cached",
            f"{_tokens(usage.output)} out",
            dollars(usage.cost_usd),
        ]

    def raise_if_failed(self) -> None:
        if error := self.error:
            raise OracleError("side_agent_failed", error.text, error.detail)

    def apply(self, event: TranscriptEvent) -> None:
        """Streamed pieces are joined, and a retry takes back the reply that broke off."""
        events = self.events
        while event.kind == "retry" and events and events[-1].kind in STREAMED:
            events.pop()
        if event.usage:
            self.usage = event.usage
        elif event.kind in STREAMED and events and events[-1].kind == event.kind:
            events[-1] = TranscriptEvent(event.kind, events[-1].text + event.text)
        else:
            events.append(event)


def _tokens(number: int) -> str:
    return str(number) if number < 1000 else f"{number / 1000:,.1f}k".replace(".0k", "k")
