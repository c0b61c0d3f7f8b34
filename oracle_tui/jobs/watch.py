"""Which jobs changed, for any number of jobs, from one watched folder."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from oracle_tui.files import private_dir
from oracle_tui.jobs.store import JobStore
from oracle_tui.watching import watch_folders


async def changes(store: JobStore) -> AsyncGenerator[set[str], None]:
    """The ids of jobs that were created, changed, logged to, marked or deleted.

    The first set is empty: read the store then, and nothing is missed.
    """
    async with aclosing(watch_folders(private_dir(store.changes))) as batches:
        async for paths in batches:
            yield {path.name for path in paths}
