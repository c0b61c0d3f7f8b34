"""Which of the project's files a patch is for.

Models diff copies of the project, as in `orig/` and `work/`, add or drop leading folders, and leave
the name out. A file that was sent is always preferred to a namesake that was not.
"""

import os
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from posixpath import commonpath, dirname

from oracle_tui.answers.overlay import Overlay, read_version
from oracle_tui.answers.parsing.file_names import is_written_in
from oracle_tui.answers.patch import Conflict, Hunk, Patch, has_words
from oracle_tui.answers.syntax import all_parts, grammar_of, outline, outline_of_fragment

SANDBOX = "/mnt/data/"
"""Where ChatGPT unpacks what it is sent."""
MOST_BYTES_SEARCHED = 32 * 1024 * 1024


def with_project_paths(patches: list[Patch], overlay: Overlay) -> list[Patch]:
    finder = _Finder(overlay, {patch.name for patch in patches if patch.creates})
    found = [_original(patch, overlay) or finder.file_for(patch) for patch in patches]
    # A new file was never sent, so only the other patches can show how its folder is off.
    pairs = [
        (name, path)
        for patch, path in zip(patches, found, strict=True)
        for name in (patch.old_name, patch.name)
        if path and name
    ]
    extra = {name.removesuffix(path) for name, path in pairs if name.endswith(f"/{path}")}
    extra = {
        folder for folder in extra | {f"{overlay.project.name}/"} if not _exists(folder, overlay)
    }
    lacking = {
        path.removesuffix(name) for name, path in pairs if path.endswith(name) and "/" in name
    }

    def corrected(name: str) -> str:
        name = min([name, *map(name.removeprefix, extra)], key=len)
        return finder.in_its_folder(name, lacking.copy().pop() if len(lacking) == 1 else "")

    return [
        replace(p, old_name=path or corrected(p.old_name), new_name=path or corrected(p.new_name))
        for p, path in zip(patches, found, strict=True)
    ]


class _Finder:
    def __init__(self, overlay: Overlay, created: set[str]) -> None:
        self._overlay, self._created = overlay, created

    def file_for(self, patch: Patch) -> str | None:
        """The existing file that a patch edits or deletes."""
        name, known = patch.name.removeprefix("./"), self._overlay.known_paths
        if patch.creates or patch.renames or patch.copies or patch.flaw or name in self._created:
            return None
        if patch.old_name not in ("", patch.new_name):
            return None
        if name in known or (
            name and not self._overlay.sent.paths and _exists(name, self._overlay)
        ):
            return name
        if not name:
            return self._only_holder(patch, list(self._texts))
        fuller = [path for path in known if path.endswith(f"/{name}")]
        is_new = patch.listing and (patch.listing.is_called_new or patch.listing.extent == "whole")
        if len(fuller) == 1 and (not is_new or self._is_under_top(fuller[0], name)):
            return fuller[0]
        if fuller or _exists(name, self._overlay):
            return self._only_holder(patch, fuller)
        shorter = [path for path in known if name.endswith(f"/{path}")]
        top, _, rest = name.partition("/")
        if top in ("a", "b", self._overlay.project.name) and rest in shorter:
            return rest
        is_foreign = not name.startswith(("/", "..")) and not _exists(dirname(name), self._overlay)
        if is_foreign and len(shorter) == 1 and "/" in shorter[0] and not is_new:
            return shorter[0]
        return self._only_holder(patch, shorter) if is_foreign else None

    def in_its_folder(self, name: str, lacking: str) -> str:
        """A new file's path may start at the one folder that was sent, as the others' do."""
        folder = lacking or self._top
        is_inside = name.startswith((folder, "/", "..")) or not name
        if is_inside or _exists(name, self._overlay) or name in self._overlay.known_paths:
            return name
        first = name.partition("/")[0]
        is_shown = _exists(folder + first, self._overlay) and not _exists(first, self._overlay)
        return folder + name if is_shown else name

    @cached_property
    def _top(self) -> str:
        """The folder that holds all that was sent, with its slash. Empty for the project."""
        folders = {dirname(p) for p in self._overlay.sent.paths if not p.startswith(".ouroboros/")}
        return f"{commonpath(folders)}/".lstrip("/") if folders else ""

    def _is_under_top(self, path: str, name: str) -> bool:
        return path == self._top + name or "/" in name

    @cached_property
    def _texts(self) -> dict[str, str]:
        """None of them if there are too many to search, since a match must be the only one."""
        texts, size = {}, 0
        for path in self._overlay.known_paths:
            texts[path] = self._text(path)
            if (size := size + len(texts[path])) > MOST_BYTES_SEARCHED:
                return {}
        return texts

    def _text(self, path: str) -> str:
        with suppress(Conflict):
            if (
                version := read_version(self._overlay.project, path)
            ) and b"\0" not in version.content:
                return version.content.decode(errors="replace")
        return ""

    def _only_holder(self, patch: Patch, paths: list[str]) -> str | None:
        """The one file that has the lines which a patch quotes, or the first thing it defines."""
        texts = {path: self._text(path) for path in paths} if patch.name else self._texts
        listing = patch.listing
        if listing and not listing.replaces:
            holders = [
                path
                for path, text in texts.items()
                if grammar_of(path)
                and is_written_in(path, listing.language)
                and _defines_the_same(path, text, listing.lines)
            ]
        else:
            old = Hunk([line for hunk in patch.hunks for line in hunk.lines])
            holders = _best_holders(
                listing.replaces or [] if listing else old.old, old.removed, texts
            )
        return holders[0] if len(holders) == 1 else None


def _best_holders(old: list[str], removed: list[str], texts: dict[str, str]) -> list[str]:
    """The files that have all of the removed lines and the most, at least half, of the old."""
    quoted, needed = (
        {line.strip() for line in lines if has_words(line)} for lines in (old, removed)
    )
    scores = {
        path: sum(line in text for line in quoted)
        for path, text in texts.items()
        if all(line in text for line in needed)
    }
    best = max([*scores.values(), len(quoted) / 2, 1])
    return [path for path, score in scores.items() if score == best]


def _defines_the_same(path: str, text: str, lines: list[str]) -> bool:
    names = [part.name for part in outline_of_fragment(path, lines) or [] if part.is_definition]
    if not names or names[0].rpartition(".")[2] not in text:
        return False
    return any(
        part.name == names[0] for _, part in all_parts(outline(path, text.split("\n")) or [])
    )


def _original(patch: Patch, overlay: Overlay) -> str | None:
    """The project's file, if the patch compares copies of it in a sandbox or in two folders."""
    if patch.renames or patch.copies or not patch.name:
        return None
    old, new = (name.removeprefix(SANDBOX) for name in (patch.old_name, patch.name))
    (old_top, _, old_path), (new_top, _, path) = old.partition("/"), new.partition("/")
    if patch.name.startswith(SANDBOX):
        return next((name for name in (new, path) if name in overlay.known_paths), None)
    if old_top == new_top or old_path != path:
        return None
    # For a file that was not sent, the folders themselves must be foreign to the project.
    foreign = (old, new) if path in overlay.known_paths else (old_top, new_top)
    return None if any(_exists(name, overlay) for name in foreign) else path


def _exists(name: str, overlay: Overlay) -> bool:
    return not name.startswith(SANDBOX) and os.path.lexists(overlay.project / name)
