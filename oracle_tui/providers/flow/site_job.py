"""A job with its open window. It outlives a pause, so that the user can take a step by hand."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from msgspec import structs

from oracle_tui.files import write_atomically
from oracle_tui.providers.contract import JobHandle
from oracle_tui.providers.flow.composer import Composer
from oracle_tui.providers.sender import Submission
from oracle_tui.providers.site import Site

SendStep = Literal["thread", "model", "attach", "write", "send"]


@dataclass
class SiteJob:
    handle: JobHandle
    site: Site
    send_lock: asyncio.Lock
    """Held from page load to acceptance: jobs share a rotating token and one model choice."""
    shown_at: float | None = None
    """When the user last had the window brought forward."""
    step: SendStep | None = None
    """The step of sending that is under way."""
    is_stuck: bool = False
    """The page did not allow that step, and was left as it stood for the user."""
    picked: str | None = None
    closed: asyncio.Event = field(default_factory=asyncio.Event)

    def __post_init__(self) -> None:
        self.tab = self.site.tab
        self.composer = Composer(self.site)
        self.tab.page.on("close", lambda _: self.closed.set())

    @property
    def short_id(self) -> str:
        """In the pack's name, and early enough in it to survive a shortened one."""
        return self.handle.id[:8]

    @property
    def long_question(self) -> str:
        """The name of the file in which a long question is sent."""
        return f"question-{self.short_id}.md"

    @property
    def address(self) -> str:
        delivery = self.handle.delivery
        if not delivery.conversation_id:
            return self.tab.home
        if delivery.chat_url and delivery.chat_url.startswith(f"{self.tab.origin}/"):
            return delivery.chat_url
        return self.site.thread_url(delivery.conversation_id)

    def record(self, **changes: Any) -> None:
        """Save what has been learnt of the delivery."""
        delivery = structs.replace(self.handle.delivery, **changes)
        if delivery.conversation_id != self.handle.delivery.conversation_id:
            url = self.site.thread_url(delivery.conversation_id or "")
            delivery = structs.replace(delivery, chat_url=url)
            self.handle.log(f"The conversation is {url}")
        if delivery != self.handle.delivery:
            self.handle.record(delivery)

    def record_submission(self) -> bool:
        """Save what the page has sent, whoever pressed Send. Whether it was this question."""
        submission, delivery = self.site.submission, self.handle.delivery
        if not submission.seen:
            return False
        if not (self.composer.files or self.short_id in submission.body):
            self.site.sender.submission = Submission()  # The user's own chat in the job's window.
            return False
        is_accepted = submission.accepted or delivery.state == "accepted"
        self.record(
            state="accepted" if is_accepted else "attempted",
            message_id=delivery.message_id or submission.message_id,
            conversation_id=delivery.conversation_id or submission.conversation_id,
            picked=delivery.picked or self.picked,
            sent_model=submission.model,
            sent_effort=submission.effort,
        )
        return True

    def save_in_logs(self, name: str, content: str | bytes) -> Path:
        path = self.handle.folder / "logs" / name
        data = content.encode(errors="replace") if isinstance(content, str) else content
        write_atomically(path, data)
        return path
