"""Keeps our browser's windows out of the user's way, and the user's links out of our browser."""

import asyncio
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any
from weakref import WeakSet

from playwright.async_api import BrowserContext, CDPSession, Page

from oracle_tui import environment
from oracle_tui.providers.browser.flags import is_wayland
from oracle_tui.providers.browser.tab import BROWSER_ERRORS

WINDOW_SECONDS = 60
FIRST_FRAME_SECONDS = 1
CATCHES_LINKS = sys.platform == "darwin"
"""macOS hands a clicked link to any running copy of the default browser, and so also to ours."""
_DRAWN = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"

_crashed_pages: WeakSet[Page] = WeakSet()


async def open_window(
    context: BrowserContext, session: CDPSession, url: str, headed: bool
) -> tuple[Page, str]:
    """A minimised window and its target's id. A mere background tab would stop drawing."""
    target = {"url": url, "newWindow": True, "width": 1280, "height": 900}
    hidden = {"background": True, "windowState": "minimized"} if headed else {}
    async with asyncio.timeout(WINDOW_SECONDS), context.expect_page(timeout=0) as opened:
        created = await session.send("Target.createTarget", target | hidden)
    page = await opened.value
    page.on("crash", lambda crashed: _crashed_pages.add(crashed))
    await _close_crashed_pages(context)
    if headed and is_wayland():  # There, Chromium 156 can minimise only what is on the screen.
        with suppress(*BROWSER_ERRORS):
            await asyncio.wait_for(page.evaluate(_DRAWN), FIRST_FRAME_SECONDS)
        with suppress(*BROWSER_ERRORS):
            window = await session.send("Browser.getWindowForTarget", created)
            minimised = window | {"bounds": {"windowState": "minimized"}}
            await session.send("Browser.setWindowBounds", minimised)
    return page, created["targetId"]


async def _close_crashed_pages(context: BrowserContext) -> None:
    """While one is open, Playwright can expose no function to any other page."""
    for page in context.pages:
        if page in _crashed_pages:
            with suppress(*BROWSER_ERRORS):
                await asyncio.wait_for(page.close(), WINDOW_SECONDS)


async def pass_on_stray_links(session: CDPSession, executable: Path) -> None:
    """Close each tab that another program opens here, and open its link in the user's browser."""
    app = next((path for path in executable.parents if path.suffix == ".app"), executable)
    variables = environment.variables()

    async def pass_on(event: dict[str, Any]) -> None:
        tab = event["targetInfo"]
        is_link = tab["type"] == "page" and tab["url"].startswith(("http:", "https:", "file:"))
        if is_link and "openerId" not in tab:  # Ours open blank.
            # A new copy finds the everyday profile in use, and hands the link to its owner.
            command = ("open", "-n", "-a", app, "--args", tab["url"])
            with suppress(OSError, *BROWSER_ERRORS):
                opener = await asyncio.create_subprocess_exec(*command, env=variables)
                if await opener.wait() == 0:
                    await session.send("Target.closeTarget", {"targetId": tab["targetId"]})

    session.on("Target.targetCreated", pass_on)
    await session.send("Target.setDiscoverTargets", {"discover": True})
