"""The apply dialog's list of files and hunks, and the diff beside it."""

from typing import NamedTuple

from textual.content import Content

from oracle_tui.answers.apply import Preview
from oracle_tui.answers.proposal import FileChange, Piece
from oracle_tui.answers.wording import change_title, line_counts, piece_state, shown_lines
from oracle_tui.text import fenced, one_line
from oracle_tui.ui.reading.markdown_view import MarkdownView
from oracle_tui.ui.themes import MUTED
from oracle_tui.ui.widgets.labels import checkbox, label, spread


class Row(NamedTuple):
    change: FileChange
    pieces: list[Piece]
    is_file: bool

    @property
    def key(self) -> tuple[str, bool]:
        return self.pieces[0].id, self.is_file

    @property
    def open_ids(self) -> set[str]:
        """The pieces that can be taken or left."""
        return {piece.id for piece in self.pieces if not piece.is_applied}


def rows_of(preview: Preview) -> list[Row]:
    """A file with one hunk needs no second row."""
    rows = []
    for change in preview.changes:
        rows.append(Row(change, change.pieces, is_file=True))
        if len(change.pieces) > 1:
            rows += [Row(change, [piece], is_file=False) for piece in change.pieces]
    return rows


def draw_row(row: Row, skipped: set[str], width: int) -> Content:
    is_idle = row.open_ids <= skipped
    if row.is_file:
        text = label(one_line(change_title(row.change), 300), MUTED if is_idle else "bold")
    else:
        changed = (line[1:] for line in row.pieces[0].lines if line.startswith(("+", "-")))
        first = next(filter(str.strip, changed), "blank lines")
        text = label(one_line(first), MUTED if is_idle else "")
    if not row.open_ids:
        note = label("applied", MUTED)
    elif any(piece.conflict for piece in row.pieces):
        note = label("conflict", "$text-error")
    else:
        added, removed = line_counts(row.pieces)
        note = label(f"+{added}", "$text-success") + label(f" -{removed}", "$text-error")
    return spread(label("" if row.is_file else "  ") + _box(row, skipped) + text, note, width)


def show_diff(row: Row, view: MarkdownView) -> None:
    view.clear()
    for piece in row.pieces:
        style = "$text-error" if piece.conflict else MUTED
        view.note(piece_state(piece), style, bar=style)
        if diff := "\n".join(shown_lines(piece)):
            view.add(fenced(diff, "diff"))


def _box(row: Row, skipped: set[str]) -> Content:
    wanted = [piece for piece in row.pieces if not piece.is_applied and piece.id not in skipped]
    if not row.open_ids:
        return label(" ✓  ", "$text-success")
    if not wanted:
        return checkbox(" ")
    if any(piece.conflict for piece in wanted):
        return checkbox("!", "bold $text-error")
    return checkbox("✓" if len(wanted) == len(row.open_ids) else "~")
