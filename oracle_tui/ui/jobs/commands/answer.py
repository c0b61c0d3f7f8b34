"""Applying, copying, opening and passing on an answer."""

import asyncio
from typing import TYPE_CHECKING

from oracle_tui.config_files import load_config
from oracle_tui.errors import OracleError
from oracle_tui.jobs.record import Job
from oracle_tui.text import one_line
from oracle_tui.ui.dialogs.picker import Choice

if TYPE_CHECKING:
    from oracle_tui.ui.jobs.tab import JobsTab


async def apply(tab: "JobsTab", job: Job) -> None:
    from oracle_tui.ui.apply.screen import ApplyScreen

    tab.inbox.store.mark(job, "read")
    await tab.app.ask(ApplyScreen(tab.inbox.store, job))
    tab.detail.recheck_files()


async def hand_to_pi(tab: "JobsTab", job: Job) -> None:
    await tab.app.pi.call("oracle.hand_over", {"jobId": job.id})
    tab.inbox.store.mark(job, "read")
    tab.notify("Handed the answer to pi.", timeout=2)


async def copy(tab: "JobsTab", job: Job) -> None:
    if selection := tab.screen.get_selected_text():
        tab.app.copy(selection, "the selection")
        tab.screen.clear_selection()
    else:
        tab.app.copy(tab.inbox.store.folder(job.id).read_response(), "the answer")
        tab.inbox.store.mark(job, "read")


async def copy_link(tab: "JobsTab", job: Job) -> None:
    tab.app.copy(job.delivery.chat_url or "", "the address")


async def copy_id(tab: "JobsTab", job: Job) -> None:
    tab.app.copy(job.id, "the job's id")


async def edit(tab: "JobsTab", job: Job) -> None:
    tab.detail.edit()


async def keep(tab: "JobsTab", job: Job) -> None:
    """The selection; without one, a finding chosen from the answer."""
    from oracle_tui.answers.findings import findings
    from oracle_tui.workbench.discoveries import add_discovery
    from oracle_tui.workbench.folder import Workbench

    if not load_config(job.project).features.workbench:
        raise OracleError("workbench_disabled", "The workbench is switched off for this project.")
    if not (text := tab.detail.answer.selected_text.strip()):
        answer = tab.inbox.store.folder(job.id).read_response()
        found = await asyncio.to_thread(findings, answer)
        choices = [Choice(one_line(finding.title, 200), finding.text) for finding in found]
        text = await tab.app.choose("Keep which finding?", choices) or ""
    if text:
        evidence = f"Oracle job {job.id}: {one_line(job.title)}"
        discovery = await asyncio.to_thread(add_discovery, Workbench(job.project), text, evidence)
        tab.notify(f"Kept as {discovery.id} in the workbench.")
