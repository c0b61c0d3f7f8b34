"""What the bridge is told: how to start the host, and what to register with pi."""

from typing import Any

from msgspec import Struct

from oracle_tui import locations

BRIDGE = locations.PACKAGE / "pi" / "bridge"
GUARDED_TOOLS = ("bash", "edit", "write")


class Manifest(Struct, kw_only=True):
    host: tuple[str, ...] = (*locations.PYTHON, "oracle_tui.host")
    tools: list[dict[str, Any]] = []
    commands: list[dict[str, Any]] = []
    resources: dict[str, list[str]] = {}
    guarded: tuple[str, ...] = ()
    """pi's tools that wait for the guard's verdict."""

    helper: bool = False
    """A pi that we started: no wake-ups, no advisor, and never listed as live."""
    caller: str | None = None
    """The socket at which a helper's host reports to whoever started it."""

    sources: dict[str, str] = {}
    """The files that this was made from, with their times of change."""
    refresh: tuple[str, ...] = ()
    """The command that makes it anew."""
