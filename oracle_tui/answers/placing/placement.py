"""Where a hunk lands in one version of a file, or why it does not."""

from dataclasses import dataclass, field
from typing import NamedTuple

from oracle_tui.answers.patch import Hunk, LineEdit

MAY_BE_MADE = "some of this change may have been made already"


class Excerpt(NamedTuple):
    """Part of a diff: lines that each have their mark, from the file's line `start`."""

    start: int
    lines: list[str]


@dataclass
class Placement:
    """A hunk's edits, or its conflict. With neither, the file has the change already."""

    hunk: Hunk
    """As repaired."""
    start: int | None = None
    """Where its old lines begin, if the file has them just so."""
    edits: list[LineEdit] = field(default_factory=list)
    conflict: str | None = None
    question: str | None = None
    """Why it needs a yes."""
    unwritten: list[str] = field(default_factory=list)
    """Its lines of context that the file has otherwise, or not at all."""

    @property
    def is_applied(self) -> bool:
        return not self.edits and not self.conflict

    def excerpts(self, lines: list[str], context: int, *, is_joined: bool = False) -> list[Excerpt]:
        """The edits with the file's own lines around them. Edits far apart are shown apart."""
        excerpts: list[Excerpt] = []
        position = 0
        for edit in self.edits:
            if not excerpts or (edit.start - position > 2 * context and not is_joined):
                if excerpts:
                    excerpts[-1].lines.extend(_marked(" ", lines[position : position + context]))
                position = max(0, edit.start - context)
                excerpts.append(Excerpt(position, []))
            shown = excerpts[-1].lines
            shown += _marked(" ", lines[position : edit.start])
            shown += _marked("-", lines[edit.start : edit.end]) + _marked("+", edit.lines)
            position = edit.end
        if excerpts:
            excerpts[-1].lines.extend(_marked(" ", lines[position : position + context]))
        return excerpts


def _marked(mark: str, lines: list[str]) -> list[str]:
    return [mark + line for line in lines]
