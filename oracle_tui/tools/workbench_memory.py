"""The tools for project memory."""

import asyncio
from contextlib import aclosing
from typing import Annotated, Literal

from msgspec import Meta, field, to_builtins

from oracle_tui.tasks import cancel_and_wait
from oracle_tui.text import one_line
from oracle_tui.tools.declare import Context, Parameters, Result, Touches, tool
from oracle_tui.tools.workbench import with_warnings
from oracle_tui.workbench import memory
from oracle_tui.workbench.discoveries import Verdict, add_discovery, read_discoveries
from oracle_tui.workbench.folder import DISCOVERIES, Workbench, display_path
from oracle_tui.workbench.memory_checks import (
    freshness_warnings,
    ledger_warnings,
    memory_status,
    run_checks,
)
from oracle_tui.workbench.onboarding import preflight
from oracle_tui.workbench.watch import changes

MOST_LISTED = 50
WATCH_DELAY = 0.1  # With nobody to ask, the answer comes first and no watch is set up.
OUTCOMES = {
    "applied": "The user approved, and project memory is updated.",
    "declined": "The user declined, so nothing was written. Ask what they would change.",
    "pending": "Nothing is written yet: the proposal awaits the user's approval in the Workbench "
    "tab of `oracle-tui`. Tell them so, and go on.",
}


class NoteParameters(Parameters):
    text: str
    evidence: str = ""


class MemoryParameters(Parameters):
    action: Literal["status", "audit"] = "status"


class Decision(Parameters):
    id: str
    decision: Verdict


class ApplyParameters(Parameters):
    content: Annotated[str, Meta(description="The whole new PROJECT.md")] = ""
    changelog: str = ""
    decisions: list[Decision] = field(default_factory=list)


@tool(
    "Record a lasting discovery about the project, for the user to accept into memory later.",
    Touches.FILES,
    "text",
)
async def oo_note(context: Context, params: NoteParameters) -> Result:
    bench = Workbench(context.project)
    entry = await asyncio.to_thread(add_discovery, bench, params.text, params.evidence)
    text = f"Noted as {entry.id} ({entry.status}) in {display_path(DISCOVERIES)}."
    return Result(text, {"id": entry.id, "status": entry.status})


@tool(
    "Show project memory and undecided discoveries; audit also finds stale entries.",
    Touches.NOTHING,
    "action",
)
async def oo_memory(context: Context, params: MemoryParameters) -> Result:
    def examine() -> Result:
        bench = Workbench(context.project)
        status = memory_status(bench)
        undecided = [e for e in read_discoveries(bench) if e.is_open or e.status == "deferred"]
        listed = undecided[-MOST_LISTED:]
        lines = [str(status), *(f"{e.id} ({e.status}): {one_line(e.text, 200)}" for e in listed)]
        if unlisted := len(undecided) - len(listed):
            lines.append(f"{unlisted} older ones are in {display_path(DISCOVERIES)}.")
        checks = [ledger_warnings(bench), freshness_warnings(bench)]
        warnings = run_checks(*checks) if params.action == "audit" else []
        return with_warnings(
            "\n".join(lines), warnings, memory=status, undecided=[entry.id for entry in listed]
        )

    return await asyncio.to_thread(examine)


@tool(
    "Propose PROJECT.md changes and discovery decisions. "
    "Writes only if the user approves the diff.",
    Touches.FILES,
    "changelog",
)
async def oo_memory_apply(context: Context, params: ApplyParameters) -> Result:
    bench = Workbench(context.project)
    decisions = {entry.id: entry.decision for entry in params.decisions}
    proposal = await asyncio.to_thread(
        memory.propose, bench, params.content or None, params.changelog, decisions
    )
    review = await asyncio.to_thread(memory.review, bench, proposal)
    answer = await _ask(context, bench, review)
    if not memory.is_waiting(bench, proposal):  # It was decided in a window.
        outcome = "applied" if memory.was_approved(bench, proposal) else "declined"
    elif answer is None:
        outcome = "pending"
    elif answer:
        await asyncio.to_thread(memory.approve, bench, review)
        outcome = "applied"
    else:
        memory.discard(bench, proposal)
        outcome = "declined"
    return Result(OUTCOMES[outcome], {"status": outcome, "proposalId": proposal.id})


@tool("Before onboarding: memory status, git freshness and candidate docs.", Touches.NOTHING)
async def oo_onboard_preflight(context: Context, params: Parameters) -> Result:
    found = await asyncio.to_thread(preflight, Workbench(context.project))
    return with_warnings(str(found), **to_builtins(found))


async def _ask(context: Context, bench: Workbench, review: memory.Review) -> bool | None:
    """The person's answer. The dialog is withdrawn if they settle it in a window instead."""

    async def settled() -> None:
        await asyncio.sleep(WATCH_DELAY)
        async with aclosing(changes(bench)) as watch:
            async for _ in watch:
                if not memory.is_waiting(bench, review.proposal):
                    return

    asked = asyncio.ensure_future(context.confirm("Update project memory?", review.text))
    watched = asyncio.create_task(settled())
    try:
        await asyncio.wait([asked, watched], return_when=asyncio.FIRST_COMPLETED)
        if not asked.done() and not memory.is_waiting(bench, review.proposal):
            return None
        return await asked
    finally:
        await cancel_and_wait(asked, watched)
