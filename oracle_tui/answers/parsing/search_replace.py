"""Reading a SEARCH/REPLACE block as a patch."""

import re
from difflib import unified_diff

from oracle_tui.answers.parsing.diffs import changing_hunks
from oracle_tui.answers.patch import Hunk, Patch

START = r"[<-]{5,9} SEARCH>?\s*"
END = r"[>+]{5,9} REPLACE\s*"
DIVIDER = "======="
MOST_LINES_COMPARED = 2000
"""Comparing takes quadratic time."""

_HEADER_LINES = 3


def parse_search_replace(lines: list[str]) -> list[Patch]:
    """`lines` run from its first marker to its last. It has no name, and may change nothing."""
    dividers = [index for index, line in enumerate(lines) if line.rstrip() == DIVIDER]
    if not dividers or any(re.fullmatch(START, line) for line in lines[1:]):
        return [Patch(flaw="it is not clear where this SEARCH block ends")]
    readings = [(lines[1:divider], lines[divider + 1 : -1]) for divider in dividers]
    if len(readings) > 1:
        return [Patch(readings=readings)]
    hunks = replacing(*readings[0])
    return [Patch(hunks=hunks)] if hunks else []


def replacing(old: list[str], new: list[str]) -> list[Hunk]:
    """The hunks that put `new` where `old` is. Lines that both have become context."""
    if len(old) > MOST_LINES_COMPARED:
        return [Hunk([f"-{line}" for line in old] + [f"+{line}" for line in new])]
    return changing_hunks([Hunk(list(unified_diff(old, new, n=len(old)))[_HEADER_LINES:])])
