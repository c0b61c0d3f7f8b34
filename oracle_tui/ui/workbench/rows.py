"""Everything that the tab lists, read from the disk in one go."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePath

from textual.content import Content

from oracle_tui.errors import OracleError, explain
from oracle_tui.guard.record import Blocked, blocked_commands
from oracle_tui.guard.rescue import Rescue, list_rescues
from oracle_tui.text import count, one_line, time_since
from oracle_tui.ui.themes import MUTED
from oracle_tui.ui.widgets.labels import dotted, heading, label, spread
from oracle_tui.workbench import folder
from oracle_tui.workbench.artifacts import artifact_names
from oracle_tui.workbench.discoveries import Discovery, read_discoveries
from oracle_tui.workbench.drafts import read_draft
from oracle_tui.workbench.folder import GOAL, WORK, Workbench
from oracle_tui.workbench.memory import Proposal, waiting_proposals
from oracle_tui.workbench.outline import Item
from oracle_tui.workbench.subagents.runs import SubagentRun, read_runs
from oracle_tui.workbench.work import Work, progress, read_work

ENDED_RUNS_SHOWN = 5
RESCUES_SHOWN = 20
MEMORY_FILES = (folder.PROJECT_MEMORY, folder.BRAND_SPEC, folder.DISCOVERIES, folder.MEMORY_CHANGES)
MARKS = {
    "": (" ", ""),
    "open": ("○", MUTED),
    "active": ("●", "$text-primary"),
    "running": ("◐", "$text-primary"),
    "deferred": ("◌", MUTED),
    **dict.fromkeys(("done", "accepted"), ("✓", "$text-success")),
    **dict.fromkeys(("waiting", "blocked", "unknown"), ("!", "$text-warning")),
    **dict.fromkeys(("failed", "timed out"), ("✗", "$text-error")),
    **dict.fromkeys(("rejected", "cancelled", "abandoned"), ("–", MUTED)),
}


@dataclass(frozen=True)
class Row:
    key: str
    text: str
    subject: Item | Proposal | SubagentRun | Discovery | Blocked | Rescue | OracleError | None = (
        None
    )
    state: str = ""
    aside: str = ""
    file: str | None = None
    """What editing this row opens."""
    line: int = 0
    is_heading: bool = False


@dataclass
class Overview:
    work: Work | None = None
    is_work_unreadable: bool = False
    rows: list[Row] = field(default_factory=list)

    @property
    def title(self) -> Content:
        """It names what needs the person, which may be scrolled out of view."""
        waiting = sum(isinstance(row.subject, Proposal) for row in self.rows)
        needs = label(f"{waiting} to approve", "$text-warning") if waiting else None
        return dotted(".ouroboros", needs)


def read_overview(bench: Workbench) -> Overview:
    """A file that cannot be read becomes a row that says why, and the rest still shows."""
    overview = Overview()

    def checklists(bench: Workbench) -> Iterator[Row]:
        if work := read_work(bench):
            overview.work = work
            yield from _checklist("Stages", WORK, work.stages)
            yield from _checklist("Criteria", GOAL, work.criteria)

    groups = {
        "Memory changes to approve": _proposals,
        "Work": checklists,
        "Subagents": _runs,
        "Files": _files,
        "Artifacts": _artifacts,
        "Discoveries": _discoveries,
        "Work saved before a command": _rescues,
        "Blocked commands": _blocked,
    }
    for title, read in groups.items():
        try:
            rows = list(read(bench))
        except (OracleError, OSError) as error:
            failure = explain(error)
            rows = [Row(f"problem:{title}", failure.message, failure, "failed")]
            if read is checklists:
                overview.is_work_unreadable = True
        if rows and not rows[0].is_heading:
            overview.rows.append(_heading(title))
        overview.rows += rows
    return overview


def draw(row: Row, width: int) -> Content:
    if row.is_heading:
        return heading(row.text, label(row.aside, MUTED), width)
    style = MUTED if row.state in ("done", "accepted", "rejected") else ""
    left = label(*MARKS[row.state]) + " " + label(one_line(row.text, width), style)
    return spread(
        left, label(row.aside, "$text-warning" if row.state == "waiting" else MUTED), width
    )


def _heading(title: str, aside: str = "") -> Row:
    return Row(title, title, aside=aside, is_heading=True)


def _checklist(title: str, file: str, items: list[Item]) -> Iterator[Row]:
    if items:
        yield _heading(title, progress(items))
    for number, item in enumerate(items):
        state = "done" if item.done else "open"
        yield Row(f"{title}:{number}", item.text, item, state, file=file, line=item.line)


def _proposals(bench: Workbench) -> Iterator[Row]:
    for proposal in waiting_proposals(bench):
        yield Row(f"proposal:{proposal.id}", proposal.title, proposal, "waiting")


def _runs(bench: Workbench) -> Iterator[Row]:
    for number, run in enumerate(read_runs(bench)):
        if run.status == "running" or number < ENDED_RUNS_SHOWN:
            yield Row(f"run:{run.id}", f"{run.agent}: {run.task}", run, run.status, run.elapsed)


def _files(bench: Workbench) -> Iterator[Row]:
    for name in (GOAL, WORK, *MEMORY_FILES):
        if name == folder.PROJECT_MEMORY or (bench.root / name).exists() or read_draft(bench, name):
            yield _file(bench, name)


def _artifacts(bench: Workbench) -> Iterator[Row]:
    return (_file(bench, name) for name in reversed(artifact_names(bench)))


def _file(bench: Workbench, name: str) -> Row:
    state, aside = ("waiting", "unsaved") if read_draft(bench, name) else ("", "")
    return Row(name, PurePath(name).name, None, state, aside, name)


def _discoveries(bench: Workbench) -> Iterator[Row]:
    """Newest first, and a decision never moves one from under the cursor."""
    if entries := read_discoveries(bench):
        yield _heading("Discoveries", f"{sum(entry.is_open for entry in entries)} open")
    for number, entry in reversed(list(enumerate(entries))):
        state = "open" if entry.is_open else entry.status
        aside = one_line(entry.id, 8)
        line = entry.last_heading_line
        yield Row(f"discovery:{number}", entry.text, entry, state, aside, folder.DISCOVERIES, line)


def _rescues(bench: Workbench) -> Iterator[Row]:
    for rescue in list_rescues(bench.project, RESCUES_SHOWN):
        aside = f"{count(len(rescue.files), 'file')} · {time_since(rescue.at)}"
        yield Row(f"rescue:{rescue.id}", rescue.command, rescue, aside=aside)


def _blocked(bench: Workbench) -> Iterator[Row]:
    for entry in blocked_commands(bench.project):
        text = entry.command if entry.tool == "bash" else f"{entry.tool} {entry.command}"
        age = time_since(entry.at)
        yield Row(f"blocked:{entry.at}", text, entry, "failed", age)
