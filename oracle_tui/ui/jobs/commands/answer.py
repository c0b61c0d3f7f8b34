"""Applying, copying, opening and passing on an answer."""

import asyncio

from oracle_tui.config_files import load_config
from oracle_tui.errors import OracleError
from oracle_tui.jobs.record import Job
from oracle_tui.text import one_line
from oracle_tui.ui.jobs.commands.context import (
    CommandContext,
    ProjectChanged,
)
from oracle_tui.ui.window import Choice


async def apply(context: CommandContext, job: Job) -> None:
    from oracle_tui.ui.apply.screen import ApplyScreen

    context.store.mark(job, "read")
    await context.app.ask(ApplyScreen(context.store, job))
    context.post(ProjectChanged())


async def hand_to_pi(context: CommandContext, job: Job) -> None:
    await context.app.pi.call("oracle.hand_over", {"jobId": job.id})
    context.store.mark(job, "read")
    context.app.notify("Handed the answer to pi.", timeout=2)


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
    from oracle_tui.answers.findings import findings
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
