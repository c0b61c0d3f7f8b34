"""Sets ChatGPT's tier and reads it back. The model's version is recorded, never changed."""

import re
from contextlib import suppress

from playwright.async_api import TimeoutError as ActionTimeout

from oracle_tui.providers.browser.tab import Element, Missing, Tab
from oracle_tui.providers.catalog import Selection
from oracle_tui.providers.chatgpt import menu as menus
from oracle_tui.providers.chatgpt.menu import Menu
from oracle_tui.providers.chatgpt.tiers import TIERS
from oracle_tui.providers.contract import Paused
from oracle_tui.providers.flow.limits import usage_limit

STEP_TRIES = 3
DEEPEST_SUBMENU = 2
PLANS_WITHOUT_PRO = ("free", "go", "plus")


class Picker:
    def __init__(self, tab: Tab, plan: str | None) -> None:
        self._tab = tab
        self._plan = plan

    async def choose(self, selection: Selection) -> str:
        menu = await self._open()
        if menu.can_slide:
            picked = await self._slide(menu, selection.label)
        elif menu.has_slider and menu.tier == selection.label:
            picked = _describe(menu)  # The one tier that a spent account has left.
        else:
            picked = await self._pick_row(selection)
        await menus.close(self._tab)
        return picked

    async def choices(self) -> list[str]:
        menu = await self._open()
        await menus.close(self._tab)
        if menu.can_slide:
            return [f"a slider with {menu.reach} positions", f"now {menu.label}"]
        return _offered(menu)

    async def _open(self) -> Menu:
        """The menu, at whichever depth it keeps its tiers."""
        tab, menu = self._tab, await menus.ensure_open(self._tab)
        for _ in range(DEEPEST_SUBMENU + 1):
            if menu.can_slide or menu.tier_rows() or _is_at_limit(menu):
                return menu
            if menu.snapshot["picker_submenu"]:
                await tab.click("picker_submenu")
            await menus.wait_for_change(tab, menu, lambda it: it.snapshot)
            menu = await menus.ensure_open(tab)
        if menu.has_slider and menu.item:
            return menu
        raise Missing("picker_slider_item" if menu.has_slider else "picker_slider")

    async def _slide(self, menu: Menu, tier: str) -> str:
        start, usual = menu.position, TIERS.index(tier)
        offered: dict[int, str] = {}
        # A shorter slider may have dropped any tier, so each position's name is asked.
        for position in dict.fromkeys([usual, *range(menu.reach)]):
            if position < menu.reach:
                menu = await self._move(menu, position)
                if menu.tier == tier:
                    return _describe(menu)
                offered[menu.position] = menu.label
        if len(offered) == 1 < menu.reach:
            raise Missing("picker_slider_item", "did not move the slider")
        await self._move(menu, start)  # The choice is saved on the user's account.
        is_spent = menu.reach == menu.length == usual and self._plan not in PLANS_WITHOUT_PRO
        labels = [offered[position] for position in sorted(offered)]
        raise await self._not_offered(tier, labels, is_spent=is_spent and tier == "Pro")

    async def _move(self, menu: Menu, target: int) -> Menu:
        """One step at a time, since the menu can close at any of them."""
        tries = STEP_TRIES
        while menu.position != target and tries:
            start = menu.position
            key = "ArrowRight" if target > start else "ArrowLeft"
            with suppress(ActionTimeout):
                item = self._tab.locator("picker_slider_item").first
                await item.press(key, timeout=menus.REACTION_SECONDS * 1000)
            menu = await menus.wait_for_change(self._tab, menu, lambda it: it.position)
            if menu.is_open and not menu.tier:
                menu = await menus.wait_for_change(self._tab, menu, lambda it: it.status)
            if not menu.is_open:
                menu = await self._open()
            if abs(target - menu.position) >= abs(target - start):
                tries -= 1
        return menu

    async def _pick_row(self, selection: Selection) -> str:
        tab, tier = self._tab, selection.label
        for _ in range(STEP_TRIES):
            menu = await self._open()
            if tier == "Pro" and menu.snapshot["picker_pro_efforts"]:
                menu = await self._with_pro_efforts(menu)
            rows = [(index, row) for index, row, own in menu.tier_rows() if own == tier]
            usable = [(index, row) for index, row in rows if row.enabled]
            if not (best := _best(usable, selection)):
                is_spent = len(usable) < len(rows) or _is_at_limit(menu)
                hint = await self._tooltip(menu.disabled_rows[-1]) if is_spent else ""
                raise await self._not_offered(tier, _offered(menu), is_spent=is_spent, hint=hint)
            if best[1].has("aria-checked"):
                return best[1].text
            await tab.click("picker_row", best[0])
            await menus.wait_for_change(tab, menu, lambda it: it.rows)
        raise Missing("picker_row", "did not stay chosen")

    async def _with_pro_efforts(self, menu: Menu) -> Menu:
        # Its button shows only under the pointer.
        await self._tab.locator("picker_row").nth(menu.tier_rows()[-1][0]).hover(force=True)
        await self._tab.click("picker_pro_efforts")
        return await menus.wait_until(self._tab, lambda it: len(it.rows) > len(menu.rows))

    async def _tooltip(self, index: int) -> str:
        await self._tab.locator("picker_row").nth(index).hover(force=True)
        async for snapshot in self._tab.watch("tooltip", seconds=menus.REACTION_SECONDS):
            if snapshot["tooltip"]:
                return snapshot["tooltip"][0].text
        return ""

    async def _not_offered(
        self, tier: str, offered: list[str], *, is_spent: bool, hint: str = ""
    ) -> Paused:
        await menus.close(self._tab)
        choices = f"It offers: {', '.join(offered) or 'nothing else'}."
        if is_spent:
            said = f" ({hint.rstrip('.')})" if hint else ""
            return usage_limit(f"ChatGPT's {tier} allowance is used up{said}. {choices}", hint)
        return Paused(
            "model_unavailable",
            f"ChatGPT does not offer {tier} to this account. {choices} Nothing was sent: cancel"
            " the job and ask with another preset, or retry once it is there.",
        )


def _best(rows: list[tuple[int, Element]], selection: Selection) -> tuple[int, Element] | None:
    """Where Pro comes in two efforts, only the one asked for will do."""
    if selection.label != "Pro":
        return next(iter(rows), None)
    wanted = selection.requested.removeprefix("pro_")
    efforts = [re.findall("standard|extended", row.text.lower()) for _, row in rows]
    exact = [row for row, effort in zip(rows, efforts, strict=True) if wanted in effort]
    plain = [row for row, effort in zip(rows, efforts, strict=True) if not effort]
    return next(iter(exact[::-1] + plain), None)


def _is_at_limit(menu: Menu) -> bool:
    """At the usage limit the slider is disabled, and the tiers show as disabled rows."""
    return menu.has_slider and not menu.can_slide and bool(menu.disabled_rows)


def _offered(menu: Menu) -> list[str]:
    rows = [row.text for _, row, _ in menu.tier_rows() if row.enabled]
    return [menu.label, *rows] if menu.has_slider else rows


def _describe(menu: Menu) -> str:
    return f"{menu.label} (model {menu.model})" if menu.model else menu.label
