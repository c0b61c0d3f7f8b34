"""A patch as a model wrote it, and the edits that it stands for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, takewhile
from typing import NamedTuple

CONTEXT = 3
"""The lines of context that git writes on each side of a change."""
_ELLIPSIS = re.compile(r"\s*(?:(?:\.\.\.|…)\s*|(?:#|//|/\*|<!--) ?(?:\.\.\.|…).*)")


class Conflict(Exception):
    """Why part of a patch cannot be applied, as a phrase for the user."""


class Edit(NamedTuple):
    """Replaces the lines from `start` up to `end`, counted from 0."""

    start: int
    end: int
    lines: list[str]

    def moved(self, distance: int) -> "Edit":
        return Edit(self.start + distance, self.end + distance, self.lines)


@dataclass
class Hunk:
    lines: list[str] = field(default_factory=list)
    """Without line ends. Each has its prefix, unless the model left it out."""
    start: int | None = None
    counts: tuple[int, int] | None = None
    """Like `start`, only what the header claims."""
    headings: list[str] = field(default_factory=list)
    """The starts of the functions or classes that it says it is in."""
    ends_file: bool = False
    old_lacks_newline: bool = False
    new_lacks_newline: bool = False

    @property
    def old(self) -> list[str]:
        return [line[1:] for line in self.lines if not line.startswith("+")]

    @property
    def new(self) -> list[str]:
        return [line[1:] for line in self.lines if not line.startswith("-")]

    @property
    def changes(self) -> list[str]:
        return [line for line in self.lines if not _is_context(line)]

    @property
    def margins(self) -> tuple[int, int]:
        """How many lines of context come before the first change, and after the last."""
        above = list(takewhile(_is_context, self.lines))
        below = list(takewhile(_is_context, reversed(self.lines)))
        return len(above), len(below)

    @property
    def stated_index(self) -> int | None:
        """The header's line number, from 0. With no old lines, a header names the line before."""
        if self.start is None:
            return None
        return self.start - 1 if self.old else self.start

    @property
    def is_counted_right(self) -> bool:
        return self.counts == (len(self.old), len(self.new))

    def edits(self, start: int = 0) -> Iterator[Edit]:
        """One for each run of changed lines, if the hunk begins at line `start`."""
        for is_context, group in groupby(self.lines, key=_is_context):
            run = Hunk(list(group))
            end = start + len(run.old)
            if not is_context:
                yield Edit(start, end, run.new)
            start = end


@dataclass
class Patch:
    """The changes to one file."""

    old_name: str = ""
    new_name: str = ""
    hunks: list[Hunk] = field(default_factory=list)
    creates: bool = False
    deletes: bool = False
    renames: bool = False
    copies: bool = False
    is_executable: bool | None = None
    flaw: str | None = None
    """Why it cannot be applied to any tree."""
    source: str = ""
    """The saved file that it came from; empty for the answer's own text."""

    @property
    def only_edits(self) -> bool:
        return not (self.creates or self.deletes or self.renames or self.copies)

    @property
    def name(self) -> str:
        return self.new_name or self.old_name


def has_words(line: str) -> bool:
    """Blank lines and brackets are everywhere, so they say little about a place."""
    return re.search(r"\w", line) is not None


def is_ellipsis(line: str) -> bool:
    """Whether it is only `...`, or a comment that starts so."""
    return _ELLIPSIS.fullmatch(line) is not None


def _is_context(line: str) -> bool:
    return not line.startswith(("+", "-"))
