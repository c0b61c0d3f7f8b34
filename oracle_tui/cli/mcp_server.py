"""The declared tools, on the official MCP SDK. It takes a second to import."""

import asyncio
import itertools
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from oracle_tui.locations import prompt_text
from oracle_tui.tools import registry
from oracle_tui.tools.declare import Context, Tool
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
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _reporter(call: Call, reports: asyncio.TaskGroup) -> Callable[[str], None]:
    steps = itertools.count(1)

    def report(text: str) -> None:
        reports.create_task(call.session.report_progress(next(steps), message=text))

    return report
