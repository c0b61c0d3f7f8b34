"""Whether an effect on some path damages a protected one."""

import os
import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from oracle_tui.guard import protected_paths
from oracle_tui.guard.calls import Catastrophe, Effect, Harm, absolute
from oracle_tui.guard.markers import ALL_FILES, UNKNOWN, has_wildcard, matches, plain, shown
from oracle_tui.guard.protected_paths import Protected

TEMPORARY = ("/tmp", "/var/tmp", "/var/folders", "/dev/shm")
DISPOSABLE = {
    *("node_modules", "vendor", ".venv", ".cache", "build", "dist", "out", "target"),
    *("deps", "third_party", "tmp", "fixtures", "testdata"),
}

_IN_ANY_PROJECT = {
    place.name: place for place in (protected_paths.history(), protected_paths.memory())
}
_DISK = re.compile(
    r"/dev/((s|h|v|xv)d[^/]|nvme|mmcblk|r?disk|md|dm-|mapper/|mtd|nbd|root$|k?mem$|vg[^/]*/)"
)
# macOS has longer names for the root, and for /etc, /tmp and /var.
_MACOS_ALIAS = re.compile(r"^(/System/Volumes/Data(?=/|$))?(/private(?=/(etc|tmp|var)(/|$)))?")
_MEMORY_PARTS = (".ouroboros", "PROJECT.md", *protected_paths.LEDGERS)
_MEMORY_NAMES = re.compile(r"\.ouroboros|PROJECT\.md")
_GIT_TEMPORARY_FILE = re.compile(r"/\.git/.*(\.lock|/tmp_[^/]*)$")


class PathCheck:
    """The protected paths as seen from one project, for the length of one command."""

    def __init__(self, project: Path, command: str = "") -> None:
        self.project = _canonical(str(project))
        self._only_if_present = {".git"}
        if not _MEMORY_NAMES.search(command):
            self._only_if_present.update(_MEMORY_PARTS)
        self._named: set[str] = set()
        self._home = _canonical(str(Path.home()))
        self._root = _tree(self.project, self._home)

    def check(self, effect: Effect, cwd: str) -> None:
        """Raise `Catastrophe` if the effect is one."""
        if not effect.path:
            return
        path = absolute(effect.path, cwd)
        for spelling in dict.fromkeys([path, _through_links(effect, path)]):
            if effect.harm is not Harm.PERMISSIONS and _DISK.match(spelling):
                verb = "overwrite" if effect.harm is Harm.EDIT else effect.harm.value
                raise Catastrophe(f"{verb} {shown(spelling)}, a disk")
            if _GIT_TEMPORARY_FILE.search(spelling):
                continue
            for found, place in self._matching(spelling):
                if damage := self._damage(effect, found, place):
                    raise Catastrophe(f"{effect.harm.value} {damage}")

    def note_named(self, paths: list[str]) -> None:
        """A program that is given a folder's name may create it, or a repository there."""
        self._named |= {posixpath.basename(p.rstrip("/")).removesuffix(".git") for p in paths}

    def may_exist(self, folder: str) -> bool:
        """Whether `folder` is there, or may be by now."""
        is_uncertain = UNKNOWN in folder or posixpath.basename(folder) in self._named
        return is_uncertain or os.path.lexists(folder)

    def inside(self, folder: str) -> list[Protected]:
        """The protected paths directly in `folder`. They stand for its real content."""
        return [
            child
            for found, place in self._matching(folder)
            for child in self._children(found, place)
        ]

    def expand(self, pattern: str, cwd: str) -> list[str]:
        """The protected paths that a wildcard at the end of `pattern` matches, else `pattern`."""
        folder, name = posixpath.split(pattern)
        inside = self.inside(absolute(folder, cwd)) if has_wildcard(name) else []
        found = [
            posixpath.join(folder, child.name) for child in inside if matches(child.name, name)
        ]
        return found or [pattern]

    def is_new_copy(self, path: str) -> bool:
        """Whether `path` is in a `.git` or `.ouroboros` that is not ours and does not exist yet."""
        found = re.match(r"(.*?)/\.(git|ouroboros)(?=/|$)", path)
        return (
            found is not None
            and _canonical(found[1]) != self.project
            and not os.path.lexists(found[0])
        )

    def is_folder(self, path: str) -> bool:
        return all(place.is_folder for _, place in self._matching(path))

    def _matching(self, path: str) -> list[tuple[str, Protected]]:
        """The protected paths that `path`, which may hold wildcards, names."""
        reached = [("", self._root)]
        walked = ""
        for name in filter(None, _canonical(path).split("/")):
            reached = [child for at, place in reached for child in _descend(at, place, name)]
            if name.lower() in _IN_ANY_PROJECT and not reached and not self._is_scratch(walked):
                reached = [(f"{walked}/{name}", _IN_ANY_PROJECT[name.lower()])]
            walked += f"/{name}"
            if not any(place.harms for _, place in reached) and (found := self._collection(walked)):
                reached.append((walked, found))
        return reached

    def _collection(self, path: str) -> Protected | None:
        """Containers mount projects and their build folders, so those count as no disks."""
        if "\0" in path or f"{path}/".startswith((f"{self.project}/", "/dev/", "/proc/", "/sys/")):
            return None
        if self._is_disposable(path) and not path.startswith(self._home):
            return None
        in_home = re.match(rf"({re.escape(self._home)}|/(home|Users|mnt/c/Users)/[^/]+)/(.*)", path)
        return protected_paths.collection_at(plain(path), in_home[3] if in_home else "")

    def _is_scratch(self, folder: str) -> bool:
        """Whether a repository in `folder` is new, or a copy that nobody would miss."""
        is_named = posixpath.basename(folder) in self._named
        return (is_named and not os.path.lexists(f"{folder}/.git")) or self._is_disposable(folder)

    def _is_disposable(self, folder: str) -> bool:
        if folder.startswith(f"{self.project}/"):
            folder = folder.removeprefix(self.project)
        elif folder.startswith(tuple(f"{temporary}/" for temporary in TEMPORARY)):
            return True
        return not DISPOSABLE.isdisjoint(folder.split("/"))

    def _damage(self, effect: Effect, path: str, place: Protected) -> str | None:
        """What the effect destroys at or below `path`, in words. The root's `path` is empty."""
        reaches_folders = (
            effect.recursive
            or effect.harm is Harm.LOCK
            or (not path and effect.harm is not Harm.OVERWRITE)
        )
        if effect.harm in place.harms and (reaches_folders or not place.is_folder):
            return f"{self._short(path)}, {place.what}"
        if effect.recursive:
            for inner in self._below(path, place):
                if effect.harm in inner.harms:
                    return f"{self._short(path)}, which holds {inner.what}"
        return None

    def _below(self, path: str, place: Protected) -> Iterator[Protected]:
        for child in self._children(path, place):
            yield child
            yield from self._below(f"{path}/{child.name}", child)

    def _children(self, path: str, place: Protected) -> list[Protected]:
        """`.git` counts only if it exists; project memory also if the command names it."""
        return [
            child
            for child in place.children.values()
            if child.name not in self._only_if_present or os.path.lexists(f"{path}/{child.name}")
        ]

    def _short(self, path: str) -> str:
        return shown(path.removeprefix(f"{self.project}/")) or "/"


@lru_cache(maxsize=8)
def _tree(project: str, home: str) -> Protected:
    root = protected_paths.system()
    for path in (home, os.path.realpath(home)):
        protected_paths.add_home(root.at(_canonical(path)))
    place = root.at(project)
    place.children |= _IN_ANY_PROJECT
    if not place.harms:
        place.what, place.harms = "the whole project", protected_paths.REMOVAL
    return root


def _canonical(path: str) -> str:
    return _MACOS_ALIAS.sub("", path, count=1) or "/"


def _descend(path: str, place: Protected, name: str) -> Iterator[tuple[str, Protected]]:
    """The children of `place`, which is at `path`, that `name` matches."""
    key = name.lower()
    if has_wildcard(name):
        named = [child for known, child in place.children.items() if matches(known, key)]
    else:
        named = [place.children[key]] if key in place.children else []
    for child in named:
        yield f"{path}/{child.name}", child
    if not named and place.others and ALL_FILES not in name:
        yield f"{path}/{name}", place.others


def _through_links(effect: Effect, path: str) -> str:
    """Where the effect lands. Deleting or moving a link leaves its target alone."""
    if UNKNOWN in path or "\0" in path or path.startswith("/dev/"):
        return path
    if effect.harm in (Harm.DELETE, Harm.MOVE) and not effect.path.endswith("/"):
        folder, _, name = path.rpartition("/")
        return absolute(name, os.path.realpath(folder or "/"))
    return os.path.realpath(path)
