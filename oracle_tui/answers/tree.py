"""The project's files with changes laid over them, and the paths that a patch may touch."""

import os
import stat
from hashlib import sha256
from pathlib import Path

from msgspec import Struct

from oracle_tui.answers.patch import Conflict

LARGEST_FILE = 64 * 1024 * 1024


class Version(Struct, frozen=True):
    content: bytes
    mode: int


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
    if os.path.realpath(path) != str(path):
        raise Conflict("this path leads through a symbolic link")
    return str(relative)


def read_version(project: Path, path: str) -> Version | None:
    try:
        status = (project / checked_path(project, path)).lstat()
        if not stat.S_ISREG(status.st_mode) or status.st_size > LARGEST_FILE:
            raise Conflict("this is a folder, a special file or too large to patch")
        return Version((project / path).read_bytes(), stat.S_IMODE(status.st_mode))
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Conflict(f"it cannot be read: {error.strerror}") from error


class Tree:
    """Nothing here writes to the disk."""

    def __init__(self, project: Path, sent: dict[str, str]) -> None:
        self.project = project
        self.sent = sent
        """The sha256 of each file as the model got it."""
        self.before: dict[str, Version | None] = {}
        self.after: dict[str, Version | None] = {}

    def read(self, path: str) -> Version | None:
        if path not in self.before:
            self.before[path] = read_version(self.project, path)
        return self.after.get(path, self.before[path])

    def is_as_sent(self, path: str, content: bytes) -> bool:
        return self.sent.get(path) == sha256(content).hexdigest()

    def locate(self, name: str) -> str:
        """The existing file that a patch means, though it adds or drops a leading folder."""
        path = checked_path(self.project, name)
        if self.read(path) or path in self.sent:
            return path
        top, _, rest = path.partition("/")
        if rest and top in ("a", "b", self.project.name) and self.read(rest):
            return rest
        fuller = [known for known in self.sent if known.endswith(f"/{path}")]
        return fuller[0] if len(fuller) == 1 else path
