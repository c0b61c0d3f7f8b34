"""The parts of an answer's changes that a user can take or leave, and how each is described."""

from dataclasses import dataclass, field
from typing import Literal

from oracle_tui.answers.placing.placement import Excerpt
from oracle_tui.text import count, one_line

Action = Literal["edit", "create", "delete", "rename", "copy"]


@dataclass
class Piece:
    """One hunk, or all that is done to a file."""

    id: str
    """The patch's number and the hunk's, as in `2.1`."""
    key: str
    """Tells it from the pieces of any other answer, in the record of what is applied."""
    lines: list[str]
    """As the answer gives them."""
    excerpts: list[Excerpt] = field(default_factory=list)
    """What it would really do, if it fits."""
    line: int | None = None
    """Where its first change lands."""
    conflict: str | None = None
    question: str | None = None
    """Why it is taken only with a yes."""
    unwritten: list[str] = field(default_factory=list)
    """Its lines of context that the file has otherwise, and that stay as the file has them."""
    is_optional: bool = False
    """If it conflicts or gets no yes, it is named as not written and the others go ahead."""
    is_applied: bool = False
    is_skipped: bool = False
    is_accepted: bool = False

    @property
    def number(self) -> str:
        """Among its file's hunks."""
        return self.id.partition(".")[2]

    @property
    def fits(self) -> bool:
        return not self.conflict and not self.is_applied

    @property
    def is_taken(self) -> bool:
        return self.fits and not self.is_skipped and (self.is_accepted or not self.question)

    @property
    def holds_up(self) -> bool:
        """Whether nothing is applied until the user has decided on it."""
        return not (self.is_taken or self.is_applied or self.is_skipped or self.is_optional)

    @property
    def diff(self) -> list[str]:
        return [line for excerpt in self.excerpts for line in excerpt.lines] or self.lines

    @property
    def state(self) -> str:
        if self.conflict:
            return f"{'not written' if self.is_optional else 'conflict'}: {self.conflict}"
        if self.is_applied:
            return "already applied"
        if self.question and not self.is_accepted:
            return f"needs a yes: {self.question}"
        return f"applies at line {self.line}" if self.line else "applies to the whole file"

    @property
    def remark(self) -> str:
        """Names the lines that it quotes wrongly, in case they were meant as changes."""
        if not self.unwritten:
            return ""
        quoted = ", ".join(f"`{one_line(line, 60)}`" for line in self.unwritten)
        return f"{count(len(self.unwritten), 'line')} of its context not in the file: {quoted}"


@dataclass
class FileChange:
    path: str
    action: Action = "edit"
    origin: str | None = None
    """What it is renamed or copied from."""
    pieces: list[Piece] = field(default_factory=list)
    answer_line: int = 0
    lead_in: str = ""
    """What the answer says just before it."""

    @property
    def title(self) -> str:
        """`src/app.py`, `notes.md (new)`, `old.py → new.py`."""
        nameless = f"(line {self.answer_line} of the answer)" if self.answer_line else "(no file)"
        notes = {"create": " (new)", "delete": " (deleted)", "copy": " (copy)"}
        path = (self.path or nameless) + notes.get(self.action, "")
        return f"{self.origin} → {path}" if self.origin else path


def line_counts(pieces: list[Piece]) -> tuple[int, int]:
    """The lines added and removed."""
    marks = [line[:1] for piece in pieces for line in piece.diff]
    return marks.count("+"), marks.count("-")
