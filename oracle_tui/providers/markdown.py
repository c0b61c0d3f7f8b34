"""Markdown helpers that the sites share."""

import re
from collections.abc import Sequence

# Group 1 is a block's fence. A line that a diff has indented by one space closes no block.
CODE = re.compile(
    r"(?ms)^(?:[ \t>]*|[ \t]*(?:[-*]|\d+\.) +)(`{3,}(?![^\n]*`)|~{3,})"
    r".*?(?:^(?! \S)[ \t>]*\1[`~]*[ \t\r]*$|\Z)"
    r"|``[^\n]+?``|`[^`\n]+`"
)


def link(title: str, url: str) -> str:
    """A link that no title or address can break out of."""
    title = re.sub(r"[\\\[\]]", r"\\\g<0>", " ".join(title.split()))
    url = re.sub(r"[\x00- ()<>\\]", lambda found: f"%{ord(found[0]):02X}", url)
    return f"[{title}]({url})"


def fenced(code: str, language: str = "") -> str:
    """A code block that nothing in `code` can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", code))])
    return f"{fence}{language}\n{code.removesuffix(chr(10))}\n{fence}"


def table(rows: Sequence[Sequence[object]]) -> str:
    """A table whose first row is its heading."""
    width = max(map(len, rows))
    cells = ([" ".join(str(it).split()).replace("|", "\\|") for it in row] for row in rows)
    heading, *body = (row + [""] * (width - len(row)) for row in cells)
    return "\n".join(f"| {' | '.join(row)} |" for row in (heading, ["---"] * width, *body))
