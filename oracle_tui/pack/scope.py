"""The paths that the user named: checked, and made relative to the project."""

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from unicodedata import normalize

from oracle_tui.errors import OracleError


class Scope:
    """Some files and folders of a project. `.` is all of it."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = frozenset(path.rstrip("/") for path in paths)
        self._whole = "." in self.paths
        self._above = {folder for path in self.paths for folder in lineage(path)}

    def holds(self, path: str) -> bool:
        return self._whole or bool(self.paths and not self.paths.isdisjoint(lineage(path)))

    def touches(self, path: str) -> bool:
        """Whether `path`, or anything inside it, is held."""
        return self.holds(path) or path.rstrip("/") in self._above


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
