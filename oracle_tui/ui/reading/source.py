"""Markdown read a small window at a time, so that neither length nor streaming costs a freeze.

Every block before a window's last is final. The last is read again with the next window.
"""

import re
from collections import ChainMap
from typing import Any

from markdown_it.token import Token

from oracle_tui.text import printable
from oracle_tui.ui.reading.blocks import Blocks, ResumedCode
from oracle_tui.ui.reading.cuts import CONTINUED_LINE, Cut, between_blocks, within_block
from oracle_tui.ui.reading.lines import Line, MentionFinder
from oracle_tui.ui.reading.parser import parser

WINDOW = 1024
LARGEST_BLOCK = 4 * WINDOW
"""A longer list, quotation, paragraph, table or code block is laid out in parts."""
LINK_DEFINITION = re.compile(r"^ {0,3}\[[^\]\n]{1,200}\]:[ \t]*https?://.*$", re.MULTILINE)


class Source:
    def __init__(self, text: str, find_mentions: MentionFinder) -> None:
        self.text = ""
        self._find_mentions = find_mentions
        self._definitions: dict[str, Any] = {}
        self._cut = Cut(0)
        self._code: ResumedCode | None = None
        self.append(text)
        parser.parse("\n\n".join(LINK_DEFINITION.findall(self.text)), self._definitions)

    def append(self, text: str) -> None:
        self.text += printable(text).replace("\r", "")

    def read(self) -> tuple[list[Line], bool]:
        """The next lines, and whether they are the last, which more text could still change."""
        start, size, reopening = self._cut.position, WINDOW, self._cut.reopening
        while True:
            limit = start + 2 * size
            line_break = self.text.find("\n", start + size, limit)
            end = line_break + 1 if line_break >= 0 else limit
            window = reopening + self.text[start:end]
            if end >= len(self.text):
                return self._lay_out(window), True
            if cut := _find_cut(window, len(reopening), forced=size >= LARGEST_BLOCK):
                lines = self._lay_out(window[: cut.position])
                self._code = _open_code(cut, lines)
                self._cut = cut._replace(position=start + cut.position - len(reopening))
                return lines, False
            size *= 2

    def _lay_out(self, text: str) -> list[Line]:
        # New definitions are kept apart, or a half-streamed one would stay in force.
        known = {"references": ChainMap({}, self._definitions.get("references", {}))}
        tokens = parser.parse(text, known)
        reopened = self._cut.reopening.count("\n")
        lines = Blocks(text.split("\n"), self._find_mentions, reopened, self._code).lay_out(tokens)
        return [Line(), *lines] if self._cut.spaced and lines else lines


def _open_code(cut: Cut, lines: list[Line]) -> ResumedCode | None:
    """The code block that `cut` splits, if any. `lines` are those before it."""
    if not (cut.is_in_code and lines and (block := lines[-1].code)):
        return None
    if cut.reopening.endswith(CONTINUED_LINE) and block.lines:
        return ResumedCode(block, len(block.lines) - 1, head=block.lines[-1])
    return ResumedCode(block, len(block.lines))


def _find_cut(window: str, reopened: int, *, forced: bool) -> Cut | None:
    tokens: list[Token] = []
    parser.block.parse(window, parser, {}, tokens)
    if (cut := between_blocks(window, tokens)).position > reopened:
        return cut
    return within_block(window, tokens, reopened) if forced else None
