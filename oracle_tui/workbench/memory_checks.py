"""What project memory holds, and what is undecided, malformed or stale in it. Nothing writes."""

import os
import re
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from oracle_tui.errors import OracleError
from oracle_tui.text import count
from oracle_tui.workbench.checkout import commits_since_change
from oracle_tui.workbench.discoveries import STATUSES, read_discoveries
from oracle_tui.workbench.folder import (
    BRAND_SPEC,
    DISCOVERIES,
    MEMORY_CHANGES,
    PROJECT_MEMORY,
    Workbench,
)
from oracle_tui.workbench.memory import waiting_proposals
from oracle_tui.workbench.outline import require_merged
from oracle_tui.workbench.text import short_list

LONG_MEMORY_LINES = 400
STALE_AFTER_COMMITS = 20
# `src/app.py`, `src/app.py:12` or `src/`, in backticks.
_PATH = re.compile(r"`([\w.-]+(?:/[\w.-]+)*/(?:[\w.-]+\.[A-Za-z]\w*)?)(?::\d+)?`")


class MemoryStatus(Struct, rename="camel"):
    project_lines: int
    has_brand_spec: bool
    discoveries: dict[str, int]
    waiting_proposals: int

    def __str__(self) -> str:
        lines = count(self.project_lines, "line") if self.project_lines else "none yet"
        ledger = ", ".join(f"{number} {status}" for status, number in self.discoveries.items())
        parts = [f"PROJECT.md: {lines}.", f"Discoveries: {ledger or 'none'}."]
        if self.has_brand_spec:
            parts.append("There is a brand-spec.md.")
        if self.waiting_proposals:
            parts.append(f"{count(self.waiting_proposals, 'proposal')} awaiting approval.")
        return " ".join(parts)


def memory_status(bench: Workbench) -> MemoryStatus:
    statuses = ("open" if entry.is_open else entry.status for entry in read_discoveries(bench))
    return MemoryStatus(
        project_lines=len(bench.read(PROJECT_MEMORY).strip().splitlines()),
        has_brand_spec=bench.path(BRAND_SPEC).exists(),
        discoveries=dict(Counter(statuses)),
        waiting_proposals=len(waiting_proposals(bench)),
    )


def undecided_warnings(bench: Workbench) -> Iterator[str]:
    if ids := [entry.id for entry in read_discoveries(bench) if entry.is_open]:
        yield f"Open discoveries: {short_list(ids)}. /project-memory goes through them."
    if waiting := waiting_proposals(bench):
        yield f"{count(len(waiting), 'memory proposal')} awaiting approval in the Workbench tab."


def ledger_warnings(bench: Workbench) -> Iterator[str]:
    entries = read_discoveries(bench)
    first_entry = entries[0].last_heading_line if entries else None
    opening = bench.read(DISCOVERIES).split("\n")[:first_entry]
    if loose := [line[2:] for line in opening if line.startswith(("- ", "* "))]:
        yield f"Not counted, because each needs its own `##` heading: {short_list(loose)}."
    if twice := [name for name, times in Counter(e.id for e in entries).items() if times > 1]:
        yield f"Ids that are used more than once: {short_list(twice)}. Renumber them."
    if odd := [f"{e.id} ({e.status})" for e in entries if e.status not in STATUSES]:
        yield f"Counted as open, as the status is none of {', '.join(STATUSES)}: {short_list(odd)}."
    logged = set(re.findall(r"^- (.+): accepted$", bench.read(MEMORY_CHANGES), re.MULTILINE))
    if unwritten := [e.id for e in entries if e.status == "accepted" and e.id not in logged]:
        yield f"Accepted, but not yet added to PROJECT.md by a proposal: {short_list(unwritten)}."


def freshness_warnings(bench: Workbench) -> Iterator[str]:
    if not (text := bench.read(PROJECT_MEMORY)).strip():
        yield "There is no PROJECT.md yet. /oo-onboard drafts one."
        return
    require_merged(PROJECT_MEMORY, text)
    commits = commits_since_change(bench.project, bench.path(PROJECT_MEMORY))
    if commits >= STALE_AFTER_COMMITS:
        yield f"The code has had {count(commits, 'commit')} since PROJECT.md last changed."
    paths = dict.fromkeys(_PATH.findall(text))
    if gone := [path for path in paths if not os.path.lexists(bench.project / path)]:
        yield f"PROJECT.md names paths that are not at the project's root: {short_list(gone)}."
    if text.count("\n") > LONG_MEMORY_LINES:
        yield f"PROJECT.md has over {LONG_MEMORY_LINES} lines, and is read for every task. Trim it."


def run_checks(*checks: Iterator[str]) -> list[str]:
    """All that the checks find. One that cannot run is a warning too, and stops nothing."""
    warnings: list[str] = []
    for check in checks:
        try:
            warnings += check
        except OracleError as error:
            warnings.append(f"A check could not run. {error}")
    return warnings
