"""Splits Markdown, without parsing it, into sections that can be laid out in any order.

A section starts where no earlier text can change how it reads: at an unindented line after a blank
one, at a heading, or at the next item of a plain list, and never inside a fenced code block.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it.token import Token

from oracle_tui.ui.reading.parser import parser

SECTION = 2048
"""The least number of characters in a section."""
LONGEST_CODE_IN_SECTION = 8 * SECTION
START = re.compile(
    r"""\n [ \t]* \n (?= \S ) (?! [01][.)] )    # A list that repeats `1.` is counted up.
    | \n (?= \#{1,6} [ ] )
    | (?P<item> \n (?P<bullet> [-+*][ ] ) [^-+*\s] .* \n (?= (?P=bullet) [^-+*\s] ) )
    """,
    re.VERBOSE,
)
FENCE = re.compile(r"\n(?P<indent> {0,3})(?P<marks>`{3,}(?=[^`\n]*$)|~{3,})(?P<info>.*)", re.M)
UNINDENTED = re.compile(r"\n\S")


class Prose(NamedTuple):
    markdown: str
    spaced: bool
    """Whether a blank line comes before it."""


class LongCode(NamedTuple):
    info: str
    """What follows the opening marks."""
    lines: list[str]
    spaced: bool


class _Fence(NamedTuple):
    start: int
    end: int
    info: str | None = None
    """None unless the block is closed and unindented."""


def split(markdown: str) -> Iterator[Prose | LongCode]:
    """The sections in order. The last is `Prose`, which further text can continue."""
    text = f"\n{markdown}"  # Every line now follows a line break, which is quick to search for.
    start, spaced = 1, False
    for stretch_start, fence in _stretches(text):
        search_from = stretch_start - 1
        while found := START.search(text, max(search_from, start + SECTION), fence.start + 2):
            if found.end() > fence.start:
                break
            yield Prose(text[start : found.end()], spaced)
            start, spaced = found.end(), not found["item"]
        if fence.info is not None and fence.end - fence.start > LONGEST_CODE_IN_SECTION:
            if before := text[start : fence.start].strip():
                yield Prose(text[start : fence.start], spaced)
            lines = text[fence.start : fence.end].split("\n")[1:-1]
            yield LongCode(fence.info, lines, spaced or bool(before))
            start, spaced = fence.end, True
    yield Prose(text[start:], spaced)


def _stretches(text: str) -> Iterator[tuple[int, _Fence]]:
    """Where each stretch outside code blocks starts, with the outermost block that ends it."""
    stretch_start, position = 1, 0
    while opening := FENCE.search(text, position):
        marks, position = opening["marks"], opening.end()
        if opening["indent"]:
            # No section starts at an indented line, so only the state after these lines matters.
            unindented = UNINDENTED.search(text, position)
            position = unindented.start() if unindented else len(text)
            if not (marks := _marks_left_open(text, stretch_start, opening.start(), position)):
                continue
        closer = re.compile(rf"\n {{0,3}}{marks}{marks[0]}*[ \t]*$", re.MULTILINE)
        closing = closer.search(text, position)
        position = closing.end() if closing else len(text)
        info = opening["info"] if closing and not opening["indent"] else None
        yield stretch_start, _Fence(opening.start() + 1, position, info)
        stretch_start = position + 1
    yield stretch_start, _Fence(len(text), len(text))


def _marks_left_open(text: str, stretch_start: int, start: int, end: int) -> str:
    """The marks of the code block, if any, that goes on after these indented lines."""
    fences = FENCE.findall(text, start, end)
    if [(indent, marks, "") for indent, marks, _ in fences[::2]] == fences[1::2]:
        return ""  # Each is closed just as it was opened.
    # Only a parser can tell whether the block is in a list item, and so ends with it.
    context = max(stretch_start, text.rfind("\n#", stretch_start, start) + 1)
    lines = f"{text[context:end]}\nx\n"
    tokens: list[Token] = []
    parser.block.parse(lines, parser, {}, tokens)
    return tokens[-1].markup if tokens[-1].type == "fence" else ""
