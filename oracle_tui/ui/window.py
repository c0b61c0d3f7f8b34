"""What every tab, dialog and widget may ask of the window. `app.OracleApp` completes it."""

import asyncio
import logging
import os
import re
import subprocess
import sys
from abc import abstractmethod
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

from textual import events
from textual.app import App
from textual.geometry import Size
from textual.notifications import SeverityLevel
from textual.screen import Screen
from textual.widget import Widget

from oracle_tui import locations
from oracle_tui.clipboard import copy_locally
from oracle_tui.config import Config
from oracle_tui.errors import OracleError, explain
from oracle_tui.text import one_line, printable
from oracle_tui.ui import desktop
from oracle_tui.ui.actions import DECLARED, key_label
from oracle_tui.ui.pi_link import PiLink
from oracle_tui.ui.terminal_input import as_shortcut
from oracle_tui.ui.type_ahead import TypeAhead, Typed

Result = TypeVar("Result")
STYLES = locations.resource_dir("styles")
WIDE = 100
NARROWEST = 24
"""A narrower terminal shows the left edge of this: Textual cannot wrap text into no columns."""
ERROR_SECONDS = 12
DELIBERATE_KEY = re.compile(r"(ctrl|alt|super)\+.+|f\d+")
"""The keys that no typed text contains."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Choice(Generic[Result]):
    """One row of `Window.choose`."""

    text: str
    value: Result
    detail: str = ""
    """Shown dimmed at the end of the row."""
    current: bool = False
    """Whether the cursor starts here."""


class Window(App[None]):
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
        self.project = project
        self.config = config
        self.is_demo = demo
        self.user_keys: dict[str, str] = {}
        self.pi = PiLink(self, project, session, pi_pid, self.key)
        self.type_ahead = TypeAhead(self)
        self._has_just_pasted = False
        self.is_deliberate = False
        """Whether the latest input was a click or a key that no typed text contains."""

    @property
    def width_class(self) -> str:
        """For a new screen, which Textual would otherwise first draw at neither width."""
        return "-wide" if self.size.width >= WIDE else "-narrow"

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Resize):
            event.size = Size(max(NARROWEST, event.size.width), event.size.height)
        elif isinstance(event, events.MouseDown):
            self.is_deliberate = True
        elif isinstance(event, Typed) and not event.is_forwarded:
            if self.type_ahead.holds_back(event):
                return
            if isinstance(event, events.Key) and self.screen_stack:  # Empty while it exits.
                event = as_shortcut(event, self.screen)
            key = event.key if isinstance(event, events.Key) else ""
            self.is_deliberate = bool(DELIBERATE_KEY.fullmatch(key))
            goes_to_pi, self._has_just_pasted = self._has_just_pasted and key == "escape", False
            if goes_to_pi:
                await self.back_to_pi()
                return
        await super().on_event(event)

    @abstractmethod
    async def confirm(self, title: str, text: str = "", yes: str = "yes") -> bool:
        """Ask a question to which only a deliberate key says yes."""

    async def confirm_if_typed(self, title: str, text: str = "", yes: str = "yes") -> bool:
        """The gate before anything that changes files or jobs, or spends quota.

        Words that were meant for pi can land in this window. So an action that was started by
        a letter, a space or Enter asks first, and one started by a chord or a click does not.
        """
        return self.is_deliberate or await self.confirm(title, text, yes)

    @abstractmethod
    async def choose(
        self, title: str, choices: Sequence[Choice[Result]], effect: str = ""
    ) -> Result | None:
        """Let the user pick one. With an `effect`, the choice passes `confirm_if_typed`."""

    async def ask(self, dialog: Screen[Result]) -> Result | None:
        """Show a dialog and wait for its result. Call it from a `@foreground` method."""
        self._drop_old_news()
        try:
            return await self.push_screen_wait(dialog)
        except asyncio.CancelledError:
            if self.is_running:  # The caller is gone, so its dialog goes too.
                dialog.dismiss()
            raise

    def use_sheet(self, name: str) -> None:
        """Load `styles/<name>.tcss`, so that start-up pays only for what is on the screen."""
        path = STYLES / f"{name}.tcss"
        if name and not self.stylesheet.has_source(str(path)):
            self.stylesheet.read(path)
            self.stylesheet.parse()

    def key(self, action_id: str) -> str:
        """The key of an action as the user has it, for a hint."""
        keys = self.user_keys.get(action_id) or DECLARED[action_id].key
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
        text = printable(f"{title}: {message}" if title else message)
        self._drop_old_news(text)
        super().notify(text, severity=severity, timeout=timeout, markup=False)

    def _drop_old_news(self, repeated: str = "") -> None:
        """Each toast takes rows from the screen, so only warnings and errors pile up."""
        for earlier in list(self._notifications):
            if earlier.severity == "information" or earlier.message == repeated:
                self._unnotify(earlier)

    def alert(self, text: str) -> None:
        """Ring the bell. Where the worker's own notification may not show, have the terminal's."""
        self.bell()
        is_needed = sys.platform == "darwin" or "SSH_CONNECTION" in os.environ
        if is_needed and not self.app_focus and self._driver:
            self._driver.write(f"\x1b]9;{one_line(text, 200)}\x1b\\")

    def show_error(self, error: BaseException) -> None:
        if not isinstance(error, OracleError | OSError):
            logger.error("Unexpected error in the window", exc_info=error)
        failure = explain(error)
        message = f"{failure.message}\n{failure.next_step}".strip()
        self.notify(message, severity="error", timeout=ERROR_SECONDS)

    def copy(self, text: str, what: str = "the text") -> None:
        text = printable(text)  # It is likely to be pasted into a terminal.
        self.copy_to_clipboard(text)
        self.run_worker(self._copy_locally(text, what))

    async def _copy_locally(self, text: str, what: str) -> None:
        if await asyncio.to_thread(copy_locally, text):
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

    def put_into_pi(self, text: str, what: str, escape_is_handled: bool = False) -> None:
        """Paste into pi's editor, unsent. If Esc is the next key, it goes there.

        The focus does not move by itself: the rest of a stray sentence would then send the text.
        """
        from oracle_tui.pi.primitives import Pi

        pi = Pi(self.pi.require_peer())
        pi.paste_into_editor(text)
        pi.paste_into_editor("\n\n")  # Apart, since pi folds a long paste into one marker.
        self._has_just_pasted = not escape_is_handled
        self.notify(f"{what} is in pi's editor, unsent. Esc goes there.")

    async def back_to_pi(self, *, closing: bool = False) -> None:
        """Give pi's pane the focus. A window that hides pi closes to do so."""
        self.type_ahead.drop_waiting_keys()  # They were meant for pi.
        if await self.pi.focus() or closing:
            self.exit()


class MainTab(Widget):
    """Imported and mounted when first shown; it then stays mounted, hidden behind the others."""

    SHEET: ClassVar[str] = ""
    """Its file in `styles/`, without the ending."""
    app: Window

    def __init__(self) -> None:
        super().__init__()
        self.app.use_sheet(self.SHEET)

    def enter(self) -> None:
        """Take the focus, each time that the tab is switched to."""
        if widgets := [widget for widget in self.query(Widget) if widget.focusable]:
            widgets[0].focus()
