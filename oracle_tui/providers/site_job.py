"""A job with its open window. It outlives a pause, so that the user can take a step by hand."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from msgspec import structs

from oracle_tui.errors import OracleError
from oracle_tui.files import write_atomically
from oracle_tui.locations import prompt_text
from oracle_tui.providers.contract import JobHandle
from oracle_tui.providers.links import conversation_id
from oracle_tui.providers.sending.composer import Composer
from oracle_tui.providers.sending.states import SendState, delivery_in
from oracle_tui.providers.site import Site


@dataclass
class SiteJob:
    handle: JobHandle
    site: Site
    send_lock: asyncio.Lock
    """Held from page load to acceptance: jobs share a rotating token and one model choice."""
    shown_at: float | None = None
    """When the user last had the window brought forward."""
    ruled_out: set[str] = field(default_factory=set)
    """Conversations that were read in search of the question, and do not hold it."""
    closed: asyncio.Event = field(default_factory=asyncio.Event)

    def __post_init__(self) -> None:
        self.tab = self.site.tab
        self.composer = Composer(self.tab)
        self.sending = self.site.sending
        self.sending.store = self._store
        self.tab.page.on("close", lambda _: self.closed.set())
        self.tab.page.on("framenavigated", lambda _: self._follow_address())

    @property
    def short_id(self) -> str:
        """In the pack's name, and early enough in it to survive a shortened one."""
        return self.handle.id[:8]

    @property
    def long_question(self) -> str:
        """The name of the file in which a long question is sent."""
        return f"question-{self.short_id}.md"

    @property
    def long_question_text(self) -> str:
        """What stands in the editor when the question goes as that file."""
        return prompt_text("job/long-question", name=self.long_question)

    @cached_property
    def wordings(self) -> tuple[str, str]:
        """The two texts that the page may show as the question."""
        return self.long_question_text, self.handle.message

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

    def save_in_logs(self, name: str, content: str | bytes) -> Path:
        path = self.handle.folder / "logs" / name
        data = content.encode(errors="replace") if isinstance(content, str) else content
        write_atomically(path, data)
        return path

    def _follow_address(self) -> None:
        """Learn where the site keeps its threads, from where the page goes after a send."""
        url = urlsplit(self.tab.page.url)
        thread, folder = conversation_id(url.path), url.path.rstrip("/").rpartition("/")[0]
        is_own = self.handle.delivery.conversation_id in (None, thread)
        if thread and is_own and self.sending.request and not folder.startswith("/g/"):
            self.tab.learned.put("threads", folder if folder != "/c" else None)
            if self.handle.delivery.chat_url:
                with suppress(OSError, OracleError):
                    self.record(chat_url=self.site.thread_url(thread))

    def _store(self, state: SendState) -> None:
        self.record(**structs.asdict(delivery_in(state, self.handle.delivery)))
