"""A pi that we start ourselves: a subagent's, or a headless one that stands in for a live one."""

import asyncio
import json
import os
import shutil
from asyncio import FIRST_COMPLETED
from asyncio.subprocess import Process
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any

import msgspec

from oracle_tui import locations, rpc
from oracle_tui.errors import OracleError
from oracle_tui.pi.manifest import BRIDGE, GUARDED_TOOLS, Manifest
from oracle_tui.pi.messages import Json
from oracle_tui.pi.sessions import copy_session
from oracle_tui.temporary import temporary_folder
from oracle_tui.text import one_line

START_TIMEOUT_SECONDS = 60


def pi_command() -> list[str]:
    """The pi that started this process, else the one on the PATH."""
    # A single-file build of pi names a script that exists only inside itself.
    parts = json.loads(os.environ.get("ORACLE_TUI_PI", "[]"))
    if existing := [part for part in parts if Path(part).exists()]:
        return existing
    if found := shutil.which("pi"):
        return [found]
    raise OracleError(
        "pi_missing",
        "pi is not on the PATH.",
        "Install it: `npm install -g @earendil-works/pi-coding-agent`.",
    )


def helper_command(*, guard: bool, tools: Sequence[Json], extensions: bool) -> list[str]:
    """pi with a bridge that offers only `tools` and the guard. Add the mode and the rest.

    `extensions` loads the user's other extensions too, which a model's provider can need.
    """
    manifest = Manifest(tools=list(tools), guarded=GUARDED_TOOLS if guard else (), helper=True)
    return _command(manifest, extensions)


def _command(manifest: Manifest, extensions: bool) -> list[str]:
    return [
        *pi_command(),
        *(() if extensions else ("--no-extensions",)),
        *("--extension", str(BRIDGE / "helper.js")),
        *("--oracle-tui-manifest", msgspec.json.encode(manifest).decode()),
    ]


@asynccontextmanager
async def headless_pi(
    project: Path, session: Path | None = None, *, extensions: bool = False
) -> AsyncIterator[rpc.Peer]:
    """A link for `Pi(peer)`, to a pi on a copy of `session` or on none at all."""
    socket = locations.socket_path(f"helper-{os.urandom(6).hex()}")
    command = [*_command(Manifest(caller=str(socket)), extensions), "--mode", "rpc"]
    connected: asyncio.Future[rpc.Peer] = asyncio.get_running_loop().create_future()
    async with AsyncExitStack() as stack:
        if session:
            copy = copy_session(session, stack.enter_context(temporary_folder()), project)
            command += ["--session", str(copy)]
        else:
            command += ["--no-session"]
        stack.callback(socket.unlink, missing_ok=True)
        stack.callback((await rpc.listen(socket, {}, connected.set_result)).close)
        process = await asyncio.create_subprocess_exec(
            *command, cwd=project, stdin=PIPE, stdout=DEVNULL, stderr=PIPE, start_new_session=True
        )
        stack.push_async_callback(_terminate, process)
        peer = stack.enter_context(closing(await _wait_for_link(process, connected)))
        socket.unlink()  # At once, so that it is not left behind if this process is killed.
        yield peer


async def _wait_for_link(process: Process, connected: asyncio.Future[rpc.Peer]) -> rpc.Peer:
    assert process.stderr
    stderr = asyncio.create_task(process.stderr.read())
    outcomes: list[asyncio.Future[Any]] = [connected, stderr]
    await asyncio.wait(outcomes, timeout=START_TIMEOUT_SECONDS, return_when=FIRST_COMPLETED)
    if connected.done():
        return connected.result()
    cause = stderr.result().decode(errors="replace") if stderr.done() else ""
    raise OracleError(
        "pi_failed",
        f"pi did not start: {one_line(cause, 300) or 'it gave no reason'}",
        "Check that `pi` runs here, and that it is version 1.1 or later.",
    )


async def _terminate(process: Process) -> None:
    with suppress(ProcessLookupError):
        process.terminate()
    await process.wait()
