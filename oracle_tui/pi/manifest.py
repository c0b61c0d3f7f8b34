"""What the bridge is told: how to start the host, and what to register with pi."""

from typing import Any

from msgspec import Struct

from oracle_tui import locations

BRIDGE = locations.PACKAGE / "pi" / "bridge"
GUARDED_TOOLS = ("bash", "edit", "write")
# The host hears of these events, and pi does not wait for it. A feature can also `Host.hook` one.
EVENTS = (
    *("agent_start", "agent_settled", "turn_start", "message_end"),
    *("tool_execution_start", "tool_execution_end"),
    *("model_select", "session_tree", "session_info_changed"),
)
# Events can carry the whole conversation, so only these of their fields cross to Python.
EVENT_FIELDS = (
    *("type", "aborted", "message", "prompt", "outcome", "toolResults"),
    *("toolCallId", "toolName", "args", "input", "result", "isError"),
)
CARD_ENTRY = "oracle-tui-card"
CARD_MESSAGES = ("oracle-job-wakeup", "oracle-advisor")


class BridgeManifest(Struct, kw_only=True, rename="camel"):
    host: tuple[str, ...] = (*locations.PYTHON, "oracle_tui.host")
    tools: list[dict[str, Any]] = []
    commands: list[dict[str, Any]] = []
    resources: dict[str, list[str]] = {}
    events: tuple[str, ...] = EVENTS
    event_fields: tuple[str, ...] = EVENT_FIELDS
    card_entry: str = CARD_ENTRY
    card_messages: tuple[str, ...] = CARD_MESSAGES
    guarded: tuple[str, ...] = ()
    """pi's tools that wait for the guard's verdict."""

    caller: str | None = None
    """The socket of whoever started this pi, which then has no wake-ups and no advisor."""
    borrowed_tools: list[dict[str, Any]] = []
    """Tools that the caller runs."""
    borrows_rewriting: bool = False
    """Whether the caller sees each model request before it is sent."""

    sources: dict[str, str] = {}
    """The files that this was made from, with their times of change."""
    refresh: tuple[str, ...] = ()
    """The command that makes it anew."""
