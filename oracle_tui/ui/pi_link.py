"""The window's link to the host of one live pi session."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from pathlib import Path
from typing import Any

from textual.app import App
from textual.signal import Signal

from oracle_tui import rpc
from oracle_tui.errors import OracleError
from oracle_tui.pi import hosts
from oracle_tui.watching import watch_folders

RECONNECT_SECONDS = 0.1
"""A host that has closed its link stays listed for a moment."""


class PiLink:
    def __init__(
        self,
        app: App[Any],
        project: Path,
        session_file: Path | None,
        pid: int | None,
        key: Callable[[str], str],
    ) -> None:
        """`key` gives the key of an action, for advice."""
        self.pid = pid
        """Of the pi to follow. None until there is just one, or the user has chosen."""
        self.session_file = session_file
        """The attached pi's, else the last one's, else the one that `--session` named."""
        self.peer: rpc.Peer | None = None
        """None while no pi is attached."""
        self.activity: hosts.Activity | None = None
        self.candidates: list[hosts.LiveHost] = []
        """The sessions to choose from, while none is attached."""
        self.handlers: dict[str, Callable[[rpc.Request], Awaitable[Any]]] = {
            "activity": self._on_activity
        }
        """What the host may call on this window. Entries can be added at any time."""
        self.changed: Signal[None] = Signal(app, "pi")
        """Published when a pi is attached or leaves, and when its activity changes."""
        self._app, self._project, self._key = app, project, key
        self._named_session = session_file

    async def call(self, method: str, params: Any = None) -> Any:
        return await self.require_peer().call(method, params)

    async def focus(self) -> bool:
        """Bring pi's pane to the front. True if it is this window that hides it."""
        with suppress(OracleError):
            return bool(await self.call("focus_pi"))
        return False

    def require_peer(self) -> rpc.Peer:
        if self.peer is None:
            raise self.why_unattached()
        return self.peer

    def why_unattached(self) -> OracleError:
        choose = f"Choose one with {self._key('window.choose_pi')}."
        return OracleError(
            "pi_not_attached",
            "This window is attached to no pi session.",
            choose if self.candidates else "Start `pi` here, after `oracle-tui install`.",
        )

    async def stay_attached(self) -> None:
        """Follow one pi through its changes of session, and find another when it quits."""
        while True:
            self.pid = self.pid or await self._wait_for_single_pi()
            try:
                host = await hosts.host_of(self.pid)
            except OracleError:
                self.pid = None
                continue
            with suppress(OracleError):
                await self._attach(host)
            await asyncio.sleep(RECONNECT_SECONDS)

    async def _wait_for_single_pi(self) -> int:
        async with aclosing(watch_folders(hosts.hosts_dir())) as batches:
            async for _ in batches:
                had_choice = len(self.candidates) > 1
                self.candidates = hosts.matching_hosts(self._project, self._named_session)
                if len(self.candidates) == 1:
                    break
                if self.candidates and not had_choice:
                    key = self._key("window.choose_pi")
                    self._app.notify(f"Several pi sessions are running here. {key} chooses one.")
                self.changed.publish(None)
        return self.candidates[0].pid

    async def _attach(self, host: hosts.LiveHost) -> None:
        peer = await host.connect(self.handlers)
        try:
            self.peer, self.candidates = peer, []
            self.session_file = Path(host.session_file) if host.session_file else None
            self.activity = await hosts.attach_window(peer)
            self.changed.publish(None)
            await peer.wait_closed()
        finally:
            peer.close()
            if self.peer is peer:
                self.peer = self.activity = None
                self.changed.publish(None)

    async def _on_activity(self, request: rpc.Request) -> None:
        self.activity = hosts.activity_from(request.params)
        self.changed.publish(None)
