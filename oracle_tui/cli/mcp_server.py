"""The declared tools, on the official MCP SDK. It takes a second to import."""

import asyncio
import itertools
import os
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Any, cast

from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from oracle_tui.errors import OracleError
from oracle_tui.locations import prompt_text
from oracle_tui.text import size
from oracle_tui.tools import registry
from oracle_tui.tools.declare import LARGEST_ARGUMENTS, Context, Tool
from oracle_tui.version import VERSION

Call = ServerRequestContext[Any, Any]


async def serve(project: Path) -> None:
    async def list_tools(call: Call, params: Any) -> types.ListToolsResult:
        tools = registry.declared(Tool, registry.features_on(project))
        specs = [tool.spec for tool in tools.values()]
        return types.ListToolsResult(
            tools=[types.Tool(input_schema=spec.pop("parameters"), **spec) for spec in specs]
        )

    async def call_tool(call: Call, params: types.CallToolRequestParams) -> types.CallToolResult:
        async with asyncio.TaskGroup() as reports:
            context = Context(project, progress=_reporter(call, reports))
            result = await registry.call_tool(params.name, context, params.arguments or {})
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


def _reporter(call: Call, reports: asyncio.TaskGroup) -> Callable[[str], None]:
    steps = itertools.count(1)

    def report(text: str) -> None:
        reports.create_task(call.session.report_progress(next(steps), message=text))

    return report
