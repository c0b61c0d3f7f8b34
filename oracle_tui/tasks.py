"""Ending asyncio tasks, and waiting for a condition."""

import asyncio
from collections.abc import Callable
from typing import Any


async def cancel_and_wait(*tasks: asyncio.Future[Any]) -> None:
    """Return once all have ended. Their results and errors are dropped."""
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


class Changes:
    """Lets tasks wait for a condition on state that plain, unlocked code changes."""

    def __init__(self) -> None:
        self._event = asyncio.Event()

    def announce(self) -> None:
        self._event.set()

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            self._event.clear()
            await self._event.wait()
