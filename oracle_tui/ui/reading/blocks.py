"""Markdown's block tokens as lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from markdown_it.token import Token

from oracle_tui.ui.reading.code import CodeBlock, language_of
from oracle_tui.ui.reading.cuts import CONTINUED_LINE
from oracle_tui.ui.reading.inline import Inline
from oracle_tui.ui.reading.lines import (
    CAPTION_NUMBER,
    Decoration,
    Line,
    Margin,
    MentionFinder,
    RuleLine,
    Table,
    TableRow,
)

HEADINGS = {1: "bold underline $text-primary", 2: "bold $text-primary", 3: "bold $text-accent"}
BULLETS = "•◦▪"
QUOTE = Decoration("▎ ", "$primary 60%")
CODE_INSET = Decoration(" ", "on $surface")


@dataclass
class _Container:
    margin: Decoration
    marker: Decoration | None = None
    """An item's bullet or number, until a line has shown it."""


class ResumedCode(NamedTuple):
    block: CodeBlock
    number: int = 0
    """The line at which it goes on."""
    head: str = ""
    """The start of that line, if it was split."""


class Blocks:
    """Lays out the tokens of one stretch of Markdown.

    Args:
        source: That stretch's lines, which tell a tight list from a loose one.
        reopened: How many of them only open again what the stretch before left open.
        resumed: A code block that this stretch continues.
    """

    def __init__(
        self,
        source: Sequence[str],
        find_mentions: MentionFinder,
        reopened: int,
        resumed: ResumedCode | None,
    ) -> None:
        self.lines: list[Line] = []
        self._source = source
        self._inline = Inline(find_mentions)
        self._resumed = resumed
        self._containers: list[_Container] = []
        self._numbers: list[int | None] = []
        self._reopened = self._spaced_at = reopened

    def lay_out(self, tokens: Sequence[Token]) -> list[Line]:
        position = 0
        while position < len(tokens):
            token = tokens[position]
            self._space_before(token)
            if token.type == "table_open":
                end = position
                while tokens[end].type != "table_close":
                    end += 1
                self._table(tokens[position:end])
                position = end
            elif token.type == "inline" and not self._is_reopened(token):
                self._text(token, tokens[position - 1])
            else:
                self._block(token)
            position += 1
        return self.lines

    def _is_reopened(self, token: Token) -> bool:
        return bool(token.map and token.map[0] < self._reopened)

    def _space_before(self, token: Token) -> None:
        if token.map and (start := token.map[0]) > self._spaced_at:
            self._spaced_at = start
            follows_text = self.lines or self._reopened
            if follows_text and (token.level == 0 or not self._source[start - 1].strip(" \t>")):
                self.lines.append(Line(margin=self._margin()))

    def _block(self, token: Token) -> None:
        match token.type:
            case "bullet_list_open":
                self._numbers.append(None)
            case "ordered_list_open":
                self._numbers.append(int(token.attrs.get("start", 1)))
            case "bullet_list_close" | "ordered_list_close":
                self._numbers.pop()
            case "list_item_open":
                self._open_item(is_new=not self._is_reopened(token))
            case "blockquote_open":
                self._containers.append(_Container(QUOTE))
            case "list_item_close" | "blockquote_close":
                if self._containers[-1].marker:
                    self._add(Line())
                self._containers.pop()
            case "fence" | "code_block":
                self._code(token)
            case "hr":
                self._add(RuleLine())

    def _open_item(self, *, is_new: bool) -> None:
        if (number := self._numbers[-1]) is None:
            marker = f"{BULLETS[(len(self._numbers) - 1) % len(BULLETS)]} "
        else:
            marker, self._numbers[-1] = f"{number}. ", number + 1
        indent = Decoration(" " * len(marker))
        self._containers.append(
            _Container(indent, Decoration(marker, "$text-accent") if is_new else None)
        )

    def _text(self, token: Token, opener: Token) -> None:
        level = int(opener.tag[1]) if opener.type == "heading_open" else 0
        style = HEADINGS.get(level, "bold" if level else "")
        for line in [*self._inline.add(token.children or (), style), self._inline.finish()]:
            line.heading, level = level, 0
            self._add(line)

    def _code(self, token: Token) -> None:
        language = language_of(token.info)
        block, first, head = self._resumed or ResumedCode(CodeBlock(language))
        content = token.content.rpartition(CONTINUED_LINE)[2]
        block.replace_from(first, _split_lines(head + content))
        if language and not self._resumed:
            self._add(Line(code=block, number=CAPTION_NUMBER), CODE_INSET)
        self._resumed = None
        for number, text in enumerate(_split_lines(content), first):
            self._add(Line(text, code=block, number=number), CODE_INSET)

    def _table(self, tokens: Sequence[Token]) -> None:
        table = Table()
        cells: list[range] = []
        for token in tokens:
            if token.type == "th_open":
                table.alignments.append(str(token.attrs.get("style", "")).partition(":")[2])
            elif token.type == "inline":
                if cells:
                    self._inline.text += "\t"
                start = len(self._inline.text)
                # A cell has no line breaks, so this yields nothing; `list` makes it run.
                list(self._inline.add(token.children or (), "" if table.cells else "bold"))
                cells.append(range(start, len(self._inline.text)))
            elif token.type == "tr_close":
                row, is_header = self._inline.finish(), not table.cells
                table.cells.append([row.text[cell.start : cell.stop] for cell in cells])
                self._add(
                    TableRow(
                        row.text,
                        row.spans,
                        row.links,
                        table=table,
                        cells=cells,
                        is_header=is_header,
                    )
                )
                cells = []

    def _margin(self) -> Margin:
        return tuple(container.margin for container in self._containers)

    def _add(self, line: Line, *inset: Decoration) -> None:
        line.margin = (*self._margin(), *inset)
        if any(container.marker for container in self._containers):
            line.first_margin = (*(c.marker or c.margin for c in self._containers), *inset)
            for container in self._containers:
                container.marker = None
        self.lines.append(line)


def _split_lines(code: str) -> list[str]:
    return code.removesuffix("\n").split("\n") if code else []
