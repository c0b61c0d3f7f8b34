"""ChatGPT's Work mode is another product, on another quota. A job never asks there."""

from itertools import groupby

from oracle_tui.providers.browser.tab import Element, Tab
from oracle_tui.providers.sending import menus


def is_work_model(model: str | None) -> bool:
    return bool(model and model.endswith("-wm"))


async def leave(tab: Tab, *, is_proven_on: bool) -> None:
    """Switch to Chat where the switch's words are known, or a stopped request was for Work."""
    for second_way in (False, True):
        snapshot = await anext(tab.watch("pressable"))
        if not (chat := _chat_button(tab, snapshot["pressable"], is_proven_on)):
            return
        await tab.press(chat, second_way=second_way)
        if is_proven_on:
            tab.remember("chat", chat.remembered)
        now = await menus.wait_until(tab, lambda it: not _chat_button(tab, it, False))
        if not _chat_button(tab, now, False):
            return


def _chat_button(tab: Tab, elements: list[Element], is_proven_on: bool) -> Element | None:
    """The half of a two-way switch that is off, if that half is Chat."""
    halves = [it for it in elements if it.chosen is not None and it.text]
    pairs = [list(group) for _, group in groupby(halves, lambda it: it.group)]
    switches = [sorted(it, key=lambda half: bool(half.chosen)) for it in pairs if len(it) == 2]
    switches = [
        it for it in switches if it[1].chosen and not (it[0].chosen or tab.is_harmful(it[0]))
    ]
    for off, on in switches:
        is_named = tab.data.says("work", on.text) or tab.data.says("chat", off.text)
        if is_named or (tab.recalls("chat", off) and not is_proven_on):
            return off
    return switches[0][0] if switches and is_proven_on else None
