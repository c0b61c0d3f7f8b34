"""What the bridge can do inside pi, typed."""

from collections.abc import Callable, Sequence
from typing import Any, Literal
from uuid import uuid4

import msgspec
from msgspec import Struct

from oracle_tui.errors import OracleError
from oracle_tui.pi.manifest import CARD_ENTRY
from oracle_tui.pi.messages import FAILED_STOPS, Card, Json, text_of, tool_failure
from oracle_tui.rpc import Peer
from oracle_tui.text import printable

OnDelta = Callable[[str, str], None]
"""Takes the kind (`text`, `thinking` or `toolcall`) and the new characters."""

# These keep a side call off the main agent's server-side thread and its WebSocket.
STREAM_OPTIONS = {"disableContinuation": True, "transport": "sse"}
SEARCH_TOOLS = ("grep", "find", "ls")
DEFAULT_TIMEOUT_MS = 300_000
NO_TIMEOUT_MS = 2**31 - 1


class _FromPi(Struct, rename="camel", frozen=True):
    pass


class State(_FromPi, frozen=True):
    pid: int
    cwd: str
    mode: Literal["tui", "rpc", "json", "print"]
    session_id: str
    thinking_level: str
    idle: bool
    session_file: str | None = None
    name: str | None = None
    model: str | None = None

    @property
    def is_attended(self) -> bool:
        """Whether dialogs reach someone, and pi outlives the current prompt."""
        return self.mode in ("tui", "rpc")


class PiModel(_FromPi, frozen=True):
    name: str
    """`provider/id`"""
    input: list[str] = []
    reasoning: bool = False
    context_window: int = 0
    max_tokens: int = 0
    cost: Json = {}
    """Dollars per million tokens: `input`, `output`, `cacheRead`, `cacheWrite`."""


class Snapshot(_FromPi, frozen=True):
    """The main agent's context at one moment. It stays inside pi until it is released."""

    id: str
    session_id: str
    thinking_level: str
    tools: list[str]
    tail: list[Json]
    """The last assistant message and all after it, without image data."""
    running: dict[str, Json]
    """The result so far of each unfinished tool call that has one, by the call's id."""
    model: str | None = None


class ToolAllowance(_FromPi, frozen=True):
    """What the session allows its own agent at this moment."""

    tools: list[Json]
    """Every tool that the user has not excluded, whether it is active or not."""
    active: list[str]
    replaced: list[str]
    """The tools that other extensions provide, such as a sandboxed `bash`."""
    gates_tools: bool
    """Whether another extension checks tool calls or their results."""
    rewrites_requests: bool

    @property
    def lendable(self) -> dict[str, Json]:
        """The tools that another agent may use, by name.

        pi leaves `grep`, `find` and `ls` inactive by default. They add nothing to an unchecked
        shell, but they would get around rules that were written for `read` and `bash`.
        """
        basics = {"read", "bash"}
        is_unchecked = not self.gates_tools and basics.isdisjoint(self.replaced)
        implied = SEARCH_TOOLS if is_unchecked and basics.issubset(self.active) else ()
        return {it["name"]: it for it in self.tools if it["name"] in (*self.active, *implied)}


class ModelReply(_FromPi, frozen=True):
    message: Json
    retryable: bool
    overflowed: bool = False
    """The context was too long for the model."""

    @property
    def text(self) -> str:
        return text_of(self.message)

    @property
    def error(self) -> str | None:
        """A provider's failure is a reply too."""
        if self.message["stopReason"] in FAILED_STOPS:
            return self.message.get("errorMessage") or "The model call failed."
        return None

    @property
    def cost_usd(self) -> float:
        return float(self.message["usage"]["cost"]["total"])


class Pi:
    """Cancelling a call cancels it inside pi: the request is closed, the dialog goes away."""

    def __init__(self, peer: Peer) -> None:
        self._peer = peer

    async def state(self) -> State:
        return msgspec.convert(await self._call("state"), State)

    async def models(self) -> list[PiModel]:
        """The models that pi has credentials for."""
        return msgspec.convert(await self._call("models"), list[PiModel])

    async def branch(self, last: int = 0) -> list[Json]:
        """The session's entries on the active branch, without image data. 0 means all."""
        return list(await self._call("branch", last=last))

    async def custom_entries(self, custom_type: str) -> list[Json]:
        """The details of each custom message of this type, on any branch."""
        return list(await self._call("customEntries", customType=custom_type))

    def load_provider(self) -> None:
        """Make the first call to the current model start sooner. Nothing is sent."""
        self._notify("loadProvider")

    async def snapshot(self) -> Snapshot:
        return msgspec.convert(await self._call("snapshot", id=uuid4().hex), Snapshot)

    def release(self, snapshot: Snapshot) -> None:
        self._notify("release", id=snapshot.id)

    async def continue_from(
        self, snapshot: Snapshot, messages: Sequence[Json], on_delta: OnDelta | None = None
    ) -> ModelReply:
        """One model call that repeats the main agent's request and appends `messages`."""
        request = {"snapshot": snapshot.id, "messages": messages}
        options = {"sessionId": snapshot.session_id}
        return await self._stream(request, snapshot.thinking_level, options, on_delta)

    async def complete(
        self,
        model: str | None,
        system_prompt: str,
        messages: Sequence[Json],
        on_delta: OnDelta | None = None,
        *,
        thinking_level: str = "off",
        options: Json | None = None,
    ) -> ModelReply:
        """One model call on a context of its own. `options` are pi's, such as `maxTokens`."""
        request = {"fresh": {"model": model, "systemPrompt": system_prompt}, "messages": messages}
        options = {"sessionId": str(uuid4()), **(options or {})}
        return await self._stream(request, thinking_level, options, on_delta)

    async def allowance(self) -> ToolAllowance:
        return msgspec.convert(await self._call("allowance"), ToolAllowance)

    async def run_tool(self, name: str, arguments: Json, *, command_prefix: str = "") -> Json:
        """Run a tool as the main agent would, but outside the session: `{content, isError}`.

        `command_prefix` is put before a shell command once the extensions have allowed it.
        """
        if name not in (await self.allowance()).lendable:
            return tool_failure(f"{name} is not available: this pi session does not allow it.")
        try:
            params = {"name": name, "args": arguments, "commandPrefix": command_prefix}
            return dict(await self._call("runTool", **params))
        except OracleError as error:
            if not self._peer.is_open:
                raise
            return tool_failure(error.message)

    async def rewrite_context(self, messages: Sequence[Json]) -> list[Json]:
        """`messages` as the session's other extensions would let them reach a model."""
        return list(await self._call("rewriteContext", messages=messages))

    async def rewrite_payload(self, payload: Json) -> Json:
        """Like `rewrite_context`, for the body of a request in its provider's format."""
        return dict(await self._call("rewritePayload", payload=payload))

    async def send_message(
        self, message: Json, *, trigger_turn: bool = False, only_if_idle: bool = False
    ) -> bool:
        """Add a `custom_message`. False if pi was busy and `only_if_idle` held it back."""
        options = {"triggerTurn": trigger_turn, "deliverAs": "followUp"}
        return await self._send("sendMessage", message, options, only_if_idle)

    async def send_user_message(self, text: str, *, only_if_idle: bool = False) -> bool:
        """Prompt the agent: now, or when it is done with what it is doing."""
        return await self._send("sendUserMessage", text, {"deliverAs": "followUp"}, only_if_idle)

    async def append_usage(self, kind: str, message: Json) -> None:
        """Count the model call that gave `message` in pi's totals."""
        spent = {key: message[key] for key in ("provider", "model", "usage")}
        await self._call("appendUsage", kind=kind, **spent)

    async def abort(self) -> bool:
        """Stop the agent. False if it was idle, or someone else had stopped it already."""
        return bool(await self._call("abort"))

    async def confirm(self, title: str, message: str) -> bool:
        return bool(await self._call("confirm", title=printable(title), message=printable(message)))

    async def wait_for_escape(self, hint: str) -> None:
        """Show `hint` above pi's editor until Esc is pressed in the editor."""
        await self._call("waitForEscape", hint=hint)

    async def lend_terminal(self, command: Sequence[str]) -> None:
        """Run `command` on pi's terminal, to its end, while pi works on."""
        await self._call("lendTerminal", command=command)

    def notify(self, text: str, level: Literal["info", "warning", "error"] = "info") -> None:
        self._notify("ui", method="notify", args=[printable(text), level])

    def show_card(self, card: Card) -> None:
        """Add to the transcript of pi's terminal what no model is to see."""
        self._notify("appendEntry", customType=CARD_ENTRY, data=card)

    def set_status(self, key: str, text: str | None) -> None:
        """Set or clear one item of pi's footer."""
        self._notify("ui", method="setStatus", args=[key, printable(text)] if text else [key])

    def paste_into_editor(self, text: str) -> None:
        self._notify("ui", method="pasteToEditor", args=[printable(text)])

    def print(self, text: str) -> None:
        self._notify("print", text=f"{printable(text)}\n")

    def set_hooks(self, names: Sequence[str]) -> None:
        self._notify("hooks", names=names)

    async def _stream(
        self, request: Json, thinking_level: str, options: Json, on_delta: OnDelta | None
    ) -> ModelReply:
        """pi applies its settings only to the main agent's calls, so they are repeated here."""

        def on_update(event: Json) -> None:
            if on_delta:
                on_delta(event["type"].removesuffix("_delta"), event["delta"])

        settings = await self._call("settings")
        defaults = STREAM_OPTIONS | {"timeoutMs": _timeout_ms(settings)}
        if thinking_level != "off":
            defaults["reasoning"] = thinking_level
        if budgets := settings.get("thinkingBudgets"):
            defaults["thinkingBudgets"] = budgets
        blocks_images = (settings.get("images") or {}).get("blockImages")
        params = request | {"options": defaults | options, "blockImages": blocks_images}
        return msgspec.convert(await self._peer.call("stream", params, on_update), ModelReply)

    async def _send(self, method: str, message: Any, options: Json, only_if_idle: bool) -> bool:
        params = {"method": method, "message": message, "options": options}
        return bool(await self._call("send", **params, onlyIfIdle=only_if_idle))

    async def _call(self, primitive: str, /, **params: Any) -> Any:
        return await self._peer.call(primitive, params)

    def _notify(self, primitive: str, /, **params: Any) -> None:
        self._peer.notify(primitive, params)


def _timeout_ms(settings: Json) -> int:
    """The time limit that pi's settings give the main agent's requests."""
    match settings:
        case {"retry": {"provider": {"timeoutMs": int(limit)}}}:
            return limit
        case {"httpIdleTimeoutMs": 0 | "disabled"}:
            return NO_TIMEOUT_MS
        case {"httpIdleTimeoutMs": int(limit)}:
            return limit
    return DEFAULT_TIMEOUT_MS
