"""The companion windows attached to this pi, and how to open one."""

import asyncio
import os
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

from oracle_tui import locations, rpc
from oracle_tui.config_files import load_config
from oracle_tui.errors import OracleError
from oracle_tui.pi.hosts import Activity
from oracle_tui.pi.messages import Json
from oracle_tui.pi.primitives import Pi, State
from oracle_tui.pi.terminals import Pane, current_pane, current_terminal
from oracle_tui.project import find_project

PANE_TIMEOUT_SECONDS = 10
# A new pane starts with its terminal's environment, not with pi's.
INHERITED_VARIABLES = ("PATH", "VISUAL", "EDITOR", "DISPLAY", "WAYLAND_DISPLAY", "ORACLE_TUI_PI")


class Windows:
    def __init__(self, pi: Pi, session: State) -> None:
        self.activity = Activity("idle", session.model, session.name)
        self._pi = pi
        self._session = session
        self._panes: dict[rpc.Peer, Pane] = {}
        self._has_attached = asyncio.Event()
        self._opening = asyncio.Lock()
        self._terminal_loan: asyncio.Task[None] | None = None
        """Runs for as long as a window has pi's own terminal."""

    @property
    def attached(self) -> list[rpc.Peer]:
        """Oldest first."""
        self._panes = {peer: pane for peer, pane in self._panes.items() if peer.is_open}
        return list(self._panes)

    @property
    def covering_pi(self) -> rpc.Peer | None:
        """The window that has pi's own terminal, and so hides pi's dialogs."""
        is_lent = self._terminal_loan and not self._terminal_loan.done()
        return self.attached[-1] if is_lent and self.attached else None

    async def attach(self, request: rpc.Request) -> Activity:
        self._panes[request.peer] = request.params["place"]
        self._has_attached.set()
        self._pi.load_provider()  # A side question may be next.
        return self.activity

    def push(self, method: str, params: Any = None) -> None:
        """Notify every attached window."""
        for peer in self.attached:
            peer.notify(method, params)

    async def show(self, method: str | None = None, params: Json | None = None) -> None:
        """Open a window or focus the newest, and send it this notification, if any.

        The notification's `opened` says whether the window was opened for it.
        """
        async with self._opening:
            was_open = bool(self.attached)
            if not was_open:
                await self._open()
        if not self.attached:
            return
        window = self.attached[-1]
        if method:
            window.notify(method, {**(params or {}), "opened": not was_open})
        if was_open:  # Last, since macOS can hold this up with a request for permission.
            await self._focus(self._panes[window])

    async def focus_pi(self, request: rpc.Request) -> bool:
        """Bring pi's pane to the front. True if the window that asks has to close for that."""
        if request.peer is self.covering_pi:
            return True
        terminal = current_terminal()
        if terminal and terminal.focus_command(self._panes.get(request.peer, {})):
            await _succeeds(terminal.focus_command(current_pane(), side="left"))
        return False

    async def _focus(self, pane: Pane) -> None:
        terminal = current_terminal()
        command = terminal.focus_command(pane) if terminal else []
        if not self.covering_pi and not (command and await _succeeds(command)):
            self._pi.notify("The oracle-tui window is already open.")

    async def _open(self) -> None:
        if self._session.mode != "tui":
            raise OracleError(
                "terminal_required",
                "This pi has no terminal in which to open the window.",
                "Run `oracle-tui` in a terminal; it finds this session.",
            )
        folder = Path(self._session.cwd)
        load_config(find_project(folder))  # The window would fail on it, with nobody to see why.
        self._has_attached.clear()
        if terminal := current_terminal():
            command = terminal.split_command(self._command(), folder)
            failure = asyncio.create_task(_wait_for_failure(command))
            if await self._wait_for_window(failure, PANE_TIMEOUT_SECONDS):
                return
        self._terminal_loan = asyncio.create_task(self._pi.lend_terminal(self._command()))
        if not await self._wait_for_window(asyncio.shield(self._terminal_loan)):
            raise OracleError(
                "window_failed",
                "The window closed before it reached this pi.",
                "Run `oracle-tui` in a terminal to see why.",
            )

    async def _wait_for_window(
        self, failure: asyncio.Future[Any], timeout: float | None = None
    ) -> bool:
        """Whether a window attaches before `failure` ends."""
        outcomes = [asyncio.create_task(self._has_attached.wait()), failure]
        try:
            await asyncio.wait(outcomes, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for outcome in outcomes:
                outcome.cancel()
        return self._has_attached.is_set()

    def _command(self) -> list[str]:
        environment = {
            name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ
        } | {
            "PI_CODING_AGENT_DIR": str(locations.agent_dir()),
            "PI_ORACLE_STATE_DIR": str(locations.state_dir()),
            "PI_ORACLE_JOBS_DIR": str(locations.jobs_dir()),
        }
        settings = [f"{name}={value}" for name, value in environment.items()]
        window = (*locations.PYTHON, "oracle_tui", "window", "--pi", str(self._session.pid))
        return ["/usr/bin/env", *settings, *window]


async def _succeeds(command: list[str]) -> bool:
    with suppress(OSError):
        process = await asyncio.create_subprocess_exec(*command, stdout=DEVNULL, stderr=DEVNULL)
        return await process.wait() == 0
    return False


async def _wait_for_failure(command: list[str]) -> None:
    """Returns only if `command` fails. Success proves nothing: tmux accepts any program."""
    if await _succeeds(command):
        await asyncio.Future()
