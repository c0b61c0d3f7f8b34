"""What a job command is given, and the messages with which it answers the tab."""

import asyncio
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from textual.message import Message
from textual.widget import Widget

from oracle_tui.jobs.job import Job
from oracle_tui.jobs.store import JobStore
from oracle_tui.ui.jobs.detail import JobDetail
from oracle_tui.ui.jobs.inbox import Inbox
from oracle_tui.ui.reading.reader import Reader
from oracle_tui.ui.window import Window
from oracle_tui.ui.workers import background

if TYPE_CHECKING:
    from oracle_tui.jobs.client import WorkerClient

QUICK_REQUEST_SECONDS = 1.5


@dataclass
class JobsChanged(Message):
    """Asks the list to show a change at once, ahead of the store's notice of it."""

    jobs: Sequence[Job]


@dataclass
class JobChosen(Message):
    """Asks for the cursor to go to a job, which may be newer than the list."""

    job: Job


@dataclass
class MarkedUnread(Message):
    job: Job


class ProjectChanged(Message):
    """The project's files may have been written to."""


@dataclass(frozen=True)
class CommandContext:
    app: Window
    store: JobStore
    inbox: Inbox
    listed: Sequence[Job]
    """The jobs that the list shows, after any search."""
    current: Job | None
    _detail: JobDetail
    _listener: Widget

    @property
    def pane(self) -> Widget:
        """The view of the current job that is in front."""
        return self._detail.pane

    @property
    def selection(self) -> str:
        """The text that is selected in the view in front, if any."""
        return pane.selected_text if isinstance(pane := self.pane, Reader) else ""

    @property
    def may_have_patches(self) -> bool:
        return not (self.current and self.current.id in self._detail.without_patches)

    @property
    def client(self) -> "WorkerClient":
        from oracle_tui.jobs.client import WorkerClient

        return WorkerClient(self.store)

    def post(self, message: Message) -> None:
        self._listener.post_message(message)

    async def ask_worker(self, request: Awaitable[Job]) -> None:
        """Keys wait for a quick request. A slow one, which needs the browser, goes on behind."""
        task = asyncio.ensure_future(request)
        _post_result(self._listener, task)
        await asyncio.wait([task], timeout=QUICK_REQUEST_SECONDS)


@background
async def _post_result(listener: Widget, request: Awaitable[Job]) -> None:
    listener.post_message(JobsChanged([await request]))
