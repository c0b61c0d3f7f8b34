"""One window on a site, seen through named controls."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
from playwright.async_api import ElementHandle, Error, Page

from oracle_tui.errors import OracleError
from oracle_tui.providers import site_data
from oracle_tui.providers.browser.cookie_sync import CookieSync
from oracle_tui.providers.browser.elements import Element as Element
from oracle_tui.providers.browser.elements import Remembered
from oracle_tui.providers.browser.elements import Snapshot as Snapshot
from oracle_tui.providers.learned import Learned
from oracle_tui.providers.links import host, origin
from oracle_tui.text import one_line

# The waits of loading and sending. Each ends as soon as the awaited thing happens.
MOMENT_SECONDS = 0.1
"""A page that has been still for this long has finished drawing."""
REACTION_SECONDS = 1.5
"""A press or a key that shows nothing in this time has done nothing."""
CONTROL_SECONDS = 15.0
"""A control that does not appear in this time is missing."""
HANG_SECONDS = 60.0
"""A load, a request or a script that takes this long has hung."""

BROWSER_ERRORS = (Error, TimeoutError)
"""What a call raises when the page or the browser has died or hangs."""
OBSTACLES = ("dialog", "alert")
DESCRIBED_FULLY = ("pressable", "file_input", "dialog", *site_data.CHOSEN_BY_MEANING)

ObstacleHandler = Callable[[Snapshot], Awaitable[None]]

_PAGE = 'window[Symbol.for("oracle-tui")]'
_ABSENT = "the helpers are not in this page"
_HELPERS = ", ".join(
    f"...\n{Path(__file__).with_name(name).read_text(encoding='utf-8')}"
    for name in ("controls.js", "meaning.js")
)
# A plain button is pressed with a real key. The second way swaps the two.
_AIM_OR_POINT = """(page, { key, secondWay }) => {
  const element = page.element(key);
  if (!element) return null;
  const isPlain = element.matches("button:not([aria-haspopup])");
  if (isPlain !== secondWay && page.aim(element, 1)) return isPlain ? "Space" : "Enter";
  element.focus();
  page.press(element);
  return "";
}"""


class Missing(Exception):
    """The page lacks a control, or the control did not do its work."""

    def __init__(self, control: str, fault: str = "was not found") -> None:
        super().__init__(f"the `{control}` control {fault}")


class Tab:
    def __init__(
        self, page: Page, home: str, data: site_data.SiteData, cookies: CookieSync
    ) -> None:
        self.page = page
        self.home = home
        self.origin = origin(home)
        self.data = data
        self.cookies = cookies
        self.learned = Learned(host(home))
        self.before_close: Callable[[], Awaitable[None]] | None = None
        self._proven = self.learned.get("controls", dict[str, list[Remembered]]) or {}
        self._on_obstacle: ObstacleHandler | None = None
        self._told: object = None
        self._woken = asyncio.Event()
        page.on("framenavigated", lambda _: self.wake())

    @property
    def is_on_site(self) -> bool:
        return self.page.url.startswith(f"{self.origin}/")

    def wake(self) -> None:
        """Make `watch` yield now: something has happened that no control shows."""
        self._woken.set()

    def says(self, kind: str, element: Element) -> bool:
        """Whether the element's name, first line or icon has words of this kind."""
        return any(self.data.says(kind, it) for it in (element.name, element.title, element.hints))

    def is_harmful(self, element: Element) -> bool:
        """Whether it seems to buy, agree, share or delete."""
        return self.says("harmful", element)

    def remember(self, control: str, *elements: Remembered) -> None:
        """Note what has just done a control's work, so that later jobs try it first."""
        if self._proven.get(control, []) != list(elements):
            stored = self.learned.get("controls", dict[str, list[Remembered]]) or {}
            self._proven = stored | {control: list(elements)}
            self.learned.put("controls", self._proven)

    def recalls(self, control: str, element: Element, *, any_text: bool = False) -> bool:
        known = self._proven.get(control, [])
        return any(
            it.mark == element.mark and (any_text or it.text == element.text) for it in known
        )

    async def run(self, script: str, argument: Any = None, seconds: float = 0) -> Any:
        """Call a function in the page with the page's helpers, then `argument`."""
        async with asyncio.timeout(seconds + HANG_SECONDS):
            while True:
                try:
                    return await self._evaluate(script, argument)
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
        names = (*controls, *OBSTACLES) if self._on_obstacle else controls
        seen, wait = None, 0.0
        while True:
            is_last = time.monotonic() >= deadline
            seen = await self._changed(names, seen, wait)
            if await self._handle_obstacles(_decode(seen)):
                seen = await self._changed(names, None, 0)
            yield _decode(seen)
            if is_last:
                return
            wait = min(deadline - time.monotonic(), every() if every else HANG_SECONDS)

    async def expect(self, control: str) -> Element:
        """Wait until such a control shows and is enabled."""
        found: list[Element] = []
        async for snapshot in self.watch(control):
            if (found := snapshot[control]) and found[0].enabled:
                return found[0]
        raise Missing(control, "stayed disabled" if found else "was not found")

    async def press(self, element: Element, *, second_way: bool = False) -> bool:
        """Press it once, the same way headed and headless. False if it has left the page."""
        key = await self.run(_AIM_OR_POINT, {"key": element.key, "secondWay": second_way})
        if key:
            await self.page.keyboard.press(key)
        return key is not None

    async def click(self, control: str, index: int = 0) -> None:
        """Wait for a control, clearing any dialog out of the way, and press it once."""
        async for _ in self.watch(control):
            if (element := await self.current(control, index)) and await self.press(element):
                return
        raise Missing(control, "could not be pressed")

    async def type_key(self, element: Element, key: str) -> None:
        """Press a key in the element, or nowhere."""
        aim = "(page, key) => Boolean(page.element(key)) && page.aim(page.element(key))"
        if await self.run(aim, element.key):
            await self.page.keyboard.press(key)

    async def current(self, control: str, index: int = 0) -> Element | None:
        """One match of any control, with what it takes to press it or to remember it."""
        describe = """(page, [control, index]) => {
          const it = page.control(control).at(index);
          return it ? { ...page.describe(it), key: page.key(it), mark: page.mark(it) } : null;
        }"""
        return msgspec.convert(await self.run(describe, [control, index]), Element | None)

    async def handle(self, element: Element) -> ElementHandle | None:
        found = await self.page.evaluate_handle(f"key => {_PAGE}?.element(key)", element.key)
        return found.as_element()

    @contextmanager
    def on_obstacles(self, handler: ObstacleHandler | None) -> Iterator[None]:
        """Within the block, `watch` calls the handler whenever it sees one of `OBSTACLES`."""
        outer, self._on_obstacle = self._on_obstacle, handler
        try:
            yield
        finally:
            self._on_obstacle = outer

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

    async def _evaluate(self, script: str, argument: Any) -> Any:
        """The helpers are sent once for each document, and again when what they know changes."""
        if self._told == (self.data, self._proven):
            call = f'it => {_PAGE} ? ({script})({_PAGE}, it) : "{_ABSENT}"'
            if (result := await self.page.evaluate(call, argument)) != _ABSENT:
                return result
        self._told = self.data, self._proven
        known = {
            "controls": self.data.controls,
            "words": self.data.words,
            "proven": self._proven,
            "describedFully": DESCRIBED_FULLY,
        }
        helpers = f"{{ {_HELPERS}, known: JSON.parse(known), memory: {_PAGE}?.memory ?? {{}} }}"
        call = f"([known, it]) => ({script})({_PAGE} = {helpers}, it)"
        return await self.page.evaluate(call, [msgspec.json.encode(known).decode(), argument])

    async def _handle_obstacles(self, snapshot: Snapshot) -> bool:
        handler = self._on_obstacle
        if not handler or not any(snapshot.get(name) for name in OBSTACLES):
            return False
        with self.on_obstacles(None):  # It may press and watch too.
            await handler(snapshot)
        return True

    async def _changed(self, controls: tuple[str, ...], before: str | None, wait: float) -> str:
        selectors = {name: self.data.controls[name] for name in controls}

        def ask(seconds: float) -> Awaitable[str]:
            # A streaming page changes nonstop, so a long wait compares its controls less often.
            is_waiting = seconds > REACTION_SECONDS and not self._on_obstacle
            pause = MOMENT_SECONDS * 1000 if is_waiting else 5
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


def _bad_selector(error: Error) -> OracleError:
    cause = one_line(error.message.partition("\n")[0].rpartition("Error: ")[2], 200)
    return OracleError(site_data.INVALID, cause, f"Correct it in {site_data.overrides_path()}.")
