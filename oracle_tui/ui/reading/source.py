"""Markdown read a small window at a time, so that neither length nor streaming costs a freeze.

Every block before a window's last is final. The last is read again with the next window.
"""

import re
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from oracle_tui.text import printable
from oracle_tui.ui.reading.blocks import Blocks
from oracle_tui.ui.reading.code import CodeBlock
from oracle_tui.ui.reading.lines import Line, MentionFinder

WINDOW = 1024
LARGEST_BLOCK = 4 * WINDOW
"""A longer list, quotation, paragraph, table or code block is laid out in parts."""
LINK_DEFINITION = re.compile(r"^ {0,3}\[[^\]\n]{1,200}\]:[ \t]*https?://.*$", re.MULTILINE)

# With HTML off, `List<T>` and `<tool>` stay the text that they are.
_parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 100})
_parser.enable(["table", "strikethrough"])


class Cut(NamedTuple):
    """Where to split a window, and how the part after it begins."""

    position: int
    spaced: bool = False
    reopening: str = ""
    """The lines that opened the table or code block which was split."""
    is_in_code: bool = False


class Source:
    def __init__(self, text: str, find_mentions: MentionFinder) -> None:
        self.text = ""
        self._find_mentions = find_mentions
        self._definitions: dict[str, Any] = {}
        self._cut = Cut(0)
        self._code: tuple[CodeBlock, int] | None = None
        self.append(text)
        _parser.parse("\n\n".join(LINK_DEFINITION.findall(self.text)), self._definitions)

    def append(self, text: str) -> None:
        self.text += printable(text).replace("\r", "")

    def read(self) -> tuple[list[Line], bool]:
        """The next lines, and whether they are the last, which more text could still change."""
        start, size, reopening = self._cut.position, WINDOW, self._cut.reopening
        while True:
            end = self.text.find("\n", start + size, start + 2 * size) + 1 or start + 2 * size
            window = reopening + self.text[start:end]
            if end >= len(self.text):
                return self._lay_out(window), True
            if (cut := _find_cut(window, size)) and cut.position > len(reopening):
                lines = self._lay_out(window[: cut.position])
                block = lines[-1].code if cut.is_in_code else None
                self._code = (block, len(block.lines)) if block else None
                self._cut = cut._replace(position=start + cut.position - len(reopening))
                return lines, False
            size *= 2

    def _lay_out(self, text: str) -> list[Line]:
        # A copy, or a half-streamed definition would stay in force.
        known = {"references": dict(self._definitions.get("references", {}))}
        tokens = _parser.parse(text, known)
        lines = Blocks(text.split("\n"), self._find_mentions, self._code).lay_out(tokens)
        return [Line(), *lines] if self._cut.spaced and lines else lines


def _find_cut(window: str, size: int) -> Cut | None:
    tokens: list[Token] = []
    _parser.block.parse(window, _parser, {}, tokens)
    lines = window.split("\n")

    def offset(line: int) -> int:
        return sum(map(len, lines[:line])) + line

    blocks = [token for token in tokens if token.level == 0 and token.map]
    if not blocks:
        return Cut(window.rfind("\n") + 1, spaced=True)
    kind, (first, end) = blocks[-1].type, blocks[-1].map or (0, 0)
    if first:
        return Cut(offset(first), spaced=len(blocks) > 1)
    if size < LARGEST_BLOCK:
        return None
    if kind == "fence" and end > 2:
        return Cut(offset(end - 1), reopening=window[: offset(1)], is_in_code=True)
    if kind == "table_open":
        return Cut(offset(end - 1), True, window[: offset(2)]) if end > 3 else None
    if kind == "paragraph_open":
        return Cut(offset(end - 1) or window.rfind(" ") + 1 or len(window))
    # The items of a list, or the blocks of a quotation.
    parts = [token.map[0] for token in tokens if token.level == 1 and token.map]
    return Cut(offset(parts[-1]), spaced=not lines[parts[-1] - 1].strip(" >")) if parts else None
