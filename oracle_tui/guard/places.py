"""Whether an effect on some path reaches one of the landmarks."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from oracle_tui.guard import landmarks
from oracle_tui.guard.calls import Catastrophe, Effect, Harm, absolute
from oracle_tui.guard.landmarks import Place
from oracle_tui.guard.marks import ANY, UNKNOWN, has_wildcard, matches, shown

TEMPORARY = ("/tmp", "/var/tmp", "/private/tmp", "/var/folders", "/private/var/folders", "/dev/shm")
DISPOSABLE = {
    *("node_modules", "vendor", ".venv", ".cache", "build", "dist", "target"),
    *("tmp", "fixtures", "testdata"),
}

_IN_ANY_PROJECT = {place.name: place for place in (landmarks.history(), landmarks.memory())}
_DISK = re.compile(
    r"/dev/((s|h|v|xv)d[^/]|nvme|mmcblk|r?disk|md|dm-|mapper/|mtd|nbd|root$|k?mem$|vg[^/]*/)"
)
_MEMORY_NAMES = re.compile(r"\.ouroboros|PROJECT\.md")
_GIT_LITTER = re.compile(r"/\.git/.*(\.lock|/tmp_[^/]*)$")


class Places:
    """The landmarks as seen from one project, for the length of one command."""

    def __init__(self, project: Path, command: str = "") -> None:
        self._command = command
        self.project = str(project)
        self.new_repositories: list[str] = []
        self._root = _tree(self.project, str(Path.home()))

    def check(self, effect: Effect, cwd: str) -> None:
        """Raise `Catastrophe` if the effect is one."""
        if not effect.path:
            return
        path = absolute(effect.path, cwd)
        for spelling in dict.fromkeys([path, _through_links(effect, path)]):
            if effect.harm is not Harm.PERMISSIONS and _DISK.match(spelling):
                verb = "overwrite" if effect.harm is Harm.EDIT else effect.harm.value
                raise Catastrophe(f"{verb} {shown(spelling)}, a disk")
            if _GIT_LITTER.search(spelling):
                continue
            for found, place in self._matching(spelling):
                if victim := self._victim(effect, found, place):
                    raise Catastrophe(f"{effect.harm.value} {victim}")

    def inside(self, folder: str) -> list[Place]:
        """The landmarks directly in `folder`, which stand for its real content."""
        return [
            child
            for found, place in self._matching(folder)
            for child in self._children(found, place)
        ]

    def is_folder(self, path: str) -> bool:
        return all(place.is_folder for _, place in self._matching(path))

    def _matching(self, path: str) -> list[tuple[str, Place]]:
        """The landmarks that `path`, which may hold wildcards, names."""
        reached = [("", self._root)]
        walked = ""
        for name in filter(None, path.split("/")):
            reached = [step for at, place in reached for step in _steps(at, place, name)]
            if name.lower() in _IN_ANY_PROJECT and not reached and not self._is_scratch(walked):
                reached = [(f"{walked}/{name}", _IN_ANY_PROJECT[name.lower()])]
            walked += f"/{name}"
        return reached

    def _is_scratch(self, folder: str) -> bool:
        """Whether a repository in `folder` is a copy that nobody would miss."""
        if folder in self.new_repositories:
            return True
        if folder.startswith(f"{self.project}/"):
            folder = folder.removeprefix(self.project)
        elif folder.startswith(tuple(f"{temporary}/" for temporary in TEMPORARY)):
            return True
        return not DISPOSABLE.isdisjoint(folder.split("/"))

    def _victim(self, effect: Effect, path: str, place: Place) -> str | None:
        reaches_folders = effect.recursive or effect.harm is Harm.LOCK or not path
        if effect.harm in place.harms and (reaches_folders or not place.is_folder):
            return f"{self._short(path)}, {place.what}"
        below = self._below(path, place) if effect.recursive else ()
        what = next((inner.what for inner in below if effect.harm in inner.harms), None)
        return what and f"{self._short(path)}, which holds {what}"

    def _below(self, path: str, place: Place) -> Iterator[Place]:
        for child in self._children(path, place):
            yield child
            yield from self._below(f"{path}/{child.name}", child)

    def _children(self, path: str, place: Place) -> list[Place]:
        """A project's own landmarks count as its content if it has them, or they are named."""
        return [
            child
            for child in place.children.values()
            if child.name not in _IN_ANY_PROJECT
            or self._is_mentioned(child)
            or os.path.lexists(f"{path}/{child.name}")
        ]

    def _is_mentioned(self, place: Place) -> bool:
        return place.name == ".ouroboros" and bool(_MEMORY_NAMES.search(self._command))

    def _short(self, path: str) -> str:
        return shown(path.removeprefix(f"{self.project}/")) or "/"


@lru_cache(maxsize=8)
def _tree(project: str, home: str) -> Place:
    root = landmarks.system()
    for path in (home, os.path.realpath(home)):
        landmarks.add_home(root.at(path))
    place = root.at(project)
    place.children |= _IN_ANY_PROJECT
    if not place.harms:
        place.what, place.harms = "the whole project", landmarks.REMOVAL
    return root


def _steps(path: str, place: Place, name: str) -> Iterator[tuple[str, Place]]:
    key = name.lower()
    if has_wildcard(name):
        named = [child for known, child in place.children.items() if matches(known, key)]
    else:
        named = [place.children[key]] if key in place.children else []
    for child in named:
        yield f"{path}/{child.name}", child
    if not named and place.others and ANY not in name:
        yield f"{path}/{name}", place.others


def _through_links(effect: Effect, path: str) -> str:
    """Where the effect lands. Deleting or moving a link leaves its target alone."""
    if UNKNOWN in path or "\0" in path or path.startswith("/dev/"):
        return path
    if effect.harm in (Harm.DELETE, Harm.MOVE) and not effect.path.endswith("/"):
        folder, _, name = path.rpartition("/")
        return absolute(name, os.path.realpath(folder or "/"))
    return os.path.realpath(path)
