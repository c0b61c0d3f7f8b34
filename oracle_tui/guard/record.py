"""The newest blocked commands of each project, kept in the state folder for the window."""

import os
from datetime import datetime
from hashlib import sha256
from pathlib import Path

import msgspec

from oracle_tui import locations
from oracle_tui.files import locked, private_dir, write_atomically
from oracle_tui.text import now, printable

MOST_KEPT = 100
LONGEST_COMMAND = 2000


class Blocked(msgspec.Struct, frozen=True):
    """`command` is the shell command, or the path that `edit` or `write` was given."""

    at: datetime
    tool: str
    command: str
    reason: str


class _BlockedFile(msgspec.Struct):
    version: int = 1
    blocked: list[Blocked] = []


def project_key(project: Path) -> str:
    """A file name that stands for the project."""
    return sha256(os.fsencode(project)).hexdigest()[:24]


def record_path(project: Path) -> Path:
    """The file is replaced at each change, so watch its folder, which this creates."""
    return private_dir(locations.state_dir() / "blocked") / f"{project_key(project)}.json"


def blocked_commands(project: Path) -> list[Blocked]:
    """Newest first."""
    try:
        return msgspec.json.decode(record_path(project).read_bytes(), type=_BlockedFile).blocked
    except (FileNotFoundError, msgspec.DecodeError):
        return []


def record_block(project: Path, tool: str, command: str, reason: str) -> None:
    path = record_path(project)
    entry = Blocked(now(), tool, printable(command[:LONGEST_COMMAND]), printable(reason))
    with locked(path.parent):
        kept = [entry, *blocked_commands(project)][:MOST_KEPT]
        write_atomically(path, msgspec.json.encode(_BlockedFile(blocked=kept)))
