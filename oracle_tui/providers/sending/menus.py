"""Opens and closes a menu of any kind. Its rows are whatever a press brings up."""

import time
from collections.abc import Callable, Iterable

from oracle_tui.providers.browser import tab as tabs
from oracle_tui.providers.browser.tab import Element, Tab

Test = Callable[[list[Element]], object]


async def pressables(tab: Tab) -> list[Element]:
    return (await tab.look("pressable"))["pressable"]


def new(elements: Iterable[Element]) -> list[Element]:
    return [it for it in elements if it.is_new]


async def wait_until(tab: Tab, holds: Test, seconds: float = 0) -> list[Element]:
    """The page's pressables when `holds`, or as they are when nothing more happens."""
    async for snapshot in tab.watch("pressable", seconds=seconds or tabs.REACTION_SECONDS):
        if holds(snapshot["pressable"]):
            break
    return snapshot["pressable"]


async def wait_for_change(tab: Tab, before: set[int], is_enough: Test) -> list[Element]:
    """The pressables once they are enough, or have changed and then come to rest."""
    seen, changed_at = before, None
    watch = tab.watch("pressable", seconds=tabs.REACTION_SECONDS, every=lambda: tabs.MOMENT_SECONDS)
    async for snapshot in watch:
        if is_enough(now := snapshot["pressable"]):
            return now
        if _keys(now) != seen:
            changed_at = time.monotonic()
        elif changed_at and time.monotonic() - changed_at > 3 * tabs.MOMENT_SECONDS:
            break
        seen = _keys(now)
    return now


async def open_by(
    tab: Tab, trigger: Element, is_enough: Test, *, second_way: bool = False
) -> list[Element]:
    """Press a trigger, and give the page's pressables once it has reacted."""
    if trigger.is_open:
        await tab.press(trigger)
        await wait_until(
            tab, lambda now: not any(it.key == trigger.key and it.is_open for it in now)
        )
    before = await tab.run("(page) => (page.noteShown(), page.pressables().map(page.key, page))")
    await tab.press(trigger, second_way=second_way)
    return await wait_for_change(tab, set(before), is_enough)


async def open_submenu(tab: Tab, row: Element, is_enough: Test) -> list[Element]:
    before = _keys(await pressables(tab))
    await tab.run("(page, key) => page.element(key) && page.hover(page.element(key))", row.key)
    if _keys(await pressables(tab)) == before:
        await tab.press(row)
    return await wait_for_change(tab, before, is_enough)


async def close(
    tab: Tab, trigger: Element | None, now: list[Element] | None = None
) -> list[Element]:
    """Close what the trigger has opened: by Escape, its own way out, or the trigger."""

    def rows(now: list[Element]) -> list[Element]:
        again = trigger and find_again(trigger, now)
        if again and again.attributes.get("aria-expanded") == "false":
            return [it for it in new(now) if it.place == "dialog"]
        # The composer may have been drawn afresh meanwhile, trigger and all.
        redrawn = any(it.mark == trigger.mark for it in new(now)) if trigger else True
        return [
            it for it in new(now) if it.place != "chip" and not (redrawn and it.place == "composer")
        ]

    now = now or await pressables(tab)
    for way in ("Escape", "Escape", "button", "trigger", "Escape") if trigger else ():
        if not rows(now):
            break
        if way == "Escape":
            await tab.page.keyboard.press(way)
        elif way == "button":
            exits = [it for it in rows(now) if tab.says("dismiss", it) and not tab.is_harmful(it)]
            if not (exits and await tab.press(exits[0])):
                continue
        elif trigger and (again := find_again(trigger, now)):
            await tab.press(again)
        now = await wait_until(tab, lambda it: not rows(it), 3 * tabs.MOMENT_SECONDS)
    return now


def find_again(element: Element, now: list[Element]) -> Element | None:
    """The same element, or the one that the page has drawn in its place."""
    same = [it for it in now if it.key == element.key]
    alike = [it for it in now if (it.mark, it.place) == (element.mark, element.place)]
    nearest = min(alike, key=lambda it: abs(it.from_corner - element.from_corner), default=None)
    return same[0] if same else nearest


def _keys(elements: list[Element]) -> set[int]:
    return {it.key for it in elements}
