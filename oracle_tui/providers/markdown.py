"""Markdown helpers that the sites share."""

import re
from collections.abc import Callable, Sequence

from oracle_tui.providers.json_search import parts

# Group 1 is a block's fence. A line that a diff has indented by one space closes no block.
CODE = re.compile(
    r"(?ms)^(?:[ \t>]*|[ \t]*(?:[-*]|\d+\.) +)(`{3,}(?![^\n]*`)|~{3,})"
    r".*?(?:^(?! \S)[ \t>]*\1[`~]*[ \t\r]*$|\Z)"
    r"|``[^\n]+?``|`[^`\n]+`"
)
WEB_ADDRESS = re.compile(r"(?i)https?://(?:www\.)?([^/?#\s]+)")


def outside_code(
    pattern: re.Pattern[str], replace: Callable[[re.Match[str]], str], text: str
) -> str:
    """`pattern.sub`, which leaves code as it is."""
    if not pattern.search(text):
        return text
    in_code = code_mask(text)
    return pattern.sub(lambda found: found[0] if in_code[found.start()] else replace(found), text)


def has_open_fence(text: str) -> bool:
    """Whether the text ends inside a code block."""
    return code_mask(f"{text}\n.")[-1] == 1


def code_mask(text: str) -> bytearray:
    """For each character, whether it is code."""
    mask = bytearray(len(text))
    for code in CODE.finditer(text):
        mask[code.start() : code.end()] = b"\1" * len(code[0])
    return mask


def link(title: str, url: str) -> str:
    """A link that no title or address can break out of."""
    title = re.sub(r"[\\\[\]]", r"\\\g<0>", " ".join(title.split()))
    url = re.sub(r"[\x00- ()<>\\]", lambda found: f"%{ord(found[0]):02X}", url)
    return f"[{title}]({url})"


def fenced(code: str, language: str = "") -> str:
    """A code block that nothing in `code` can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", code))])
    return f"{fence}{language}\n{code.removesuffix(chr(10))}\n{fence}"


def data_table(document: object) -> str:
    """The longest list of records or rows in some JSON, such as a chart's, as a table."""
    lists = (it for it in parts(document) if isinstance(it, list) and it)
    tables = (it for it in lists if {type(row) for row in it} in ({dict}, {list}) and any(it))
    rows = max(tables, key=len, default=None)
    if rows and isinstance(rows[0], dict):
        heading = list(dict.fromkeys(key for row in rows for key in row))
        return _table([heading, *([row.get(key, "") for key in heading] for row in rows)])
    return _table([[], *rows]) if rows else ""


def _table(rows: Sequence[Sequence[object]]) -> str:
    """A table whose first row is its heading."""
    width = max(map(len, rows))
    cells = ([" ".join(str(it).split()).replace("|", "\\|") for it in row] for row in rows)
    heading, *body = (row + [""] * (width - len(row)) for row in cells)
    return "\n".join(f"| {' | '.join(row)} |" for row in (heading, ["---"] * width, *body))
