"""Serve the agent's tools for this project to any MCP client, over stdio."""

import asyncio
import os
import signal
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from pathlib import Path

from oracle_tui.errors import OracleError
from oracle_tui.project import find_project


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--project", metavar="DIR", type=Path, help="the project (default: the working folder's)"
    )
    parser.add_argument(
        "--call-timeout",
        metavar="SECONDS",
        type=float,
        help="how long the client waits for one call (default: judged from the client)",
    )


def run(args: Namespace) -> int:
    if not find_spec("mcp"):
        raise OracleError(
            "mcp_missing",
            "The MCP SDK is not installed.",
            "Install oracle-tui with its extra, as in `pipx install '.[mcp]'`.",
        )
    if args.project:
        if not (folder := args.project.expanduser()).is_dir():
            raise OracleError("usage", f"{folder} is not a folder.", "Give the project's folder.")
        os.chdir(folder)
    from oracle_tui.cli.mcp_server import serve

    # A thread waits on stdin, so an orderly exit would hang until the client's next message.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    asyncio.run(serve(find_project(), args.call_timeout))
    return 0
