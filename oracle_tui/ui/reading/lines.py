"""Text as logical lines, which are wrapped into rows only when they are drawn.

Searches and selections address the logical text, so they span wraps and survive a resize.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from rich.cells import cell_len, set_cell_size
from textual.content import Span

from oracle_tui.ui.themes import MUTED

if TYPE_CHECKING:
    from oracle_tui.ui.reading.code import CodeBlock

TAB = "    "
NARROWEST = 8
JOINER = "\u200d"
RULE = "$foreground 20%"
COLUMN_RULE = " │ "
CAPTION_NUMBER = -1


class Decoration(NamedTuple):
    """Drawn, but no part of the text: a bullet, an indent, a table's rule."""

    text: str
    style: str = ""


class Link(NamedTuple):
    start: int
    end: int
    target: object
    """A web address, or whatever a `Mention` carried."""


class Mention(NamedTuple):
    """A stretch of text to turn into a link, with an optional note after it."""

    start: int
    end: int
    target: object
    style: str
    note: str = ""


MentionFinder = Callable[[str], Sequence[Mention]]
Margin = tuple[Decoration, ...]
Row = list[Decoration | range]
"""Decorations, and ranges of the line's text."""


class PlacedRow(NamedTuple):
    line_number: int
    row_number: int
    """Within that line."""
    row: Row


@dataclass(slots=True)
class Line:
    text: str = ""
    spans: Sequence[Span] = ()
    links: Sequence[Link] = ()
    margin: Margin = ()
    first_margin: Margin | None = None
    """The first row's, where it differs."""
    heading: int = 0
    code: "CodeBlock | None" = None
    number: int = 0
    """Its place in `code`."""

    @property
    def is_caption(self) -> bool:
        """Whether it is the line above a code block that names its language."""
        return self.number == CAPTION_NUMBER

    def room(self, width: int) -> int:
        return max(NARROWEST, width - sum(len(decoration.text) for decoration in self.margin))

    def height(self, width: int) -> int:
        return len(self.wrap(self.room(width)))

    def rows(self, width: int) -> list[Row]:
        rows: list[Row] = [[*self.margin, *row] for row in self.wrap(self.room(width))]
        if self.first_margin:
            rows[0][: len(self.margin)] = self.first_margin
        return rows

    def wrap(self, room: int) -> list[Row]:
        return [[part] for part in wrap(self.text, 0, len(self.text), room)]


@dataclass(slots=True)
class RuleLine(Line):
    def wrap(self, room: int) -> list[Row]:
        return [[Decoration("─" * room, RULE)]]


class Table:
    """The column widths that a table's rows share."""

    def __init__(self) -> None:
        self.cells: list[list[str]] = []
        self.alignments: list[str] = []

    @cached_property
    def _wanted(self) -> list[int]:
        return [max(1, *map(cells, column)) for column in zip(*self.cells, strict=True)]

    def widths(self, room: int) -> list[int]:
        """Narrow columns get all that they want, and wide ones share the rest."""
        widths = list(self._wanted)
        room -= len(COLUMN_RULE) * (len(widths) - 1)
        for done, column in enumerate(sorted(range(len(widths)), key=widths.__getitem__)):
            widths[column] = min(widths[column], room // (len(widths) - done))
            room -= widths[column]
        return widths

    def fits(self, room: int) -> bool:
        pairs = zip(self.widths(room), self._wanted, strict=True)
        return all(width >= min(wanted, NARROWEST) for width, wanted in pairs)


@dataclass(slots=True, kw_only=True)
class TableRow(Line):
    """Its text is its cells with tabs between. Too narrow a pane shows one cell per row."""

    table: Table
    cells: list[range]
    is_header: bool

    def wrap(self, room: int) -> list[Row]:
        if not self.table.fits(room):
            return self._stacked(room)
        widths = self.table.widths(room)
        columns = [
            list(wrap(self.text, cell.start, cell.stop, width))
            for cell, width in zip(self.cells, widths, strict=True)
        ]
        rows: list[Row] = [[] for _ in range(max(map(len, columns)))]
        for index, row in enumerate(rows):
            for parts, width, alignment in zip(columns, widths, self.table.alignments, strict=True):
                part = parts[index] if index < len(parts) else range(parts[-1].stop, parts[-1].stop)
                spare = width - cells(self.text[part.start : part.stop])
                before = {"right": spare, "center": spare // 2}.get(alignment, 0)
                row += [Decoration(" " * before), part, Decoration(" " * (spare - before))]
                row.append(Decoration(COLUMN_RULE, RULE))
            row.pop()
        if self.is_header:
            rows.append([Decoration("─┼─".join("─" * width for width in widths), RULE)])
        return rows

    def _stacked(self, room: int) -> list[Row]:
        """Each cell on rows of its own, after its column's name."""
        if self.is_header and len(self.table.cells) > 1:
            return RuleLine().wrap(room)
        names = [""] * len(self.cells) if self.is_header else self.table.cells[0]
        indent = min(max(map(cells, names)) + 2, room // 2)
        rows: list[Row] = []
        for name, cell in zip(names, self.cells, strict=True):
            lead = set_cell_size(name, indent - 1) + " "
            for part in wrap(self.text, cell.start, cell.stop, room - indent):
                rows.append([Decoration(lead, MUTED), part])
                lead = " " * indent
        return rows + RuleLine().wrap(room)


def cells(text: str) -> int:
    """The width of `text` on the screen."""
    text = text.replace("\t", TAB)
    return len(text) if text.isascii() else cell_len(text)


def wrap(text: str, start: int, stop: int, width: int) -> Iterator[range]:
    """Cut `text[start:stop]` into parts that fit, at spaces where there are any."""
    while (end := _fitting(text, start, min(stop, start + width), width)) < stop:
        space = text.rfind(" ", start, end + 1)
        if space > start and not text[start:space].isspace():
            yield range(start, space)
            start = space + 1
        else:
            yield range(start, end)
            start = end
    yield range(start, stop)


def _fitting(text: str, start: int, end: int, width: int) -> int:
    """Where `text[start:end]` must end to fit, with no emoji or accented letter cut in two."""
    # Measured afresh, since a joined emoji is narrower than the sum of its characters.
    while (excess := cells(text[start:end]) - width) > 0 and end > start + 1:
        while excess > 0 and end > start + 1:
            end -= 1
            excess -= cells(text[end])
    whole = end
    while start < whole < len(text) and (text[whole - 1] == JOINER or not cells(text[whole])):
        whole -= 1
    return whole if whole > start else end
