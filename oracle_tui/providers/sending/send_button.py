"""Finds Send: the button that comes to life once there is something to send, or else a key."""

from typing import NamedTuple

from oracle_tui.providers.browser.tab import Element, Snapshot, Tab
from oracle_tui.providers.sending import menus

LIKELY = 4.0
"""The score from which a button is pressed before any key is tried."""
NEAR_PIXELS = 150
KEYS = ("Enter", "ControlOrMeta+Enter")


class Press(NamedTuple):
    """One way to send: a button, or a key in the editor."""

    button: Element | None = None
    key: str = ""
    second_way: bool = False


class SendButton:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._idle: list[Element] = []

    async def note_idle(self) -> None:
        """Look at the page while the composer is empty."""
        self._idle = await menus.pressables(self._tab)

    def is_ready(self, snapshot: Snapshot) -> bool:
        """False while what looks most like Send is disabled."""
        ranked = self.ranked(snapshot)
        best = [it for score, it in ranked if score >= max(LIKELY, ranked[0][0] - 1)]
        return not best or any(it.enabled for it in best)

    def ranked(self, snapshot: Snapshot) -> list[tuple[float, Element]]:
        near = [it for it in snapshot["pressable"] if self._may_be_send(it)]
        last = min(reversed(near), key=lambda it: it.from_corner, default=None)
        scored = [(self._score(it) + 1.5 * (it is last), it) for it in near]
        scored += [(100.0, it) for it in snapshot["send"]]
        return sorted((it for it in scored if it[0] >= 1.5), key=lambda it: -it[0])

    def ways(self, snapshot: Snapshot) -> list[Press]:
        """Best first. Where no button stands out, a key is the safer try."""
        ranked = [it for it in self.ranked(snapshot) if it[1].enabled]
        scores = [*(score for score, _ in ranked), 0, 0]
        buttons = [it for score, it in ranked if score >= LIKELY or it is ranked[0][1]][:2]
        presses = [
            Press(it, second_way=way != self._tab.recalls("send, second way", it))
            for it in buttons
            for way in (False, True)
        ]
        keys = [Press(key=it) for it in KEYS]
        learned = self._tab.learned.get("send key", str)
        keys.sort(key=lambda it: it.key != learned)
        if learned or scores[0] < LIKELY or scores[0] - scores[1] < 1:
            return [*keys, *presses]
        return [*presses[:2], *keys, *presses[2:]]

    async def press(self, way: Press) -> None:
        if way.button:
            await self._tab.press(way.button, second_way=way.second_way)
        elif editor := await self._tab.current("editor"):
            await self._tab.type_key(editor, way.key)

    def remember(self, way: Press) -> None:
        self._tab.learned.put("send key", way.key or None)
        if way.button:
            self._tab.remember("send", way.button.remembered)
            self._tab.remember("send, second way", *[way.button.remembered][: way.second_way])

    async def learn_stop(self, before: Snapshot) -> None:
        """Just after a send, the button that is new in Send's corner is Stop."""
        seen = {it.remembered for it in (*self._idle, *before["pressable"])}
        slot = await self._tab.current("stop_slot", -1)
        if slot and self._idle and slot.remembered not in seen:
            self._tab.remember("stop", slot.remembered)

    def _may_be_send(self, element: Element) -> bool:
        tab = self._tab
        if tab.is_harmful(element) or element.place == "chip":
            return False
        if tab.recalls("send", element) and (element.name or element.text):
            return True
        is_other = any(tab.says(kind, element) for kind in ("voice", "dismiss", "attach", "stop"))
        is_near = element.place == "page" and element.from_corner < NEAR_PIXELS
        is_near = is_near and (self._has_woken(element) or tab.says("send", element))
        acts = not (element.opens or element.options or element.slider) and element.chosen is None
        return (
            acts
            and (element.place == "composer" or is_near)
            and (tab.says("send", element) or not is_other)
        )

    def _has_woken(self, element: Element) -> bool:
        was_live = any(it.remembered == element.remembered and it.enabled for it in self._idle)
        return bool(self._idle) and not was_live

    def _score(self, element: Element) -> float:
        tab = self._tab
        is_repainted = all((it.key, it.look) != (element.key, element.look) for it in self._idle)
        return (
            6 * tab.recalls("send", element)
            + (4 if self._has_woken(element) else 2 * (bool(self._idle) and is_repainted))
            + 3 * tab.says("send", element)
            + 2 * (element.role == "submit")
            + element.is_filled
        )
