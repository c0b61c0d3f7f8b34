"""pi's saved sessions. They are only ever read."""

import json
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from oracle_tui import locations
from oracle_tui.config_files import read_json_object
from oracle_tui.errors import OracleError
from oracle_tui.project import find_project
from oracle_tui.text import size

LONGEST_HEADER = 64 * 1024
LARGEST_SESSION = 512 * 1024 * 1024  # pi needs about five times as much memory to open one.


def saved_sessions(project: Path) -> list[Path]:
    """The sessions that were started anywhere in `project`, most recently used first."""
    # pi names a folder `--<working directory>--`. A folder named otherwise can hold any session.
    prefix = "--" + re.sub(r"[/\\:]", "-", str(project).removeprefix("/"))
    folders = {*(locations.agent_dir() / "sessions").glob("*"), *_chosen_folders(project)}
    found = [
        path
        for folder in folders
        if folder.name.startswith(prefix) or not folder.name.startswith("--")
        for path in folder.glob("*.jsonl")
        if _started_in(path, project)
    ]
    return sorted(found, key=lambda path: path.stat().st_mtime, reverse=True)


def read_header(session: Path) -> dict[str, Any]:
    """The first line, with the session's `id` and `cwd`."""
    try:
        with session.open("rb") as file:
            header = json.loads(file.readline(LONGEST_HEADER))
    except OSError as error:
        raise _not_a_session(session, f"cannot be read: {error.strerror}") from error
    except (ValueError, RecursionError):
        header = None
    match header:
        case {"type": "session", "id": str(), "cwd": str()}:
            return dict(header)
    raise _not_a_session(session, "is not a pi session")


def copy_session(session: Path, folder: Path, project: Path) -> Path:
    """A copy for pi to open. pi refuses one whose folder is gone, so `project` stands in."""
    header = read_header(session)
    if session.stat().st_size > LARGEST_SESSION:
        raise OracleError(
            "session_too_large",
            f"{session} is larger than {size(LARGEST_SESSION)}.",
            "Open it in pi, and ask there with /ooc.",
        )
    if not Path(header["cwd"]).is_dir():
        header["cwd"] = str(project)
    copy = folder / session.name
    with session.open("rb") as original, copy.open("wb") as file:
        original.readline()
        file.write(json.dumps(header).encode() + b"\n")
        shutil.copyfileobj(original, file)
    return copy


def _started_in(session: Path, project: Path) -> bool:
    try:
        return find_project(Path(read_header(session)["cwd"])) == project
    except OracleError:
        return False


def _chosen_folders(project: Path) -> list[Path]:
    """Where the environment or pi's settings send sessions instead."""
    names = [os.environ.get("PI_CODING_AGENT_SESSION_DIR")]
    for settings in (project / ".pi", locations.agent_dir()):
        with suppress(OracleError):
            names.append(read_json_object(settings / "settings.json").get("sessionDir"))
    return [project / Path(name).expanduser() for name in names if name and isinstance(name, str)]


def _not_a_session(session: Path, cause: str) -> OracleError:
    return OracleError(
        "session_unreadable", f"{session} {cause}.", "`/session` in pi shows a session's file."
    )
