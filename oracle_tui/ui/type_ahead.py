"""Each key waits until the one before it has had its full effect.

Textual hands a key to whatever has the focus at once, but runs bindings later. The words
typed right after `n` would then reach the job list, as commands, instead of the question.
"""

import asyncio
import time
from collections import deque
from typing import Any, NamedTuple

from textual import events
from textual.app import App
from textual.dom import DOMNode
from textual.screen import Screen
from textual.worker import Worker

from oracle_tui.ui.terminal_input import EscapeAndKey

Typed = events.Key | events.Paste
STOP_KEYS = ("escape", "ctrl+q")
STUCK_SECONDS = 3
POLL_SECONDS = 0.002
MOST_ROUNDS = 10
"""Of waiting for messages that cause others. A streaming view never runs out of them."""


class BlockingWork(NamedTuple):
    worker: Worker[None]
    screen: Screen[Any]
    stoppable_after: float


class TypeAhead:
    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._waiting: deque[Typed] = deque()
        self._released: Typed | None = None
        self._task: asyncio.Task[None] | None = None
        self._work: list[BlockingWork] = []

    @property
    def is_idle(self) -> bool:
        return self._task is None or self._task.done()

    def wait_for(self, worker: Worker[None], stoppable_after: float = STUCK_SECONDS) -> None:
        """Hold keys back while `worker` runs, except while a dialog covers its screen.

        If the next key is Esc, it cancels the worker after `stoppable_after` seconds.
        """
        self._work = [work for work in self._work if not work.worker.is_finished]
        self._work.append(BlockingWork(worker, worker.node.screen, stoppable_after))

    def holds_back(self, key: Typed) -> bool:
        """Whether `key` must wait. If so, it is posted again in its turn."""
        if key is self._released:
            return False
        must_wait = not self.is_idle or bool(self._blocking_work()) or isinstance(key, EscapeAndKey)
        if must_wait:
            self._waiting.append(key)
        if self.is_idle:
            self._task = asyncio.create_task(self._release_in_turn())
        return must_wait

    def drop_waiting_keys(self) -> None:
        self._waiting.clear()

    async def _release_in_turn(self) -> None:
        while self._app.is_running:
            await self._messages_handled()
            if not self._waiting:
                return
            if self._blocking_work():
                await self._work_done()
            elif isinstance(key := self._waiting.popleft(), EscapeAndKey):
                self._waiting.extendleft(reversed(key.meaning(self._app.screen)))
            else:
                self._released = key
                self._app.post_message(key)

    async def _messages_handled(self) -> None:
        for _ in range(MOST_ROUNDS):
            # Even with empty queues, the app may be running an action, and a screen mounting.
            await _caught_up(self._app)
            for screen in self._top_screen():
                await _caught_up(screen)
            widgets = (w for top in self._top_screen() for w in top.walk_children(with_self=True))
            if not (busy := [node for node in (*widgets, self._app) if node.message_queue_size]):
                return
            for node in busy:
                await _caught_up(node)

    async def _work_done(self) -> None:
        since = time.monotonic()
        while self._waiting and (blocking := self._blocking_work()):
            first, last = self._waiting[0], self._waiting[-1]
            if _is_stop_key(last) and last.time - first.time >= STUCK_SECONDS:
                self._waiting = deque([last])  # The user has given up on what they typed.
            for work in blocking:
                if _is_stop_key(first) and time.monotonic() - since >= work.stoppable_after:
                    work.worker.cancel()
            await asyncio.sleep(POLL_SECONDS)

    def _blocking_work(self) -> list[BlockingWork]:
        running = (w for w in self._work if not (w.worker.is_finished or w.worker.is_cancelled))
        return [work for work in running if work.screen in self._top_screen()]

    def _top_screen(self) -> list[Screen[Any]]:
        """Empty while the app starts or exits."""
        return self._app.screen_stack[-1:]


def _is_stop_key(typed: Typed) -> bool:
    return isinstance(typed, events.Key) and typed.key in STOP_KEYS


async def _caught_up(node: DOMNode) -> None:
    """Wait until `node` has handled the messages that it holds now, or has closed."""
    reached: asyncio.Future[None] = asyncio.get_running_loop().create_future()
    if node.call_later(reached.set_result, None):
        endings = [reached] if isinstance(node, App) else [reached, node.task]
        await asyncio.wait(endings, timeout=STUCK_SECONDS, return_when="FIRST_COMPLETED")
