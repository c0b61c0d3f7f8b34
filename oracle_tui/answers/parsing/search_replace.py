"""Hunks from an old text and a new one, as in a SEARCH/REPLACE block."""

import re
from difflib import SequenceMatcher, unified_diff

from oracle_tui.answers.parsing.diffs import changing_hunks
from oracle_tui.answers.patch import CONTEXT, Hunk, Patch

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


def derived_hunks(old: list[str], new: list[str]) -> list[Hunk]:
    """The hunks that turn a whole file into another, each with its certain place."""
    hunks = []
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT):
        hunk = Hunk(start=group[0][1] + bool(old), is_derived=True)
        for tag, old_start, old_end, new_start, new_end in group:
            mark = " " if tag == "equal" else "-"
            hunk.lines += [mark + line for line in old[old_start:old_end]]
            hunk.lines += [f"+{line}" for line in new[new_start:new_end] if tag != "equal"]
        hunks.append(hunk)
    return hunks
