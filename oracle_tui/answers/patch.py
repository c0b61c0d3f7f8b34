"""A patch as a model wrote it, and the edits that it stands for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, takewhile
from typing import Literal, NamedTuple

CONTEXT = 3
"""The lines of context that git writes on each side of a change."""
_ELLIPSIS = re.compile(
    r"\s*(?:(?:\.\.\.|…)[,;]?\s*(?:(?:#|//|\().*)?|(?:#|//|\{?/\*|<!--|--)[ (\[]*(?:\.\.\.|…).*)"
)


class Conflict(Exception):
    """Why part of a patch cannot be applied, as a phrase for the user."""


class LineEdit(NamedTuple):
    """Replaces the lines from `start` up to `end`, counted from 0."""

    start: int
    end: int
    lines: list[str]

    def moved(self, distance: int) -> "LineEdit":
        return LineEdit(self.start + distance, self.end + distance, self.lines)


@dataclass
class Hunk:
    lines: list[str] = field(default_factory=list)
    """Without line ends. Each has its prefix, unless the model left it out."""
    start: int | None = None
    counts: tuple[int, int] | None = None
    """Like `start`, only what the header claims."""
    headings: list[str] = field(default_factory=list)
    """Lines that it says come before it, such as the start of its function or class."""
    scope: str = ""
    """The one heading that follows its own `@@`."""
    is_derived: bool = False
    """Made here, by comparing a listing with the file, so `start` is certain."""
    times: int = 1
    """How often the answer gives it."""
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
    def added(self) -> list[str]:
        return [line[1:] for line in self.lines if line.startswith("+")]

    @property
    def removed(self) -> list[str]:
        return [line[1:] for line in self.lines if line.startswith("-")]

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

    def edits(self, start: int = 0) -> Iterator[LineEdit]:
        """One for each run of changed lines, if the hunk begins at line `start`."""
        for is_context, group in groupby(self.lines, key=_is_context):
            run = Hunk(list(group))
            end = start + len(run.old)
            if not is_context:
                yield LineEdit(start, end, run.new)
            start = end


@dataclass
class Listing:
    """Code that the answer gives without `+` and `-`: a whole file, or some part of one."""

    lines: list[str]
    language: str = ""
    extent: Literal["whole", "appended", "unknown"] = "unknown"
    is_labelled: bool = False
    """Whether the file's name is the block's title, rather than just mentioned before it."""
    is_called_new: bool = False
    replaces: list[str] | None = None
    """The block before it, if the two are given as old and new."""


class Alternative(NamedTuple):
    """One of several alternatives, of which at most one is wanted."""

    choice: int
    number: int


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
    idle_lines: list[str] = field(default_factory=list)
    """Those of its hunks that change nothing."""
    flaw: str | None = None
    """Why it cannot be applied to any tree."""
    question: str | None = None
    """Why it needs a yes."""
    is_optional: bool = False
    """It may be no change at all, so it does not hold up the others."""
    option: Alternative | None = None
    listing: Listing | None = None
    """Stands in for `hunks` until the file is known."""
    readings: list[tuple[list[str], list[str]]] = field(default_factory=list)
    """Likewise: each old and new text that a SEARCH block with several dividers may mean."""
    source: str = ""
    """The saved file that it came from; empty for the answer's own text."""
    line: int = 0
    """Where it starts in the answer."""
    lead_in: str = ""
    """What the answer says just before it."""

    @property
    def only_edits(self) -> bool:
        return not (self.creates or self.deletes or self.renames or self.copies)

    @property
    def name(self) -> str:
        return self.new_name or self.old_name


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def has_words(line: str) -> bool:
    """Blank lines and brackets are everywhere, so they say little about a place."""
    return re.search(r"\w", line) is not None


def is_ellipsis(line: str) -> bool:
    """Whether it is only `...`, or a comment that starts so."""
    return _ELLIPSIS.fullmatch(line) is not None


def _is_context(line: str) -> bool:
    return not line.startswith(("+", "-"))
