"""Starting, advancing and finishing the current work."""

import itertools
import os
from typing import Annotated, Literal

from msgspec import Meta, Struct

from oracle_tui.errors import OracleError
from oracle_tui.text import now, one_line
from oracle_tui.workbench import frontmatter
from oracle_tui.workbench.folder import ARCHIVE, ARTIFACTS, GOAL, WORK, Workbench, display_path
from oracle_tui.workbench.outline import Item, Outline, as_section_body, with_block
from oracle_tui.workbench.text import require_text, single_line, slug, timestamp
from oracle_tui.workbench.work import Work, checklist, read_work

Intent = Literal[
    "understand",
    "research",
    "design",
    "ui-design",
    "implement",
    "debug",
    "review",
    "verify",
    "document",
]
Workflow = Literal["simple", "complex"]
Outcome = Literal["done", "abandoned", "blocked"]
LONGEST_NEXT = 300


class Stage(Struct):
    intent: Intent
    summary: str


class WorkPlan(Struct, rename="camel"):
    title: str
    objective: str
    workflow: Workflow
    stages: Annotated[list[Stage], Meta(min_length=1)]
    success_criteria: list[str]
    routing_rationale: list[str] = []


def start_work(bench: Workbench, plan: WorkPlan) -> str | None:
    """Write a new goal and plan. Gives the folder to which finished work was moved, if any."""
    require_text(title=plan.title, objective=plan.objective)
    with bench.writing():
        previous = read_work(bench)
        if previous and not previous.is_finished:
            state = previous.problem or f"It is {previous.status}."
            raise OracleError(
                "work_in_progress",
                f'"{previous.title}" is not finished, so nothing was changed. {state}',
                "Continue it (see oo_status), or end it with oo_finish_work first.",
            )
        archived = _archive(bench, previous) if previous else None
        bench.write(GOAL, _goal_text(plan))
        bench.write(WORK, _work_text(plan))
    return archived


def finish_work(bench: Workbench, outcome: Outcome, summary: str, verification: str = "") -> None:
    """Record how the work ended. Blocked work stays current, and can be finished again."""
    require_text(summary=summary)
    next_step = f"Unblock: {one_line(summary, LONGEST_NEXT)}" if outcome == "blocked" else ""

    def finished(text: str) -> str:
        record = [f"## Outcome: {outcome} ({timestamp()})", as_section_body(summary)]
        if outcome != "done" and (planned := frontmatter.value(text, "next")):
            record.append(f"The next step was: {planned}")
        if verification.strip():
            record += ["### Verification", as_section_body(verification)]
        text = with_block(text, "\n\n".join(record))
        return _with_frontmatter(text, status=outcome, next=next_step)

    require_unfinished_work(bench)  # Also before the lock, which would create the folder.
    with bench.writing():
        require_unfinished_work(bench)
        bench.update(WORK, finished)


def resume_work(bench: Workbench) -> None:
    with bench.writing():
        bench.update(WORK, lambda text: _with_frontmatter(text, status="active"))


def toggle(bench: Workbench, name: str, item: Item) -> None:
    """Tick or untick a criterion or stage, wherever its line has moved since it was read."""

    def toggled(text: str) -> str:
        outline = Outline(text)
        same = [other for other in checklist(outline, name) if other.text == item.text]
        if not same:
            raise OracleError(
                "workbench_changed", f"That line is no longer in {display_path(name)}."
            )
        nearest = min(same, key=lambda other: abs(other.line - item.line))
        return outline.with_tick(nearest, done=not item.done)

    with bench.writing():
        bench.update(name, toggled)


def require_unfinished_work(bench: Workbench) -> Work:
    work = read_work(bench)
    if work is None or work.is_finished:
        state = f'"{work.title}" is already {work.status}.' if work else "There is no current work."
        raise OracleError("no_current_work", state, "Start new work with oo_start_work.")
    return work


def _with_frontmatter(text: str, **values: str) -> str:
    return frontmatter.with_values(text, updated=timestamp(), **values)


def _archive(bench: Workbench, work: Work) -> str:
    stem = f"{ARCHIVE}/{now():%Y-%m-%d}-{slug(work.title)}"
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    name = next(name for name in names if not bench.path(name).exists())
    folder = bench.path(name)
    folder.mkdir(parents=True)
    # work.md goes last: after a crash it still says that what is left may be archived.
    for entry in (ARTIFACTS, GOAL, WORK):
        source = bench.path("") / entry
        if source.is_symlink():  # A relative link would lead nowhere from its new folder.
            (folder / entry).symlink_to(os.path.relpath(os.path.realpath(source), folder))
            source.unlink()
        elif source.exists():
            source.rename(folder / entry)
    return name


def _goal_text(plan: WorkPlan) -> str:
    text = (
        f"# {single_line(plan.title)}\n\n## Objective\n\n{as_section_body(plan.objective)}\n\n"
        f"## Success criteria\n\n{_bullets('- [ ]', plan.success_criteria)}"
    )
    if rationale := _bullets("-", plan.routing_rationale):
        text += f"\n## Routing rationale\n\n{rationale}"
    return text


def _work_text(plan: WorkPlan) -> str:
    stages = [f"{stage.intent}: {stage.summary}" for stage in plan.stages]
    body = (
        f"# {single_line(plan.title)}\n\n## Stages\n\n{_bullets('- [ ]', stages)}\n"
        "## Notes\n\n<!-- Decisions, dead ends, and what it takes to pick this up again. -->\n\n"
        "## Evidence\n\n<!-- For each criterion: the command and its result, or `path:line`. -->\n"
    )
    return _with_frontmatter(
        body, next=single_line(stages[0]), status="active", workflow=plan.workflow
    )


def _bullets(marker: str, texts: list[str]) -> str:
    return "".join(f"{marker} {single_line(text)}\n" for text in texts if text.strip())
