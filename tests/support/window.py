"""The real window, driven by keys, and ways to see what it shows."""

import re
from contextlib import asynccontextmanager

from oracle_tui.config_files import load_config
from oracle_tui.ui.app import OracleApp
from oracle_tui.ui.terminal_input import InputParser
from tests.support.waiting import until

SIZES = [(60, 24), (80, 24), (140, 40)]


def make_app(project, session=None, **options):
    return OracleApp(project, load_config(project), session, **options)


@asynccontextmanager
async def window(project, size=(100, 30), **options):
    """Yields the pilot of a running window; `pilot.app` is the app."""
    async with make_app(project, **options).run_test(size=size, notifications=True) as pilot:
        press = pilot.press

        async def press_until_delivered(*keys):
            await press(*keys)
            await until(lambda: pilot.app.type_ahead.is_idle)

        pilot.press = press_until_delivered
        yield pilot


def type_at_once(pilot, text):
    """Keys as the terminal delivers one write: with no pause for the window to act."""
    for key in InputParser().feed(text):
        pilot.app.post_message(key)


def screen_text(pilot):
    """All that is on the screen, as plain lines."""
    return "\n".join(strip.text for strip in pilot.app.screen._compositor.render_strips())


async def sees(pilot, *texts, absent=()):
    """Wait until the screen shows every one of `texts`, and none of `absent`."""

    def is_shown():
        shown = screen_text(pilot)
        return all(text in shown for text in texts) and not any(text in shown for text in absent)

    try:
        await until(is_shown, timeout=30)
    except TimeoutError:
        raise AssertionError(f"wanted {texts}, without {absent}:\n{screen_text(pilot)}") from None


def toasts(pilot):
    return [notification.message for notification in pilot.app._notifications]


def screenshot(app):
    """The screen as an SVG that loads no fonts."""
    svg = re.sub(r"@font-face \{.*?\}", "", app.export_screenshot(simplify=True), flags=re.DOTALL)
    return svg.replace("Fira Code,", "Menlo, DejaVu Sans Mono, Consolas,")
