"""One folder for the browser's temporary files, so that killed browsers do not pile them up."""

import os
import shutil
from pathlib import Path

from oracle_tui import locations
from oracle_tui.files import private_dir

LONGEST_PARENT = 40  # Chromium puts a socket two levels down, and a socket's path is short.


def new_scratch_folder() -> Path:
    """An empty folder. The last one goes: a link in the state folder remembers it."""
    link = private_dir(locations.state_dir()) / "browser-scratch"
    if link.is_symlink():
        shutil.rmtree(link.readlink(), ignore_errors=True)
        link.unlink()
    parent = os.environ.get("TMPDIR", "")
    is_usable = parent.startswith("/") and len(parent) <= LONGEST_PARENT and Path(parent).is_dir()
    folder = Path(parent if is_usable else "/tmp", f"oracle-{os.urandom(5).hex()}")
    link.symlink_to(folder)
    folder.mkdir(0o700)
    return folder
