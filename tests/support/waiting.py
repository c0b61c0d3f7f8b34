"""Waiting on a condition, with a deadline that only a real hang reaches."""

import asyncio
import time

PATIENCE = 60


def wait_for(condition, timeout=PATIENCE):
    """The condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {timeout} s"
        time.sleep(0.02)
    return value


async def until(condition, timeout=PATIENCE):
    """`wait_for`, leaving the event loop free."""
    async with asyncio.timeout(timeout):
        while not (value := condition()):
            await asyncio.sleep(0.02)
    return value
