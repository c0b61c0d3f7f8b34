"""Short texts that go into the workbench's files, names and messages."""

import re
from collections.abc import Sequence

from oracle_tui.errors import OracleError
from oracle_tui.text import now, one_line

MOST_LISTED = 8
LONGEST_SLUG = 40


def require_text(**values: str) -> None:
    for name, text in values.items():
        if not text.strip():
            raise OracleError("invalid_arguments", f"The {name} is empty.", "Fill it in.")


def timestamp() -> str:
    return f"{now():%Y-%m-%dT%H:%M:%SZ}"


def slug(text: str) -> str:
    return "-".join(re.findall(r"\w+", text.lower()))[:LONGEST_SLUG].strip("-") or "work"


def single_line(text: str) -> str:
    return " ".join(text.split())


def short_list(names: Sequence[str]) -> str:
    rest = f"; and {len(names) - MOST_LISTED} more" if len(names) > MOST_LISTED else ""
    return "; ".join(one_line(name) for name in names[:MOST_LISTED]) + rest
