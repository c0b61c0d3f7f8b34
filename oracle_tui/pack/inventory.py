"""Asking git what a project holds, down through submodules and nested repositories."""

import os
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path
from tempfile import NamedTemporaryFile

from msgspec import structs

from oracle_tui.errors import OracleError
from oracle_tui.pack.clean_filters import is_edited
from oracle_tui.pack.git import Git, repository, scratch_repository
from oracle_tui.pack.history import (
    COMMITTED,
    SUBMODULE,
    UNTRACKED,
    History,
    PendingChange,
    find_commit,
    read_history,
    tracked_changes,
)
from oracle_tui.pack.ignore_rules import (
    BULK,
    GENERATED,
    bulk_pattern,
    enclosing_rules,
    is_build_output,
)
from oracle_tui.pack.scope import Scope, lineage

UNREADABLE = "not readable"
ANOTHER_CHECKOUT = "another checkout of this repository"

# The filters of git-crypt and transcrypt. Each adds a suffix for a second key.
_ENCRYPTING = ("git-crypt", "crypt")


class Inventory:
    """Paths are relative to the project, and a folder's ends in a slash."""

    def __init__(self, project: Path, scope: Scope, base: str | None) -> None:
        self._project = project
        self._scope = scope
        # A bulky folder is packed after all if it, or something in it, was named.
        self._named = scope.named_folders
        named = {bulk_pattern(f"{folder}/") for folder in self._named}
        self._bulk = [f"--exclude={pattern}" for pattern in BULK if pattern not in named]
        self.files: set[str] = set()
        self.ignored: list[str] = []
        self.untracked: set[str] = set()
        self.skipped: dict[str, str] = {}
        """Folders that were not listed, each with the reason."""
        self.uncompared: list[str] = []
        """Files that may have changed; only a filter that is not run could tell."""
        self.encrypted: set[str] = set()
        """Files that git stores encrypted, and that are in the clear on disk."""
        self.changes: dict[str, PendingChange] = {}
        self.repositories: dict[str, Git] = {}
        """By the prefix of their files."""
        self.history: History | None = None
        if (project / ".git").exists():
            git = repository(project)
            self.history = read_history(git, base)
            self._add_repository(git, "", self.history.base)
        elif base is not None:
            raise OracleError(
                "invalid_base", f"{project} is not a git repository.", "Leave the base out."
            )
        else:
            with scratch_repository(project) as git:
                self._add_untracked(git, "", [])

    def knows(self, scope: Scope) -> bool:
        """Whether git has a file in this scope, even one that is deleted or not checked out."""
        return any(map(scope.holds, chain(self.changes, self.files)))

    def _add_repository(self, git: Git, prefix: str, base: str) -> None:
        self.repositories[prefix] = git
        changes = tracked_changes(git, base)
        tracked = self._add_tracked(git, prefix, changes)
        untracked = self._add_untracked(git, prefix, tracked)
        for path, name in git.filters(tracked + untracked).items():
            if name.startswith(_ENCRYPTING):
                self.encrypted.add(prefix + path)
            elif name in git.skipped_filters and path in changes:
                self._compare_filtered(git, prefix, changes, path)
        for path in untracked:
            changes.setdefault(path, PendingChange(path, UNTRACKED))
        for path, change in changes.items():
            if not (change.before and change.before.mode == SUBMODULE):
                origin = change.renamed_from and prefix + change.renamed_from
                moved = structs.replace(change, path=prefix + path, renamed_from=origin)
                self.changes[moved.path] = moved

    def _compare_filtered(
        self, git: Git, prefix: str, changes: dict[str, PendingChange], path: str
    ) -> None:
        """Take back git's word that the file was edited, unless it can be shown."""
        change = changes[path]
        if change.state[1] != "M" or (edited := is_edited(git, path)):
            return
        if edited is None:
            self.uncompared.append(prefix + path)
        changes[path] = structs.replace(change, state=f"{change.state[0]} ")
        indexed = git.text("rev-parse", f":0:{path}")
        if changes[path].state == COMMITTED and change.before and change.before.id == indexed:
            del changes[path]

    def _add_tracked(self, git: Git, prefix: str, changes: dict[str, PendingChange]) -> list[str]:
        """A submodule's entry is taken out of `changes`: its own files show what changed."""
        files = []
        for entry in git.fields("ls-files", "--stage"):
            details, _, path = entry.partition("\t")
            if details.startswith(SUBMODULE):
                change = changes.pop(path, None)
                pinned = change.before.id if change and change.before else details.split()[1]
                self._add_nested(f"{prefix}{path}/", pinned)
            else:
                files.append(path)
        self.files.update(prefix + path for path in files)
        return files

    def _add_untracked(self, git: Git, prefix: str, tracked: list[str]) -> list[str]:
        with NamedTemporaryFile() as outer_rules:
            outer_rules.write(os.fsencode("\n".join(enclosing_rules(git.folder))))
            outer_rules.flush()
            rules = ("--exclude-standard", f"--exclude-from={outer_rules.name}", *self._bulk)
            ignored = git.fields("ls-files", "--others", *rules, "--ignored", "--directory")
            git.unreadable.clear()
            entries = git.fields("ls-files", "--others", *rules)
        self.ignored += (prefix + entry for entry in ignored)
        self.skipped |= {prefix + folder: UNREADABLE for folder in git.unreadable}
        files = []
        for entry in self._outside_made_folders(git.folder, prefix, entries, tracked):
            if entry.endswith("/"):
                self._add_nested(prefix + entry, None)
            else:
                files.append(entry)
        self.untracked.update(prefix + path for path in files)
        self.files.update(prefix + path for path in files)
        return files

    def _outside_made_folders(
        self, top: Path, prefix: str, entries: list[str], tracked: list[str]
    ) -> list[str]:
        """The untracked entries, less those in build output and in worktrees that git has lost."""
        parents = {path.rpartition("/")[0] for path in tracked} if entries else set()
        with_source = {folder for parent in parents for folder in lineage(parent)}

        @cache
        def is_made(folder: str) -> bool:
            if not folder or folder in with_source:
                return False
            if is_made(folder.rpartition("/")[0]):
                return True
            if prefix + folder in self._named:
                return False
            if is_build_output(top, folder):
                self.skipped[f"{prefix}{folder}/"] = GENERATED
            elif (top / folder / ".git").is_file() and _open_nested(top / folder) is None:
                self.skipped[f"{prefix}{folder}/"] = ANOTHER_CHECKOUT
            return f"{prefix}{folder}/" in self.skipped

        return [entry for entry in entries if not is_made(entry.rstrip("/").rpartition("/")[0])]

    def _add_nested(self, prefix: str, pinned: str | None) -> None:
        """Add a submodule, which is `pinned` to a commit, or an untracked repository."""
        if prefix in self.repositories or not self._scope.touches(prefix):
            return
        git = _open_nested(self._project / prefix)
        if git is None:
            self.skipped[prefix] = "repository not checked out or not readable"
        elif pinned is None and prefix[:-1] not in self._named and self._is_copy(git):
            self.skipped[prefix] = ANOTHER_CHECKOUT
        else:
            base = find_commit(git, pinned or "HEAD") or find_commit(git, "HEAD")
            self._add_repository(git, prefix, base)

    def _is_copy(self, git: Git) -> bool:
        """Whether this is a worktree or a clone of a repository that is packed already."""
        first = git.text("rev-list", "--max-parents=0", "--ignore-missing", "HEAD", "--").split()
        return any(
            _object_store(git) == _object_store(other) or any(find_commit(other, c) for c in first)
            for other in self.repositories.values()
        )


def _object_store(git: Git) -> str:
    return git.text("rev-parse", "--path-format=absolute", "--git-common-dir")


def _open_nested(folder: Path) -> Git | None:
    """Nothing for a repository that is missing, behind a link, damaged or another user's."""
    if folder.resolve() == folder and (folder / ".git").exists():
        with suppress(OracleError):
            git = repository(folder)
            git.text("rev-parse", "--git-dir")
            return git
    return None
