"""A patch as a model wrote it, before it meets any file."""

from dataclasses import dataclass, field


class Conflict(Exception):
    """Why part of a patch cannot be applied, as a phrase for the user."""


@dataclass
class Hunk:
    lines: list[str] = field(default_factory=list)
    """Without line ends. Each has its prefix, unless the model left it out."""
    start: int | None = None
    counts: tuple[int, int] | None = None
    """Like `start`, only what the header claims."""
    heading: str = ""
    old_is_open: bool = False
    """The old text ends without a newline."""
    new_is_open: bool = False

    @property
    def old(self) -> list[str]:
        return [line[1:] for line in self.lines if not line.startswith("+")]

    @property
    def new(self) -> list[str]:
        return [line[1:] for line in self.lines if not line.startswith("-")]

    @property
    def changes(self) -> list[str]:
        return [line for line in self.lines if line.startswith(("+", "-"))]

    @property
    def margins(self) -> tuple[int, int]:
        """How many lines of context come before the first change, and after the last."""
        marks = "".join("x" if line.startswith(("+", "-")) else " " for line in self.lines)
        return len(marks) - len(marks.lstrip()), len(marks) - len(marks.rstrip())

    @property
    def is_counted_right(self) -> bool:
        return self.counts == (len(self.old), len(self.new))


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
