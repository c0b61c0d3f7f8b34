"""Applying, copying, opening and passing on an answer."""

import asyncio

from oracle_tui.config_files import load_config
from oracle_tui.errors import OracleError
from oracle_tui.jobs.job import Job
from oracle_tui.jobs.reporting import model_text
from oracle_tui.jobs.store import JobStore
from oracle_tui.locations import prompt_text
from oracle_tui.text import one_line
from oracle_tui.ui.jobs.commands.ask import follow_up
from oracle_tui.ui.jobs.commands.context import (
    CommandContext,
    ProjectChanged,
)
from oracle_tui.ui.window import Choice

LONGEST_HANDED_OVER = 50_000
"""In characters. pi reads a longer answer from its file."""


async def apply(context: CommandContext, job: Job) -> None:
    from oracle_tui.ui.apply.screen import ApplyScreen

    context.store.mark(job, "read")
    failure = await context.app.ask(ApplyScreen(context.store, job))
    context.post(ProjectChanged())
    if failure:
        await follow_up(context, job, failure)


async def hand_to_pi(context: CommandContext, job: Job) -> None:
    """Put the selection, or else the answer, into pi's editor for the user to add to."""
    selection = context.selection
    text = await asyncio.to_thread(_hand_over_text, context.store, job, selection)
    context.app.put_into_pi(text, "The selection" if selection else "The answer")
    context.store.mark(job, "read")


def _hand_over_text(store: JobStore, job: Job, selection: str) -> str:
    from oracle_tui.answers.apply import AnswerPatches
    from oracle_tui.tools.job_reports import OUTSIDE_TEXT, as_outside_text

    folder, applied = store.folder(job.id), AnswerPatches(store, job).applied_summary()
    text = selection or folder.read_response()
    fits = len(text) <= LONGEST_HANDED_OVER or selection
    return prompt_text(
        "window/hand-over",
        what="a part that I chose from the answer" if selection else "the answer",
        id=job.id,
        model=model_text(job),
        question=one_line(job.title, 200),
        file=str(folder.response),
        applied=f"Its changes to these files are applied already: {applied}."
        if applied
        else "Nothing from it has been applied.",
        answer=as_outside_text(text) if fits else f"Read that file. {OUTSIDE_TEXT}",
    )


async def copy(context: CommandContext, job: Job) -> None:
    if selection := context.app.screen.get_selected_text():
        context.app.copy(selection, "the selection")
        context.app.screen.clear_selection()
    else:
        context.app.copy(context.store.folder(job.id).read_response(), "the answer")
        context.store.mark(job, "read")


async def copy_link(context: CommandContext, job: Job) -> None:
    context.app.copy(job.delivery.chat_url or "", "the address")


async def copy_id(context: CommandContext, job: Job) -> None:
    context.app.copy(job.id, "the job's id")


async def keep(context: CommandContext, job: Job) -> None:
    """The selection; without one, a finding chosen from the answer."""
    from oracle_tui.answers.references import findings
    from oracle_tui.workbench.discoveries import add_discovery
    from oracle_tui.workbench.folder import Workbench

    if not load_config(job.project).features.workbench:
        raise OracleError("workbench_disabled", "The workbench is switched off for this project.")
    if not (text := context.selection.strip()):
        answer = context.store.folder(job.id).read_response()
        found = await asyncio.to_thread(findings, answer)
        choices = [Choice(one_line(finding.title, 200), finding.text) for finding in found]
        text = await context.app.choose("Keep which finding?", choices) or ""
    if text and await context.app.confirm_if_typed("Keep this as a discovery?", text, "keep it"):
        evidence = f"Oracle job {job.id}: {one_line(job.title)}"
        discovery = await asyncio.to_thread(add_discovery, Workbench(job.project), text, evidence)
        context.app.notify(f"Kept as {discovery.id} in the workbench.")
