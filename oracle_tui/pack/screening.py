"""Sorting every path in scope into the pack or out of it, with a reason for each that stays out."""

import os
import re
import stat
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path

from msgspec import Struct

from oracle_tui.pack.bans import banned_folders
from oracle_tui.pack.file_kinds import DATA, OPAQUE, ending, is_data, is_opaque
from oracle_tui.pack.history import PendingChange
from oracle_tui.pack.ignore_rules import GENERATED, bulk_pattern
from oracle_tui.pack.inventory import UNREADABLE, Inventory
from oracle_tui.pack.manifest import ALWAYS_PACKED, DIFF, README, SECRET, WORK_NOTES, LeftOut
from oracle_tui.pack.project_folder import GIT_DATA, private_folders
from oracle_tui.pack.scope import Scope, lineage
from oracle_tui.pack.secret_check.file_names import is_secret
from oracle_tui.pack.secret_check.renamed_files import renamed_secrets
from oracle_tui.text import ENCODING

IGNORED = "ignored by git"
NOT_CHOSEN = "not among the chosen files"
UNCOMPARED = "may have changed; only the repository's clean filter could tell"

_ENDED = re.compile(r"""^status *: *["']?(?:done|abandoned)\b""", re.IGNORECASE | re.MULTILINE)


class PlannedFile(Struct, frozen=True, gc=False):
    path: str
    bytes: int
    is_link: bool


class Screening:
    def __init__(self, project: Path, scope: Scope, inventory: Inventory, allowed: Scope) -> None:
        self._root = f"{project}/"
        self._scope = scope
        self._inventory = inventory
        self._allowed = allowed
        self._named = scope.paths | allowed.paths
        self._secrets = inventory.encrypted | renamed_secrets(project, inventory)
        candidates = inventory.files | self._named
        known = candidates.union(inventory.changes)
        self._banned = dict(banned_folders(project, known, inventory.repositories))
        self._private_reasons = self._banned | private_folders(project, known)
        self._private = Scope(self._private_reasons)
        self._unreadable = Scope(f for f, why in inventory.skipped.items() if why == UNREADABLE)
        self._is_real_folder = cache(lambda folder: os.path.realpath(folder) == folder)
        self.files: dict[str, PlannedFile] = {}
        self._reasons = {path: why for path, why in self._known_reasons() if scope.touches(path)}
        for path in filter(scope.holds, candidates):
            self._consider(path)
        self.changes = [
            change
            for path, change in sorted(inventory.changes.items())
            if scope.holds(path) and (path in self.files or self._may_show_deleted(change))
        ]

    def add_notes(self) -> None:
        """Add the project's memory and its unfinished work, under the same rules as any file."""
        notes = self._inventory.files.intersection(ALWAYS_PACKED)
        work = Path(self._root, WORK_NOTES[1])
        if work.is_file() and os.access(work, os.R_OK):
            text = work.read_text(ENCODING, "replace").lstrip()
            if _ENDED.search(text.partition("\n---")[0]):
                notes -= set(WORK_NOTES)
        for path in notes:
            self._consider(path)

    def left_out(self) -> list[LeftOut]:
        return _listed({path: why for path, why in self._reasons.items() if path not in self.files})

    def changes_left_out(self) -> list[LeftOut]:
        """What `git status` shows, or the branch has changed, and the pack will not."""
        inventory = self._inventory
        reasons = dict.fromkeys(filter(self._scope.holds, inventory.uncompared), UNCOMPARED)
        reasons |= {path: why for path, why in inventory.skipped.items() if why == GENERATED}
        sent = {change.path for change in self.changes}.union(self.files)
        for path in inventory.changes.keys() - sent:
            if banned := next(filter(self._banned.__contains__, lineage(path)), None):
                reasons[f"{banned}/"] = self._banned[banned]
            elif not self._private.holds(path):
                around = (f"{folder}/" for folder in lineage(path))
                known = filter(None, map(self._reasons.get, (path, *around)))
                reasons[path] = next(known, NOT_CHOSEN)
        return _listed(reasons) if inventory.repositories else []

    def _known_reasons(self) -> Iterator[tuple[str, str]]:
        """What stays out, and why, before any file has been looked at."""
        yield from ((f"{folder}/", reason) for folder, reason in self._private_reasons.items())
        ignored = ((entry, _why_ignored(entry)) for entry in self._inventory.ignored)
        for entry, reason in (*ignored, *self._inventory.skipped.items()):
            if not self._private.holds(entry):
                yield entry, reason

    def _consider(self, path: str) -> None:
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
        elif reason := self._objection(path, status):
            self._reasons[path] = reason
        else:
            self.files[path] = PlannedFile(path, status.st_size, is_link=False)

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

    def _objection(self, path: str, status: os.stat_result) -> str | None:
        """Why a file stays out for what it is, whatever its name."""
        on_disk = self._root + path
        if not stat.S_ISREG(status.st_mode):
            return "not a regular file"
        if not os.access(on_disk, os.R_OK):
            return UNREADABLE
        if path in self._named:
            return None
        if is_opaque(on_disk):
            return OPAQUE
        is_new = path in self._inventory.untracked
        return DATA if is_new and is_data(on_disk, status.st_size, self._tracked_endings) else None

    @cached_property
    def _tracked_endings(self) -> set[str]:
        return set(map(ending, self._inventory.files - self._inventory.untracked))

    def _may_show_deleted(self, change: PendingChange) -> bool:
        is_hidden = self._private.holds(change.path) or self._unreadable.holds(change.path)
        if change.before is None or is_hidden:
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
    return GENERATED if bulk_pattern(entry) else IGNORED


def _listed(reasons: dict[str, str]) -> list[LeftOut]:
    return [
        LeftOut(os.fsencode(path).decode(errors="replace"), reason)
        for path, reason in sorted(reasons.items())
    ]
