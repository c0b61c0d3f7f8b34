"""One window on a site, seen through the site's named controls."""

import asyncio
import json
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from playwright.async_api import Error, Locator, Page
from playwright.async_api import TimeoutError as ActionTimeout

from oracle_tui.errors import OracleError
from oracle_tui.providers import site_data
from oracle_tui.providers.browser.cookie_sync import CookieSync
from oracle_tui.providers.learned import Learned
from oracle_tui.providers.links import host, origin
from oracle_tui.text import one_line

CONTROLS_SCRIPT = Path(__file__).with_name("controls.js").read_text(encoding="utf-8")
BROWSER_ERRORS = (Error, TimeoutError)
"""What a call raises when the page or the browser has died or hangs."""

CONTROL_SECONDS = 15.0
"""Seconds for a control to appear before the page counts as changed."""
HANG_SECONDS = 90
# How long after a change to the page its controls are compared. A streaming page changes nonstop.
WAITING_DEBOUNCE_MS = 100
ACTING_DEBOUNCE_MS = 5
OBSTACLES = ("dialog", "throttle_dialog", "alert")


class Element(msgspec.Struct, frozen=True):
    text: str
    description: str
    attributes: dict[str, str]
    enabled: bool

    @property
    def label(self) -> str:
        return self.attributes.get("aria-label") or self.text

    def has(self, *states: str) -> bool:
        """Whether any of these attributes, such as `aria-checked`, is true."""
        return any(self.attributes.get(state) == "true" for state in states)


Snapshot = dict[str, list[Element]]
"""The matches of each control, at one moment."""


class Missing(Exception):
    """The page lacks a control, or the control did not do its work."""

    def __init__(self, control: str, fault: str = "was not found") -> None:
        super().__init__(f"the `{control}` control {fault}")


class Tab:
    def __init__(
        self, page: Page, home: str, data: site_data.SiteData, cookies: CookieSync, *, headed: bool
    ) -> None:
        self.page = page
        self.home = home
        self.origin = origin(home)
        self.data = data
        self.cookies = cookies
        self.learned = Learned(host(home))
        self.headed = headed
        self.on_obstacle: Callable[[Snapshot], Awaitable[None]] | None = None
        """Called whenever one of `OBSTACLES` is seen while watching or clicking."""
        self.before_close: Callable[[], Awaitable[None]] | None = None
        self._woken = asyncio.Event()
        page.on("framenavigated", lambda _: self.wake())

    @property
    def is_on_site(self) -> bool:
        return self.page.url.startswith(f"{self.origin}/")

    def wake(self) -> None:
        """Make `watch` yield now: something has happened that no control shows."""
        self._woken.set()

    async def run(self, script: str, argument: Any = None, seconds: float = 0) -> Any:
        """Call a function in the page with the helpers of `controls.js`, then `argument`."""
        call = f"argument => ({script})({CONTROLS_SCRIPT}, argument)"
        async with asyncio.timeout(seconds + HANG_SECONDS):
            while True:
                try:
                    return await self.page.evaluate(call, argument)
                except Error as error:
                    if re.search("not a valid selector|Invalid regular expression", error.message):
                        raise _bad_selector(error) from error
                    if "context was destroyed" not in error.message:
                        raise
                await self.page.wait_for_load_state("domcontentloaded")

    async def look(self, *controls: str) -> Snapshot:
        return _decode(await self._changed(controls, None, 0))

    async def watch(
        self, *controls: str, seconds: float = 0, every: Callable[[], float] | None = None
    ) -> AsyncIterator[Snapshot]:
        """The controls now, then at each change or `wake`, and a last time after `seconds`.

        Args:
            seconds: `CONTROL_SECONDS` unless given.
            every: Says how long to go without yielding when nothing changes.
        """
        deadline = time.monotonic() + (seconds or CONTROL_SECONDS)
        names = (*controls, *OBSTACLES) if self.on_obstacle else controls
        seen, wait = None, 0.0
        while True:
            is_last = time.monotonic() >= deadline
            seen = await self._changed(names, seen, wait)
            snapshot = _decode(seen)
            await self._handle_obstacles(snapshot)
            yield snapshot
            if is_last:
                return
            wait = min(deadline - time.monotonic(), every() if every else HANG_SECONDS)

    async def expect(self, control: str) -> Element:
        """Wait until exactly one such control shows and is enabled."""
        found: list[Element] = []
        async for snapshot in self.watch(control):
            found = snapshot[control]
            if len(found) == 1 and found[0].enabled:
                return found[0]
        if not found:
            raise Missing(control)
        raise Missing(control, "stayed disabled" if len(found) == 1 else "has several matches")

    async def expect_uncovered(self, control: str) -> None:
        """Like `expect`, and nothing lies over it."""
        await self.expect(control)
        async for _ in self.watch(control, every=lambda: 0.25):
            if await self.run(_IS_ON_TOP, self.data.controls[control]):
                return
        raise Missing(control, "is covered")

    def locator(self, control: str) -> Locator:
        return self.page.locator(f"control={json.dumps(self.data.controls[control])}")

    async def click(self, control: str, index: int = 0, seconds: float = 0) -> None:
        """Click at most once. A dialog that gets in the way meanwhile is handled."""
        clicking = asyncio.ensure_future(self._click(control, index, seconds or CONTROL_SECONDS))
        try:
            while not (await asyncio.wait([clicking], timeout=0.5))[0]:
                await self._handle_obstacles(await self.look(*OBSTACLES))
        except Exception:
            await asyncio.wait([clicking])  # Or it could land on whatever page comes next.
            raise
        finally:
            clicking.cancel()
        clicking.result()

    async def bring_forward(self) -> None:
        session = await self.page.context.new_cdp_session(self.page)
        window = await session.send("Browser.getWindowForTarget")
        await session.send(
            "Browser.setWindowBounds", window | {"bounds": {"windowState": "normal"}}
        )
        await session.detach()
        await self.page.bring_to_front()

    async def close(self) -> None:
        with suppress(*BROWSER_ERRORS):
            if self.before_close and not self.page.is_closed():
                await self.before_close()
            await asyncio.wait_for(self.page.close(), CONTROL_SECONDS)

    async def _click(self, control: str, index: int, seconds: float) -> None:
        target, timeout = self.locator(control).nth(index), seconds * 1000
        try:
            # In a real window a mouse button would raise it and take the user's keyboard.
            if not self.headed and await target.is_visible():
                await target.click(timeout=timeout, no_wait_after=True)
            elif await target.evaluate(_POINT_UNLESS_PLAIN_BUTTON, timeout=timeout):
                await target.press("Space", timeout=timeout)
        except ActionTimeout as error:
            raise Missing(control, "could not be clicked") from error

    async def _handle_obstacles(self, snapshot: Snapshot) -> None:
        if (handler := self.on_obstacle) and any(snapshot[name] for name in OBSTACLES):
            self.on_obstacle = None  # It may click and watch too.
            try:
                await handler(snapshot)
            finally:
                self.on_obstacle = handler

    async def _changed(self, controls: tuple[str, ...], before: str | None, wait: float) -> str:
        selectors = {name: self.data.controls[name] for name in controls}

        def ask(seconds: float) -> Awaitable[str]:
            is_waiting = seconds > 1 and not self.on_obstacle
            pause = WAITING_DEBOUNCE_MS if is_waiting else ACTING_DEBOUNCE_MS
            options = {"controls": selectors, "before": before, "pause": pause, "seconds": seconds}
            return self.run("(page, options) => page.watch(options)", options, seconds)

        if wait > 0 and not self._woken.is_set():
            change = asyncio.ensure_future(ask(wait))
            woken = asyncio.ensure_future(self._woken.wait())
            try:
                await asyncio.wait((change, woken), return_when=asyncio.FIRST_COMPLETED)
                if change.done():
                    return change.result()
            finally:
                change.cancel()
                woken.cancel()
        if before is not None:
            self._woken.clear()
        return await ask(0)


_decode = msgspec.json.Decoder(Snapshot).decode

_IS_ON_TOP = """(page, selectors) => page.find(selectors).some((element) => {
  element.scrollIntoView({ block: "nearest" });
  const { x, y, width, height } = element.getBoundingClientRect();
  const top = document.elementFromPoint(x + width / 2, y + height / 2);
  return width * height === 0 || element.contains(top);
})"""
_POINT_UNLESS_PLAIN_BUTTON = """element => {
  element.focus();
  if (element.matches("button:focus:not([aria-haspopup])")) return true;
  const options = { bubbles: true, cancelable: true, composed: true, pointerType: "mouse" };
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"])
    element.dispatchEvent(new PointerEvent(type, options));
}"""


def _bad_selector(error: Error) -> OracleError:
    cause = one_line(error.message.partition("\n")[0].rpartition("Error: ")[2], 200)
    return OracleError(site_data.INVALID, cause, f"Correct it in {site_data.overrides_path()}.")
