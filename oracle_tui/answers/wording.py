"""How the command line and the window describe a proposed change."""

from oracle_tui.answers.proposal import FileChange, Piece
from oracle_tui.text import spelled_out


def change_title(change: FileChange) -> str:
    """`src/app.py`, `notes.md (new)`, `old.py → new.py`."""
    path = change.path or "(no file)"
    note = {"create": " (new)", "delete": " (deleted)", "copy": " (copy)"}.get(change.action, "")
    return f"{change.origin} → {path}{note}" if change.origin else path + note


def piece_state(piece: Piece) -> str:
    if piece.conflict:
        return f"conflict: {piece.conflict}"
    if piece.is_applied:
        return "already applied"
    return f"applies at line {piece.line}" if piece.line else "applies to the whole file"


def shown_lines(piece: Piece) -> list[str]:
    """Invisible characters are spelled out, since they would be written too."""
    return [spelled_out(line.removesuffix("\r")) for line in piece.lines]


def line_counts(pieces: list[Piece]) -> tuple[int, int]:
    """The lines added and removed."""
    marks = [line[:1] for piece in pieces for line in piece.lines]
    return marks.count("+"), marks.count("-")
