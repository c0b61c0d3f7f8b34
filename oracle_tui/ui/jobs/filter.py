"""Filtering the list as the user types, through questions and answers."""

import asyncio
import time
from collections.abc import Iterator
from itertools import islice

from textual.message import Message
from textual.widgets import Input
from textual.worker import Worker

from oracle_tui.answers.search import Search
from oracle_tui.jobs.job import Job
from oracle_tui.ui.actions import Action, actions
from oracle_tui.ui.jobs.inbox import Inbox
from oracle_tui.ui.window import Window
from oracle_tui.ui.workers import background

BURST_SECONDS = 0.03
"""Keys closer together than this make one search."""
BATCH_SECONDS = 0.05
JOBS_PER_STEP = 20


class JobFilter(Input):
    class Matched(Message):
        """`matching` has changed."""

    BINDINGS = actions("filter", Action("submit", "enter", "Go to the matches", "to the list"))
    app: Window

    def __init__(self, inbox: Inbox) -> None:
        super().__init__(placeholder="Search questions and answers", compact=True)
        self.cursor_blink = False
        self.display = False
        self.matching: set[str] | None = None
        """The ids found so far. None while nothing is typed."""
        self.is_searching = False
        self._inbox = inbox
        self._search_worker: Worker[None] | None = None
        self._finder = Search(inbox.store)

    def on_input_changed(self) -> None:
        self.search_again()

    def on_blur(self) -> None:
        """The next key acts on the list, which must be complete by then."""
        if self._search_worker:
            self.app.type_ahead.wait_for(self._search_worker)

    def search_again(self) -> None:
        if self._search_worker:
            self._search_worker.cancel()
        self.is_searching = bool(self.value.strip())
        if self.is_searching:
            self._search_worker = self._search(self.value.strip(), self._inbox.listed())
        else:
            self.matching = None
            self.post_message(self.Matched())

    @background
    async def _search(self, text: str, jobs: list[Job]) -> None:
        await asyncio.sleep(BURST_SECONDS)
        remaining, found = iter(jobs), set[str]()
        while self.is_searching:
            ids, self.is_searching = await asyncio.to_thread(self._batch, remaining, text)
            self.matching = found = found | ids
            if ids or not self.is_searching:
                self.post_message(self.Matched())

    def _batch(self, jobs: Iterator[Job], text: str) -> tuple[set[str], bool]:
        """The matches of a moment's work, and whether any jobs are left."""
        deadline, found = time.monotonic() + BATCH_SECONDS, set()
        while some := list(islice(jobs, JOBS_PER_STEP)):
            found |= {job.id for job in self._finder.matching(some, text)}
            if time.monotonic() > deadline:
                return found, True
        return found, False
