"""Asking git what a project holds, down through submodules and nested repositories."""

from contextlib import suppress
from itertools import chain
from pathlib import Path

from msgspec import structs

from oracle_tui.errors import OracleError
from oracle_tui.pack.generated import BULK, bulk_pattern
from oracle_tui.pack.git import Git, repository, scratch_repository
from oracle_tui.pack.history import (
    SUBMODULE,
    UNTRACKED,
    Change,
    History,
    find_commit,
    read_history,
    tracked_changes,
)
from oracle_tui.pack.scope import Scope, lineage

# The filters of git-crypt and transcrypt. Each adds a suffix for a second key.
_ENCRYPTING = ("git-crypt", "crypt")


class Inventory:
    """Paths are relative to the project, and a folder's ends in a slash."""

    def __init__(self, project: Path, scope: Scope, base: str | None) -> None:
        self._project = project
        self._scope = scope
        # A bulky folder is packed after all if it, or something in it, was named.
        named = {bulk_pattern(f"{folder}/") for path in scope.paths for folder in lineage(path)}
        self._bulk = [f"--exclude={pattern}" for pattern in BULK if pattern not in named]
        self.files: set[str] = set()
        self.ignored: list[str] = []
        self.absent_submodules: list[str] = []
        self.encrypted: set[str] = set()
        """Files that git stores encrypted, and that are in the clear on disk."""
        self.changes: dict[str, Change] = {}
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
                self._add_untracked(git, "")

    def knows(self, path: str) -> bool:
        """Whether git has this file or folder, even if it is deleted or not checked out."""
        return any(map(Scope([path]).holds, chain(self.changes, self.files)))

    def _add_repository(self, git: Git, prefix: str, base: str) -> None:
        self.repositories[prefix] = git
        changes = tracked_changes(git, base)
        tracked = self._add_tracked(git, prefix, changes)
        untracked = self._add_untracked(git, prefix)
        for path, name in git.filters(tracked + untracked).items():
            if name.startswith(_ENCRYPTING):
                self.encrypted.add(prefix + path)
        for path in untracked:
            changes.setdefault(path, Change(path, UNTRACKED))
        for path, change in changes.items():
            if not (change.before and change.before.mode == SUBMODULE):
                origin = change.renamed_from and prefix + change.renamed_from
                moved = structs.replace(change, path=prefix + path, renamed_from=origin)
                self.changes[moved.path] = moved

    def _add_tracked(self, git: Git, prefix: str, changes: dict[str, Change]) -> list[str]:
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

    def _add_untracked(self, git: Git, prefix: str) -> list[str]:
        options = ("--others", "--exclude-standard", *self._bulk)
        ignored = git.fields("ls-files", *options, "--ignored", "--directory")
        self.ignored += (prefix + entry for entry in ignored)
        files = []
        for entry in git.fields("ls-files", *options):
            if entry.endswith("/"):
                self._add_nested(prefix + entry, "HEAD")
            else:
                files.append(entry)
        self.files.update(prefix + path for path in files)
        return files

    def _add_nested(self, prefix: str, pinned: str) -> None:
        folder = self._project / prefix
        if prefix in self.repositories or not self._scope.touches(prefix):
            return
        git = _open_nested(folder)
        if git is None:
            self.absent_submodules.append(prefix)
            return
        self._add_repository(git, prefix, find_commit(git, pinned) or find_commit(git, "HEAD"))


def _open_nested(folder: Path) -> Git | None:
    """Nothing for a repository that is missing, behind a link, damaged or another user's."""
    if folder.resolve() == folder and (folder / ".git").exists():
        with suppress(OracleError):
            git = repository(folder)
            git.text("rev-parse", "--git-dir")
            return git
    return None
