"""The program that Textual runs: it starts the window, and opens the shared dialogs."""

import gc
from collections.abc import Sequence
from functools import partial
from importlib import import_module

from textual.screen import Screen

from oracle_tui.ui import themes
from oracle_tui.ui.dialogs.confirm import Confirm
from oracle_tui.ui.dialogs.picker import ChoiceDialog
from oracle_tui.ui.main_screen import MainScreen
from oracle_tui.ui.terminal_input import use_input_parser
from oracle_tui.ui.window import ERROR_SECONDS, STYLES, WIDE, Choice, Result, Window
from oracle_tui.ui.workers import foreground

OBJECTS_PER_COLLECTION = 10_000
"""At Python's own rate, full collections come often enough to delay keys."""
PRELOADED = {"oracle_tui.ui.asking.dialog": 0.5, "oracle_tui.ui.side.overlay": 1}
"""Imported so many seconds after the first paint, so that their first key is as quick as any."""


class OracleApp(Window):
    TITLE = "oracle-tui"
    CSS_PATH = STYLES / "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]  # noqa: RUF012

    def on_load(self) -> None:
        use_input_parser()
        self.animation_level = "none"
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        chosen = themes.named(self.config.window.theme, self.available_themes)
        self.theme = chosen or themes.DARK.name

    def get_default_screen(self) -> Screen[None]:
        return MainScreen(classes=self.width_class)

    def on_mount(self) -> None:
        theme = self.config.window.theme
        if not themes.named(theme, self.available_themes):
            advice = f"There is no theme {theme!r}. {self.key('window.theme')} lists them."
            self._warn_of_setting("window.theme", advice)
        if self.config.keys:
            from oracle_tui.ui.keymap import read_keymap

            self.user_keys, problems = read_keymap(self.config.keys)
            self.set_keymap(self.user_keys)
            for problem in problems:
                self._warn_of_setting("keys", problem)

    def _warn_of_setting(self, name: str, problem: str) -> None:
        self.notify(problem, title=f"Config: {name}", severity="warning", timeout=ERROR_SECONDS)

    def on_ready(self) -> None:
        # What start-up made lives until exit. Leaving it out keeps each collection short.
        if not gc.isenabled():
            gc.freeze()
            gc.set_threshold(OBJECTS_PER_COLLECTION)
            gc.enable()
        for module, seconds in PRELOADED.items():
            self.set_timer(seconds, partial(import_module, module))

    async def confirm(self, title: str, text: str = "", yes: str = "yes") -> bool:
        return bool(await self.ask(Confirm(title, text, yes)))

    async def choose(
        self, title: str, choices: Sequence[Choice[Result]], effect: str = ""
    ) -> Result | None:
        return await self.ask(ChoiceDialog(title, choices, effect))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "save_copy" or bool(self.clipboard)

    @foreground
    async def action_save_copy(self) -> None:
        from oracle_tui.ui.dialogs.entry import save_to_file

        await save_to_file(self, self.clipboard)

    def action_help_quit(self) -> None:
        self.notify("ctrl+q quits. Running jobs carry on.")

    def action_help(self) -> None:
        from oracle_tui.ui.dialogs.help import Help

        self.push_screen(Help(self.screen))

    @foreground
    async def action_palette(self) -> None:
        from oracle_tui.ui.dialogs.help import palette

        if action := await self.choose("Actions", palette(self.screen)):
            self.call_later(action.run)
