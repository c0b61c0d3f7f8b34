"""Learning of changed files without polling them."""

import asyncio
from collections.abc import AsyncGenerator
from pathlib import Path


async def watch_folders(*folders: Path, recursive: bool = False) -> AsyncGenerator[set[Path], None]:
    """Batches of changed paths in existing folders.

    The first batch is empty and says that the watch is on: what is read from then on
    cannot miss a change.
    """
    from watchfiles import awatch

    stop = asyncio.Event()
    watch = awatch(
        *folders,
        watch_filter=None,
        recursive=recursive,
        debounce=100,
        step=30,
        stop_event=stop,
        force_polling=False,  # On WSL it would poll, and miss a second change within one second.
    )
    batch = asyncio.ensure_future(anext(watch, set()))
    try:
        await asyncio.sleep(0)  # awatch sets up its watch before it first waits.
        yield set()
        # Shielded, because a cancelled awatch lingers for seconds and a stopped one does not.
        while changes := await asyncio.shield(batch):
            yield {Path(path) for _, path in changes}
            batch = asyncio.ensure_future(anext(watch, set()))
    finally:
        stop.set()
        await asyncio.wait([batch])
