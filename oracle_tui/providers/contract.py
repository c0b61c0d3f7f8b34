"""What the job worker and a provider expect of each other."""

from collections.abc import Awaitable, Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol

from msgspec import Struct

from oracle_tui.providers.catalog import Selection

if TYPE_CHECKING:
    from oracle_tui.config import Config

Reason = Literal[
    "sign_in", "challenge", "usage_limit", "model_unavailable", "site_changed", "unsure_if_sent"
]
Step = Literal[
    "launching_browser",
    "verifying_auth",
    "configuring_model",
    "uploading_archive",
    "awaiting_response",
    "extracting_response",
    "downloading_artifacts",
]


class Delivery(Struct, frozen=True, rename="camel", omit_defaults=True):
    """How far a question has got, and where it stands on the site."""

    state: Literal["not_sent", "attempted", "accepted"] = "not_sent"
    conversation_id: str | None = None
    """Set from the start when the question continues a thread."""
    chat_url: str | None = None
    parent_id: str | None = None
    """The thread's last node just before a follow-up was sent."""
    project_id: str | None = None
    """The site's project in which a new conversation is started."""
    message_id: str | None = None
    picked: str | None = None
    """What the model picker showed when the question was sent."""
    sent_model: str | None = None
    sent_effort: str | None = None
    """With `sent_model`, what the page's own request asked for."""
    by_hand: bool = False
    """The user sent it and named the conversation, so its last question will do."""


class Artifact(Struct, frozen=True, rename="camel", omit_defaults=True):
    """One entry of `artifacts.json`: a saved file, or the reason why it is missing."""

    display_name: str
    file_name: str | None = None
    copied_path: str | None = None
    size: int | None = None
    sha256: str | None = None
    detected_type: str | None = None
    unconfirmed: bool = False
    error: str | None = None


class Answer(Struct, frozen=True):
    """A turn that is proven to have ended."""

    markdown: str
    source: Literal["json", "stream", "copy", "dom", "manual", "model"]
    observed_model: str | None = None
    verified: bool = False
    warnings: tuple[str, ...] = ()
    cost_usd: float | None = None
    effort: str | None = None
    """The reasoning effort that the site recorded."""
    asks_back: bool = False
    """It is a question to the user, so a follow-up goes on with the same tool."""


class Account(Struct, frozen=True, omit_defaults=True):
    """Who is signed in, as the site reports it."""

    name: str
    """The e-mail address, where the site gives one."""
    plan: str | None = None


class Check(Struct, frozen=True):
    """One row of `doctor`. It holds nothing private."""

    name: str
    status: Literal["ok", "warn", "fail", "skip"]
    detail: str = ""


class Capture(Struct):
    """One site's part of `doctor --capture`. All that is the user's is masked."""

    pages: dict[str, str] = {}
    """The HTML of `home` and of `thread`."""
    requests: list[str] = []
    record: object = None


class JobHandle(Protocol):
    """One job, as its provider sees it. What it records has reached the disk on return."""

    @property
    def id(self) -> str: ...
    @property
    def folder(self) -> Path:
        """The job's folder. Providers write only to its `artifacts/` and `logs/`."""

    @property
    def project(self) -> Path: ...
    @property
    def config(self) -> "Config": ...
    @property
    def selection(self) -> Selection: ...
    @property
    def message(self) -> str:
        """The whole text to send."""

    @property
    def pack(self) -> Path | None:
        """The project as an archive or one Markdown file. Its name carries the job's id."""

    @property
    def uploads(self) -> list[Path]:
        """Every file to send: the pack, if there is one, then the attached logs and pictures."""

    @property
    def delivery(self) -> Delivery: ...

    def earlier_turns(self) -> list[tuple[str, str]]:
        """The thread's questions and answers so far, oldest first."""

    def log(self, line: str) -> None: ...
    def enter(self, step: Step) -> None: ...
    def show_progress(self, status: str, text: str) -> None:
        """Show what the model is doing, and its answer so far. Cheap enough for each token."""

    def pause_if_exported(self) -> None:
        """Call this just before sending: the user may have taken the job out to send by hand."""

    def record(self, delivery: Delivery) -> None: ...
    def keep(self, answer: Answer) -> None:
        """Save the answer, before its files are fetched: no download can then cost it."""


class Runner(Protocol):
    """Runs a provider's jobs. The worker makes one of each class, when a job first needs it."""

    async def warm_up(self) -> None:
        """Get ready while the client still packs."""

    async def ask(self, handle: JobHandle) -> list[Artifact]:
        """Take a job from wherever its delivery stands to its kept answer, then save its files."""

    async def stop(self, handle: JobHandle) -> None:
        """End the generation of a job that was cancelled after it was sent."""

    async def release(self, job_id: str) -> None:
        """Let go of whatever was kept for a job."""

    async def close(self) -> None: ...


class Paused(Exception):
    """The job needs a person or a later time. It keeps its pack and gives up its slot.

    Args:
        wake_at: When to try again unasked.
        until: Returns True once the need is met in the job's open page, False on giving up.
    """

    def __init__(
        self,
        reason: Reason,
        message: str,
        *,
        wake_at: datetime | None = None,
        until: Callable[[], Awaitable[bool]] | None = None,
    ) -> None:
        super().__init__(message)
        self.reason = reason
        self.message = message
        self.wake_at = wake_at
        self.until = until


class Interrupted(Exception):
    """A passing fault, such as a dead browser, throttling or an outage.

    The worker backs off and runs the job again from its recorded delivery.
    """

    def __init__(self, message: str, wait_seconds: float = 0) -> None:
        super().__init__(message)
        self.wait_seconds = wait_seconds
