"""Temporary folders that do not pile up when their processes are killed."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from oracle_tui.files import is_locked, locked, private_dir

PREFIX = "oracle-tmp-"
CONTENT = "held"  # Made only once its folder is locked, so a new folder never looks abandoned.
LOCKED_WITHIN_SECONDS = 30  # Or else its process died just before that, or while removing it.


@contextmanager
def temporary_folder(parent: str | None = None) -> Iterator[Path]:
    """An empty, private folder. Those that dead processes left beside it are removed."""
    for other in Path(parent or tempfile.gettempdir()).glob(f"{PREFIX}????????"):
        with suppress(OSError):
            is_old = time.time() - other.stat().st_mtime > LOCKED_WITHIN_SECONDS
            if ((other / CONTENT).exists() or is_old) and other.is_dir() and not is_locked(other):
                shutil.rmtree(other)
    with (
        tempfile.TemporaryDirectory(prefix=PREFIX, dir=parent, ignore_cleanup_errors=True) as name,
        locked(Path(name)),
    ):
        yield private_dir(Path(name, CONTENT))
