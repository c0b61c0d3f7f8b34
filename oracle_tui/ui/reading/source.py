"""Markdown read a small window at a time, so that neither length nor streaming costs a freeze.

Every block before a window's last is final. The last is read again with the next window.
"""

import re
from collections import ChainMap, UserDict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from markdown_it.common.utils import normalizeReference
from markdown_it.token import Token

from oracle_tui.text import printable
from oracle_tui.ui.reading.blocks import CODE_INSET, Blocks, ResumedCode
from oracle_tui.ui.reading.code import PAGE, CodeBlock, language_of
from oracle_tui.ui.reading.cuts import CONTINUED_LINE, Cut, between_blocks, within_block
from oracle_tui.ui.reading.lines import CAPTION_NUMBER, Line, MentionFinder
from oracle_tui.ui.reading.parser import parser
from oracle_tui.ui.reading.sections import Prose, split

WINDOW = 1024
LARGEST_BLOCK = 4 * WINDOW
"""A longer list, quotation, paragraph, table or code block is laid out in parts."""
LINK_DEFINITION = re.compile(r"\n( {0,3}\[([^\]\n]{1,200})\]:[ \t]*\S*[./#].*)")


def sources(markdown: str, find_mentions: MentionFinder) -> Iterator["Source | CodeSource"]:
    """One for each section. The last is a `Source`, to which more text can be appended."""
    text = _cleaned(markdown)
    definitions = Definitions(text)
    for section in split(text):
        if isinstance(section, Prose):
            yield Source(section, find_mentions, definitions)
        else:
            block = CodeBlock(language_of(section.info), section.lines)
            for first in range(0, len(block.lines), PAGE):
                yield CodeSource(block, first, spaced=section.spaced and not first)


class Definitions(UserDict[str, Any]):
    """A text's definitions of links, each parsed when a link first names it."""

    def __init__(self, text: str) -> None:
        super().__init__()
        found = reversed(LINK_DEFINITION.findall(f"\n{text}"))  # The first of a name counts.
        self.data = {normalizeReference(name): line for line, name in found}

    def __getitem__(self, name: str) -> Any:
        parsed: dict[str, Any] = {}
        parser.parse(self.data[name], parsed)
        return parsed.get("references", {}).get(name)


@dataclass
class CodeSource:
    """One page of a long code block."""

    block: CodeBlock
    first: int
    spaced: bool

    @property
    def text(self) -> str:
        return "\n".join(self.block.lines[self.first : self.first + PAGE])

    @property
    def unread(self) -> int:
        return len(self.text)

    def read(self) -> tuple[list[Line], bool]:
        texts = list(enumerate(self.block.lines[self.first : self.first + PAGE], self.first))
        if self.block.language and not self.first:
            texts.insert(0, (CAPTION_NUMBER, ""))
        lines = [Line(text, margin=(CODE_INSET,), code=self.block, number=n) for n, text in texts]
        return [Line(), *lines] if self.spaced else lines, True


class Source:
    def __init__(
        self, prose: Prose, find_mentions: MentionFinder, definitions: Definitions
    ) -> None:
        self.text = prose.markdown
        self._find_mentions = find_mentions
        self._definitions = definitions
        self._cut = Cut(0, prose.spaced)
        self._code: ResumedCode | None = None

    @property
    def unread(self) -> int:
        return len(self.text) - self._cut.position

    def append(self, text: str) -> None:
        self.text += _cleaned(text)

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
        known = {"references": ChainMap({}, self._definitions)}
        tokens = parser.parse(text, known)
        reopened = self._cut.reopening.count("\n")
        lines = Blocks(text.split("\n"), self._find_mentions, reopened, self._code).lay_out(tokens)
        return [Line(), *lines] if self._cut.spaced and lines else lines


def _cleaned(text: str) -> str:
    return printable(text).replace("\r", "")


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
