"""ChatGPT's model menu as it stands at one moment: a slider, rows, or both."""

import re
from collections.abc import Callable

from oracle_tui.providers.browser.tab import Element, Missing, Snapshot, Tab
from oracle_tui.providers.chatgpt.tiers import TIERS, tier_of

CONTROLS = (
    *("picker", "picker_menu", "picker_slider", "picker_slider_item", "picker_tick"),
    *("picker_row", "picker_model", "picker_submenu", "picker_pro_efforts"),
)
COUNT = re.compile(r"[,，、]\D*(\d+)\D+(\d+)\D*$")
OPENING_TRIES = 4
REACTION_SECONDS = 3.0
"""How long a key or a click may take to show. It is then taken to have done nothing."""


class Menu:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.rows = snapshot["picker_row"]
        self.trigger = next(iter(snapshot["picker"]), None)
        self.item = next(iter(snapshot["picker_slider_item"]), None)
        values = snapshot["picker_slider"][0].attributes if snapshot["picker_slider"] else {}
        low, high, now = (_number(values.get(f"aria-value{it}")) for it in ("min", "max", "now"))
        self.has_slider = "aria-valuenow" in values
        self.position = now - low
        self.length = high - low + 1
        description = self.item.description.strip() if self.item else ""
        self.status = description or values.get("aria-valuetext", "")

    @property
    def is_open(self) -> bool:
        """A closed menu can stay in the page, so its trigger decides."""
        expanded = self.trigger and self.trigger.attributes.get("aria-expanded")
        return expanded == "true" if expanded else bool(self.snapshot["picker_menu"])

    @property
    def is_drawn(self) -> bool:
        has_content = self.has_slider or self.rows or self.snapshot["picker_submenu"]
        return self.is_open and bool(has_content)

    @property
    def can_slide(self) -> bool:
        return self.has_slider and bool(self.item and self.item.enabled)

    @property
    def reach(self) -> int:
        """How many positions come before the first locked one, which would open an offer."""
        ticks = self.snapshot["picker_tick"]
        locked = [index for index, tick in enumerate(ticks) if tick.has("data-locked")]
        return min([self.length, *locked])

    @property
    def label(self) -> str:
        """The slider's status without its `3 of 5`."""
        return COUNT.sub("", self.status) or f"position {self.position + 1}"

    @property
    def tier(self) -> str | None:
        """The slider's tier: by name, or by position where the name is in another language."""
        counted = COUNT.search(self.status)
        if counted and self.position + 1 not in map(int, counted.groups()):
            return None  # The status lags behind the slider.
        return tier_of(self.label) or dict(enumerate(TIERS)).get(self.position)

    @property
    def model(self) -> str:
        checked = (row.text for row in self.snapshot["picker_model"] if not tier_of(row.text))
        return next(checked, "") if self.has_slider else ""

    @property
    def disabled_rows(self) -> list[int]:
        return [index for index, row in enumerate(self.rows) if not row.enabled]

    def tier_rows(self) -> list[tuple[int, Element, str]]:
        """The rows that set a tier, with their indexes. The others choose a model's version."""
        named = [(index, row, tier_of(row.text)) for index, row in enumerate(self.rows)]
        in_order = zip(named, TIERS, strict=False)
        is_in_order = all(tier in (None, usual) for (_, _, tier), usual in in_order)
        has_versions = any(re.match(r"\d|GPT|o\d", row.text) for row in self.rows)
        if is_in_order and 3 <= len(named) <= len(TIERS) and not (self.has_slider or has_versions):
            return [(index, row, TIERS[index]) for index, row, _ in named]
        return [(index, row, tier) for index, row, tier in named if tier]


async def wait_until(tab: Tab, holds: Callable[[Menu], object], seconds: float = 0) -> Menu:
    """The menu when `holds`, or as it is when nothing more happens."""
    async for snapshot in tab.watch(*CONTROLS, seconds=seconds or REACTION_SECONDS):
        if holds(menu := Menu(snapshot)):
            break
    return menu


async def wait_for_change(tab: Tab, before: Menu, aspect: Callable[[Menu], object]) -> Menu:
    """The menu once it has closed, or differs from `before` in this aspect."""
    return await wait_until(tab, lambda it: not it.is_open or aspect(it) != aspect(before))


async def ensure_open(tab: Tab) -> Menu:
    """A page that is still starting ignores clicks, so the trigger gets several."""
    menu = await wait_until(tab, lambda _: True)
    for _ in range(OPENING_TRIES):
        if not menu.is_open:
            await tab.expect_uncovered("picker")
            await tab.click("picker")
        if menu.is_drawn or (menu := await wait_until(tab, lambda it: it.is_drawn)).is_drawn:
            return menu
    raise Missing("picker_menu")


async def close(tab: Tab) -> None:
    menu = await wait_until(tab, lambda _: True)
    for _ in range(2):  # Once for a submenu.
        if menu.is_open:
            await tab.page.keyboard.press("Escape")
            menu = await wait_until(tab, lambda it: not it.is_open, REACTION_SECONDS / 4)
    if menu.is_open:
        await tab.click("picker")


def _number(text: str | None) -> int:
    return int(text) if text and text.isdecimal() else 0
