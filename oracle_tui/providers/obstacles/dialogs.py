"""Closes an announcement without agreeing to anything, in whatever language it is."""

from oracle_tui.providers.browser import tab as tabs
from oracle_tui.providers.browser.tab import Element, Snapshot, Tab

CONTROLS = ("dialog", "dialog_close", "pressable")
MOST_PRESSES = 8
"""Enough for a short tour, or for one announcement after another."""

_PRESS_BESIDE = "(page) => page.layers().overEditor && page.press(page.layers().overEditor, 0.01)"


async def dismiss(tab: Tab) -> bool:
    """Whether the page is now free of dialogs."""
    tried: set[tuple[str, object]] = set()
    snapshot = await tab.look(*CONTROLS)
    for _ in range(MOST_PRESSES):
        text = _text(snapshot)
        if any(tab.data.says(kind, text) for kind in ("consent", "throttled", "blocked")):
            return False
        plain, doubtful = ways_out(tab, snapshot)
        ways: list[Element | str] = [*plain, "Escape", "beside", *doubtful]
        untried = [it for it in ways if (text, _identity(it)) not in tried]
        if not (snapshot["dialog"] and untried):
            break
        tried.add((text, _identity(way := untried[0])))
        seconds = 3 * tabs.MOMENT_SECONDS
        if isinstance(way, Element):
            await tab.press(way)
            seconds = tabs.REACTION_SECONDS
        elif way == "Escape":
            await tab.page.keyboard.press(way)
        else:
            await tab.run(_PRESS_BESIDE)
        async for snapshot in tab.watch(*CONTROLS, seconds=seconds):
            if not snapshot["dialog"] or _text(snapshot) != text:
                break
        if not snapshot["dialog"] and way in doubtful and isinstance(way, Element):
            tab.remember("dialog", way.remembered)
    return not snapshot["dialog"]


def ways_out(tab: Tab, snapshot: Snapshot) -> tuple[list[Element], list[Element]]:
    """The dialog's buttons that plainly close it, and those that are only tried after Escape."""
    own = [it for it in snapshot["pressable"] if it.place == "dialog" and it.chosen is None]
    buttons = [it for it in own if it.enabled and not it.opens and not tab.is_harmful(it)]
    plain = [it for it in buttons if tab.says("dismiss", it)]
    icons = [it for it in buttons if not it.text and not it.is_filled]
    icons = icons if len(icons) == 1 else []
    noted = [it for it in buttons if tab.data.says("acknowledge", it.label)]
    quiet = [it for it in buttons if it.text and not it.is_filled and it not in noted]
    offers = [it for it in own if tab.is_harmful(it)]
    prose = _text(snapshot)
    for button in own:
        prose = prose.replace(button.text, "")
    if tab.data.says("harmful", prose) or any(it.asks for it in snapshot["dialog"]):
        # Here, "Got it" or "Continue" may agree to something.
        declines = quiet if any(it.is_filled for it in offers) else []
        return [*snapshot["dialog_close"], *plain], [*icons, *declines[-1:]]
    taught = [it for it in buttons if tab.recalls("dialog", it)]
    # Beside an offer or a loud button, the quiet one declines.
    declines = quiet if offers or any(it.is_filled for it in own) else []
    return [*snapshot["dialog_close"], *plain, *taught], [*icons, *noted, *declines[-1:]]


def _text(snapshot: Snapshot) -> str:
    return " ".join(it.text for it in snapshot["dialog"])


def _identity(way: Element | str) -> object:
    return way.remembered if isinstance(way, Element) else way
