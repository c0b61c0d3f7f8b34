"""The project's files with changes laid over them, and the paths that a patch may touch."""

import os
import stat
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

from msgspec import Struct

from oracle_tui.answers.patch import Conflict
from oracle_tui.answers.sent_versions import SentVersions
from oracle_tui.locations import state_dir
from oracle_tui.pack.git import repository
from oracle_tui.pack.scope import in_true_case

LARGEST_FILE = 64 * 1024 * 1024
MOST_FILES_LISTED = 20_000


class Version(Struct, frozen=True):
    content: bytes
    mode: int
    owner: tuple[int, int] | None = None
    """The user and group. A new file has none yet."""


def checked_path(project: Path, name: str) -> str:
    """`name` relative to the project, if writing there can reach nothing else."""
    path = project / name
    if not name or not name.isprintable():
        raise Conflict("the patch names no usable file")
    if ".." in path.parts or project not in path.parents or name.startswith("~/"):
        raise Conflict("this path is outside the project")
    relative = path.relative_to(project)
    if any(part.lower().rstrip(". ") == ".git" for part in relative.parts):
        raise Conflict("this path is inside .git")
    if (state := state_dir().resolve()).is_relative_to(project) and path.is_relative_to(state):
        raise Conflict("this path is in oracle-tui's own state, which holds the test command")
    if os.path.realpath(path) != str(path):
        raise Conflict("this path leads through a symbolic link")
    if (spelling := in_true_case(project, relative)) != str(relative):
        raise Conflict(f"this disk ignores letter case, and has this path as {spelling}")
    return spelling


def read_version(project: Path, path: str) -> Version | None:
    try:
        status = (project / checked_path(project, path)).lstat()
        if not stat.S_ISREG(status.st_mode) or status.st_size > LARGEST_FILE:
            raise Conflict("this is a folder, a special file or too large to patch")
        owner = status.st_uid, status.st_gid
        return Version((project / path).read_bytes(), stat.S_IMODE(status.st_mode), owner)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Conflict(f"it cannot be read: {error.strerror}") from error


class Overlay:
    """`after` holds the changes. Nothing here writes to the disk."""

    def __init__(self, project: Path, sent: SentVersions) -> None:
        self.project = project
        self.sent = sent
        self.before: dict[str, Version | None] = {}
        self.after: dict[str, Version | None] = {}

    @cached_property
    def known_paths(self) -> Collection[str]:
        """The files that were sent or, for an answer from elsewhere, the project's."""
        if self.sent.paths:
            return self.sent.paths
        if (self.project / ".git").exists():
            listed = ("--cached", "--others", "--exclude-standard")
            return set(repository(self.project).fields("ls-files", *listed))
        return set(islice(_files_in(self.project), MOST_FILES_LISTED))

    def read(self, path: str) -> Version | None:
        if path not in self.before:
            self.before[path] = read_version(self.project, path)
        return self.after.get(path, self.before[path])

    def as_sent(self, path: str) -> bytes | None:
        """The version of a file that the model saw, if it can be found."""
        on_disk = self.before.get(path)
        if on_disk and self.sent.is_unchanged(path, on_disk.content):
            return on_disk.content
        return self.sent.content(path)


def _files_in(project: Path) -> Iterator[str]:
    for folder, folders, names in os.walk(project):
        folders[:] = [name for name in folders if name[0] != "." and name != "node_modules"]
        yield from (str(Path(folder, name).relative_to(project)) for name in names)
