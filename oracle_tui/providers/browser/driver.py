"""Playwright's driver, a Node process that can be tuned only through its environment."""

import json
import os
from pathlib import Path

from playwright.async_api import Error, Playwright, async_playwright

from oracle_tui import locations
from oracle_tui.providers.browser.tab import CONTROLS_SCRIPT

PRELOAD = Path(__file__).with_name("driver_preload.cjs")


async def start_driver() -> Playwright:
    quoted_preload = json.dumps(str(PRELOAD), ensure_ascii=False)
    tuning = {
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
    await playwright.selectors.register("control", CONTROLS_SCRIPT)
    return playwright
