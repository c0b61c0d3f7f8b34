"""Sets Grok's mode. Only the closed trigger proves it: every plan is shown every row."""

import re
from collections.abc import Callable

from oracle_tui.providers.browser.tab import Element, Missing, Snapshot, Tab

TRIES = 3
REACTION_SECONDS = 3.0
"""How long a click may take to show. It is then taken to have done nothing."""


class Picker:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab

    async def shows(self, names: list[str]) -> bool:
        return _shows(await self._tab.look("picker"), names)

    async def choose(self, names: list[str]) -> bool:
        """Whether the mode with one of these names could be set."""
        await self._tab.expect("picker")
        if await self.shows(names):
            return True
        for _ in range(TRIES):
            rows = await self._open()
            index = next((n for n, row in enumerate(rows) if _is_usable(row, names)), None)
            if index is None:
                break
            try:
                await self._tab.click("picker_row", index, seconds=REACTION_SECONDS)
            except Missing:
                continue  # The menu closed by itself.
            await self._wait_until(lambda snapshot: _shows(snapshot, names))
            break
        else:
            raise Missing("picker_row", "could not be clicked")
        await self._close()
        if not (await self._tab.expect("picker")).text:
            raise Missing("picker", "does not name the mode")
        return await self.shows(names)

    async def choices(self) -> list[str]:
        rows = await self._open()
        await self._close()
        return [row.text.split()[0] for row in rows if row.text]

    async def _open(self) -> list[Element]:
        """A page that is still starting ignores clicks, so the trigger gets several."""
        for _ in range(TRIES):
            if not _is_open(await self._tab.look("picker", "picker_row")):
                await self._tab.expect_uncovered("picker")
                await self._tab.click("picker")
            if rows := (await self._wait_until(lambda snapshot: snapshot["picker_row"]))[
                "picker_row"
            ]:
                return rows
        raise Missing("picker_row")

    async def _close(self) -> None:
        if _is_open(await self._tab.look("picker", "picker_row")):
            await self._tab.page.keyboard.press("Escape")
            if _is_open(await self._wait_until(lambda snapshot: not _is_open(snapshot))):
                await self._tab.click("picker")

    async def _wait_until(self, holds: Callable[[Snapshot], object]) -> Snapshot:
        async for snapshot in self._tab.watch("picker", "picker_row", seconds=REACTION_SECONDS):
            if holds(snapshot):
                break
        return snapshot


def _is_open(snapshot: Snapshot) -> bool:
    states = [it.attributes.get("aria-expanded") for it in snapshot["picker"]]
    return "true" in states or (bool(snapshot["picker_row"]) and "false" not in states)


def _shows(snapshot: Snapshot, names: list[str]) -> bool:
    return len(snapshot["picker"]) == 1 and _starts_with(snapshot["picker"][0], names)


def _is_usable(row: Element, names: list[str]) -> bool:
    return row.enabled and _starts_with(row, names)


def _starts_with(element: Element, names: list[str]) -> bool:
    """One mode's description can mention another."""
    return any(re.match(rf"(?i)\W*{re.escape(name)}\b", element.text) for name in names)
