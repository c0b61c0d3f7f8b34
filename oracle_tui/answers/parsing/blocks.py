"""Splitting an answer into its prose and its blocks of code.

markdown-it finds where a block opens, in lists and quotations too. Where it ends is decided here,
since by CommonMark a fence in a patch's context, or in a file that it creates, would end it.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import dropwhile, takewhile
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, fence

from oracle_tui.answers.parsing import search_replace
from oracle_tui.answers.parsing.diffs import DIFF_START
from oracle_tui.answers.parsing.scripts import HERE_DOCUMENT
from oracle_tui.answers.patch import indent_of

_SEARCH = re.compile(rf"\s*{search_replace.START}")
_UNFENCED = {
    _SEARCH: re.compile(rf"\s*{search_replace.END}"),
    re.compile(r"\*\*\* Begin Patch\s*"): re.compile(r"\+?\*\*\* End Patch[\s*]*"),
}
"""The first and last lines of the forms that need no fence."""
_BARE_DIFF = re.compile(r"diff --git \S+ .*\n|--- \S.*\n\+\+\+ \S")
_GIT_LINE = re.compile(r"(diff|index|new|old|deleted|rename|copy|similarity) ")
_DIFF_LINE = re.compile(r"(?m)^(@@|diff --git |\+|-[^ \n-]|--[ -]\S)")
_NEXT_PATCH = re.compile(
    r"(?i)(```|~~~)( *u?diff| *patch|\w*\n(.*<<.*\n)?(diff -|--- |\*\*\* ))|<{5} SEARCH"
)
_MARKDOWN_HEADER = re.compile(r"\+\+\+ .*\.(md|mdx|markdown)\b")
_UNPREFIXED = re.compile(rf"(?!{_GIT_LINE.pattern})[^\s@+*\\-]")


class Paragraph(NamedTuple):
    text: str
    heading_level: int = 0


class Block(NamedTuple):
    info: str
    """What follows its opening fence."""
    lines: list[str]
    line: int
    """Where it opens in the answer, from 1."""
    is_closed: bool = True
    may_go_on: bool = False
    """The fence that closed it may have been part of its text."""

    @property
    def language(self) -> str:
        return re.split(r"[^\w+#-]", self.info.lower())[0]

    @property
    def is_diff(self) -> bool:
        return _is_diff(self.info, self.lines[:4])


def prose_and_blocks(lines: list[str]) -> Iterator[Paragraph | Block]:
    tokens = _markdown().parse("\n".join(lines))
    for index, token in enumerate(tokens):
        if token.type == "fence":
            yield token.meta["block"]
        elif token.type == "inline":
            parent = tokens[index - 1]
            yield Paragraph(
                token.content, int(parent.tag[1]) if parent.type == "heading_open" else 0
            )


@cache
def _markdown() -> MarkdownIt:
    """Without `normalize`, which would take the CRs from a patch for a CRLF file."""
    parser = MarkdownIt("zero").enable(["blockquote", "fence", "heading", "hr", "list"])
    parser.core.ruler.enableOnly(["block"])
    parser.block.ruler.at("fence", _read_block, {"alt": ["paragraph", "blockquote", "list"]})
    return parser


class _Lines:
    """The lines from where a block opens, without the margin of its list or quotation."""

    def __init__(self, state: StateBlock, start: int, end: int) -> None:
        self._state, self._start = state, start
        self.count = end - start
        self._margin = re.compile(rf"[ \t]{{0,{state.sCount[start]}}}")

    def whole(self, index: int) -> str:
        state, line = self._state, self._start + index
        start = state.bMarks[line] + (0 if index else state.tShift[line])
        return state.src[start : state.eMarks[line]] if index < self.count else ""

    def __getitem__(self, index: int) -> str:
        return self._margin.sub("", self.whole(index), count=1) if index < self.count else ""

    def between(self, start: int, end: int) -> list[str]:
        """If some lines lack the margin, it was not meant for the others either."""
        lines = [self.whole(index) for index in range(start, min(end, self.count))]
        indents = (len(indent_of(line)) for line in lines[not start :] if line.strip())
        margin = min(self._state.sCount[self._start], min(indents, default=0))
        return [line[margin:] if start + n else line for n, line in enumerate(lines)]

    def has(self, text: str, start: int) -> bool:
        """Whether a later line may be `text`. That is much quicker to tell than which one."""
        source, position = self._state.src, self._state.eMarks[self._start + start]
        return any(source.find(f"{space}{text}", position) >= 0 for space in "\n\t ")

    def matching(self, pattern: re.Pattern[str], start: int = 1) -> Iterator[int]:
        return (index for index in range(start, self.count) if pattern.fullmatch(self[index]))


def _read_block(state: StateBlock, start: int, end: int, is_only_asked: bool) -> bool:
    """A block rule of markdown-it."""
    first = state.src[state.bMarks[start] + state.tShift[start] : state.eMarks[start]]
    if not first.startswith(("```", "~~~", "<<<<<", "---", "***", "diff --git ")):
        return not is_only_asked and _read_indented(state, start, end)
    lines = _Lines(state, start, end)
    last_line = next((last for opener, last in _UNFENCED.items() if opener.fullmatch(first)), None)
    is_fenced = fence(state, start, end, True)
    if not (is_fenced or last_line or _BARE_DIFF.match(f"{first}\n{lines[1]}")):
        return False
    if not is_only_asked:
        block, length = _fenced(lines) if is_fenced else _unfenced(lines, last_line)
        state.push("fence", "code", 0).meta["block"] = block._replace(line=start + 1)
        state.line = min(start + length, end)
    return True


def _read_indented(state: StateBlock, start: int, end: int) -> bool:
    """Code that is only indented, unless it holds a block of another kind."""
    if state.level or state.sCount[start] < 4:
        return False
    last = next((n for n in range(start, end) if state.sCount[n] < 4 and not state.isEmpty(n)), end)
    text = state.getLines(start, last, 4, False)
    if re.search(rf"(?m)^\s*(```|~~~|{search_replace.START}$)", text):
        return False
    state.push("fence", "code", 0).meta["block"] = Block("", text.split("\n"), start + 1)
    state.line = last
    return True


def _unfenced(lines: _Lines, last_line: re.Pattern[str] | None) -> tuple[Block, int]:
    """The block, and how many lines it takes up."""
    if not last_line:
        others = (n for n in range(lines.count) if _UNPREFIXED.match(lines[n]))
        end = next(others, lines.count)
        return Block("diff", lines.between(0, end), 0), end
    last = next(lines.matching(last_line), lines.count)
    block = Block("diff", lines.between(0, last + 1), 0, is_closed=last < lines.count)
    after = last + 1 if lines[last + 1].strip() else last + 2
    return block, after + 1 if re.fullmatch(r"\s*(`{3,}|~{3,})\s*", lines[after]) else last + 1


def _fenced(lines: _Lines) -> tuple[Block, int]:
    opening = lines[0].strip()
    info = opening.lstrip(opening[0])
    marks = opening.removesuffix(info)
    first_lines = [lines[index] for index in range(1, 5)]
    is_diff = _is_diff(info, first_lines)
    titles = list(takewhile(lambda line: not _SEARCH.fullmatch(line), first_lines))
    if len(titles) < len(first_lines) and not any(line.startswith("@@") for line in titles):
        # SEARCH blocks have their own ends, so a fence around them is passed over.
        return Block(info.strip(), [], 0), 1
    is_markdown = info.strip().lower().startswith(("md", "markdown"))
    end = _end_of_diff(lines, marks) if is_diff else _end_of_listing(lines, marks, is_markdown)
    block = Block(info.strip(), lines.between(1, end), 0, is_closed=end < lines.count)
    if is_markdown:
        following = next(lines.matching(re.compile(rf"\s*{marks}.*"), end + 1), lines.count)
        block = block._replace(may_go_on=lines[following].strip() == marks)
    return block, end + 1


def _is_diff(info: str, first_lines: list[str]) -> bool:
    """A comment may come first."""
    if info.strip().lower().startswith(("diff", "patch", "udiff")):
        return True
    starts = [0] if HERE_DOCUMENT.search("".join(first_lines[:1])) else [0, 1]
    return any(DIFF_START.match("\n".join(first_lines[start:])) for start in starts)


def _end_of_listing(lines: _Lines, marks: str, is_markdown: bool) -> int:
    """The closing fence, past those inside here-documents and those that Markdown opens itself."""
    closer, depth, index = re.compile(rf" {{0,3}}{marks}+\s*"), 0, 1
    is_script = re.search(r"(?i)^\W+(\w*sh|shell|console)?\s*$", lines[0])
    while index < lines.count:
        line = lines[index]
        if closer.fullmatch(line):
            if not depth:
                break
            depth -= 1
        elif is_markdown and re.fullmatch(rf" {{0,3}}{marks}\w+\s*", line):
            depth += 1
        elif (
            is_script and (opener := HERE_DOCUMENT.search(line)) and lines.has(opener["end"], index)
        ):
            index = next(lines.matching(re.compile(rf"\s*{opener['end']}\s*"), index), index)
        index += 1
    return index


def _end_of_diff(lines: _Lines, marks: str) -> int:
    """A fence may be context that lost its prefix, and the closing one may have gained a `+`."""
    fences = lines.matching(re.compile(rf"{marks}\s*"))
    closing = previous = next(fences, lines.count)
    body = [lines[index] for index in range(closing)]
    for index, line in enumerate(body):
        if line.rstrip() in (f"+{marks}", f" {marks}") and _is_prose_after(body, index, lines):
            return index
    diff = dropwhile(lambda line: not line.startswith("+++ "), body)
    if not any(_MARKDOWN_HEADER.match(line) or _UNPREFIXED.match(line) for line in diff):
        return closing
    for later in fences:
        # A fence that did not end the diff may open the next block instead.
        first = previous + 1 if previous == closing else previous
        between = "\n".join(lines[index] for index in range(first, later))
        another = _NEXT_PATCH.search(between)
        if _DIFF_LINE.search(between, 0, another.start() if another else len(between)):
            closing = later
        elif another:
            break
        previous = later
    return closing


def _is_prose_after(body: list[str], index: int, lines: _Lines) -> bool:
    """Whether no more of the diff comes after this line, but another block or the answer's end."""
    for position in range(index + 1, len(body)):
        line = body[position]
        if re.match(r"(```|~~~)\w", line):
            return "End Patch" in body[index - 1] or not any(map(_MARKDOWN_HEADER.match, body))
        if _DIFF_LINE.match(line):
            return False
    return len(body) == lines.count
