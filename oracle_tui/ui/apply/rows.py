"""The apply dialog's list of files and hunks, and the diff beside it."""

from typing import NamedTuple

from textual.content import Content, Span

from oracle_tui.answers.apply import Preview
from oracle_tui.answers.diff_rows import DiffRow, diff_rows
from oracle_tui.answers.pieces import FileChange, Piece, line_counts
from oracle_tui.text import one_line
from oracle_tui.ui.reading.lines import Decoration, Line
from oracle_tui.ui.reading.markdown_view import MarkdownView
from oracle_tui.ui.themes import MUTED
from oracle_tui.ui.widgets.labels import checkbox, label, spread

_COLOURS = {"+": "success", "-": "error"}


class ChangeRow(NamedTuple):
    change: FileChange
    pieces: list[Piece]
    is_file: bool

    @property
    def key(self) -> tuple[str, bool]:
        return self.pieces[0].id, self.is_file

    @property
    def open_pieces(self) -> list[Piece]:
        """Those that can be taken or left."""
        return [p for p in self.pieces if not p.is_applied and not (p.is_optional and p.conflict)]


def rows_of(preview: Preview) -> list[ChangeRow]:
    """A file with one hunk needs no second row. Code that has no place comes last."""
    rows = []
    for change in sorted(preview.changes, key=lambda change: _has_no_place(change.pieces)):
        rows.append(ChangeRow(change, change.pieces, is_file=True))
        if len(change.pieces) > 1:
            rows += [ChangeRow(change, [piece], is_file=False) for piece in change.pieces]
    return rows


def is_ticked(piece: Piece) -> bool:
    return not piece.is_skipped and bool(piece.conflict or piece.is_taken)


def draw_row(row: ChangeRow, width: int) -> Content:
    is_idle = not any(map(is_ticked, row.open_pieces))
    if row.is_file:
        text = label(one_line(row.change.title, 300), MUTED if is_idle else "bold")
    else:
        changed = (line[1:] for line in row.pieces[0].diff if line.startswith(("+", "-")))
        first = next(filter(str.strip, changed), "blank lines")
        text = label(one_line(first), MUTED if is_idle else "")
    if not row.open_pieces:
        note = label("not written" if _has_no_place(row.pieces) else "applied", MUTED)
    elif any(piece.conflict for piece in row.open_pieces):
        note = label("conflict", "$text-error")
    elif any(piece.question and not piece.is_accepted for piece in row.open_pieces):
        note = label("needs a yes", "$text-warning")
    else:
        added, removed = line_counts(row.pieces)
        note = label(f"+{added}", "$text-success") + label(f" -{removed}", "$text-error")
    return spread(label("" if row.is_file else "  ") + _box(row) + text, note, width)


def show_diff(row: ChangeRow, view: MarkdownView) -> None:
    view.clear()
    if row.change.lead_in and any(piece.question or piece.conflict for piece in row.pieces):
        view.note(f"“{one_line(row.change.lead_in, 300)}”", f"italic {MUTED}")
    for piece in row.pieces:
        style = "$text-warning" if piece.question and piece.fits else MUTED
        style = "$text-error" if piece.conflict and not piece.is_optional else style
        view.note(piece.state, style, bar=style, gap=False)
        if piece.remark:
            view.note(piece.remark, "$text-warning", bar="$text-warning", gap=False)
        rows = list(diff_rows(piece))
        digits = len(str(max((row.number or 0 for row in rows), default=0)))
        view.add_lines([*(_line(row, digits) for row in rows), Line()])


def _line(row: DiffRow, digits: int) -> Line:
    spans = []
    if colour := _COLOURS.get(row.text[:1]):
        spans.append(Span(0, len(row.text), f"$text-{colour}"))
        spans += [Span(part.start, part.stop, f"bold on ${colour} 25%") for part in row.changed]
    number = Decoration(f"{row.number or '':>{digits}} ", MUTED)
    return Line(row.text, spans, margin=(Decoration(" " * (digits + 1)),), first_margin=(number,))


def _has_no_place(pieces: list[Piece]) -> bool:
    return all(piece.is_optional and piece.conflict for piece in pieces)


def _box(row: ChangeRow) -> Content:
    ticked = list(filter(is_ticked, row.open_pieces))
    if not row.open_pieces:
        return label("    ") if _has_no_place(row.pieces) else label(" ✓  ", "$text-success")
    if any(piece.conflict for piece in ticked):
        return checkbox("!", "bold $text-error")
    if not ticked:
        is_asking = any(piece.holds_up for piece in row.open_pieces)
        return checkbox("?", "bold $text-warning") if is_asking else checkbox(" ")
    return checkbox("✓" if len(ticked) == len(row.open_pieces) else "~")
