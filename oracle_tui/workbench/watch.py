"""Watches a workbench for changes, even one whose folders do not exist yet."""

from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from pathlib import Path

from oracle_tui.watching import watch_folders
from oracle_tui.workbench.folder import ARTIFACTS, MEMORY, PROPOSALS, Workbench


async def changes(bench: Workbench, *others: Path) -> AsyncGenerator[None, None]:
    """Yields once the watch is on, then at each change in the workbench or the other folders."""
    inside = [bench.root / name for name in (MEMORY, ARTIFACTS, PROPOSALS)]
    wanted = [bench.project, bench.root, *inside, *(other.resolve() for other in others)]
    while True:
        folders = [folder for folder in wanted if folder.is_dir()]
        # A folder that comes or goes, even while the watch is being set up, needs a new watch.
        with suppress(FileNotFoundError):
            async with aclosing(watch_folders(*folders)) as batches:
                async for paths in batches:
                    if paths.intersection(wanted) or folders != list(filter(Path.is_dir, wanted)):
                        break
                    # The project's own folder is watched only to see `.ouroboros` appear.
                    if not paths or any(path.parent != bench.project for path in paths):
                        yield
