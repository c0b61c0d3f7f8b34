"""Real jobs run on a stand-in site through a `SiteRunner`, in this process."""

import asyncio
from contextlib import asynccontextmanager

from oracle_tui.config_files import load_config
from oracle_tui.jobs.handle import StoredJobHandle
from oracle_tui.jobs.run import run_job
from oracle_tui.jobs.store import JobStore
from oracle_tui.providers import sign_ins
from oracle_tui.providers.contract import Account
from tests.support.stored_jobs import queued_job


def save_sign_in(site, provider="chatgpt"):
    sign_in = sign_ins.SignIn(account=Account("ada@example.com"), cookies=site.cookies())
    sign_ins.save(provider, load_config(), sign_in)


class InProcessJob(StoredJobHandle):
    """A job, with the worker's part played by the test."""

    def __init__(self, runner, project, prompt=None, **options):
        super().__init__(JobStore(), queued_job(project, prompt, **options))
        self.runner = runner
        self.paused = None

    async def run(self):
        """Start or retry it, and return once it has ended or paused."""
        if self.job.is_settled:
            self.move("queued", "Retrying")
        self.paused = await run_job(self, self.runner.ask)
        if self.job.has_ended:
            await self.runner.release(self.id)
        return self

    @asynccontextmanager
    async def running(self):
        task = asyncio.create_task(self.run())
        try:
            yield task
        finally:
            task.cancel()
            await asyncio.wait([task])

    @property
    def outcome(self):
        """`complete`, the reason for the pause, or the error's code."""
        return self.job.needs.reason if self.job.needs else self.job.error_code or self.job.status

    @property
    def response(self):
        assert self.job.status == "complete", self.files.log.read_text()
        return self.files.read_response()

    @property
    def page(self):
        """The job's browser page, for doing what a user would do there."""
        return self.runner._jobs[self.id].tab.page


async def reached(gate):
    await asyncio.to_thread(gate.wait_for_arrival)
