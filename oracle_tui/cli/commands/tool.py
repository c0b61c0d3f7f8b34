"""Call one of the agent's tools, and print what the agent would get, as JSON."""

import asyncio
import json
import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from oracle_tui.cli.output import print_json, tell
from oracle_tui.errors import OracleError
from oracle_tui.project import find_project
from oracle_tui.text import size
from oracle_tui.tools.declare import LARGEST_ARGUMENTS, Context
from oracle_tui.tools.registry import call_tool


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("name", metavar="NAME", help="such as oracle_read or oo_status")
    add("arguments", metavar="JSON", nargs="?", default="{}", help="an object; - reads stdin")


def run(args: Namespace) -> int:
    arguments = _parse(_piped() if args.arguments == "-" else args.arguments)
    context = Context(find_project(), progress=tell, confirm=_ask_terminal)
    result = asyncio.run(call_tool(args.name, context, arguments))
    print_json(result.to_json())
    return int(result.is_error)


def _piped() -> bytes:
    text = sys.stdin.buffer.read(LARGEST_ARGUMENTS + 1)
    if len(text) > LARGEST_ARGUMENTS:
        raise OracleError(
            "usage",
            f"The arguments are larger than {size(LARGEST_ARGUMENTS)}.",
            "Put the bulk in a file of the project, and refer to it.",
        )
    return text


def _parse(text: str | bytes) -> dict[str, Any]:
    try:
        arguments = json.loads(text)
        if not isinstance(arguments, dict):
            raise ValueError("it is another kind of value")
    except (ValueError, RecursionError) as error:
        raise OracleError(
            "usage",
            f"The arguments must be one JSON object: {error}.",
            """Quote them for the shell, as in '{"jobId": "1a2b"}'.""",
        ) from error
    return arguments


async def _ask_terminal(title: str, message: str) -> bool | None:
    """Only a terminal counts as a person; an agent could answer on a pipe."""
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return None
    tell(f"{message}\n\n{title} [y/N]")
    return sys.stdin.readline().strip().lower() in ("y", "yes")
