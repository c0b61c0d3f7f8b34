"""The side agent with no live pi: it runs in this process, on a headless pi."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

from oracle_tui import rpc
from oracle_tui.errors import OracleError
from oracle_tui.pi.helper import headless_pi
from oracle_tui.pi.primitives import Pi
from oracle_tui.pi.sessions import saved_sessions
from oracle_tui.side.agent import SideAgent
from oracle_tui.side.client import SideClient
from oracle_tui.side.main_agent import MainAgent
from oracle_tui.side.server import side_handlers


def newest_session(project: Path) -> Path:
    if sessions := saved_sessions(project):
        return sessions[0]
    raise OracleError(
        "session_not_found",
        "No pi is running in this project, and it has no saved session.",
        "Start `pi` here, or name a session with `--session FILE`.",
    )


@asynccontextmanager
async def on_saved_session(project: Path, session: Path) -> AsyncIterator[SideClient]:
    """The user's extensions load too, since their gates and redactions must hold here as well."""
    async with headless_pi(project, session, extensions=True) as bridge:
        state = await Pi(bridge).state()
        agent = SideAgent(Pi(bridge), Path(state.cwd), MainAgent("saved"))
        with closing(await _serve(agent, bridge)) as peer:
            yield SideClient(peer)


async def _serve(agent: SideAgent, bridge: rpc.Peer) -> rpc.Peer:
    """A link to `agent` like a host's, which also closes when pi goes."""
    client, server = [
        await asyncio.open_unix_connection(sock=end, limit=rpc.LONGEST_LINE)
        for end in socket.socketpair()
    ]
    serving = rpc.Peer(*server, side_handlers(agent))
    asyncio.create_task(bridge.wait_closed()).add_done_callback(lambda _: serving.close())
    return rpc.Peer(*client, {})
