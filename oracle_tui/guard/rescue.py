"""Saves uncommitted work before a command can discard it, and puts it back.

A rescue is a folder in the state folder: `rescue.json`, and under `files/` a copy of each file at
its absolute path. Nothing is written to the repository.
"""

import json
import os
import re
import shutil
import stat
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path

import msgspec

from oracle_tui import locations
from oracle_tui.errors import OracleError
from oracle_tui.files import private_dir, write_atomically
from oracle_tui.guard.at_risk import places_at_risk, top_level_of, uncommitted_files
from oracle_tui.guard.calls import Discard
from oracle_tui.guard.record import LONGEST_COMMAND, project_key
from oracle_tui.json_text import to_json
from oracle_tui.text import now, printable

MOST_FILES = 10_000
MOST_BYTES = 100 * 2**20
MOST_BYTES_IN_ALL = 2**30
KEPT_FOR = timedelta(days=14)
_BLOCK_BYTES = 4096  # What a small file takes on disk.
_MAY_RUN_ON = re.compile(r"(?<![&|<>])&(?![&>])|\b(at|batch|coproc|screen|setsid|tmux)\s")


class Rescue(msgspec.Struct, rename="camel", kw_only=True):
    """The uncommitted work that one command could have discarded. Paths are absolute."""

    version: int = 1
    id: str
    at: datetime
    command: str
    files: list[str] = []
    absent: list[str] = []
    """The files whose deletion was part of the work."""
    left_out: list[str] = []
    """The files that were past the limits, or could not be read."""
    deleted_places: list[str] = []
    """Where the command may have deleted committed files as well."""
    bytes: int = 0


def short_names(paths: Iterable[str], project: Path) -> list[str]:
    """`paths` as a person in the project knows them."""
    return [path.removeprefix(f"{project}/") for path in paths]


class PutBack(msgspec.Struct, rename="camel"):
    restored: list[str]
    undo: str | None
    """The rescue that holds the versions which were replaced."""


def rescues_folder(project: Path) -> Path:
    return private_dir(locations.state_dir() / "rescues" / project_key(project))


def save_work(project: Path, command: str, discards: Iterable[Discard]) -> Rescue | None:
    """Save what `command` puts at risk, if that is anything."""
    places = places_at_risk(discards, project)
    # Only so many are looked at, so that a huge folder does not hold the command up.
    paths = sorted(islice(uncommitted_files(places, project), 2 * MOST_FILES))
    deleted = [str(place) for place, deletes in places.items() if deletes]
    return _save(project, command, dict.fromkeys(paths), deleted)


def keep_what_was_lost(project: Path, rescue: Rescue) -> Rescue | None:
    """Once the command has ended, drop the copies of the files that it left alone."""
    if _MAY_RUN_ON.search(rescue.command) or len(rescue.command) >= LONGEST_COMMAND:
        return rescue
    folder = rescues_folder(project) / rescue.id
    spared = {
        name for name in rescue.files if not _differ(Path(name), _copy_of(Path(name), folder))
    }
    rescue.files = [name for name in rescue.files if name not in spared]
    if not rescue.files:
        shutil.rmtree(folder)
        return None
    for name in spared:
        copy = _copy_of(Path(name), folder)
        rescue.bytes -= max(copy.lstat().st_size, _BLOCK_BYTES)
        copy.unlink()
    _write(rescue, folder)
    return rescue


def list_rescues(project: Path, most: int | None = None) -> list[Rescue]:
    """Newest first."""
    folders = _newest_first(rescues_folder(project).iterdir())
    return list(islice(filter(None, map(_read, folders)), most))


def find_rescue(project: Path, prefix: str) -> Rescue:
    """The rescue whose id starts with `prefix`; `last` is the newest."""
    rescues = list_rescues(project)
    found = rescues[:1] if prefix == "last" else [it for it in rescues if it.id.startswith(prefix)]
    if len(found) != 1:
        problem = "More than one rescue" if found else "No rescue of this project"
        raise OracleError(
            "rescue_not_found", f"{problem} matches {prefix!r}.", "`oracle-tui rescue` lists them."
        )
    return found[0]


def put_back(project: Path, rescue: Rescue) -> PutBack:
    """Make each file what it was. The versions that this replaces become a rescue of their own."""
    copies = rescues_folder(project) / rescue.id
    changed = [path for path in map(Path, rescue.files) if _differ(path, _copy_of(path, copies))]
    unwanted = [path for path in map(Path, rescue.absent) if os.path.lexists(path)]
    undo = _save(project, f"oracle-tui rescue {rescue.id}", [*changed, *unwanted], [], always=True)
    if undo and undo.left_out:
        shutil.rmtree(rescues_folder(project) / undo.id)
        raise OracleError(
            "rescue_blocked",
            f"Nothing was put back, since {undo.left_out[0]} is in the way and cannot be saved.",
            f"Move it away and try again, or copy what you need from {copies / 'files'}.",
        )
    for path in changed:
        path.unlink(missing_ok=True)
        _copy(_copy_of(path, copies), path)
    for path in unwanted:
        path.unlink()
    committed = [path for place in rescue.deleted_places for path in _check_out(place, rescue)]
    return PutBack(sorted(map(str, [*changed, *unwanted, *committed])), undo.id if undo else None)


def prune_rescues() -> None:
    """Delete the rescues of all projects that are past the age or the size that is kept."""
    total = 0
    for folder in _newest_first((locations.state_dir() / "rescues").glob("*/*")):
        with suppress(FileNotFoundError):  # Another pi is pruning as well.
            total += rescue.bytes if (rescue := _read(folder)) else 0
            age = now().timestamp() - folder.stat().st_mtime
            if total > MOST_BYTES_IN_ALL or age > KEPT_FOR.total_seconds():
                shutil.rmtree(folder, ignore_errors=True)


def _save(
    project: Path, command: str, paths: Iterable[Path], deleted: list[str], *, always: bool = False
) -> Rescue | None:
    command = printable(command[:LONGEST_COMMAND])
    rescue = Rescue(id=os.urandom(4).hex(), at=now(), command=command, deleted_places=deleted)
    present: dict[Path, os.stat_result] = {}
    for path in paths:
        try:
            present[path] = path.lstat()
        except (FileNotFoundError, NotADirectoryError):
            rescue.absent.append(str(path))
    if not (present or (always and rescue.absent)):
        return None
    folder = private_dir(rescues_folder(project) / rescue.id)
    for path, status in sorted(present.items(), key=lambda item: item[1].st_size):
        size = max(status.st_size, _BLOCK_BYTES)
        fits = len(rescue.files) < MOST_FILES and rescue.bytes + size <= MOST_BYTES
        if fits and _try_to_copy(path, status, folder):
            rescue.files.append(str(path))
            rescue.bytes += size
        else:
            rescue.left_out.append(str(path))
    rescue.files.sort()
    _write(rescue, folder)
    return rescue


def _write(rescue: Rescue, folder: Path) -> None:
    write_atomically(folder / "rescue.json", to_json(rescue))
    os.utime(folder)  # Tells the window, which watches only the folder above.


def _try_to_copy(path: Path, status: os.stat_result, folder: Path) -> bool:
    with suppress(OSError):
        if stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
            _copy(path, _copy_of(path, folder))
            return True
    return False


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target, follow_symlinks=False)


def _copy_of(path: Path, folder: Path) -> Path:
    return folder / "files" / path.relative_to("/")


def _differ(path: Path, copy: Path) -> bool:
    if not os.path.lexists(path) or path.lstat().st_mode != copy.lstat().st_mode:
        return True
    read = Path.readlink if copy.is_symlink() else Path.read_bytes
    return path.lstat().st_size != copy.lstat().st_size or read(path) != read(copy)


def _check_out(place: str, rescue: Rescue) -> list[Path]:
    """Bring back the committed files that are missing at `place`, without changing the index."""
    top = top_level_of(Path(place))
    if not (top / ".git").exists():
        return []
    git = ["git", "--literal-pathspecs", "-C", str(top)]
    listed = subprocess.run([*git, "ls-files", "-z", "--deleted", "--", place], capture_output=True)
    uncommitted = {*rescue.absent, *rescue.left_out}
    paths = [top / name for name in os.fsdecode(listed.stdout).split("\0")[:-1]]
    missing = [path for path in paths if str(path) not in uncommitted]
    names = b"".join(os.fsencode(path.relative_to(top)) + b"\0" for path in missing)
    subprocess.run([*git, "checkout-index", "-z", "--stdin"], input=names, capture_output=True)
    return [path for path in missing if os.path.lexists(path)]


def _newest_first(folders: Iterable[Path]) -> list[Path]:
    dated = []
    for folder in folders:
        with suppress(FileNotFoundError):
            dated.append((folder.stat().st_mtime_ns, folder))
    return [folder for _, folder in sorted(dated, reverse=True)]


def _read(folder: Path) -> Rescue | None:
    """None for a rescue that is still being written, or was cut off."""
    try:
        return msgspec.convert(json.loads((folder / "rescue.json").read_bytes()), Rescue)
    except (OSError, ValueError):
        return None
