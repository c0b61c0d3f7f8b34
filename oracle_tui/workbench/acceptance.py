"""A mechanical audit of the current work. It only ever warns."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from oracle_tui.text import count
from oracle_tui.workbench.artifacts import artifact_names
from oracle_tui.workbench.checkout import changed_files
from oracle_tui.workbench.folder import GOAL, WORK, Workbench
from oracle_tui.workbench.memory_checks import run_checks, undecided_warnings
from oracle_tui.workbench.outline import Item
from oracle_tui.workbench.text import short_list
from oracle_tui.workbench.work import Work

# `src/app.py:12`, but not the end of a URL or of a longer path.
_CITATION = re.compile(r"(?<![\w/:.@-])(?P<path>(?:[\w.-]+/)+[\w.-]+\.[A-Za-z]\w*):\d")
_PLACEHOLDER = re.compile(r"\W*(tbd|todo|none|n/?a|pending|not yet)?\W*", re.IGNORECASE)


def acceptance_warnings(bench: Workbench, work: Work, verification: str = "") -> list[str]:
    """`verification` is evidence that is about to be recorded."""
    return run_checks(
        _plan_gaps(bench, work),
        _evidence_gaps(bench, work, verification),
        undecided_warnings(bench),
    )


def _plan_gaps(bench: Workbench, work: Work) -> Iterator[str]:
    if work.problem:
        yield work.problem
    if not work.objective:
        yield f"{GOAL} has no objective under `## Objective`."
    yield from _unticked(work.criteria, "success criteria", GOAL)
    yield from _unticked(work.stages, "stages", WORK)
    has_review_report = any("-reviewer-" in name for name in artifact_names(bench))
    is_checked = has_review_report or _has_stage(work, "review|verify")
    if work.workflow == "complex" and _has_stage(work, "implement|debug") and not is_checked:
        yield "This complex work changes code, but has no review or verify stage."


def _evidence_gaps(bench: Workbench, work: Work, verification: str) -> Iterator[str]:
    evidence = f"{work.evidence}\n{verification}"
    if _PLACEHOLDER.fullmatch(evidence.strip()[:100]):
        yield f"No evidence is recorded: give a verification, or fill in Evidence in {WORK}."
        return
    cited = dict.fromkeys(match["path"] for match in _CITATION.finditer(evidence))
    if missing := [path for path in cited if not os.path.lexists(bench.project / path)]:
        yield f"The evidence cites files that do not exist: {short_list(missing)}."
    if not verification.strip():
        recorded = bench.path(WORK).stat().st_mtime
        paths = {name: bench.project / name for name in changed_files(bench.project)}
        later = [name for name, path in paths.items() if _changed_at(path) > recorded]
        if later:
            files = count(len(later), "file")
            yield f"{files} changed after the evidence was recorded: {short_list(later)}."


def _unticked(items: list[Item], what: str, file: str) -> Iterator[str]:
    if not items:
        yield f"{file} lists no {what} under `## {what.capitalize()}`."
    elif left := [item.text for item in items if not item.done]:
        yield f"{len(left)} of {len(items)} {what} not ticked in {file}: {short_list(left)}."


def _has_stage(work: Work, intents: str) -> bool:
    return any(re.match(rf"\W*({intents})\b", stage.text, re.IGNORECASE) for stage in work.stages)


def _changed_at(path: Path) -> float:
    return path.stat().st_mtime if path.exists() else 0
