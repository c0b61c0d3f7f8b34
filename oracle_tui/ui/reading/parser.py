"""The Markdown parser: CommonMark with tables, literal LaTeX, and limits on nesting."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.rules_inline import StateInline

DEEPEST_LEVEL = 24
"""A quotation is one level and a list two. Deeper ones are shown as plain text."""
MATH_BLOCK_ENDS = {r"\[": r"\]", "$$": "$$"}
INLINE_MATH = re.compile(
    r"""\\\( [^`]{1,500}? \\\)
    | \\\[ \s [^`]{1,500}? \\\]          # With no space, these are escaped brackets.
    | \$\$ [^$`]+ \$\$
    | \$ (?=[^\s$`][^$`]*[\\^]) [^$`\n]+ (?<!\s) \$ (?!\w)   # Not prices or shell variables.
    """,
    re.VERBOSE,
)
_PLAIN = r"\\.|[^][\\]"
_FLAT = rf"\[(?:{_PLAIN})*+]"
LINK_TEXT = re.compile(
    rf"!?\[(?:{_PLAIN}|\[(?:{_PLAIN}|{_FLAT})*+])*+](?:{_FLAT}|(?!\[))", re.DOTALL
)
"""Brackets that close, with at most two levels of others inside, and perhaps a `[label]` after."""


def _math_block(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """Display math as a code block. As Markdown, its lines would turn into lists and headings."""
    if not (closing := MATH_BLOCK_ENDS.get(_line(state, first))):
        return False
    if not silent:
        last = first + 1
        while last < end and _line(state, last) not in (closing, ""):
            last += 1
        is_closed = last < end and _line(state, last) == closing
        state.line = last + 1 if is_closed else last
        token = state.push("fence", "code", 0)
        token.info, token.map = "latex", [first, state.line]
        token.content = state.getLines(first + 1, last, state.sCount[first], keepLastLF=True)
    return True


def _too_deep(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """markdown-it would drop what is nested past its own limit."""
    is_too_deep = state.level >= DEEPEST_LEVEL and not _line(state, first).startswith("#")
    return is_too_deep and paragraph(state, first, end, silent)


def _inline_math(state: StateInline, silent: bool) -> bool:
    """As Markdown, a formula would lose its backslashes, stars and underscores."""
    if not (math := INLINE_MATH.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("code_inline", "code", 0).content = math[0]
    state.pos = math.end()
    return True


def _plain_bracket(state: StateInline, silent: bool) -> bool:
    """markdown-it would search the rest of the paragraph again for each bracket of a long run."""
    if not state.src.startswith(("[", "!["), state.pos) or LINK_TEXT.match(state.src, state.pos):
        return False
    if not silent:
        state.pending += state.src[state.pos]
    state.pos += 1
    return True


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].strip()


# With HTML off, `List<T>` and `<tool>` stay the text that they are.
parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 2 * DEEPEST_LEVEL})
parser.enable(["table", "strikethrough"])
parser.block.ruler.after("fence", "math", _math_block, {"alt": ["paragraph"]})
parser.block.ruler.before("blockquote", "too_deep", _too_deep)
parser.inline.ruler.before("escape", "math", _inline_math)
parser.inline.ruler.before("link", "plain_bracket", _plain_bracket)
