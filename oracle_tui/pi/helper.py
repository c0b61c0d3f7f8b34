"""A pi that we start ourselves: a subagent's, or a headless one that stands in for a live one."""

import asyncio
import json
import os
import signal
from asyncio import FIRST_COMPLETED
from asyncio.subprocess import Process
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any

import msgspec

from oracle_tui import environment, locations, rpc
from oracle_tui.errors import OracleError
from oracle_tui.pi.manifest import BRIDGE, BridgeManifest
from oracle_tui.pi.sessions import copy_session
from oracle_tui.temporary import temporary_folder
from oracle_tui.text import one_line

START_TIMEOUT_SECONDS = 60
EXIT_WAIT_SECONDS = 5


def pi_command() -> list[str]:
    """The pi that started this process, else the one on the PATH."""
    # A single-file build of pi names a script that exists only inside itself.
    parts = json.loads(environment.variables().get("ORACLE_TUI_PI", "[]"))
    if existing := [part for part in parts if Path(part).exists()]:
        return existing
    if found := environment.which("pi"):
        return [found]
    raise OracleError(
        "pi_missing",
        "pi is not on the PATH.",
        "Install it: `npm install -g @earendil-works/pi-coding-agent`.",
    )


@asynccontextmanager
async def helper_command(
    manifest: BridgeManifest, handlers: rpc.Handlers, *, extensions: bool
) -> AsyncIterator[tuple[list[str], asyncio.Future[rpc.Peer]]]:
    """The start of a command for a pi that calls `handlers`, and its link once it has started.

    That pi exits when the link closes. `extensions` loads the user's other extensions too.
    """
    socket = locations.socket_path(f"helper-{os.urandom(6).hex()}")
    link: asyncio.Future[rpc.Peer] = asyncio.get_running_loop().create_future()
    # At once, so that it is not left behind if this process is killed.
    link.add_done_callback(lambda _: socket.unlink(missing_ok=True))
    manifest = msgspec.structs.replace(manifest, caller=str(socket))
    command = [
        *pi_command(),
        *("--no-mcp", *(() if extensions else ("--no-extensions",))),
        *("--extension", str(BRIDGE / "helper.js")),
        *("--oracle-tui-manifest", msgspec.json.encode(manifest).decode()),
    ]
    with closing(await rpc.listen(socket, handlers, link.set_result)):
        try:
            yield command, link
        finally:
            socket.unlink(missing_ok=True)


@asynccontextmanager
async def headless_pi(
    project: Path,
    session: Path | None = None,
    *,
    extensions: bool = False,
    manifest: BridgeManifest | None = None,
) -> AsyncIterator[rpc.Peer]:
    """A link for `Pi(peer)`, to a pi on a copy of `session` or on none at all."""
    async with AsyncExitStack() as stack:
        options = ["--no-session"]
        if session:
            copy = copy_session(session, stack.enter_context(temporary_folder()), project)
            options = ["--session", str(copy)]
        command, link = await stack.enter_async_context(
            helper_command(manifest or BridgeManifest(), {}, extensions=extensions)
        )
        process = await asyncio.create_subprocess_exec(
            *(*command, "--mode", "rpc", *options),
            cwd=project,
            env=environment.variables(),
            stdin=PIPE,
            stdout=DEVNULL,
            stderr=PIPE,
            start_new_session=True,
        )
        stack.push_async_callback(end_helper, process, link)
        yield await _wait_for_link(process, link)


async def end_helper(process: Process, link: asyncio.Future[rpc.Peer]) -> None:
    """Let a pi that we started stop its tools and exit, then end whatever it has left running."""
    try:
        if link.done():
            link.result().close()
            with suppress(TimeoutError):
                await asyncio.wait_for(process.wait(), EXIT_WAIT_SECONDS)
    finally:
        # macOS refuses to signal a group in which only zombies are left.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    await process.wait()


async def _wait_for_link(process: Process, link: asyncio.Future[rpc.Peer]) -> rpc.Peer:
    assert process.stderr
    stderr = asyncio.create_task(process.stderr.read())
    outcomes: list[asyncio.Future[Any]] = [link, stderr]
    await asyncio.wait(outcomes, timeout=START_TIMEOUT_SECONDS, return_when=FIRST_COMPLETED)
    if link.done():
        return link.result()
    cause = stderr.result().decode(errors="replace") if stderr.done() else ""
    raise OracleError(
        "pi_failed",
        f"pi did not start: {one_line(cause, 300) or 'it gave no reason'}",
        "Check that `pi` runs here, and that it is version 1.1 or later.",
    )
