"""The headings and checklists of a Markdown file, by line number, so that edits stay local."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from oracle_tui.errors import OracleError
from oracle_tui.workbench.folder import display_path
from oracle_tui.workbench.frontmatter import body_start

_HEADING = re.compile(r" {0,3}(#{1,6})(?:\s+|(?<=##)(?=\w))(.*)")
_UNDERLINE = re.compile(r" {0,3}(={3,}|-{3,})\s*$")
_ITEM = re.compile(
    r"""(?P<indent>\s*) (?:[-*+•]|\d+[.)]) \s+
    (?P<box> \[ \s*+ (?: (?P<tick>[xX✓✔]) | [-~/] )? \s* \] (?!\() )?  # `[x](...)` is a link.
    \s*""",
    re.VERBOSE,
)
_STRUCTURE = re.compile(
    r"^\s*+(#|```|~~~|<!--|===|---|>|[-*+]? *\**(status|evidence)\b)", re.IGNORECASE | re.MULTILINE
)
_COMMENT = re.compile(r"^[ \t]*<!--(?:(?!<!--).)*?-->", re.DOTALL | re.MULTILINE)
_LEVELS = range(1, 7)


@dataclass(frozen=True)
class HeadedSection:
    title: str
    level: int
    start: int
    body: range


@dataclass(frozen=True)
class Item:
    text: str
    done: bool
    line: int


class Outline:
    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self.body = range(text.count("\n", 0, body_start(text)), len(self.lines))
        """The lines after the frontmatter."""
        self.prose = _prose(self.lines, self.body.start)
        """The same lines, blank where they are frontmatter, code or comment."""

    @cached_property
    def sections(self) -> list[HeadedSection]:
        """Each heading with its lines, up to the next heading of its level or above."""
        headings = []
        for number, line in enumerate(self.prose):
            if match := _HEADING.match(line):
                title = re.sub(r"\s#+$", "", match[2].rstrip()).strip()
                headings.append((title, len(match[1]), number, number + 1))
            elif _UNDERLINE.match(line) and self._can_be_underlined(number - 1):
                level = 1 if "=" in line else 2
                headings.append((self.prose[number - 1].strip(), level, number - 1, number + 1))
        sections, ends = [], dict.fromkeys(_LEVELS, len(self.lines))
        for title, level, start, body in reversed(headings):
            sections.append(HeadedSection(title, level, start, range(body, ends[level])))
            ends |= dict.fromkeys(range(level, _LEVELS.stop), start)
        return sections[::-1]

    def section(self, *titles: str) -> HeadedSection | None:
        """The section with one of these titles in any spelling, else one that contains it."""
        wanted = [_words(title) for title in titles]
        # The file's own title comes last: "# Plan" holds everything.
        ranked = sorted(self.sections, key=lambda section: section.level == 1)
        found = [(_words(section.title), section) for section in ranked]
        same = (section for name in wanted for title, section in found if name == title)
        similar = (s for name in wanted for title, s in found if name in title and s.level > 1)
        return next(chain(same, similar), None)

    def text(self, lines: range | list[int]) -> str:
        """What the lines say, without comments or the quoting that `as_section_body` added."""
        text = "\n".join(self.lines[number] for number in lines)
        text = _COMMENT.sub("", text).strip()
        if all(line.startswith(">") for line in text.split("\n")):
            return re.sub(r"^> ?", "", text, flags=re.MULTILINE)
        return text

    def items(self, section: HeadedSection | None) -> list[Item]:
        """A section's list. A nested bullet without a box is a remark on its parent."""
        bullets = [
            (number, match)
            for number in (section.body if section else ())
            if (match := _ITEM.match(self.prose[number])) and match.end() < len(match.string)
        ]
        outermost = min((_indent(match) for _, match in bullets), default=0)
        return [
            Item(match.string[match.end() :].strip(), bool(match["tick"]), line)
            for line, match in bullets
            if match["box"] or _indent(match) < outermost + 2
        ]

    def with_tick(self, item: Item, *, done: bool) -> str:
        """The file's text with this item ticked or unticked. One without a box gets one."""
        line = self.lines[item.line]
        match = _ITEM.match(line)
        assert match
        box = "[x]" if done else "[ ]"
        if match["box"]:
            line = line[: match.start("box")] + box + line[match.end("box") :]
        else:
            line = f"{match[0]}{box} {line[match.end() :]}"
        return "\n".join([*self.lines[: item.line], line, *self.lines[item.line + 1 :]])

    def _can_be_underlined(self, number: int) -> bool:
        line = self.prose[number] if number >= 0 else ""
        starts_paragraph = number < 1 or not self.prose[number - 1].strip()
        is_plain = not (_ITEM.match(line) or _HEADING.match(line) or line.startswith(">"))
        return bool(line.strip()) and starts_paragraph and is_plain


def require_merged(name: str, text: str) -> str:
    """`text`, unless it holds both sides of a merge conflict, which no reading gets right."""
    if "\n>>>>>>> " in text:
        outline = Outline(text)
        lines = outline.lines[: outline.body.start] + outline.prose[outline.body.start :]
        for number, line in enumerate(lines, 1):
            if line.startswith("<<<<<<< "):
                message = f"{display_path(name)} has a merge conflict at line {number}."
                raise OracleError("workbench_file_invalid", message, "Resolve it.")
    return text


def as_section_body(text: str) -> str:
    """`text` as a section's body: quoted, if any of it could pass for the file's own structure."""
    lines = re.split(r"\r\n|\r|\n", text.strip())
    if _STRUCTURE.search("\n".join(filter(str.strip, lines))):
        lines = [f"> {line}" if line else ">" for line in lines]
    return "\n".join(lines)


def with_block(text: str, block: str) -> str:
    """`text`, a blank line, then `block`."""
    newlines = len(text) - len(text.rstrip("\n")) if text else 2
    return text + "\n" * (2 - newlines) + block.rstrip() + "\n"


def _prose(lines: list[str], first: int) -> list[str]:
    """A fence or comment that is never closed hides nothing, so later entries still count."""
    prose = [""] * first + lines[first:]
    text = "\n".join([*prose, ""])
    if not any(mark in text for mark in ("```", "~~~", "<!--")):
        return prose
    from markdown_it import MarkdownIt

    parser = MarkdownIt("zero", {"html": True}).enable(["fence", "html_block"])
    parser.core.ruler.enableOnly(["block"])
    for token in parser.parse(text):
        start, end = token.map or (0, 0)
        is_closed_fence = token.type == "fence" and end - start > token.content.count("\n") + 1
        is_html = token.type == "html_block"
        if is_closed_fence or (is_html and _COMMENT.match(token.content)):
            prose[start:end] = [""] * (end - start)
    return prose


def _indent(item: re.Match[str]) -> int:
    return len(item["indent"].expandtabs(4))


def _words(title: str) -> str:
    """In lower case, each between spaces."""
    words = re.findall(r"[^\W\d_]+", title.lower())
    return f" {' '.join(words)} "
