"""Serve the agent's tools for this project to any MCP client, over stdio."""

import asyncio
import signal
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec

from oracle_tui.errors import OracleError
from oracle_tui.project import find_project


def configure(parser: ArgumentParser) -> None:
    """It has no arguments of its own."""


def run(args: Namespace) -> int:
    if not find_spec("mcp"):
        raise OracleError(
            "mcp_missing",
            "The MCP SDK is not installed.",
            "Install oracle-tui with its extra, as in `pipx install '.[mcp]'`.",
        )
    from oracle_tui.cli.mcp_server import serve

    # A thread waits on stdin, so an orderly exit would hang until the client's next message.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    asyncio.run(serve(find_project()))
    return 0
