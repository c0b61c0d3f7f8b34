"""Which project a folder belongs to."""

from pathlib import Path


def find_project(folder: Path | None = None) -> Path:
    """The git top level around `folder` (default: the working folder), else the folder itself."""
    start = (folder or Path.cwd()).resolve()
    return next((top for top in (start, *start.parents) if (top / ".git").exists()), start)
