"""Where to split a window of Markdown, so that the parts read as the whole would."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from markdown_it.token import Token

CONTINUED_LINE = "\x01"
"""Starts the rest of a line of code that was split. No printable text holds it."""
CONTAINERS = ("blockquote_open", "list_item_open")
CODE = ("fence", "code_block")
BLOCKS = (*CONTAINERS, *CODE, "paragraph_open", "heading_open", "table_open", "hr")
OPENING_LINES = {"fence": 1, "table_open": 2}
"""How many first lines of a block have to be repeated before its rest."""
MARKERS = re.compile(r"(?:[ \t>]|(?:[-+*]|\d{1,9}[.)])(?=[ \t]|$)){0,400}")


class Cut(NamedTuple):
    position: int
    spaced: bool = False
    """Whether a blank line comes before the next part."""
    reopening: str = ""
    """Markdown that opens again whatever was split: items, quotations, a table, a code block."""
    is_in_code: bool = False


def between_blocks(window: str, tokens: Sequence[Token]) -> Cut:
    """Before the last outermost block, which may go on after the window."""
    starts = [token.map[0] for token in tokens if token.level == 0 and token.map]
    if not starts:
        return Cut(window.rfind("\n") + 1, spaced=True)
    return Cut(_offsets(window)[starts[-1]], spaced=len(starts) > 1)


def within_block(window: str, tokens: Sequence[Token], reopened: int) -> Cut:
    """At the last inner block, else the last line, else mid-line. Always beyond `reopened`."""
    lines, offsets = window.split("\n"), _offsets(window)
    kind, first, end, parents = _last_block(tokens)
    if offsets[first] > reopened:  # Before the block.
        spaced = not lines[first - 1].strip(" \t>")
        return Cut(offsets[first], spaced, _reopen_containers(lines, parents - {first}))

    opening = lines[first : first + OPENING_LINES.get(kind, 0)]
    reopening = _reopen_containers(lines, parents - {first} if opening else parents)
    block_reopening = reopening + "".join(f"{line}\n" for line in opening)
    if end - 1 > first + len(opening) and offsets[end - 1] > reopened:  # Before its last line.
        return Cut(offsets[end - 1], kind == "table_open", block_reopening, kind in CODE)

    # The block has a single long line: code is cut at the window's end, and text at a space.
    margin = re.sub(r"[^\t>]", " ", _markers(lines[first]))
    if kind in CODE and end > first + len(opening) and offsets[end] >= len(window):
        rest_of_line = margin + CONTINUED_LINE if lines[-1] else ""
        return Cut(len(window), False, block_reopening + rest_of_line, is_in_code=True)
    position = window.rfind(" ", max(reopened, offsets[-2])) + 1 or len(window)
    margin = "" if window[position - 1] == "\n" else margin
    return Cut(position, reopening=_reopen_containers(lines, parents) + margin)


def _last_block(tokens: Sequence[Token]) -> tuple[str, int, int, set[int]]:
    """Its kind, its range of lines, and the lines that open the containers around it."""
    last: tuple[str, int, int, set[int]] = ("", 0, 0, set())
    parents: list[int] = []
    for token in tokens:
        if token.type in BLOCKS and token.map:
            last = token.type, token.map[0], token.map[1], set(parents)
            if token.type in CONTAINERS:
                parents.append(token.map[0])
        elif token.type.replace("_close", "_open") in CONTAINERS:
            parents.pop()
    return last


def _reopen_containers(lines: Sequence[str], numbers: set[int]) -> str:
    """These lines' markers, each before an empty heading, which no later line can continue."""
    markers = (_markers(lines[number]) for number in sorted(numbers))
    return "".join(f"{marker.removesuffix(' ')} #\n" for marker in markers)


def _markers(line: str) -> str:
    return match[0] if (match := MARKERS.match(line)) else ""


def _offsets(window: str) -> list[int]:
    return [0, *accumulate(len(line) + 1 for line in window.split("\n"))]
