"""Sets the model in a picker of any kind, and reads it back.

A candidate for the picker counts once it has shown tiers to choose from. The send request has the
last word on what was chosen.
"""

import time
from typing import NamedTuple

from oracle_tui.providers.browser import tab as tabs
from oracle_tui.providers.browser.tab import Element, Missing, Tab
from oracle_tui.providers.sending import menus
from oracle_tui.providers.sending.choosers import Chooser, chooser_among, slider_label
from oracle_tui.providers.sending.slider import SliderWalk
from oracle_tui.providers.sending.tier_names import TierNames

SURE = 5
"""The score from which a trigger is taken for the picker, whatever its menu holds."""
MOST_SUBMENUS = 4

_SELECT = """(page, { key, index }) => {
  const select = page.element(key);
  if (!select) return;
  select.selectedIndex = index;
  for (const type of ["input", "change"]) select.dispatchEvent(new Event(type, { bubbles: true }));
}"""
_TOOLTIP = """(page, key) => {
  if (page.element(key)) page.hover(page.element(key));
  return page.find(['[role="tooltip"]']).map((it) => page.text(it))[0] ?? page.element(key)?.title;
}"""


class Choice(NamedTuple):
    label: str
    before: str | None = None
    """The label that was chosen until now."""
    is_doubtful: bool = False


class NotOffered(Exception):
    """The picker works, but the wanted tier cannot be had.

    Args:
        is_disabled: It is greyed out, as at a usage limit, which `hint` may explain.
        is_cut_short: A slider ends, with no lock, just before it.
    """

    def __init__(
        self,
        offered: list[str],
        *,
        is_disabled: bool = False,
        is_cut_short: bool = False,
        hint: str = "",
    ) -> None:
        self.offered = offered
        self.is_disabled = is_disabled
        self.is_cut_short = is_cut_short
        self.hint = hint


class Picker:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._names = TierNames(lambda _: None, ())
        self._trigger: Element | None = None
        """What opens the chooser. None where that is always in view."""
        self._second_way = False
        self._left: Element | None = None
        """The element that showed the choice, as it was left."""

    async def choose(self, wanted: str, names: TierNames) -> Choice:
        self._names = names
        chooser = await self._find(wanted)
        with self._tab.on_obstacles(None):  # The picker's own menu may be a dialog.
            try:
                if not chooser:
                    return await self._cycle(wanted)
                if chooser.slider:
                    return await self._slide(chooser.slider, wanted)
                return await self._pick_row(chooser, wanted)
            finally:
                now = await menus.close(self._tab, self._trigger)
                sign = self._trigger or (chooser and (chooser.select or chooser.slider))
                chosen = [it for it in now if it.chosen and chooser and it.group == _group(chooser)]
                self._left = menus.find_again(sign, now) if sign else next(iter(chosen), None)

    async def is_unchanged(self) -> bool:
        """Whether the page still shows what `choose` left."""
        left = self._left
        now = left and menus.find_again(left, await menus.pressables(self._tab))
        return not left or bool(now and _reading(now) == _reading(left))

    async def offered(self, names: TierNames) -> list[str]:
        chooser = await self._glance(names)
        if chooser.slider:
            return [f"a slider, now at {slider_label(chooser.slider)}"]
        return [it.title for it in chooser.rows if it.enabled]

    async def current(self, names: TierNames) -> str | None:
        """The label of what is chosen."""
        return self._label_in(await self._glance(names))

    async def _glance(self, names: TierNames) -> Chooser:
        self._names = names
        chooser = await self._find(None)
        with self._tab.on_obstacles(None):
            await menus.close(self._tab, self._trigger)
        return chooser or Chooser([])

    def _label_in(self, chooser: Chooser) -> str | None:
        if chooser.slider:
            return slider_label(chooser.slider)
        shown = self._trigger.text if self._trigger else ""
        return self._names.shown_in(shown, [it.title for it in chooser.rows]) or _chosen(chooser)

    async def _find(self, wanted: str | None) -> Chooser | None:
        """Open each likely trigger in turn. None for one that changes the tier at each press."""
        tab, tries = self._tab, dict[str, int]()
        deadline = time.monotonic() + tabs.CONTROL_SECONDS
        async for snapshot in tab.watch("pressable", "picker", every=lambda: tabs.MOMENT_SECONDS):
            self._trigger, page = None, snapshot["pressable"]
            scores = {it.key: 2 * SURE for it in snapshot["picker"]}
            scores = {it.key: self._score(it) for it in page} | scores
            triggers = [it for it in (*snapshot["picker"], *page) if scores[it.key] > 1]
            # A page that is still starting ignores presses, so a sure trigger gets two at a time.
            turns = {it.key: tries.get(it.mark + it.text, 0) for it in triggers}
            triggers.sort(
                key=lambda it: (turns[it.key] // (1 + (scores[it.key] >= SURE)), -scores[it.key])
            )
            has_tried_all = bool(tries) and all(turns.values())
            in_view = chooser_among(tab, page, self._names)
            is_last_hope = has_tried_all or (
                not triggers
                and time.monotonic() > deadline - tabs.CONTROL_SECONDS + tabs.REACTION_SECONDS
            )
            if in_view and (in_view.is_sure or is_last_hope):
                return in_view
            if not triggers or time.monotonic() > deadline:
                continue
            trigger = self._trigger = triggers[0]
            tries[trigger.mark + trigger.text] = turns[trigger.key] + 1
            self._second_way = turns[trigger.key] % 2 == 1
            with tab.on_obstacles(None):
                chooser = await self._open()
                if chooser and (chooser.is_sure or scores[trigger.key] >= SURE or has_tried_all):
                    tab.remember("picker", trigger.remembered)
                    return chooser
                after = menus.find_again(trigger, await menus.close(tab, trigger))
            if (
                wanted
                and after
                and self._names.of(after.text) not in (None, self._names.of(trigger.text))
            ):
                return None
        raise Missing("picker")

    def _score(self, element: Element) -> int:
        """How much it looks like the picker's trigger. Below 2, it is not pressed to find out."""
        tab, text = self._tab, element.text
        is_chooser = element.chosen is not None or element.slider or element.options
        if is_chooser or not element.enabled or element.place == "chip" or tab.is_harmful(element):
            return 0
        is_known = tab.recalls("picker", element, any_text=bool(element.name) or element.opens)
        names_tier = len(text) < 60 and bool(self._names.of(text))
        is_other = any(tab.says(kind, element) for kind in ("voice", "attach", "send", "dismiss"))
        is_in_composer = element.place == "composer"
        if not (
            is_known or names_tier or element.opens or (is_in_composer and text and not is_other)
        ):
            return 2 * (is_in_composer and tab.says("model", element))
        return (
            SURE * (is_known + names_tier)
            + 2 * (element.opens + tab.says("model", element))
            + (is_in_composer + bool(text))
            - 2 * (is_other + (element.place == "aside"))
        )

    async def _open(self) -> Chooser | None:
        """The chooser behind the trigger, at whichever depth the menu keeps it."""
        tab, trigger = self._tab, self._trigger

        def chooser(now: list[Element]) -> Chooser | None:
            return chooser_among(tab, menus.new(now) if trigger else now, self._names, trigger)

        def is_sure(now: list[Element]) -> bool:
            return bool((found := chooser(now)) and found.is_sure)

        now = await menus.pressables(tab)
        if not trigger or not (again := menus.find_again(trigger, now)):
            return chooser(now)
        now = await menus.open_by(tab, again, is_sure, second_way=self._second_way)
        opened: set[str] = set()
        while not is_sure(now) and len(opened) < MOST_SUBMENUS:
            deeper = [it for it in menus.new(now) if it.text not in opened and self._leads_on(it)]
            if not deeper:
                break
            row = max(reversed(deeper), key=lambda it: bool(self._names.of(it.text)))
            opened.add(row.text)
            now = await menus.open_submenu(tab, row, is_sure)
            if not menus.new(now):
                now = await menus.open_by(tab, again, is_sure, second_way=self._second_way)
        return chooser(now)

    def _leads_on(self, row: Element) -> bool:
        is_link = (
            row.opens or self._tab.says("model", row) or row.text.endswith(("›", ">", "▸", "…"))
        )
        return is_link and row.enabled and row.chosen is None and not self._tab.is_harmful(row)

    async def _reopen_slider(self) -> Element | None:
        chooser = await self._open()
        return chooser.slider if chooser else None

    async def _slide(self, slider: Element, wanted: str) -> Choice:
        names, walk = self._names, SliderWalk(self._tab, slider, self._reopen_slider)
        before, order = walk.label, names.order
        now = names.of(before)
        is_below = now in order and wanted in order and order.index(wanted) < order.index(now)
        if await walk.seek(lambda it: wanted in (names.of(it), it), upwards=not is_below):
            await self._confirm()
            return Choice(walk.label, before)
        values = sorted(walk.labels)
        labels = [walk.labels[it] or f"position {n}" for n, it in enumerate(values, 1)]
        guess = names.locate(labels, wanted)
        await walk.go_to(values[guess.position] if guess else walk.start)
        if not guess:
            is_next = wanted in names.usual and names.usual.index(wanted) == len(labels)
            raise self._absence(labels, wanted, is_cut_short=is_next and not walk.has_locked_stop)
        await self._confirm()
        return Choice(labels[guess.position], labels[values.index(walk.start)], guess.is_doubtful)

    async def _pick_row(self, chooser: Chooser, wanted: str) -> Choice:
        names, labels = self._names, [it.title for it in chooser.rows]
        shown = self._trigger.text if self._trigger else ""
        before = self._label_in(chooser)
        guess = names.locate(labels, wanted) if any(it.enabled for it in chooser.rows) else None
        if not guess and names.of(shown) == wanted:
            return Choice(shown, shown)  # The one tier that a spent account has left.
        if not guess or not chooser.rows[guess.position].enabled:
            raise await self._refusal(chooser, wanted, is_there=bool(guess))
        label = labels[guess.position]
        for second_way in (False, True):
            if await self._take(chooser, label, second_way=second_way):
                return Choice(label, before, guess.is_doubtful)
            chooser = await self._open() or chooser
        raise NotOffered([it for it in labels if it != label])

    async def _take(self, chooser: Chooser, label: str, *, second_way: bool) -> bool:
        """Choose a row. False only if the picker then plainly shows another."""
        tab, trigger, labels = self._tab, self._trigger, [it.title for it in chooser.rows]
        row = next((it for it in chooser.rows if it.title == label), None)

        def reading(now: list[Element]) -> str | None:
            closed = trigger and menus.find_again(trigger, now)
            shown = closed and self._names.shown_in(closed.text, labels)
            rows = chooser_among(tab, menus.new(now) if trigger else now, self._names, trigger)
            return shown or _chosen(rows)

        if row and chooser.select:
            await tab.run(_SELECT, {"key": chooser.select.key, "index": row.key})
        elif row and (trigger or not row.chosen):
            await tab.press(row, second_way=second_way)
        now = await menus.wait_until(tab, lambda it: reading(it) == label, 3 * tabs.MOMENT_SECONDS)
        if menus.new(now):
            await self._confirm(by_place=second_way)
        if reading(now) != label:
            now = await menus.wait_until(tab, lambda it: reading(it) in (label, None))
        return reading(await menus.close(tab, trigger)) in (label, None)

    async def _confirm(self, *, by_place: bool = False) -> None:
        """Press the Apply of a menu that has one."""
        tab = self._tab
        buttons = [
            it
            for it in (menus.new(await menus.pressables(tab)) if self._trigger else [])
            if it.role in ("button", "submit") and it.chosen is None and it.title and it.enabled
            if not (tab.is_harmful(it) or tab.says("dismiss", it) or self._names.of(it.title))
        ]
        plain = [it for it in buttons if tab.data.says("confirm", it.title)]
        if found := plain or (buttons if by_place and len(buttons) <= 2 else []):
            await tab.press(found[-1])

    async def _cycle(self, wanted: str) -> Choice:
        assert self._trigger
        trigger, seen = self._trigger, [self._trigger.text]
        while now := menus.find_again(trigger, await menus.pressables(self._tab)):
            if wanted in (self._names.of(now.text), now.text):
                return Choice(now.text, seen[0])
            if now.text in seen:
                break
            seen.append(now.text)
            await self._tab.press(now)
            await menus.wait_until(self._tab, lambda it: all(one.text != seen[-1] for one in it))
        raise self._absence(seen, wanted)

    async def _refusal(self, chooser: Chooser, wanted: str, *, is_there: bool) -> Exception:
        offered = [it.title for it in chooser.rows if it.enabled]
        disabled = [it for it in chooser.rows if not it.enabled]
        if not disabled or (offered and not is_there):
            return self._absence(offered, wanted)
        hint = ""
        async for _ in self._tab.watch(
            seconds=tabs.REACTION_SECONDS, every=lambda: tabs.MOMENT_SECONDS
        ):
            if hint := await self._tab.run(_TOOLTIP, disabled[-1].key) or "":
                break
        shown = [self._trigger.text] if self._trigger and not offered else []
        return NotOffered(offered or shown, is_disabled=True, hint=hint)

    def _absence(self, labels: list[str], wanted: str, *, is_cut_short: bool = False) -> Exception:
        """Where a name is unknown, only the user can tell whether it is the wanted tier."""
        unknown = [it for it in labels if not self._names.of(it)]
        if unknown and not is_cut_short and wanted in self._names.order:
            return Missing(
                "picker", f"has no {wanted}, and these are unknown: {', '.join(unknown)}"
            )
        return NotOffered(labels, is_cut_short=is_cut_short)


def _group(chooser: Chooser) -> int | None:
    return chooser.rows[0].group if chooser.rows else None


def _chosen(chooser: Chooser | None) -> str | None:
    return next((it.title for it in chooser.rows if it.chosen), None) if chooser else None


def _reading(element: Element) -> object:
    return element.title, element.text, element.chosen, element.slider
