"""Code blocks, coloured a page at a time and only when seen."""

from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

from textual.content import Span

from oracle_tui.text import count

if TYPE_CHECKING:
    from pygments.lexer import Lexer

PAGE = 100
LONGEST_COLOURED_LINE = 400
STYLES = {
    "Comment": "italic $foreground-muted",
    "Keyword": "$text-accent",
    "Operator.Word": "$text-accent",
    "Literal": "$text-success",
    "Literal.Number": "$text-warning",
    "Name.Builtin": "$text-secondary",
    "Name.Attribute": "$text-secondary",
    "Name.Class": "$text-warning",
    "Name.Decorator": "$text-warning",
    "Name.Function": "$text-primary",
    "Name.Tag": "$text-primary",
    "Generic.Deleted": "$text-error",
    "Generic.Inserted": "$text-success",
    "Generic.Heading": "bold",
    "Generic.Subheading": "$text-secondary",
}

lexers: dict[str, "Lexer | None"] = {"": None}


@dataclass(eq=False)
class CodeBlock:
    language: str
    lines: list[str] = field(default_factory=list)
    _pages: dict[int, list[list[Span]]] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return "".join(f"{line}\n" for line in self.lines)

    @property
    def summary(self) -> str:
        return f"{self.language} {count(len(self.lines), 'line')}".strip()

    def replace_from(self, number: int, lines: list[str]) -> None:
        self.lines[number:] = lines
        self._pages.clear()

    def spans(self, number: int) -> list[Span]:
        """The colours of one line; none until `load_lexer` has run for this language."""
        if not (lexer := lexers.get(self.language)):
            return []
        page, position = divmod(number, PAGE)
        if page not in self._pages:
            self._pages[page] = _colour(self.lines[page * PAGE : (page + 1) * PAGE], lexer)
        return self._pages[page][position]


def language_of(info: str) -> str:
    """The language that the words after a code block's opening marks name."""
    return next(iter(info.lower().split()), "")


def load_lexer(language: str) -> None:
    """Slow, since a lexer compiles its patterns: call it in a thread."""
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        lexers[language] = get_lexer_by_name(language.replace("patch", "diff"), stripnl=False)
    except ClassNotFound:
        lexers[language] = None


def _colour(lines: list[str], lexer: "Lexer") -> list[list[Span]]:
    text = "".join(f"{line if len(line) <= LONGEST_COLOURED_LINE else ''}\n" for line in lines)
    coloured: list[list[Span]] = [[]]
    column = 0
    for kind, value in lexer.get_tokens(text):
        for index, piece in enumerate(value.split("\n")):
            if index:
                coloured.append([])
                column = 0
            if piece and (style := _style(kind)):
                coloured[-1].append(Span(column, column + len(piece), style))
            column += len(piece)
    return coloured + [[]] * (len(lines) - len(coloured))


@cache
def _style(kind: tuple[str, ...]) -> str:
    return STYLES.get(".".join(kind)) or (_style(kind[:-1]) if kind else "")
