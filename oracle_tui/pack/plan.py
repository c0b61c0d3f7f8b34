"""Choosing what goes into a pack. It looks at names and sizes, so it is quick enough to show."""

import os
import stat
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from msgspec import Struct, structs

from oracle_tui import locations
from oracle_tui.errors import OracleError
from oracle_tui.pack.generated import bulk_pattern
from oracle_tui.pack.git import Git
from oracle_tui.pack.history import Change, History
from oracle_tui.pack.inventory import Inventory
from oracle_tui.pack.manifest import ALWAYS_PACKED, DIFF, README, LeftOut
from oracle_tui.pack.scope import Scope, relative_path
from oracle_tui.pack.secret_check.file_names import is_secret
from oracle_tui.pack.secret_check.renamed_files import renamed_secrets

SECRET = "secret"
"""The one reason for leaving a file out that `allow_secrets` overrides."""
GIT_DATA = "git's own data"


class PlannedFile(Struct, frozen=True, gc=False):
    path: str
    bytes: int
    is_link: bool


class Plan(Struct, frozen=True, kw_only=True):
    project: Path
    paths: list[str]
    """What was named, relative to the project."""
    files: list[PlannedFile]
    left_out: list[LeftOut]
    changes: list[Change]
    history: History | None
    repositories: dict[str, Git]

    @property
    def changed(self) -> list[str]:
        return [change.path for change in self.changes]

    @property
    def bytes(self) -> int:
        """Before compression."""
        return sum(file.bytes for file in self.files)

    def without(self, paths: Collection[str], reason: str | None) -> "Plan":
        """Less some files or folders. With no reason, it is as if they did not exist."""
        gone = Scope(paths)
        kept = [entry for entry in self.left_out if not gone.holds(entry.path)]
        return structs.replace(
            self,
            files=[file for file in self.files if not gone.holds(file.path)],
            changes=[change for change in self.changes if not gone.holds(change.path)],
            left_out=kept + [LeftOut(path, reason) for path in paths if reason],
        )


def plan_pack(
    project: Path,
    paths: Sequence[str],
    *,
    base: str | None = None,
    allow_secrets: Collection[str] = (),
) -> Plan:
    """Check `paths`, which are absolute or relative to the project, and choose their files."""
    project = project.resolve()
    check_project(project)
    if not paths:
        raise OracleError(
            "archive_input_required", "No path was named.", "Name one, or `.` for the project."
        )
    named = {relative_path(project, path): path for path in paths}
    scope = Scope(named)
    inventory = Inventory(project, scope, base)
    for path, spelling in named.items():
        if not os.path.lexists(project / path) and not any(
            map(Scope([path]).holds, inventory.changes)
        ):
            raise OracleError(
                "archive_input_missing",
                f"There is no {path} in {project}.",
                "Check the spelling; patterns such as *.py are not expanded here.",
                rejectedValue=spelling,
            )
    choice = _Choice(project, scope, inventory, Scope(allow_secrets))
    if not choice.files and not choice.changes:
        raise _empty(choice.left_out())
    for path in ALWAYS_PACKED:
        if (project / path).is_file():
            choice.consider(path)
    return Plan(
        project=project,
        paths=sorted(named),
        files=[choice.files[path] for path in sorted(choice.files)],
        left_out=choice.left_out(),
        changes=choice.changes,
        history=inventory.history,
        repositories=inventory.repositories,
    )


class _Choice:
    """Sorts every path in scope into the pack or out of it."""

    def __init__(self, project: Path, scope: Scope, inventory: Inventory, allowed: Scope) -> None:
        self._root = f"{project}/"
        self._inventory = inventory
        self._allowed = allowed
        self._secrets = inventory.encrypted | renamed_secrets(project, inventory)
        closed = dict.fromkeys(_own_folders(project), "oracle-tui's or pi's own data")
        closed |= dict.fromkeys(_bare_repositories(project, inventory), GIT_DATA)
        self._closed = Scope(closed)
        self._real_folders: dict[str, bool] = {}
        self.files: dict[str, PlannedFile] = {}
        self._reasons = {f"{path}/": why for path, why in closed.items()}
        self._reasons |= dict.fromkeys(
            inventory.absent_submodules, "repository not checked out or not readable"
        )
        for entry in inventory.ignored:
            if not self._closed.holds(entry):
                self._reasons[entry] = _why_ignored(entry)
        self._reasons = {path: why for path, why in self._reasons.items() if scope.touches(path)}
        for path in inventory.files | scope.paths | allowed.paths:
            if scope.holds(path):
                self.consider(path)
        self.changes = [
            change
            for path, change in sorted(inventory.changes.items())
            if scope.holds(path) and (path in self.files or self._may_show_deleted(change))
        ]

    def left_out(self) -> list[LeftOut]:
        return [
            LeftOut(os.fsencode(path).decode(errors="replace"), reason)
            for path, reason in sorted(self._reasons.items())
            if path not in self.files
        ]

    def consider(self, path: str) -> None:
        status = self._status(path)
        if status is None:
            if path in self._inventory.files and path not in self._inventory.changes:
                self._reasons[path] = "not on disk"
        elif stat.S_ISDIR(status.st_mode) or not self._admits(path):
            return
        elif stat.S_ISLNK(status.st_mode):
            self.files[path] = PlannedFile(path, 0, is_link=True)
        elif not stat.S_ISREG(status.st_mode):
            self._reasons[path] = "not a regular file"
        elif os.access(self._root + path, os.R_OK):
            self.files[path] = PlannedFile(path, status.st_size, is_link=False)
        else:
            self._reasons[path] = "not readable"

    def _admits(self, path: str) -> bool:
        if self._closed.holds(path):
            return False
        if "/.git/" in f"/{path.lower()}/":
            self._reasons[path] = GIT_DATA
        elif (is_secret(path) or path in self._secrets) and not self._allowed.holds(path):
            self._reasons[path] = SECRET
        elif path == ".oracle" or f"{path}/".startswith((f"{README}/", f"{DIFF}/")):
            self._reasons[path] = "the pack's own notes have this name"
        elif not path.isascii() and os.fsencode(path).decode(errors="replace") != path:
            self._reasons[path] = "name is not UTF-8"
        else:
            return True
        return False

    def _may_show_deleted(self, change: Change) -> bool:
        # A file that was untracked and ignored, to get it out of git, is still private.
        status = self._status(change.path)
        is_gone = status is None or stat.S_ISDIR(status.st_mode)
        return is_gone and change.before is not None and self._admits(change.path)

    def _status(self, path: str) -> os.stat_result | None:
        """Nothing for a path that is missing, or that only a linked folder leads to."""
        folder = (self._root + path).rpartition("/")[0]
        if folder not in self._real_folders:
            self._real_folders[folder] = os.path.realpath(folder) == folder
        try:
            return os.lstat(self._root + path) if self._real_folders[folder] else None
        except OSError:
            return None


def _why_ignored(entry: str) -> str:
    if not entry.endswith("/") and is_secret(entry):
        return SECRET
    return "generated or bulky" if bulk_pattern(entry) else "ignored by git"


def _own_folders(project: Path) -> Iterator[str]:
    for folder in (locations.state_dir(), locations.jobs_dir(), locations.agent_dir()):
        if folder.resolve().is_relative_to(project):
            yield str(folder.resolve().relative_to(project))


def _bare_repositories(project: Path, inventory: Inventory) -> Iterator[str]:
    """Such as `backup.git` or `.git.old`. They hold every secret ever committed, compressed."""
    folders = (path.removesuffix("/HEAD") for path in inventory.files if path.endswith("/HEAD"))
    return (folder for folder in folders if (project / folder / "objects").is_dir())


def check_project(project: Path) -> None:
    if Path.home().resolve().is_relative_to(project) or "." in _own_folders(project):
        raise OracleError(
            "project_too_broad",
            f"{project} holds your home folder, jobs or sign-ins, so it is never packed.",
            "Run this inside a project; `git init` makes a folder one.",
        )


def _empty(left_out: list[LeftOut]) -> OracleError:
    reasons = ", ".join(f"{entry.path} ({entry.reason})" for entry in left_out[:5])
    return OracleError(
        "archive_empty",
        f"There is nothing to pack. Left out: {reasons}." if reasons else "There are no files.",
        "Name other paths. An ignored file is packed if you name the file itself.",
    )
