"""The host process: a child of the bridge, which lives until its standard input closes."""

import asyncio
import logging
import os
from contextlib import AsyncExitStack

from oracle_tui import locations, rpc
from oracle_tui.files import private_dir
from oracle_tui.host.startup import bridge_handlers

CLEAN_UP_SECONDS = 4


async def _link_on_stdio(handlers: rpc.Handlers) -> rpc.Peer:
    """Take both streams for the link alone, out of reach of a stray print or a child process."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    loop = asyncio.get_running_loop()
    reader = asyncio.StreamReader(limit=rpc.LONGEST_LINE)
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), incoming)
    transport, protocol = await loop.connect_write_pipe(asyncio.Protocol, outgoing)
    return rpc.Peer(reader, asyncio.StreamWriter(transport, protocol, None, loop), handlers)


async def _serve() -> None:
    async with AsyncExitStack() as resources:
        bridge = await _link_on_stdio(bridge_handlers(resources))
        await bridge.wait_closed()
    if others := asyncio.all_tasks() - {asyncio.current_task()}:
        for task in others:
            if not task.cancelling():
                task.cancel()
        await asyncio.wait(others, timeout=CLEAN_UP_SECONDS)
    os._exit(0)  # A thread that is still packing must not keep the process alive.


log = logging.FileHandler(private_dir(locations.state_dir()) / "host.log", delay=True)
logging.basicConfig(handlers=[log], format="%(asctime)s %(process)d %(name)s: %(message)s")
asyncio.run(_serve())
