"""Everything that a front end does to jobs and sign-ins. Reading needs only the store."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import aclosing
from pathlib import Path
from typing import Any

import msgspec

from oracle_tui.config_files import load_config
from oracle_tui.errors import OracleError, explain
from oracle_tui.files import read_input
from oracle_tui.jobs import connection, launcher
from oracle_tui.jobs.council import resolve_members
from oracle_tui.jobs.job import LONGEST_TITLE, Job
from oracle_tui.jobs.question import Question
from oracle_tui.jobs.queue import needs_worker
from oracle_tui.jobs.store import JobStore
from oracle_tui.jobs.watch import changes
from oracle_tui.providers.contract import Account, Check
from oracle_tui.text import one_line

LONGEST_ANSWER = 50_000_000
RESTART_SECONDS = 5


class WorkerClient:
    """Each method that changes a job returns the job as it is afterwards."""

    def __init__(self, store: JobStore | None = None) -> None:
        self.store = store or JobStore()

    async def submit(
        self, question: Question, on_progress: Callable[[int, int], None] | None = None
    ) -> Job:
        """Pack and queue. Of a council, this gives the first member.

        `on_progress` is called from a thread. Cancelling queues nothing.
        """
        from oracle_tui.jobs.contents import plan_contents
        from oracle_tui.jobs.submit import create_job

        members = await asyncio.to_thread(resolve_members, question, self.store)
        resolved, *others = members
        contents = await asyncio.to_thread(plan_contents, resolved)
        launcher.lift_hold()
        abandoned, expected = threading.Event(), threading.Event()
        providers = {member.job_id: member.selection.provider for member in members}
        announcing = asyncio.create_task(
            connection.request(self.store, "expect", providers=providers)
        )
        announcing.add_done_callback(lambda _: expected.set())
        creating = asyncio.create_task(
            asyncio.to_thread(
                create_job,
                resolved,
                contents,
                self.store,
                on_progress,
                abandoned,
                expected,
                others,
            )
        )
        try:
            await asyncio.wait([creating, announcing])
            fault = announcing.exception()
            return await self._hand_to_worker(creating.result(), fault)
        except asyncio.CancelledError:
            abandoned.set()
            announcing.cancel()
            await asyncio.gather(creating, return_exceptions=True)
            await asyncio.gather(*map(self._withdraw, providers))
            raise

    async def cancel(self, job_id: str) -> Job:
        """Also stops the generation on the site. A job that has ended is left as it is."""
        job = self.store.get(job_id)
        return job if job.has_ended else await self._act("cancel", job_id)

    async def retry(self, job_id: str, *, resend: bool = False) -> Job:
        """Resume a job. `resend` is the user's word that a doubtful send never arrived."""
        launcher.lift_hold()
        return await self._act("retry", job_id, resend=resend)

    async def rename(self, job_id: str, title: str) -> Job:
        if not (title := one_line(title, LONGEST_TITLE)):
            raise OracleError("usage", "The title is empty.", "Give the job a name.")
        return await self._act("rename", job_id, title=title)

    async def prioritise(self, job_id: str) -> Job:
        return await self._act("prioritise", job_id)

    async def finish_with_file(self, job_id: str, path: Path | str) -> Job:
        """Give a job the answer that the user got by hand. `-` is stdin."""
        text = await asyncio.to_thread(read_input, path, LONGEST_ANSWER)
        return await self.finish_with_text(job_id, text)

    async def finish_with_text(self, job_id: str, text: str) -> Job:
        if not text.strip() or len(text) > LONGEST_ANSWER or "\0" in text:
            raise OracleError(
                "answer_invalid",
                f"The answer must be UTF-8 text of 1 to {LONGEST_ANSWER:,} characters.",
                "Save the reply's Markdown to a file, and name that.",
            )
        return await self._act("finish_with_text", job_id, text=text)

    async def finish_with_url(self, job_id: str, url: str) -> Job:
        """Have a job collect its answer from the conversation that the user started by hand."""
        from oracle_tui.providers.links import parse_conversation

        job = self.store.get(job_id)
        provider, conversation_id, url = parse_conversation(
            url, load_config(), job.selection.provider
        )
        if provider != job.selection.provider:
            raise OracleError(
                "provider_mismatch",
                f"That conversation is on {provider}; the job is for {job.selection.provider}.",
                "Give the job its answer as a file instead.",
            )
        launcher.lift_hold()
        return await self._act("finish_with_url", job_id, conversation_id=conversation_id, url=url)

    async def show_browser(self, job_id: str) -> Job:
        return await self._act("show_browser", job_id)

    async def sign_in(self, provider: str, cookies: list[dict[str, Any]]) -> Account:
        """Try these cookies. Unless the site confirms them, the previous sign-in stays."""
        reply = await connection.request(self.store, "sign_in", provider=provider, cookies=cookies)
        return msgspec.convert(reply, Account)

    async def login(self, provider: str) -> Account:
        """Open a plain browser window in which the user signs in."""
        return msgspec.convert(
            await connection.request(self.store, "login", provider=provider), Account
        )

    async def check(self, provider: str) -> Account | None:
        """The account, if the site still accepts the present sign-in."""
        reply = await connection.request(self.store, "check", provider=provider)
        return msgspec.convert(reply, Account) if reply else None

    async def logout(self, provider: str) -> None:
        await connection.request(self.store, "logout", provider=provider)

    async def examine(self, provider: str) -> list[Check]:
        """Walk the site's controls and endpoints, sending nothing."""
        reply = await connection.request(self.store, "examine", provider=provider)
        return msgspec.convert(reply, list[Check])

    async def capture(self, provider: str) -> Any:
        """The site's pages and latest record as JSON, with all that is the user's masked."""
        return await connection.request(self.store, "capture", provider=provider)

    async def wait(
        self,
        job_id: str,
        on_change: Callable[[Job], None] | None = None,
        on_error: Callable[[OracleError], None] | None = None,
    ) -> Job:
        """The job, once it has ended or paused. Restarts the worker if it dies meanwhile."""
        return (await self.wait_for_all([job_id], on_change, on_error))[0]

    async def wait_for_all(
        self,
        ids: list[str],
        on_change: Callable[[Job], None] | None = None,
        on_error: Callable[[OracleError], None] | None = None,
    ) -> list[Job]:
        """Like `wait`, until each of the jobs has ended or paused."""
        supervising = asyncio.create_task(self.supervise(on_error))
        try:
            async with aclosing(changes(self.store)) as batches:
                async for _ in batches:
                    jobs = list(map(self.store.get, ids))
                    if on_change:
                        for job in jobs:
                            on_change(job)
                    if all(job.is_settled for job in jobs):
                        break
        finally:
            supervising.cancel()
        return jobs

    async def supervise(self, on_error: Callable[[OracleError], None] | None = None) -> None:
        """Keep a worker alive whenever a job needs one. Runs until cancelled, whatever fails."""
        async with aclosing(changes(self.store)) as batches:
            async for _ in batches:
                while await asyncio.to_thread(self._wants_worker):
                    try:
                        await self._run_worker_until_it_ends()
                    except (OracleError, OSError) as error:
                        if on_error:
                            on_error(explain(error))
                        await asyncio.sleep(RESTART_SECONDS)

    async def _hand_to_worker(self, job: Job, earlier_fault: BaseException | None) -> Job:
        try:
            if isinstance(earlier_fault, connection.Unresponsive):
                raise earlier_fault
            await connection.request(self.store, "wake")
        except (OracleError, OSError) as error:
            cause = explain(error)
            message = f"Job {job.short_id} was saved, but not started. {cause.message}"
            raise OracleError(cause.code, message, cause.next_step, jobId=job.id) from error
        return self.store.get(job.id)

    async def _withdraw(self, job_id: str) -> None:
        """Take back a job that was queued just as its submit was cancelled."""
        if self.store.load(job_id) and not (await self.cancel(job_id)).may_be_sent:
            self.store.delete(job_id)

    async def _run_worker_until_it_ends(self) -> None:
        await connection.keep_until_closed(self.store)
        await asyncio.to_thread(self.store.announce_missed)

    def _wants_worker(self) -> bool:
        return not launcher.is_held() and needs_worker(self.store.jobs())

    async def _act(self, method: str, job_id: str, **arguments: Any) -> Job:
        await connection.request(self.store, method, job_id=job_id, **arguments)
        return self.store.get(job_id)
