"""Which jobs changed, for any number of jobs, from one watched folder."""

from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress

from oracle_tui.files import private_dir
from oracle_tui.jobs.store import JobStore
from oracle_tui.watching import watch_folders


async def changes(store: JobStore) -> AsyncGenerator[set[str], None]:
    """The ids of jobs that were created, changed, logged to, marked or deleted.

    An empty set, which the first one is, means: read the whole store, and nothing is missed.
    """
    while True:
        folder = private_dir(store.changes).resolve()
        with suppress(FileNotFoundError):
            async with aclosing(watch_folders(folder, folder.parent)) as batches:
                async for paths in batches:
                    if paths & {folder, folder.parent}:
                        break  # Removed or moved, so this watch would hear nothing more.
                    ids = {path.name for path in paths if path.parent == folder}
                    if ids or not paths:
                        yield ids
