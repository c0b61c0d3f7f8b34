"""An answer's separate points: its sections, and the items of its outermost lists."""

import re
from typing import NamedTuple

from markdown_it import MarkdownIt


class Finding(NamedTuple):
    title: str
    text: str


def findings(answer: str) -> list[Finding]:
    """In the answer's order. One with neither sections nor lists gives its paragraphs."""
    lines = re.split(r"\r\n?|\n", answer)
    tokens = MarkdownIt("commonmark", {"html": False}).disable("inline").parse(answer)

    def spans(kind: str, level: int) -> list[list[int]]:
        return [t.map for t in tokens if t.type == kind and t.level == level and t.map]

    headings = spans("heading_open", 0)
    ends = [*(start for start, _ in headings[1:]), len(lines)]
    sections = [
        [start, end]
        for (start, body), end in zip(headings, ends, strict=False)
        if any(line.strip() for line in lines[body:end])
    ]
    parts = sorted(sections + spans("list_item_open", 1)) or spans("paragraph_open", 0)
    return [Finding(_title(lines[a]), "\n".join(lines[a:b]).strip()) for a, b in parts]


def _title(line: str) -> str:
    """Without Markdown's marks."""
    return re.sub(r"^\s*#+\s*|\*\*|`", "", re.sub(r"^\s*[-*+]\s", "• ", line))
