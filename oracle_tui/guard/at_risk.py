"""Finds the uncommitted files that a command may discard."""

import glob
import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from oracle_tui.guard.calls import UNKNOWN_FOLDER, Discard
from oracle_tui.guard.markers import ALL_FILES, UNKNOWN, has_wildcard, plain
from oracle_tui.guard.path_check import DISPOSABLE
from oracle_tui.pack.git import repository
from oracle_tui.project import find_project

MOST_PATHSPECS = 200
MOST_IGNORED_FILES = 200
MOST_IGNORED_BYTES = 5 * 2**20
_UNCERTAIN_END = re.compile(f"/[^/]*({UNKNOWN}|{re.escape(ALL_FILES)}|\0).*", re.DOTALL)


def places_at_risk(discards: Iterable[Discard], project: Path) -> dict[Path, bool]:
    """The existing files and folders that are meant, each with whether any file in it may go."""
    places: dict[Path, bool] = {}
    for pattern, deletes in discards:
        # What only running would reveal is taken to be in the project.
        certain = _UNCERTAIN_END.sub("", pattern.replace(UNKNOWN_FOLDER, str(project))) or project
        for path in _expanded(str(certain)):
            # Links are resolved up to the last name, since deleting a link spares its target.
            folder, name = posixpath.split(path)
            place = Path(os.path.realpath(folder), name)
            if certain != pattern and not deletes:
                place = find_project(place)
            places[place] = deletes or places.get(place, False)
    return places


def uncommitted_files(places: dict[Path, bool], project: Path) -> Iterator[Path]:
    """Each file in `places` that git could not bring back, and each that was deleted already.

    Outside a repository, only the project's own files count.
    """
    groups: dict[tuple[Path, bool], list[Path]] = {}
    for place, deletes in places.items():
        groups.setdefault((top_level_of(place), deletes), []).append(place)
    for (top, deletes), paths in groups.items():
        if (top / ".git").exists():
            yield from _changed(top, paths, with_ignored=deletes)
        elif deletes:
            for path in paths:
                yield from _all_below(path) if path.is_relative_to(project) else ()


def top_level_of(place: Path) -> Path:
    return find_project(place if _is_folder(place) else place.parent)


def _expanded(pattern: str) -> list[str]:
    if not has_wildcard(pattern):
        return [pattern] if os.path.lexists(pattern) else []
    return glob.glob(plain(glob.escape(pattern)))  # noqa: PTH207 (a Path takes no absolute pattern)


def _changed(top: Path, paths: list[Path], *, with_ignored: bool) -> Iterator[Path]:
    specs = [f":(literal){path.relative_to(top)}" for path in islice(paths, MOST_PATHSPECS + 1)]
    options = ["--porcelain", "--no-renames", "--untracked-files=all", "--ignore-submodules=none"]
    options += ["--ignored=matching"] if with_ignored else []
    options += ["--", *specs] if len(specs) <= MOST_PATHSPECS else []
    for entry in repository(top).fields("status", *options):
        path, is_ignored = top / entry[3:], entry.startswith("!!")
        if not _is_folder(path):
            yield path
        elif (path / ".git").exists() and (with_ignored or not is_ignored):
            yield from _changed(path, [path], with_ignored=with_ignored)
        elif is_ignored:
            yield from _in_ignored_folder(path, paths)


def _in_ignored_folder(folder: Path, places: list[Path]) -> Iterator[Path]:
    """Most hold what tools have made, but a small one may hold a person's notes or settings."""
    yield from (place for place in places if folder in place.parents and place.is_file())
    files = list(islice(_all_below(folder), MOST_IGNORED_FILES + 1))
    with suppress(OSError):
        is_small = sum(file.lstat().st_size for file in files) <= MOST_IGNORED_BYTES
        if is_small and len(files) <= MOST_IGNORED_FILES:
            yield from (file for file in files if any(map(file.is_relative_to, places)))


def _all_below(path: Path) -> Iterator[Path]:
    """Every file, apart from those in dependency, build and cache folders."""
    if not _is_folder(path):
        yield path
        return
    if path.name in (*DISPOSABLE, "__pycache__", ".git") or (path / "CACHEDIR.TAG").exists():
        return
    for child in path.iterdir() if os.access(path, os.R_OK | os.X_OK) else ():
        yield from _all_below(child)


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()
