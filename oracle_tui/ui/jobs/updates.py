"""Keeping the jobs tab in step with the store, and a worker alive while a job needs one."""

import asyncio
from contextlib import aclosing
from typing import TYPE_CHECKING

from oracle_tui.jobs.notify import HEADLINES
from oracle_tui.jobs.queue import needs_worker
from oracle_tui.jobs.record import Job
from oracle_tui.jobs.watch import changes
from oracle_tui.providers import sign_ins
from oracle_tui.text import one_line

if TYPE_CHECKING:
    from textual.worker import Worker

    from oracle_tui.ui.jobs.tab import JobsTab


async def follow_store(tab: "JobsTab") -> None:
    inbox = tab.inbox
    supervising: Worker[None] | None = None
    async with aclosing(changes(inbox.store)) as batches:
        async for ids in batches:
            if not ids or sign_ins.CHANGE_NAME in ids:
                tab.show_sign_ins()
            # The first batch is empty: catch up with what happened before the watch began.
            for job in inbox.update(await asyncio.to_thread(inbox.read, ids or None)):
                _announce(tab, job)
                tab.filter.search_again()
            tab.show_jobs()
            is_needed = needs_worker(inbox.jobs.values())
            if is_needed and not supervising:
                supervising = tab.run_worker(tab.client.supervise(), exit_on_error=False)
            elif supervising and not is_needed:
                supervising.cancel()
                supervising = None


def _announce(tab: "JobsTab", job: Job) -> None:
    """Ring the bell, and show a toast unless the job is in view. The worker tells the desktop."""
    if not (tab.app.config.window.notifications and tab.inbox.is_in_scope(job)):
        return
    tab.app.bell()
    in_view = tab.job_list.current if tab.display and tab.screen.is_active else None
    if not (in_view and in_view.id == job.id):
        tab.notify(
            one_line(job.title),
            title=f"Oracle {HEADLINES[job.status]}",
            severity="information" if job.status == "complete" else "warning",
            timeout=8,
        )
