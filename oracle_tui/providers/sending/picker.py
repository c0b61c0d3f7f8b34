"""Sets the model in a picker of any kind, and reads it back.

The send request has the last word on what was chosen.
"""

from typing import NamedTuple

from oracle_tui.providers.browser import tab as tabs
from oracle_tui.providers.browser.tab import Element, Missing, Tab
from oracle_tui.providers.sending import menus
from oracle_tui.providers.sending.choosers import Chooser, slider_label
from oracle_tui.providers.sending.slider import SliderWalk
from oracle_tui.providers.sending.tier_names import TierNames
from oracle_tui.providers.sending.triggers import PickerMenu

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


class PickerChoice(NamedTuple):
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
        self._menu = PickerMenu(tab, self._names)
        self._left: Element | None = None
        """The element that showed the choice, as it was left."""

    @property
    def _trigger(self) -> Element | None:
        return self._menu.trigger

    async def choose(self, wanted: str, names: TierNames) -> PickerChoice:
        try:
            return await self._choose(wanted, names)
        except (NotOffered, Missing):
            if not (await self._tab.look("dialog"))["dialog"]:
                raise
        return await self._choose(wanted, names)  # A dialog had come in the way.

    async def _choose(self, wanted: str, names: TierNames) -> PickerChoice:
        chooser = await self._find(names, wanted)
        with self._tab.on_obstacles(None):  # The picker's own menu may be a dialog.
            try:
                if not chooser:
                    choice = await self._cycle(wanted)
                elif chooser.slider:
                    choice = await self._slide(chooser.slider, wanted)
                else:
                    choice = await self._pick_row(chooser, wanted)
            finally:
                now = await self._menu.close()
        sign = self._trigger or (chooser and (chooser.select or chooser.slider))
        chosen = [it for it in now if it.chosen and it.title == choice.label]
        self._left = menus.find_again(sign, now) if sign else next(iter(chosen), None)
        return choice

    def is_unchanged(self, pressables: list[Element]) -> bool:
        """Whether the page still shows what `choose` left."""
        left = self._left
        now = left and menus.find_again(left, pressables)
        return not left or bool(now and _reading(now) == _reading(left))

    async def offered(self, names: TierNames) -> list[str]:
        chooser = await self._glance(names)
        if chooser.slider:
            return [f"a slider, now at {slider_label(chooser.slider)}"]
        return [it.title for it in chooser.rows if it.enabled]

    async def current(self, names: TierNames) -> str | None:
        """The label of what is chosen."""
        return self._label_in(await self._glance(names))

    async def _find(self, names: TierNames, wanted: str | None = None) -> Chooser | None:
        self._names, self._menu, self._left = names, PickerMenu(self._tab, names, wanted), None
        return await self._menu.find()

    async def _glance(self, names: TierNames) -> Chooser:
        chooser = await self._find(names)
        with self._tab.on_obstacles(None):
            await self._menu.close()
        return chooser or Chooser([])

    def _label_in(self, chooser: Chooser) -> str | None:
        if chooser.slider:
            return slider_label(chooser.slider)
        shown = self._trigger.text if self._trigger else ""
        return self._names.shown_in(shown, [it.title for it in chooser.rows]) or _chosen(chooser)

    async def _reopen_slider(self) -> Element | None:
        chooser = await self._menu.open()
        return chooser.slider if chooser else None

    async def _slide(self, slider: Element, wanted: str) -> PickerChoice:
        names, walk = self._names, SliderWalk(self._tab, slider, self._reopen_slider)
        before, order = walk.label, names.order
        now = names.of(before)
        is_below = now in order and wanted in order and order.index(wanted) < order.index(now)
        if await walk.seek(lambda it: wanted in (names.of(it), it), upwards=not is_below):
            await self._confirm()
            return PickerChoice(walk.label, before)
        values = sorted(walk.labels)
        labels = [walk.labels[it] or f"position {n}" for n, it in enumerate(values, 1)]
        guess = names.locate(labels, wanted)
        await walk.go_to(values[guess.position] if guess else walk.start)
        if not guess:
            is_next = wanted in names.usual and names.usual.index(wanted) == len(labels)
            raise self._absence(labels, wanted, is_cut_short=is_next and not walk.has_locked_stop)
        await self._confirm()
        return PickerChoice(
            labels[guess.position], labels[values.index(walk.start)], guess.is_doubtful
        )

    async def _pick_row(self, chooser: Chooser, wanted: str) -> PickerChoice:
        names, labels = self._names, [it.title for it in chooser.rows]
        shown = self._trigger.text if self._trigger else ""
        before = self._label_in(chooser)
        guess = names.locate(labels, wanted) if any(it.enabled for it in chooser.rows) else None
        if not guess and names.of(shown) == wanted:
            return PickerChoice(shown, shown)  # The one tier that a spent account has left.
        if not guess or not chooser.rows[guess.position].enabled:
            raise await self._refusal(chooser, wanted, is_there=bool(guess))
        label = labels[guess.position]
        for second_way in (False, True):
            if await self._take(chooser, label, second_way=second_way):
                return PickerChoice(label, before, guess.is_doubtful)
            chooser = await self._menu.open() or chooser
        raise NotOffered([it for it in labels if it != label])

    async def _take(self, chooser: Chooser, label: str, *, second_way: bool) -> bool:
        """Choose a row. False only if the picker then plainly shows another."""
        tab, trigger, labels = self._tab, self._trigger, [it.title for it in chooser.rows]
        row = next((it for it in chooser.rows if it.title == label), None)

        def reading(now: list[Element]) -> str | None:
            closed = trigger and menus.find_again(trigger, now)
            shown = closed and self._names.shown_in(closed.text, labels)
            return shown or _chosen(self._menu.chooser_in(now))

        if row and chooser.select:
            await tab.run(_SELECT, {"key": chooser.select.key, "index": row.key})
        elif row and (trigger or not row.chosen):
            await tab.press(row, second_way=second_way)
        now = await menus.wait_until(tab, lambda it: reading(it) == label, 3 * tabs.MOMENT_SECONDS)
        if menus.new(now):
            await self._confirm(by_place=second_way)
            now = await menus.pressables(tab)
        if reading(now) != label:
            now = await menus.wait_until(tab, lambda it: reading(it) in (label, None))
        return reading(await self._menu.close(now)) in (label, None)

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

    async def _cycle(self, wanted: str) -> PickerChoice:
        assert self._trigger
        trigger, seen = self._trigger, [self._trigger.text]
        while now := menus.find_again(trigger, await menus.pressables(self._tab)):
            if wanted in (self._names.of(now.text), now.text):
                return PickerChoice(now.text, seen[0])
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


def _chosen(chooser: Chooser | None) -> str | None:
    return next((it.title for it in chooser.rows if it.chosen), None) if chooser else None


def _reading(element: Element) -> object:
    return element.title, element.text, element.chosen, element.slider
