"""ChatGPT's Work mode is another product, on another quota. A job never asks there."""

from contextlib import suppress

from oracle_tui.providers.browser.tab import Missing, Snapshot, Tab

CONTROLS = ("mode", "editor")


def is_on(tab: Tab, snapshot: Snapshot) -> bool:
    is_named = any(tab.data.says("work", editor.label) for editor in snapshot["editor"])
    chat = _chat_button(tab, snapshot)
    is_pressed = chat is not None and snapshot["mode"][1 - chat].has("aria-pressed", "aria-checked")
    return is_named or is_pressed


async def leave(tab: Tab) -> None:
    async for snapshot in tab.watch(*CONTROLS, every=lambda: 0.5):
        if not is_on(tab, snapshot):
            return
        if (chat := _chat_button(tab, snapshot)) is not None:
            with suppress(Missing):  # A dialog may be in the way for a moment.
                await tab.click("mode", chat, seconds=2)
    raise Missing("mode", "did not switch from Work to Chat")


def _chat_button(tab: Tab, snapshot: Snapshot) -> int | None:
    """The switch is a pair of buttons. In an unknown language Chat is taken to come first."""
    labels = [button.text for button in snapshot["mode"]]
    if len(labels) != 2 or not all(labels):
        return None
    return int(labels[1] == "Chat" or tab.data.says("work", labels[0]))
