"""Gets a job's question to the site, or finds it there again."""

from oracle_tui.providers.collecting import recovery
from oracle_tui.providers.flow import sending
from oracle_tui.providers.flow.acceptance import await_acceptance
from oracle_tui.providers.flow.loading import load_page
from oracle_tui.providers.flow.site_changed import was_touched
from oracle_tui.providers.flow.site_job import SiteJob
from oracle_tui.providers.sender import Submission


async def deliver(job: SiteJob) -> None:
    """Leave the page on a question that the site has accepted. Only an unsent one is sent."""
    handle = job.handle
    async with job.send_lock:
        is_unsent = handle.delivery.state == "not_sent"
        was_stuck, job.is_stuck = job.is_stuck, False
        # The user may have pressed Send in the job's window.
        if (is_unsent or (was_stuck and job.step)) and job.record_submission():
            await await_acceptance(job)
        elif is_unsent:
            await sending.send(job, after_user=was_stuck and await was_touched(job))
            await await_acceptance(job)
        else:
            await _reopen(job)
            if not handle.delivery.conversation_id:
                await recovery.recover(job)
                await load_page(job.site, job.address)
    if handle.delivery.state != "accepted":
        await recovery.recover(job)
        if not await recovery.shows_question(job):
            async with job.send_lock:
                await load_page(job.site, job.address)


async def _reopen(job: SiteJob) -> None:
    job.handle.enter("verifying_auth")
    job.step, job.site.sender.submission = None, Submission()
    if account := await load_page(job.site, job.address):
        await job.tab.cookies.confirm(account)
