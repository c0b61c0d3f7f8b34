"""Keys that are typed faster than the window acts go where the user meant them to.

Textual hands each key to whatever has the focus at once, but runs bindings later. The words
typed right after `n` would then reach the job list, as commands, instead of the question.
"""

import asyncio
from collections import deque
from typing import Any

from textual.app import App
from textual.dom import DOMNode
from textual.message import Message

PATIENCE_SECONDS = 2


class TypeAhead:
    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._waiting: deque[Message] = deque()
        self._released: Message | None = None
        self._task: asyncio.Task[None] | None = None

    def holds_back(self, key: Message) -> bool:
        """Whether `key` must wait for an earlier one. If so, it is posted again in its turn."""
        if key is self._released:
            return False
        if self._task and not self._task.done():
            self._waiting.append(key)
            return True
        self._task = asyncio.create_task(self._release_in_turn(self._path()))
        return False

    async def _release_in_turn(self, path: list[DOMNode]) -> None:
        while True:
            for node in (self._app, *path):
                await _caught_up(node)
            # Again, for a dialog that the key opened and the focus that it then takes.
            for node in (*self._app.screen_stack[-1:], self._app):
                await _caught_up(node)
            if not self._waiting:
                return
            self._released, path = self._waiting.popleft(), self._path()
            self._app.post_message(self._released)

    def _path(self) -> list[DOMNode]:
        """The nodes that a key passes through."""
        screens = self._app.screen_stack
        return (screens[-1].focused or screens[-1]).ancestors_with_self if screens else []


async def _caught_up(node: DOMNode) -> None:
    """Wait until `node` has handled the messages that it holds now, or has closed."""
    reached: asyncio.Future[None] = asyncio.get_running_loop().create_future()
    if node.call_later(reached.set_result, None):
        endings = [reached] if isinstance(node, App) else [reached, node.task]
        await asyncio.wait(endings, timeout=PATIENCE_SECONDS, return_when="FIRST_COMPLETED")
