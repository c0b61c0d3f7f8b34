"""The text of one paragraph, heading or cell, with its styles and links."""

import re
from collections.abc import Iterator, Sequence

from markdown_it.token import Token
from textual.content import Span

from oracle_tui.text import printable
from oracle_tui.ui.reading.lines import Line, Link, Mention, MentionFinder

LINK = "underline $text-primary"
CODE = "$text-secondary"
STYLES = {"strong": "bold", "em": "italic", "s": "strike", "link": LINK}
WEB_ADDRESS = re.compile(r"https?://[^\s<>\"'`]*[^\s<>\"'`.,;:!?)\]]", re.IGNORECASE)
HAND_WRAPPED = 60
"""A source line this long was probably broken to fit an editor, not to start a new line."""


class Inline:
    """Builds one line."""

    def __init__(self, find_mentions: MentionFinder) -> None:
        self.text = ""
        self._spans: list[Span] = []
        self._links: list[Link] = []
        self._find_mentions = find_mentions

    def add(self, tokens: Sequence[Token], style: str = "") -> Iterator[Line]:
        """Take in `tokens`, yielding a line at each break. `finish` gives the last."""
        opened = [(len(self.text), style, "")] if style else []
        source_line = len(self.text)
        for index, token in enumerate(tokens):
            if token.nesting == 1:
                href = str(token.attrs.get("href", ""))
                opened.append((len(self.text), STYLES[token.type.removesuffix("_open")], href))
            elif token.nesting == -1:
                self._close(*opened.pop())
            elif token.type not in ("softbreak", "hardbreak"):
                self._add_leaf(token, is_linked=any(href for _, _, href in opened))
            elif _is_wrap(token, len(self.text) - source_line, tokens[index + 1 : index + 3]):
                self.text += " "
                source_line = len(self.text)
            else:
                for entry in opened:
                    self._close(*entry)
                yield self.finish()
                opened, source_line = [(0, style, href) for _, style, href in opened], 0
        for entry in opened:
            self._close(*entry)

    def finish(self) -> Line:
        line = Line(self.text, self._spans, self._links)
        self.text, self._spans, self._links = "", [], []
        return line

    def _add_leaf(self, token: Token, *, is_linked: bool) -> None:
        # An entity such as &#27; becomes a control character only now.
        start, text = len(self.text), printable(token.content).replace("\n", " ")
        if token.type == "image":
            self.text += f"[image: {text}]" if text else "[image]"
            self._close(start, LINK, str(token.attrs["src"]))
            return
        first_span, done = len(self._spans), 0
        for mention in () if is_linked else self._mentions(text):
            if mention.start >= done:
                self.text += text[done : mention.end]
                begin, done = len(self.text) - (mention.end - mention.start), mention.end
                self._links.append(Link(begin, len(self.text), mention.target))
                self._spans.append(Span(begin, len(self.text), f"underline {mention.style}"))
                if mention.note:
                    self.text += f" {mention.note}"
                    self._close(len(self.text) - len(mention.note), f"italic {mention.style}")
        self.text += text[done:]
        if token.type == "code_inline":
            self._spans.insert(first_span, Span(start, len(self.text), CODE))

    def _mentions(self, text: str) -> list[Mention]:
        addresses = WEB_ADDRESS.finditer(text) if "://" in text else ()
        found = [Mention(*match.span(), match[0], "$text-primary") for match in addresses]
        return sorted([*found, *self._find_mentions(text)], key=lambda mention: mention.start)

    def _close(self, start: int, style: str, href: str = "") -> None:
        # Ahead of the spans inside it, which then win.
        inner = len(self._spans)
        while inner and self._spans[inner - 1].start >= start:
            inner -= 1
        self._spans.insert(inner, Span(start, len(self.text), style))
        if WEB_ADDRESS.match(href):
            self._links.append(Link(start, len(self.text), href))
        elif href:
            self._links += [Link(start, len(self.text), m.target) for m in self._mentions(href)[:1]]


def _is_wrap(token: Token, length: int, following: Sequence[Token]) -> bool:
    next_token = next((token for token in following if token.nesting or token.content), None)
    starts_bold = next_token is not None and next_token.type == "strong_open"
    return token.type == "softbreak" and length >= HAND_WRAPPED and not starts_bold
