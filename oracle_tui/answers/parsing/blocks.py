"""Splitting an answer into lines of prose and the blocks that may hold a patch."""

import re
from collections.abc import Iterator
from itertools import dropwhile, takewhile
from typing import NamedTuple

from oracle_tui.answers.parsing import search_replace

_MARGIN = r"([ \t>]*(?:(?:[-*+]|\d+[.)]) +)?)"
_FENCE = re.compile(_MARGIN + r"(`{3,}|~{3,})([^`]*)")
_UNFENCED = {
    re.compile(_MARGIN + search_replace.START): search_replace.END,
    re.compile(_MARGIN + r"\*\*\* Begin Patch\s*"): r"\*\*\* End Patch\s*",
}
"""The first and last lines of the forms that need no fence."""
_DIFF_LINE = re.compile(r"(?m)^(@@|diff --git |\+|-[^ \n-]|--[ -]\S)")
_NEXT_PATCH = re.compile(
    r"(?i)(```|~~~)( *u?diff| *patch|\w*\n(.*<<.*\n)?(diff -|--- |\*\*\* ))|<{5} SEARCH"
)
_MARKDOWN_HEADER = re.compile(r"\+\+\+ .*\.(md|mdx|markdown)\b")
_UNPREFIXED = re.compile(r"(?!(diff|index|new|old|deleted|rename|copy|similarity) )[^\s@+*\\-]")


class Block(NamedTuple):
    info: str
    """What follows its opening fence."""
    lines: list[str]
    is_closed: bool


def prose_and_blocks(lines: list[str]) -> Iterator[str | Block]:
    """Not by CommonMark's rule, under which a fence in a patch's context would end the block."""
    position, is_fence_open = 0, False
    while position < len(lines):
        line = lines[position]
        fence = _FENCE.fullmatch(line)
        if fence and (is_fence_open or _wraps_search_block(fence[1], lines, position)):
            # SEARCH blocks have their own ends, so a fence around them is passed over.
            is_fence_open = not is_fence_open
            yield Block(fence[3].strip(), [], is_closed=True)
        elif fence:
            margin, marks, info = fence.groups()
            end = _closing_fence(lines, position + 1, _at_margin(margin, rf"{marks}\s*"))
            yield Block(
                info.strip(), _dedented(lines[position + 1 : end], margin), end < len(lines)
            )
            position = end
        elif unfenced := _unfenced_block(lines, position):
            yield unfenced
            position += len(unfenced.lines) - 1
        else:
            yield line
        position += 1


def _wraps_search_block(margin: str, lines: list[str], fence: int) -> bool:
    """The file's name and a blank line may come first."""
    opening = takewhile(lambda line: not _FENCE.fullmatch(line), lines[fence + 1 : fence + 4])
    return any(map(_at_margin(margin, search_replace.START).fullmatch, opening))


def _unfenced_block(lines: list[str], start: int) -> Block | None:
    for first, last in _UNFENCED.items():
        if opener := first.fullmatch(lines[start]):
            end = next(_matching(lines, start, _at_margin(opener[1], last)), len(lines))
            return Block("diff", _dedented(lines[start : end + 1], opener[1]), end < len(lines))
    return None


def _closing_fence(lines: list[str], start: int, closer: re.Pattern[str]) -> int:
    """A fence may be context that lost its prefix: then the diff goes on."""
    fences = _matching(lines, start, closer)
    closing = previous = next(fences, len(lines))
    diff = dropwhile(lambda line: not line.startswith("+++ "), lines[start:closing])
    if not any(_MARKDOWN_HEADER.match(line) or _UNPREFIXED.match(line) for line in diff):
        return closing
    for fence in fences:
        # A fence that did not end the diff may open the next block instead.
        first = previous + 1 if previous == closing else previous
        between = "\n".join(lines[first:fence])
        another = _NEXT_PATCH.search(between)
        if _DIFF_LINE.search(between, 0, another.start() if another else len(between)):
            closing = fence
        elif another:
            break
        previous = fence
    return closing


def _matching(lines: list[str], start: int, pattern: re.Pattern[str]) -> Iterator[int]:
    return (index for index in range(start, len(lines)) if pattern.fullmatch(lines[index]))


def _at_margin(margin: str, pattern: str = "") -> re.Pattern[str]:
    """Allows for the indentation of a block in a list or a quotation."""
    return re.compile(rf"[ \t>]{{0,{len(margin)}}}{pattern}")


def _dedented(lines: list[str], margin: str) -> list[str]:
    indentation = _at_margin(margin)
    return [indentation.sub("", line, count=1) for line in lines]
