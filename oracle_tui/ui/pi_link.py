"""The window's link to the host of one live pi session."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from textual.dom import DOMNode
from textual.signal import Signal

from oracle_tui import rpc
from oracle_tui.errors import OracleError


class PiLink:
    def __init__(self, owner: DOMNode, session_file: Path | None) -> None:
        self.session_file = session_file
        """The attached pi's, else the one that `--session` named."""
        self.peer: rpc.Peer | None = None
        """None while no pi is attached."""
        self.handlers: dict[str, Callable[[rpc.Request], Awaitable[Any]]] = {}
        """What the host may call on this window. Entries can be added at any time."""
        self.changed: Signal[None] = Signal(owner, "pi")
        """Published when a pi is attached or leaves, and when its activity changes."""

    async def call(
        self, method: str, params: Any = None, on_update: Callable[[Any], None] | None = None
    ) -> Any:
        if self.peer is None:
            raise OracleError(
                "pi_not_attached", "No pi is running in this project.", "Start `pi` there."
            )
        return await self.peer.call(method, params, on_update)
