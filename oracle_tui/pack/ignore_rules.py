"""What is ignored beyond a repository's own rules: build output, and enclosing folders' rules.

Both apply to untracked files only.
"""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from oracle_tui.pack.project_folder import enclosing_folders
from oracle_tui.text import ENCODING

GENERATED = "generated or bulky"

BUILD_FOLDERS = frozenset(("build", "coverage", "dist", "htmlcov", "out", "temp", "tmp", ".tmp"))
SOURCE_FOLDERS = frozenset(("lib", "source", "sources", "src"))

# In .gitignore's syntax. No source folder has one of these names.
BULK = (
    *(".hg/", ".svn/", ".jj/", ".sl/", ".bzr/", ".pijul/", "_darcs/"),
    *(".pi/", ".oracle-context/", ".cursor/", ".artifacts/", ".crabbox/"),
    *("node_modules/", ".next/", ".nuxt/", ".svelte-kit/", ".turbo/", ".parcel-cache/"),
    *(".pnpm-store/", "**/.yarn/cache/", "*.tsbuildinfo"),
    *(".venv/", "__pycache__/", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/"),
    *(".tox/", ".nox/", ".hypothesis/", ".coverage", "*.pyc", "*.pyd", "*.pyo"),
    *(".cache/", ".gradle/", "DerivedData/", ".build/"),
    *(".terraform/", ".serverless/", ".aws-sam/", ".DS_Store", "Thumbs.db", ".scratchpad.md"),
)
_LEFT_BY_TOOLS = ("CACHEDIR.TAG", "pyvenv.cfg", "conda-meta", "CMakeCache.txt", "bin/activate")
_BUILD_INTO_TARGET = ("Cargo.toml", "pom.xml", "build.sbt", "project.clj", "dbt_project.yml")


def bulk_pattern(entry: str) -> str | None:
    """The pattern in `BULK` that names this file, or this folder if it ends in a slash."""
    name = entry[entry.rfind("/", 0, -1) + 1 :]
    with_parent = "/".join(entry.split("/")[-3:])
    extension = name.rpartition(".")[2]
    spellings = (name, f"**/{with_parent}", f"*.{extension}")
    return next((pattern for pattern in spellings if pattern in BULK), None)


def is_build_output(top: Path, folder: str) -> bool:
    """Whether a tool made this folder, in which git tracks nothing. Its name alone is no proof."""
    path = top / folder
    if path.name == "target" and any((path.parent / name).exists() for name in _BUILD_INTO_TARGET):
        return True
    is_marked = any(os.path.lexists(path / name) for name in _LEFT_BY_TOOLS)
    is_package = os.path.lexists(path / "__init__.py")
    return is_marked or ((folder in BUILD_FOLDERS or folder == "venv") and not is_package)


def build_folder(path: str) -> str | None:
    """The outermost folder around `path` that may be pruned from a pack that is too large."""
    folders = path.split("/")[:-1]
    for depth, name in enumerate(folders, 1):
        if name in SOURCE_FOLDERS:
            break
        if name in BUILD_FOLDERS:
            return "/".join(folders[:depth])
    return None


def enclosing_rules(top: Path) -> list[str]:
    """The ignore rules of the folders around `top`, rewritten for a `.gitignore` in `top`.

    Git stops at a repository's top level. A rule that hides the folder itself is not about a
    repository's content, so it counts only for a plain folder.
    """
    rules, is_hidden = [], False
    is_repository = (top / ".git").exists()
    for folder in reversed(enclosing_folders(top)):
        route = top.relative_to(folder).parts
        for line in _ignore_lines(folder):
            sign, pattern = ("!", line[1:]) if line.startswith("!") else ("", line)
            inside = set(_below(_steps(pattern), route))
            if () in inside:
                is_hidden = not sign
            if not (is_repository and () in inside):
                slash = "/" * pattern.endswith("/")
                rules += [f"{sign}/{'/'.join(steps)}{slash}" for steps in sorted(inside) if steps]
    return [*rules, "*"] if is_hidden and not is_repository else rules


def _ignore_lines(folder: Path) -> Iterator[str]:
    for path in (folder / ".git/info/exclude", folder / ".gitignore"):
        if os.access(path, os.R_OK) and path.is_file():
            lines = path.read_text(ENCODING, "surrogateescape").split("\n")
            yield from (line.rstrip() for line in lines if line.strip() and line[0] != "#")


def _steps(pattern: str) -> tuple[str, ...]:
    """A pattern with no slash before its end matches at any depth."""
    steps = tuple(pattern.strip("/").split("/"))
    return steps if "/" in pattern.rstrip("/") else ("**", *steps)


def _below(steps: tuple[str, ...], route: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """What is left of a pattern after the folders of `route`. Nothing is left if it names one."""
    if not (steps and route):
        yield steps
    elif steps[0] == "**":
        yield from _below(steps[1:], route)
        yield from _below(steps, route[1:])
    elif fnmatchcase(route[0], steps[0]):
        yield from _below(steps[1:], route[1:])
