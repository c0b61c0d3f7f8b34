"""Which project a folder belongs to."""

from pathlib import Path

from oracle_tui.errors import OracleError


def find_project(folder: Path | None = None) -> Path:
    """The git top level around `folder` (default: the working folder), else the folder itself."""
    try:
        start = (folder or Path.cwd()).resolve()
    except FileNotFoundError:
        raise OracleError(
            "working_folder_missing", "The working folder is gone.", "Change to another folder."
        ) from None
    return next((top for top in (start, *start.parents) if (top / ".git").exists()), start)
