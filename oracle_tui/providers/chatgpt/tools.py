"""Switches on deep research or web search in ChatGPT's plus menu, and checks the request for it."""

import re

from oracle_tui.providers.browser.tab import Element, Missing, Tab
from oracle_tui.providers.obstacles.limits import usage_limit
from oracle_tui.providers.sending import menus
from oracle_tui.providers.sending.attaching import plus_buttons
from oracle_tui.providers.sending.request_check import Body
from oracle_tui.providers.sending.states import Fault

NAMES = {"research": "deep research", "search": "web search"}
HINTS_KEY = re.compile(r"(system )?hints|selected tools?")
MOST_SUBMENUS = 2


async def switch_on(tab: Tab, tool: str) -> None:
    """The tool becomes a chip in the editor, so the question has to be there already."""

    def rows(now: list[Element]) -> list[Element]:
        return [it for it in now if _offers(tab, it, tool)]

    page = (await anext(tab.watch("pressable")))["pressable"]
    if toggles := [it for it in rows(page) if it.place == "composer" and it.chosen is not None]:
        if not toggles[0].chosen:
            await _take(tab, toggles[0], tool, None)
        return
    # With a question in the editor, only what opens a menu is safe to press.
    others = [it for it in page if it.place == "composer" and it.opens and not tab.is_harmful(it)]
    for button in {it.key: it for it in (*plus_buttons(tab, page), *others)}.values():
        with tab.on_obstacles(None):
            now = await menus.open_by(tab, button, lambda it: rows(menus.new(it)))
            for more in [it for it in menus.new(now) if it.opens][:MOST_SUBMENUS]:
                if not rows(menus.new(now)):
                    now = await menus.open_submenu(tab, more, lambda it: rows(menus.new(it)))
            if found := rows(menus.new(now)):
                await _take(tab, found[0], tool, button)
                return
            await menus.close(tab, button)
    raise Missing("tool", f"for {NAMES[tool]} was not found")


def fault_in(body: Body, tool: str | None) -> Fault | None:
    """A tool stays on for the next message, so one that nobody asked for is a fault too."""
    hints = " ".join(it for it in body.under(HINTS_KEY) if isinstance(it, str))
    if "research" in hints and tool != "research":
        return Fault("tool", "had deep research switched on")
    named = [it for it in body.strings if " " not in it or "app://" in it]
    named += [it.key for it in body.fields if it.value is True]
    if tool and not any(re.search(rf"(?<![a-z]){tool}", it) for it in named):
        return Fault("tool", f"lacked {NAMES[tool]}")
    return None


def _offers(tab: Tab, row: Element, tool: str) -> bool:
    if tab.is_harmful(row) or row.opens:
        return False
    is_research = tab.says("research", row)
    is_named = is_research if tool == "research" else tab.says("search", row) and not is_research
    return is_named or tab.recalls(tool, row)


async def _take(tab: Tab, row: Element, tool: str, button: Element | None) -> None:
    if not row.enabled:
        await menus.close(tab, button)
        raise usage_limit(
            f"ChatGPT's allowance for {NAMES[tool]} is used up ({row.text})", row.text
        )
    if not row.chosen:
        await tab.press(row)
    await menus.close(tab, button)
