"""What the Workbench tab lists, and the summary above the list."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePath

from textual.content import Content
from textual.widget import Widget

from oracle_tui.errors import OracleError, explain
from oracle_tui.guard.record import Blocked, blocked_commands
from oracle_tui.guard.rescue import Rescue, list_rescues
from oracle_tui.text import count, one_line, time_since
from oracle_tui.ui.drafts import edit_draft
from oracle_tui.ui.themes import MUTED
from oracle_tui.ui.widgets.labels import dotted, heading, hint, label, spread
from oracle_tui.ui.window import Window
from oracle_tui.workbench import folder
from oracle_tui.workbench.artifacts import artifact_names
from oracle_tui.workbench.discoveries import Discovery, read_discoveries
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
class WorkbenchRow:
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
class WorkbenchState:
    work: Work | None = None
    is_work_unreadable: bool = False
    rows: list[WorkbenchRow] = field(default_factory=list)

    @property
    def title(self) -> Content:
        """It names what needs the person, which may be scrolled out of view."""
        waiting = sum(isinstance(row.subject, Proposal) for row in self.rows)
        needs = label(f"{waiting} to approve", "$text-warning") if waiting else None
        return dotted(".ouroboros", needs)


def read_overview(bench: Workbench) -> WorkbenchState:
    """A file that cannot be read becomes a row that says why, and the rest still shows."""
    overview = WorkbenchState()

    def checklists(bench: Workbench) -> Iterator[WorkbenchRow]:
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
            rows = [WorkbenchRow(f"problem:{title}", failure.message, failure, "failed")]
            if read is checklists:
                overview.is_work_unreadable = True
        if rows and not rows[0].is_heading:
            overview.rows.append(_heading(title))
        overview.rows += rows
    return overview


def draw(row: WorkbenchRow, width: int) -> Content:
    if row.is_heading:
        return heading(row.text, label(row.aside, MUTED), width)
    style = MUTED if row.state in ("done", "accepted", "rejected") else ""
    left = label(*MARKS[row.state]) + " " + label(one_line(row.text, width), style)
    return spread(
        left, label(row.aside, "$text-warning" if row.state == "waiting" else MUTED), width
    )


def _heading(title: str, aside: str = "") -> WorkbenchRow:
    return WorkbenchRow(title, title, aside=aside, is_heading=True)


def _checklist(title: str, file: str, items: list[Item]) -> Iterator[WorkbenchRow]:
    if items:
        yield _heading(title, progress(items))
    for number, item in enumerate(items):
        state = "done" if item.done else "open"
        yield WorkbenchRow(f"{title}:{number}", item.text, item, state, file=file, line=item.line)


def _proposals(bench: Workbench) -> Iterator[WorkbenchRow]:
    for proposal in waiting_proposals(bench):
        yield WorkbenchRow(f"proposal:{proposal.id}", proposal.title, proposal, "waiting")


def _runs(bench: Workbench) -> Iterator[WorkbenchRow]:
    for number, run in enumerate(read_runs(bench)):
        if run.status == "running" or number < ENDED_RUNS_SHOWN:
            yield WorkbenchRow(
                f"run:{run.id}", f"{run.agent}: {run.task}", run, run.status, run.elapsed
            )


def _files(bench: Workbench) -> Iterator[WorkbenchRow]:
    for name in (GOAL, WORK, *MEMORY_FILES):
        if (
            name == folder.PROJECT_MEMORY
            or (bench.root / name).exists()
            or edit_draft(bench, name).path.exists()
        ):
            yield _file(bench, name)


def _artifacts(bench: Workbench) -> Iterator[WorkbenchRow]:
    return (_file(bench, name) for name in reversed(artifact_names(bench)))


def _file(bench: Workbench, name: str) -> WorkbenchRow:
    state, aside = ("waiting", "unsaved") if edit_draft(bench, name).path.exists() else ("", "")
    return WorkbenchRow(name, PurePath(name).name, None, state, aside, name)


def _discoveries(bench: Workbench) -> Iterator[WorkbenchRow]:
    """Newest first, and a decision never moves one from under the cursor."""
    if entries := read_discoveries(bench):
        yield _heading("Discoveries", f"{sum(entry.is_open for entry in entries)} open")
    for number, entry in reversed(list(enumerate(entries))):
        state = "open" if entry.is_open else entry.status
        aside = one_line(entry.id, 8)
        line = entry.last_heading_line
        yield WorkbenchRow(
            f"discovery:{number}", entry.text, entry, state, aside, folder.DISCOVERIES, line
        )


def _rescues(bench: Workbench) -> Iterator[WorkbenchRow]:
    for rescue in list_rescues(bench.project, RESCUES_SHOWN):
        aside = f"{count(len(rescue.files), 'file')} · {time_since(rescue.at)}"
        yield WorkbenchRow(f"rescue:{rescue.id}", rescue.command, rescue, aside=aside)


def _blocked(bench: Workbench) -> Iterator[WorkbenchRow]:
    for entry in blocked_commands(bench.project):
        text = entry.command if entry.tool == "bash" else f"{entry.tool} {entry.command}"
        age = time_since(entry.at)
        yield WorkbenchRow(f"blocked:{entry.at}", text, entry, "failed", age)


TITLE = "bold $foreground"


class Summary(Widget):
    app: Window
    overview = WorkbenchState()

    def show(self, overview: WorkbenchState) -> None:
        self.overview, work = overview, overview.work
        absent = "The work cannot be read" if overview.is_work_unreadable else "No current work"
        self.border_title = label(one_line(work.title) if work else absent, TITLE)
        self.border_subtitle = _status_line(work) if work else ""
        self.refresh()

    def render(self) -> Content:
        new = f"`{self.app.key('workbench.new')}` starts new work"
        if self.overview.is_work_unreadable:
            return label("The list below says why.", "$text-warning")
        if not (work := self.overview.work):
            return hint(f"{new}.\nOr give pi a task with /implement, and follow it here.")
        if work.problem:
            second = label(work.problem, "$text-warning")
        elif work.is_finished:
            second = hint(f"{new}, and archives this.")
        else:
            second = label("Next: ", "bold $text-accent") + label(one_line(work.next, 400) or "–")
        return label(one_line(work.objective, 400), MUTED) + "\n" + second


def _status_line(work: Work) -> Content:
    mark, style = MARKS[work.status]
    return dotted(
        label(f"{mark} {work.status}", style),
        one_line(work.workflow, 10),
        f"stages {progress(work.stages)}",
        f"criteria {progress(work.criteria)}",
    )
