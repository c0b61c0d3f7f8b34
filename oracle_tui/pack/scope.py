"""The paths and globs that the user named: checked, and made relative to the project."""

import os
import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from oracle_tui.errors import OracleError

_WILDCARD = re.compile(r"[*?]|\[.+\]|\{.*,.*\}")


class Glob(NamedTuple):
    folder: str
    """Taken as it is, so that it may be called `[id]`. Empty for the project."""
    pattern: str

    def __str__(self) -> str:
        return f"{self.folder}/{self.pattern}".lstrip("/")


class Scope:
    """Some files and folders of a project. `.` is all of it."""

    def __init__(self, paths: Iterable[str], globs: Collection[Glob] = ()) -> None:
        self.paths = frozenset(path.rstrip("/") for path in paths)
        self.globs = globs
        self._whole = "." in self.paths
        starts = (*self.paths, *(glob.folder for glob in globs))
        self.named_folders = {folder for path in starts for folder in lineage(path)}
        """The paths, the folders that the globs start in, and all folders around those."""
        self._matches = cache(_matcher(globs)) if globs else None

    def holds(self, path: str) -> bool:
        if self._whole or (self.paths and not self.paths.isdisjoint(lineage(path))):
            return True
        return self._matches is not None and any(map(self._matches, lineage(path)))

    def touches(self, path: str) -> bool:
        """Whether `path`, or anything inside it, may be held."""
        if self.holds(path) or path.rstrip("/") in self.named_folders:
            return True
        reaching = (glob.folder for glob in self.globs if re.search(r"/|\*\*", glob.pattern))
        return path.endswith("/") and any(f"/{path}".startswith(f"/{f}") for f in reaching)


def as_glob(project: Path, path: str) -> Glob | None:
    """`path` as a glob, unless it has no wildcard or a file has just that name."""
    if not _WILDCARD.search(path) or os.path.lexists(project / path):
        return None
    folder = next((folder for folder in lineage(path) if os.path.lexists(project / folder)), "")
    return Glob(folder, path.removeprefix(folder).lstrip("/"))


def _matcher(globs: Collection[Glob]) -> Callable[[str], bool]:
    """As in a shell: `*` stays within a folder, and `**` crosses any number."""
    from wcmatch import glob
    from wcmatch._wcparse import PatternLimitException

    patterns = [str(Glob(glob.escape(folder), pattern)) for folder, pattern in globs]
    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.FORCEUNIX
    try:
        return glob.compile(patterns, flags=flags, limit=1000 + len(patterns)).match
    except PatternLimitException:
        raise OracleError(
            "archive_input_invalid",
            "The braces in a glob stand for more than 1,000 patterns.",
            "Use `*` in their place.",
        ) from None


def lineage(path: str) -> Iterator[str]:
    """`a/b/c`, `a/b`, `a`."""
    path = path.rstrip("/")
    while path:
        yield path
        path = path.rpartition("/")[0]


def relative_path(project: Path, named: str) -> str:
    """`named` as the project spells it. A link at its end is kept; it need not exist."""
    if not named.strip() or "\0" in named:
        raise OracleError(
            "archive_input_blank",
            "A path is blank or holds a NUL.",
            "Name a file or folder, or `.` for the whole project.",
            rejectedValue=named,
        )
    path = project / named
    real = Path(os.path.realpath(path))
    if not real.is_relative_to(project):
        by_link = Path(os.path.normpath(path)).is_relative_to(project)
        raise OracleError(
            "archive_input_symlink_escape" if by_link else "archive_input_outside_project",
            f"{named} {'is a link that leads' if by_link else 'is'} outside the project {project}.",
            "Copy it into the project, or leave it out.",
            rejectedValue=named,
        )
    link = Path(os.path.realpath(path.parent), path.name)
    is_own_link = link.is_symlink() and link.is_relative_to(project)
    return in_true_case(project, (link if is_own_link else real).relative_to(project))


def in_true_case(project: Path, relative: Path) -> str:
    """`relative` as git lists it. A Mac finds `src` as `SRC`, and `é` as `e` with an accent."""
    path = project
    for part in relative.parts:
        ignores_case = os.path.lexists(path / part) and os.path.lexists(path / part.swapcase())
        names = [entry.name for entry in path.iterdir()] if ignores_case else []
        alike = (name for name in names if _folded(name) == _folded(part))
        path /= part if part in names else next(alike, part)
    spelled = str(path.relative_to(project))
    return normalize("NFC", spelled) if sys.platform == "darwin" else spelled


def _folded(name: str) -> str:
    return normalize("NFC", name).lower()
