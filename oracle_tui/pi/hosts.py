"""The live pi sessions: each host lists itself here, and windows and commands connect to it."""

import asyncio
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from oracle_tui import locations, rpc
from oracle_tui.errors import OracleError
from oracle_tui.files import is_locked, locked, private_dir, write_atomically
from oracle_tui.pi.terminals import current_pane

POLL_SECONDS = 0.1


class LiveHost(Struct, frozen=True, rename="camel"):
    pid: int
    """pi's own, which stays the same through `/new`, `/resume`, `/fork` and `/reload`."""
    project: str
    session_file: str | None
    socket: str
    started_at: datetime

    @property
    def asker(self) -> str:
        """How a job names the pi that asked."""
        return str(self.pid)

    async def connect(self, handlers: rpc.Handlers | None = None) -> rpc.Peer:
        """A link that serves the host's methods, and a few of pi's primitives for `Pi(peer)`."""
        try:
            return await rpc.connect(Path(self.socket), handlers)
        except OSError as error:
            raise rpc.Disconnected(
                "pi_gone", "That pi session has closed.", "Start pi, then try again."
            ) from error


class Activity(Struct, frozen=True, rename="camel"):
    """What a window shows of the pi that it is attached to."""

    doing: str
    """`idle`, `thinking` or `running bash`."""
    model: str | None
    name: str | None


def live_hosts(project: Path | None = None) -> list[LiveHost]:
    """The running pi sessions of one project, or of all, newest first."""
    hosts = []
    for path in hosts_dir().glob("*.json"):
        with suppress(OSError, msgspec.DecodeError):
            host = msgspec.json.decode(path.read_bytes(), type=LiveHost)
            if is_locked(path.with_suffix(".lock")):
                hosts.append(host)
            else:
                _unlist(path, host)
    wanted = [host for host in hosts if project is None or host.project == str(project)]
    return sorted(wanted, key=lambda host: host.started_at, reverse=True)


def matching_hosts(project: Path, session: Path | None) -> list[LiveHost]:
    """The pis that have `session` open. Without one, those of the project."""
    if session is None:
        return live_hosts(project)
    return [
        host
        for host in live_hosts()
        if host.session_file and Path(host.session_file).resolve() == session.resolve()
    ]


async def host_of(pid: int) -> LiveHost:
    """The host of this pi, waiting through a change of session or a restart."""
    while True:
        if host := next((host for host in live_hosts() if host.pid == pid), None):
            return host
        try:
            os.kill(pid, 0)
        except OSError as error:
            raise OracleError("pi_gone", "pi has quit.", "Start pi, then try again.") from error
        await asyncio.sleep(POLL_SECONDS)


async def attach_window(peer: rpc.Peer) -> Activity:
    """Make this link a window's: the host pushes to it, and focuses it rather than open another."""
    return activity_from(await peer.call("attach", {"place": current_pane()}))


def activity_from(params: dict[str, Any]) -> Activity:
    return msgspec.convert(params, Activity)


@contextmanager
def listed(host: LiveHost) -> Iterator[None]:
    """List `host` as live for as long as this process holds its lock."""
    path = hosts_dir() / f"{os.getpid()}.json"
    with locked(path.with_suffix(".lock")):
        try:
            write_atomically(path, msgspec.json.encode(host))
            yield
        finally:
            _unlist(path, host)


def hosts_dir() -> Path:
    """Changes whenever a session comes or goes."""
    return private_dir(locations.state_dir() / "hosts")


def _unlist(path: Path, host: LiveHost) -> None:
    for leftover in (path, path.with_suffix(".lock"), Path(host.socket)):
        leftover.unlink(missing_ok=True)
