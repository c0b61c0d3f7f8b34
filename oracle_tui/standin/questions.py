"""What a site receives, and what it answers."""

import re
import time
import uuid
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, Literal

from msgspec import Struct, field

Phase = Literal["thinking", "writing", "finished", "stopped", "failed"]


def new_id() -> str:
    return str(uuid.uuid4())


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")


class ReceivedFile(Struct):
    id: str
    name: str
    size: int
    sha256: str
    path: str


class Citation(Struct):
    title: str
    url: str


class File(Struct):
    name: str
    """Its path in the sandbox, so `a/out.zip` and `b/out.zip` share a file name."""
    content: bytes = b""
    expired: bool = False


class Answer(Struct):
    markdown: str
    """`[^1]` cites the first of `citations`, and on ChatGPT `[^file]` the first attachment."""
    citations: list[Citation] = []
    files: list[File] = []
    images: list[bytes] = []
    preamble: str = ""
    canvas: str = ""
    """A document that ChatGPT writes into a canvas, ahead of `markdown`."""
    metadata: dict[str, Any] = {}
    """Added to that of ChatGPT's final message."""
    rival: str = ""
    """A second answer, for the user to choose between."""
    error: str = ""
    """The generation breaks halfway, with this notice."""
    asks_back: bool = False
    """Deep research replies with this question, and does not begin."""
    resolved_model: str = ""
    """The lesser model that really answered."""

    def cite(self, text: str, spell: Callable[[int, Citation], str]) -> str:
        """`text` with each citation in a site's own spelling."""
        spelled = {f"[^{n + 1}]": spell(n, citation) for n, citation in enumerate(self.citations)}
        return re.sub(r"\[\^\d+\]", lambda marker: spelled.get(marker[0], marker[0]), text)


class ReceivedQuestion(Struct, kw_only=True):
    conversation_id: str
    message_id: str
    model: str
    effort: str | None = None
    text: str
    attachments: list[ReceivedFile] = []
    system_hints: list[str] = []
    project: str | None = None
    """The name of the ChatGPT project that holds it."""
    answer_id: str = field(default_factory=new_id)
    received_at: float = field(default_factory=time.time)
    finished_at: float | None = None
    phase: Phase = "thinking"
    answer: Answer = field(default_factory=lambda: Answer(""))
    written: int = 0

    @property
    def tool(self) -> Literal["research", "search"] | None:
        if any(hint.endswith("deep_research") for hint in self.system_hints):
            return "research"
        return "search" if "search" in self.system_hints else None

    @property
    def is_research(self) -> bool:
        """If so, `thinking` is the wait on its plan, and `writing` is the research."""
        return self.tool == "research" and not self.answer.asks_back

    @property
    def streaming(self) -> bool:
        """Whether the site says that the turn goes on. Research goes on after its turn."""
        return self.running and not self.is_research

    @property
    def running(self) -> bool:
        return self.finished_at is None

    @property
    def finished(self) -> bool:
        return self.phase == "finished"

    @property
    def stopped(self) -> bool:
        return self.phase == "stopped"

    @property
    def text_so_far(self) -> str:
        return self.answer.markdown[: self.written]

    @property
    def files(self) -> list[File]:
        """Like the images, they appear only when the answer is whole."""
        return self.answer.files if self.finished else []

    @property
    def images(self) -> dict[str, bytes]:
        """By file id."""
        images = self.answer.images if self.finished else []
        return {self.file_id(f"image {number}"): image for number, image in enumerate(images)}

    @property
    def updated_at(self) -> float:
        return self.finished_at or self.received_at

    @property
    def seconds_taken(self) -> int:
        return round(self.updated_at - self.received_at)

    def part_id(self, part: str) -> str:
        """A stable id for another piece of this exchange, such as its preamble."""
        return str(uuid.uuid5(uuid.UUID(self.answer_id), part))

    def file_id(self, name: str) -> str:
        return "file_" + self.part_id(name).replace("-", "")
