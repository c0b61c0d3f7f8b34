"""Reading a SEARCH/REPLACE block as a patch."""

import re
from difflib import unified_diff

from oracle_tui.answers.parsing.diffs import changing_hunks
from oracle_tui.answers.patch import Hunk, Patch

START = r"[<-]{5,9} SEARCH\s*"
END = r"[>+]{5,9} REPLACE\s*"
MOST_LINES_COMPARED = 2000
"""Comparing takes quadratic time."""

_DIVIDER = "======="
_HEADER_LINES = 3


def parse_search_replace(lines: list[str]) -> list[Patch]:
    """`lines` run from its first marker to its last. It has no name, and may change nothing."""
    dividers = [index for index, line in enumerate(lines) if line.rstrip() == _DIVIDER]
    if len(dividers) != 1 or any(re.fullmatch(START, line) for line in lines[1:]):
        return [Patch(flaw="it is not clear where this SEARCH block ends")]
    old, new = lines[1 : dividers[0]], lines[dividers[0] + 1 : -1]
    hunks = changing_hunks([Hunk(_as_diff(old, new))])
    return [Patch(hunks=hunks)] if hunks else []


def _as_diff(old: list[str], new: list[str]) -> list[str]:
    """Lines that both sides have become context, so that the preview shows what changes."""
    if len(old) > MOST_LINES_COMPARED:
        return [f"-{line}" for line in old] + [f"+{line}" for line in new]
    return list(unified_diff(old, new, n=len(old)))[_HEADER_LINES:]
