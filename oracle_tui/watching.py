"""Learning of changed files, from the system where it has a watch to spare."""

import asyncio
import os
from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing, suppress
from pathlib import Path

POLL_SECONDS = 0.5


async def watch_folders(*folders: Path) -> AsyncGenerator[set[Path], None]:
    """Batches of changed paths in existing folders.

    An empty batch, which the first one is, says that a watch has begun: what is read from then
    on cannot miss a change.
    """
    try:
        async with aclosing(_system_watch(folders)) as batches:
            async for paths in batches:
                yield paths
    except FileNotFoundError:
        raise
    except (OSError, RuntimeError):  # Editors and containers often use up Linux's inotify limits.
        async for paths in _poll(folders):
            yield paths


async def _system_watch(folders: Iterable[Path]) -> AsyncGenerator[set[Path], None]:
    from watchfiles import awatch

    stop = asyncio.Event()
    watch = awatch(
        *folders,
        watch_filter=None,
        recursive=False,
        debounce=100,
        step=30,
        stop_event=stop,
        force_polling=False,  # On WSL it would poll, and miss a second change within one second.
    )
    batch = asyncio.ensure_future(anext(watch, set()))
    try:
        await asyncio.sleep(0)  # awatch sets up its watch before it first waits.
        if not batch.done():
            yield set()
        # Shielded, because a cancelled awatch lingers for seconds and a stopped one does not.
        while changes := await asyncio.shield(batch):
            yield {Path(path) for _, path in changes}
            batch = asyncio.ensure_future(anext(watch, set()))
    finally:
        stop.set()
        await asyncio.wait([batch])


async def _poll(folders: Iterable[Path]) -> AsyncGenerator[set[Path], None]:
    """Not awatch's own polling, which compares whole seconds."""
    before = _snapshot(folders)
    yield set()
    while True:
        after = await asyncio.to_thread(_snapshot, folders)
        await asyncio.sleep(POLL_SECONDS)  # Before the report: two quick changes can share a time.
        if changed := before ^ after:
            yield {Path(path) for path, _ in changed}
        before = after


def _snapshot(folders: Iterable[Path]) -> set[tuple[str, int]]:
    """Each entry's path, with a file's time of change or a folder's identity."""
    entries = set()
    for folder in folders:
        with suppress(OSError), os.scandir(folder) as listing:
            for entry in listing:
                status = entry.stat(follow_symlinks=False)
                entries.add((entry.path, status.st_ino if entry.is_dir() else status.st_mtime_ns))
    return entries
