"""Playwright's driver, a Node process that can be tuned only through its environment."""

import asyncio
import json
import os
from pathlib import Path
from typing import Any

from playwright.async_api import Error, Playwright, async_playwright

from oracle_tui import locations

PRELOAD = Path(__file__).with_name("driver_preload.cjs")
CLOSED_MESSAGES = ("browser has been closed", "Connection closed while reading from the driver")


async def start_driver(**variables: str) -> Playwright:
    asyncio.get_running_loop().set_exception_handler(_report_unless_closed)
    quoted_preload = json.dumps(str(PRELOAD), ensure_ascii=False)
    tuning = variables | {
        # Spares it compiling megabytes of JavaScript at each start.
        "NODE_COMPILE_CACHE": str(locations.state_dir() / "driver-cache"),
        # It only relays, so a young heap of Node's usual size would be mostly garbage.
        "NODE_OPTIONS": f"--max-semi-space-size=1 --require={quoted_preload}",
    }
    usual = {name: os.environ[name] for name in tuning if name in os.environ}
    os.environ.update(tuning)
    try:
        playwright = await async_playwright().start()
    except Exception as error:  # A driver that dies this early raises a bare one.
        raise Error(str(error)) from error
    finally:
        for name in tuning:
            os.environ.pop(name, None)
        os.environ.update(usual)
    return playwright


def _report_unless_closed(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Playwright leaves the error of a cancelled call unread when its page or driver has gone."""
    if not any(words in str(context.get("exception")) for words in CLOSED_MESSAGES):
        loop.default_exception_handler(context)
