"""How much project memory holds, and how much of it awaits a decision."""

from collections import Counter

from msgspec import Struct

from oracle_tui.text import count
from oracle_tui.workbench.discoveries import read_discoveries
from oracle_tui.workbench.folder import (
    BRAND_SPEC,
    PROJECT_MEMORY,
    Workbench,
)
from oracle_tui.workbench.memory import waiting_proposals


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
