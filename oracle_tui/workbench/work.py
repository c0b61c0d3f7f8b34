"""Reads the current work from `goal.md` and `work.md`."""

from dataclasses import dataclass
from typing import Literal, get_args

from oracle_tui.workbench import frontmatter
from oracle_tui.workbench.folder import GOAL, WORK, Workbench, display_path
from oracle_tui.workbench.outline import Item, Outline, require_merged

Status = Literal["active", "done", "blocked", "abandoned"]
STATUSES: tuple[str, ...] = get_args(Status)
CHECKLISTS = {
    GOAL: ("Success criteria", "Acceptance criteria", "Criteria"),
    WORK: ("Stages", "Plan"),
}


@dataclass(frozen=True)
class Work:
    title: str
    objective: str
    status: str
    """One of `STATUSES`, or `unknown`, which is protected like active work."""
    workflow: str
    updated: str
    """As written: people spell dates in many ways, and nothing depends on this one."""
    next: str
    criteria: list[Item]
    stages: list[Item]
    evidence: str
    problem: str
    """Why the status is unknown, if it is."""

    @property
    def is_finished(self) -> bool:
        return self.status in ("done", "abandoned")


def read_work(bench: Workbench) -> Work | None:
    goal_text, work_text = (require_merged(name, bench.read(name)) for name in (GOAL, WORK))
    if not (goal_text.strip() or work_text.strip()):
        return None
    goal, work = Outline(goal_text), Outline(work_text)
    status, problem = _status(work_text)
    titles = [section.title for section in goal.sections + work.sections if section.level == 1]
    return Work(
        title=next(iter(titles), "Untitled work"),
        objective=_section_text(goal, "Objective"),
        status=status,
        workflow=frontmatter.value(work_text, "workflow").lower(),
        updated=frontmatter.value(work_text, "updated"),
        next=frontmatter.value(work_text, "next"),
        criteria=checklist(goal, GOAL),
        stages=checklist(work, WORK),
        evidence=_section_text(work, "Evidence", "Verification"),
        problem=problem,
    )


def unfinished_work(bench: Workbench) -> Work | None:
    work = read_work(bench)
    return None if work is None or work.is_finished else work


def current_work_text(bench: Workbench) -> str:
    """The goal and plan of unfinished work, for another model to read."""
    if not unfinished_work(bench):
        return ""
    return "\n\n".join(
        f"{display_path(name)}:\n{bench.read(name).strip()}" for name in (GOAL, WORK)
    )


def checklist(outline: Outline, name: str) -> list[Item]:
    return outline.items(outline.section(*CHECKLISTS[name]))


def progress(items: list[Item]) -> str:
    return f"{sum(item.done for item in items)}/{len(items)}"


def _status(text: str) -> tuple[str, str]:
    given = {value.lower().partition(" #")[0] for value in frontmatter.values(text, "status")}
    if len(given) == 1 and given <= set(STATUSES):
        return given.pop(), ""
    found = f"status {' and '.join(map(repr, sorted(given)))}" if given else "no status"
    return "unknown", (
        f"{display_path(WORK)} gives {found} in the frontmatter at its top; "
        f"set one of {', '.join(STATUSES)}."
    )


def _section_text(outline: Outline, *titles: str) -> str:
    section = outline.section(*titles)
    return outline.text(section.body) if section else ""
