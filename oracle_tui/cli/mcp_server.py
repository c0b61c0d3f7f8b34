"""The declared tools, on the official MCP SDK. It takes a second to import."""

import asyncio
import itertools
import os
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any, cast

from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from oracle_tui.errors import OracleError
from oracle_tui.locations import prompt_text
from oracle_tui.pi.messages import Json
from oracle_tui.text import size
from oracle_tui.tools import registry
from oracle_tui.tools.declare import LARGEST_ARGUMENTS, Context, Result, Tool
from oracle_tui.version import VERSION

Call = ServerRequestContext[Any, Any]

HEARTBEAT_SECONDS = 10
MARGIN_SECONDS = 10
USUAL_LIMIT_SECONDS = 60
# Codex asks for progress, yet ends a call after a fixed time.
FIXED_LIMITS = {"codex-mcp-client": 300}
CONTINUE = types.Tool(
    name="continue_call",
    description="Wait on for a call that answered that it is still running.",
    input_schema={"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]},
    annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=False),
)


class RunningCall:
    """A tool call, which can outlast the request that started it."""

    def __init__(self, name: str, arguments: Json, project: Path, wait_seconds: float) -> None:
        self.id = os.urandom(4).hex()
        self._news: asyncio.Queue[str | None] = asyncio.Queue()
        self._latest = "Working…"
        context = Context(project, progress=self._news.put_nowait, wait_seconds=wait_seconds)
        self.task = asyncio.create_task(registry.call_tool(name, context, arguments))
        self.task.add_done_callback(lambda _: self._news.put_nowait(None))

    async def follow(self, call: Call, seconds: float) -> Result | None:
        """Report progress, and repeat it when there is none, so that the client goes on waiting."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                for step in itertools.count(1):
                    with suppress(TimeoutError):
                        news = await asyncio.wait_for(self._news.get(), HEARTBEAT_SECONDS)
                        if news is None:
                            break
                        self._latest = news
                    await call.session.report_progress(step, message=self._latest)
        return self.task.result() if self.task.done() else None

    @property
    def interim_result(self) -> Result:
        text = f'{self._latest}\nIt is still running. Call {CONTINUE.name} with id "{self.id}".'
        return Result(text, {"callId": self.id})


async def serve(project: Path, limit_seconds: float | None) -> None:
    """`limit_seconds` is how long the client waits for one call, where the user has said."""
    unfinished: dict[str, RunningCall] = {}

    async def list_tools(call: Call, params: Any) -> types.ListToolsResult:
        tools = registry.declared(Tool, registry.features_on(project)).values()
        return types.ListToolsResult(tools=[*map(_listed, tools), CONTINUE])

    async def result_of(call: Call, name: str, arguments: Json) -> Result:
        seconds = max(1, (limit_seconds or _limit_of_client(call)) - MARGIN_SECONDS)
        if name != CONTINUE.name:
            running = RunningCall(name, arguments, project, wait_seconds=seconds * 0.95)
        elif (wanted := str(arguments.get("id"))) in unfinished:
            running = unfinished.pop(wanted)
        else:
            return Result.failure(OracleError("call_not_found", "No call with this id is running."))
        try:
            result = await running.follow(call, seconds)
        except asyncio.CancelledError:
            running.task.cancel()
            raise
        if result is None:
            unfinished[running.id] = running
        return result or running.interim_result

    async def call_tool(call: Call, params: types.CallToolRequestParams) -> types.CallToolResult:
        result = await result_of(call, params.name, params.arguments or {})
        # Some clients show structured content in place of the text, so the details go in `_meta`.
        document = result.to_json()
        return types.CallToolResult.model_validate(
            {
                "content": document["content"],
                "isError": result.is_error,
                "_meta": {"details": document["details"]},
            }
        )

    server = Server(
        "oracle-tui",
        version=VERSION,
        instructions=prompt_text("mcp"),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    try:
        async with stdio_server(stdin=cast(Any, _bounded_lines())) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())
    except* OracleError as errors:
        raise errors.exceptions[0] from None


async def _bounded_lines() -> AsyncIterator[str]:
    """stdin's lines. One that is too long has no id to reply to, so it ends the connection."""
    with os.fdopen(os.dup(0), "rb") as stdin:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # Keep it from child processes.
        while line := await asyncio.to_thread(stdin.readline, LARGEST_ARGUMENTS + 1):
            if len(line) > LARGEST_ARGUMENTS:
                raise OracleError(
                    "message_too_large",
                    f"An MCP message is larger than {size(LARGEST_ARGUMENTS)}.",
                    "Reconnect, and put the bulk in a file of the project.",
                )
            yield line.decode(errors="replace")


def _listed(tool: Tool) -> types.Tool:
    spec = tool.spec
    annotations = types.ToolAnnotations.model_validate(tool.annotations)
    return types.Tool(input_schema=spec.pop("parameters"), annotations=annotations, **spec)


def _limit_of_client(call: Call) -> float:
    """How long it will wait. One that asks for progress waits for as long as there is some."""
    client = call.session.client_params
    if client and client.client_info.name in FIXED_LIMITS:
        return FIXED_LIMITS[client.client_info.name]
    asks_for_progress = "progressToken" in ((call.params or {}).get("_meta") or {})
    return timedelta(hours=6).total_seconds() if asks_for_progress else USUAL_LIMIT_SECONDS
