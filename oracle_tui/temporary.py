"""Temporary folders that do not pile up when their processes are killed."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from oracle_tui.files import is_locked, locked, private_dir

PREFIX = "oracle-tmp-"
CONTENT = "held"  # Made only once its folder is locked, so a new folder never looks abandoned.


@contextmanager
def temporary_folder(parent: str | None = None) -> Iterator[Path]:
    """An empty, private folder. Those that dead processes left beside it are removed."""
    for content in Path(parent or tempfile.gettempdir()).glob(f"{PREFIX}*/{CONTENT}"):
        with suppress(OSError):
            if not is_locked(content.parent):
                shutil.rmtree(content.parent)
    with (
        tempfile.TemporaryDirectory(prefix=PREFIX, dir=parent, ignore_cleanup_errors=True) as name,
        locked(Path(name)),
    ):
        yield private_dir(Path(name, CONTENT))
