"""Waiting for a condition on state that plain, unlocked code changes."""

import asyncio
from collections.abc import Callable


class Changes:
    def __init__(self) -> None:
        self._event = asyncio.Event()

    def announce(self) -> None:
        self._event.set()

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            self._event.clear()
            await self._event.wait()
