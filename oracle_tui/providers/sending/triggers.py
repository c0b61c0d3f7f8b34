"""Finds what opens the model picker: a candidate counts once it has shown tiers to choose from."""

import time
from collections import Counter

from oracle_tui.providers.browser import tab as tabs
from oracle_tui.providers.browser.elements import Remembered
from oracle_tui.providers.browser.tab import Element, Missing, Snapshot, Tab
from oracle_tui.providers.sending import menus
from oracle_tui.providers.sending.choosers import Chooser, chooser_among
from oracle_tui.providers.sending.tier_names import TierNames

WORTH_A_PRESS = 3
SURE = 6
"""The score from which a trigger is taken for the picker, whatever its menu holds."""
MOST_SUBMENUS = 4
MOST_WORDS = 4
"""A button with a longer text may be a suggested question, which a press would send."""


class PickerMenu:
    """The way to the chooser that holds a tier."""

    def __init__(self, tab: Tab, names: TierNames, wanted: str | None = None) -> None:
        self._tab = tab
        self._names = names
        self._wanted = wanted
        self._second_way = False
        self.trigger: Element | None = None
        """None where the chooser is always in view."""

    async def find(self) -> Chooser | None:
        """Open each likely trigger in turn. None for one that changes the tier at each press."""
        tab, names, started = self._tab, self._names, time.monotonic()
        tries: Counter[Remembered] = Counter()
        async for snapshot in tab.watch("pressable", "picker", every=lambda: tabs.MOMENT_SECONDS):
            self.trigger, waited = None, time.monotonic() - started
            ranked = ranked_triggers(tab, snapshot, names)
            has_tried_all = all(tries[it.remembered] for _, it in ranked)
            is_last_hope = has_tried_all and (bool(tries) or waited > tabs.REACTION_SECONDS)
            in_view = chooser_among(tab, snapshot["pressable"], names)
            if in_view and (is_last_hope or self._has_wanted(in_view)):
                return in_view
            if not ranked or waited > tabs.CONTROL_SECONDS:
                continue
            # A page that is still starting ignores presses, so a sure trigger gets two at a time.
            score, trigger = min(
                ranked, key=lambda it: tries[it[1].remembered] // (1 + (it[0] >= SURE))
            )
            is_odd = tab.recalls("picker, second way", trigger, any_text=True)
            self.trigger, self._second_way = trigger, is_odd != (tries[trigger.remembered] % 2 == 1)
            tries[trigger.remembered] += 1
            with tab.on_obstacles(None):
                chooser = await self.open(snapshot["pressable"])
                if chooser and (chooser.is_sure or score >= SURE or is_last_hope):
                    tab.remember("picker", trigger.remembered)
                    tab.remember("picker, second way", *[trigger.remembered][: self._second_way])
                    return chooser
                after = menus.find_again(trigger, await self.close())
            if (
                self._wanted
                and after
                and names.of(after.text) not in (None, names.of(trigger.text))
            ):
                return None
        raise Missing("picker")

    async def open(self, now: list[Element] | None = None) -> Chooser | None:
        """The chooser behind the trigger, at whichever depth the menu keeps it."""
        tab, now = self._tab, now or await menus.pressables(self._tab)
        if not self.trigger or not (trigger := menus.find_again(self.trigger, now)):
            return self.chooser_in(now)

        def is_enough(now: list[Element]) -> bool:
            return self._has_wanted(self.chooser_in(now))

        now = await menus.open_by(tab, trigger, is_enough, second_way=self._second_way)
        opened: set[str] = set()
        while not is_enough(now) and len(opened) < MOST_SUBMENUS:
            deeper = [it for it in menus.new(now) if it.label not in opened and self._leads_on(it)]
            if not deeper:
                break
            row = max(reversed(deeper), key=lambda it: bool(self._names.of(it.text)))
            opened.add(row.label)
            now = await menus.open_submenu(tab, row, is_enough)
            if not is_enough(now) and not (
                self.chooser_in(now) or any(map(self._leads_on, menus.new(now)))
            ):
                await self.close()  # A dead end.
                now = await menus.open_by(tab, trigger, is_enough, second_way=self._second_way)
        return self.chooser_in(now)

    async def close(self, now: list[Element] | None = None) -> list[Element]:
        return await menus.close(self._tab, self.trigger, now)

    def chooser_in(self, now: list[Element]) -> Chooser | None:
        elements = menus.new(now) if self.trigger else now
        return chooser_among(self._tab, elements, self._names, self.trigger)

    def _has_wanted(self, chooser: Chooser | None) -> bool:
        if not (chooser and chooser.is_sure):
            return False
        if chooser.slider or not self._wanted:
            return True
        guess = self._names.locate([it.title for it in chooser.rows], self._wanted)
        return bool(guess and not guess.is_doubtful)

    def _leads_on(self, row: Element) -> bool:
        tab = self._tab
        has_arrow = row.text.endswith(("›", ">", "▸", "→", "…", "..."))
        is_link = (
            row.opens or has_arrow or (tab.says("model", row) and not self._names.of(row.title))
        )
        return is_link and row.enabled and row.chosen is None and not tab.is_harmful(row)


def ranked_triggers(tab: Tab, snapshot: Snapshot, names: TierNames) -> list[tuple[int, Element]]:
    """What may be pressed to see whether it opens the picker, likeliest first."""
    scored = [(_score(tab, it, names), it) for it in snapshot["pressable"]]
    scored += [(10 * SURE, it) for it in snapshot["picker"]]
    return sorted((it for it in scored if it[0] >= WORTH_A_PRESS), key=lambda it: -it[0])


def _score(tab: Tab, element: Element, names: TierNames) -> int:
    is_chooser = element.chosen is not None or element.slider or element.options
    if is_chooser or not element.enabled or element.place == "chip" or tab.is_harmful(element):
        return 0
    text, is_in_composer = element.text, element.place == "composer"
    is_known = tab.recalls("picker", element, any_text=bool(element.name) or element.opens)
    is_brief = element.opens or len(text.split()) <= MOST_WORDS
    names_tier = is_brief and bool(names.of(text))
    is_other = any(tab.says(kind, element) for kind in ("voice", "attach", "send", "dismiss"))
    is_chevron = "chevron" in element.hints or text.endswith(("▾", "▼", "⌄", "˅"))
    opens = element.opens or is_chevron
    if not (is_known or names_tier or opens or (is_in_composer and is_brief and not is_other)):
        return 0
    return (
        SURE * is_known
        + (5 if opens or is_in_composer else 3) * names_tier
        + 2 * (opens + tab.says("model", element))
        + (is_in_composer + bool(text) + (is_in_composer and bool(text)))
        - 2 * is_other
        - 4 * (element.place == "aside")
    )
