"""Keeping fewer files than the paths hold: by name, by content, by change or by the question."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec import Struct

from oracle_tui.errors import OracleError
from oracle_tui.pack.scope import Glob, Scope, as_glob
from oracle_tui.text import BOM

DEFAULT_BUDGET = 100_000
_CHUNK = 8 * 1024 * 1024


class Narrowing(Struct, frozen=True, kw_only=True, omit_defaults=True):
    exclude: tuple[str, ...] = ()
    """Paths or globs. One without a slash matches a name at any depth."""
    grep: tuple[str, ...] = ()
    """A file must match one of these regular expressions."""
    changed: bool = False
    budget: int | None = None
    """In tokens. With one, the files that the question needs most are chosen."""

    def __bool__(self) -> bool:
        return bool(self.exclude or self.grep or self.changed or self.budget)

    def describe(self) -> list[str]:
        """Each condition, in words that can follow "only"."""
        conditions = {
            f"what does not match {' or '.join(self.exclude)}": self.exclude,
            f"files that contain {' or '.join(f'/{text}/' for text in self.grep)}": self.grep,
            "changed files": self.changed,
            "the files that seem to matter most to the question": self.budget,
        }
        return [words for words, applies in conditions.items() if applies]


def excluded_by(project: Path, patterns: Iterable[str]) -> Callable[[str], bool]:
    """A test of whether a path is excluded. Letter case is ignored, since an upload is final."""
    paths, globs = [], []
    for written in filter(str.strip, patterns):
        pattern = written.rstrip("/")
        if "/" not in pattern and pattern != ".":
            globs.append(Glob("", f"**/{pattern.lower()}"))
        inside = os.path.relpath(_resolved(project / pattern), project)
        if inside.startswith("../") and written.startswith("/"):
            inside = pattern.lstrip("/")  # As in .gitignore, from the project's top.
        paths.append(inside.lower())
        if glob := as_glob(project, inside):
            globs.append(Glob(glob.folder.lower(), glob.pattern.lower()))
    scope = Scope(paths, globs)
    return lambda path: scope.holds(path.lower())


def content_test(project: Path, expressions: Iterable[str]) -> Callable[[str], bool]:
    """A test of whether a text file matches one of the expressions, in linear time."""
    import re2

    options = re2.Options()
    options.log_errors = False
    searches = []
    for expression in expressions:
        try:
            searches.append(re2.compile(b"(?m)" + os.fsencode(expression), options).search)
        except re2.error as error:
            raise OracleError(
                "archive_input_invalid",
                f"{expression!r} is not a regular expression: {os.fsdecode(error.args[0])}.",
                "Put a backslash before a bracket or other sign that stands for itself.",
                rejectedValue=expression,
            ) from None

    def matches(path: str) -> bool:
        try:
            with (project / path).open("rb") as file:
                while chunk := file.read(_CHUNK) + file.readline(_CHUNK):
                    if b"\0" in chunk:
                        break
                    text = chunk.replace(b"\r\n", b"\n").removeprefix(BOM.encode())
                    if any(search(text) for search in searches):
                        return True
        except OSError:
            pass
        return False

    return matches


def _resolved(path: Path) -> Path:
    return Path(os.path.realpath(path.parent), path.name)
