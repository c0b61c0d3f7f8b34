"""Choosing what goes into a pack. It looks at names and sizes, so it is quick enough to show."""

import os
import stat
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import filterfalse
from pathlib import Path

from msgspec import Struct, structs

from oracle_tui.errors import OracleError
from oracle_tui.pack.generated import bulk_pattern
from oracle_tui.pack.git import Git
from oracle_tui.pack.history import Change, History
from oracle_tui.pack.inventory import Inventory
from oracle_tui.pack.manifest import ALWAYS_PACKED, DIFF, README, LeftOut
from oracle_tui.pack.private_folders import GIT_DATA, check_project, private_folders
from oracle_tui.pack.scope import Scope, relative_path
from oracle_tui.pack.secret_check.file_names import is_secret
from oracle_tui.pack.secret_check.renamed_files import renamed_secrets

SECRET = "secret"
"""The one reason for leaving a file out that `allow_secrets` overrides."""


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
        """The plan without these paths. With no reason, they are not listed as left out."""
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
        if not os.path.lexists(project / path) and not inventory.knows(path):
            raise OracleError(
                "archive_input_missing",
                f"There is no {path} in {project}.",
                "Check the spelling; patterns such as *.py are not expanded here.",
                rejectedValue=spelling,
            )
    selection = _Selection(project, scope, inventory, Scope(allow_secrets))
    if not selection.files and not selection.changes:
        raise _empty(selection.left_out())
    for path in ALWAYS_PACKED:
        if (project / path).is_file():
            selection.consider(path)
    return Plan(
        project=project,
        paths=sorted(named),
        files=[selection.files[path] for path in sorted(selection.files)],
        left_out=selection.left_out(),
        changes=selection.changes,
        history=inventory.history,
        repositories=inventory.repositories,
    )


class _Selection:
    """Sorts every path in scope into the pack or out of it."""

    def __init__(self, project: Path, scope: Scope, inventory: Inventory, allowed: Scope) -> None:
        self._root = f"{project}/"
        self._inventory = inventory
        self._allowed = allowed
        self._secrets = inventory.encrypted | renamed_secrets(project, inventory)
        candidates = inventory.files | scope.paths | allowed.paths
        private = private_folders(project, candidates.union(inventory.changes, ALWAYS_PACKED))
        self._private = Scope(private)
        self._is_real_folder = cache(lambda folder: os.path.realpath(folder) == folder)
        self.files: dict[str, PlannedFile] = {}
        self._reasons = {
            path: reason for path, reason in self._known_reasons(private) if scope.touches(path)
        }
        for path in filter(scope.holds, candidates):
            self.consider(path)
        self.changes = [
            change
            for path, change in sorted(inventory.changes.items())
            if scope.holds(path) and (path in self.files or self._may_show_deleted(change))
        ]

    def _known_reasons(self, private: dict[str, str]) -> Iterator[tuple[str, str]]:
        """What stays out, and why, before any file has been looked at."""
        yield from ((f"{folder}/", reason) for folder, reason in private.items())
        for folder in filterfalse(self._private.holds, self._inventory.absent_submodules):
            yield folder, "repository not checked out or not readable"
        for entry in filterfalse(self._private.holds, self._inventory.ignored):
            yield entry, _why_ignored(entry)

    def left_out(self) -> list[LeftOut]:
        return [
            LeftOut(os.fsencode(path).decode(errors="replace"), reason)
            for path, reason in sorted(self._reasons.items())
            if path not in self.files
        ]

    def consider(self, path: str) -> None:
        if self._private.holds(path):
            return
        status = self._status(path)
        if status is None:
            if path in self._inventory.files and path not in self._inventory.changes:
                self._reasons[path] = "not on disk or not readable"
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
        """Whether its name lets it in. If not, the reason is recorded."""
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
        if change.before is None or self._private.holds(change.path):
            return False
        # A file that was untracked and ignored, to get it out of git, is still private.
        status = self._status(change.path)
        is_gone = status is None or stat.S_ISDIR(status.st_mode)
        return is_gone and self._admits(change.path)

    def _status(self, path: str) -> os.stat_result | None:
        """Nothing for a path that is missing, or that only a linked folder leads to."""
        path = self._root + path
        try:
            return os.lstat(path) if self._is_real_folder(path.rpartition("/")[0]) else None
        except OSError:
            return None


def _why_ignored(entry: str) -> str:
    if not entry.endswith("/") and is_secret(entry):
        return SECRET
    return "generated or bulky" if bulk_pattern(entry) else "ignored by git"


def _empty(left_out: list[LeftOut]) -> OracleError:
    reasons = ", ".join(f"{entry.path} ({entry.reason})" for entry in left_out[:5])
    return OracleError(
        "archive_empty",
        f"There is nothing to pack. Left out: {reasons}." if reasons else "There are no files.",
        "Name other paths. An ignored file is packed if you name the file itself.",
    )
