"""The window: what every tab and dialog shares."""

import asyncio
import gc
import logging
import subprocess
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TypeVar

from textual import events
from textual.app import App
from textual.geometry import Size
from textual.notifications import SeverityLevel
from textual.screen import Screen

from oracle_tui import locations
from oracle_tui.config import Config
from oracle_tui.errors import OracleError, explain
from oracle_tui.text import printable
from oracle_tui.ui import desktop, themes
from oracle_tui.ui.actions import DECLARED, key_label
from oracle_tui.ui.dialogs.confirm import Confirm
from oracle_tui.ui.dialogs.dialog import Dialog
from oracle_tui.ui.dialogs.picker import Choice, Picker
from oracle_tui.ui.main_screen import MainScreen
from oracle_tui.ui.pi_link import PiLink
from oracle_tui.ui.terminal_input import use_input_parser
from oracle_tui.ui.type_ahead import TypeAhead, Typed
from oracle_tui.ui.workers import background, foreground

Result = TypeVar("Result")
STYLES = locations.resource_dir("styles")
WIDE = 100
ERROR_SECONDS = 12
OBJECTS_PER_COLLECTION = 10_000
"""At Python's own rate, full collections come often enough to delay keys."""
NARROWEST = 24
"""A narrower terminal shows the left edge of this: Textual cannot wrap text into no columns."""
PRELOADED = {"oracle_tui.ui.jobs.commands.ask": 0.5, "oracle_tui.ui.side.overlay": 1}
"""Imported so many seconds after the first paint, so that their first key is as quick as any."""

logger = logging.getLogger(__name__)


class OracleApp(App[None]):
    TITLE = "oracle-tui"
    CSS_PATH = STYLES / "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]  # noqa: RUF012

    def __init__(
        self,
        project: Path,
        config: Config,
        session: Path | None = None,
        *,
        pi_pid: int | None = None,
        demo: bool = False,
    ) -> None:
        super().__init__()
        use_input_parser()
        self.project = project
        self.config = config
        self.is_demo = demo
        self.pi = PiLink(self, session, pi_pid)
        self.type_ahead = TypeAhead(self)
        self._user_keys: dict[str, str] = {}
        self.animation_level = "none"
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        self.theme = themes.named(config.window.theme, self.available_themes) or themes.DARK.name

    @property
    def width_class(self) -> str:
        """For a new screen, which Textual would otherwise first draw at neither width."""
        return "-wide" if self.size.width >= WIDE else "-narrow"

    def get_default_screen(self) -> Screen[None]:
        return MainScreen(classes=self.width_class)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Resize):
            event.size = Size(max(NARROWEST, event.size.width), event.size.height)
        if (
            isinstance(event, Typed)
            and not event.is_forwarded
            and self.type_ahead.holds_back(event)
        ):
            return
        await super().on_event(event)

    def on_mount(self) -> None:
        theme = self.config.window.theme
        if not themes.named(theme, self.available_themes):
            advice = f"There is no theme {theme!r}. {self.key('window.theme')} lists them."
            self._warn_of_setting("window.theme", advice)
        if self.config.keys:
            from oracle_tui.ui.keymap import read_keymap

            self._user_keys, problems = read_keymap(self.config.keys)
            self.set_keymap(self._user_keys)
            for problem in problems:
                self._warn_of_setting("keys", problem)

    def _warn_of_setting(self, name: str, problem: str) -> None:
        self.notify(problem, title=f"Config: {name}", severity="warning", timeout=ERROR_SECONDS)

    def on_ready(self) -> None:
        self.attach_to_pi()
        # What start-up made lives until exit. Leaving it out keeps each collection short.
        if not gc.isenabled():
            gc.freeze()
            gc.set_threshold(OBJECTS_PER_COLLECTION)
            gc.enable()
        for module, seconds in PRELOADED.items():
            self.set_timer(seconds, partial(import_module, module))

    def attach_to_pi(self) -> None:
        self.workers.cancel_group(self, "_stay_attached")
        self._stay_attached()

    @background
    async def _stay_attached(self) -> None:
        await self.pi.stay_attached()

    def use_sheet(self, name: str) -> None:
        """Load `styles/<name>.tcss`, so that start-up pays only for what is on the screen."""
        path = STYLES / f"{name}.tcss"
        if name and not self.stylesheet.has_source(str(path)):
            self.stylesheet.read(path)
            self.stylesheet.parse()

    def key(self, action_id: str) -> str:
        """The key of an action as the user has it, for a hint."""
        keys = self._user_keys.get(action_id) or DECLARED[action_id].key
        return key_label(keys.partition(",")[0])

    def notify(
        self,
        message: str,
        *,
        title: str = "",
        severity: SeverityLevel = "information",
        timeout: float | None = None,
        markup: bool = False,
    ) -> None:
        """Show a toast. Its text is never markup, whatever a widget passes on."""
        message, title = printable(message), printable(title)
        super().notify(message, title=title, severity=severity, timeout=timeout, markup=False)

    def show_error(self, error: BaseException) -> None:
        if not isinstance(error, OracleError | OSError):
            logger.error("Unexpected error in the window", exc_info=error)
        failure = explain(error)
        message = f"{failure.message}\n{failure.next_step}".strip()
        self.notify(message, severity="error", timeout=ERROR_SECONDS)

    async def ask(self, dialog: Dialog[Result]) -> Result | None:
        """Show a dialog and wait for its result. Call it from a `@foreground` method."""
        try:
            return await self.push_screen_wait(dialog)
        except asyncio.CancelledError:
            if self.is_running:  # The caller is gone, so its dialog goes too.
                dialog.dismiss()
            raise

    async def confirm(self, title: str, text: str = "", yes: str = "yes") -> bool:
        return bool(await self.ask(Confirm(title, text, yes)))

    async def choose(self, title: str, choices: Sequence[Choice[Result]]) -> Result | None:
        return await self.ask(Picker(title, choices))

    @background
    async def copy(self, text: str, what: str = "the text") -> None:
        text = printable(text)  # It is likely to be pasted into a terminal.
        self.copy_to_clipboard(text)
        if await asyncio.to_thread(desktop.copy_locally, text):
            self.notify(f"Copied {what}.", timeout=2)
        else:
            self.notify(
                f"Sent {what} to the terminal's clipboard.\n"
                f"Nothing to paste? {self.key('window.save_copy')} saves it to a file."
            )

    def edit(self, path: Path, line: int | None = None) -> None:
        """Lend the terminal to the user's editor until it exits."""
        command = desktop.editor_command(path, line)
        self.type_ahead.drop_waiting_keys()  # They were meant for the editor.
        with nullcontext() if self.is_headless else self.suspend():
            status = subprocess.call(command, shell=True, cwd=self.project)
        if status in desktop.CANNOT_RUN:
            raise OracleError("editor_missing", "No editor could be run.", "Set $EDITOR to yours.")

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
