"""What clients can ask of the worker. `WorkerClient` is the other end."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Any

from oracle_tui.errors import OracleError, explain
from oracle_tui.jobs.handle import StoredJobHandle
from oracle_tui.jobs.scheduler import Scheduler
from oracle_tui.jobs.store import JobStore
from oracle_tui.providers.contract import Answer, Delivery

STOP_SECONDS = 45


class Service:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler

    def methods(self) -> dict[str, Callable[..., Awaitable[Any]]]:
        job_methods = (
            self.wake,
            self.expect,
            self.cancel,
            self.retry,
            self.rename,
            self.prioritise,
        )
        by_hand = (self.finish_with_text, self.finish_with_url, self.show_browser)
        account = (self.sign_in, self.login, self.logout, self.check, self.examine, self.capture)
        return {method.__name__: method for method in (*job_methods, *by_hand, *account)}

    async def wake(self, _: JobStore) -> None:
        """Every request makes the worker look for new jobs; this one asks nothing more."""

    async def expect(self, _: JobStore, providers: dict[str, str]) -> None:
        """Get ready for jobs that are still being packed. `providers` has each one's, by its id."""

        async def warm_up(provider: str) -> None:
            await asyncio.sleep(0)  # Reply first: the imports hold up the loop.
            await self._scheduler.runner(provider).warm_up()

        for job_id in providers:
            self._scheduler.lend_environment(job_id)
        for provider in set(providers.values()):
            self._scheduler.in_background(warm_up(provider))

    async def cancel(self, store: JobStore, job_id: str) -> None:
        await asyncio.shield(self._scheduler.in_background(self._cancel(store, job_id)))

    async def retry(self, store: JobStore, job_id: str, resend: bool) -> None:
        async with self._scheduler.job_lock(job_id):  # A cancel may still be using the job's page.
            self._retry(self._scheduler.handle(store, job_id), resend)

    async def rename(self, store: JobStore, job_id: str, title: str) -> None:
        handle = self._scheduler.handle(store, job_id)
        handle.save(handle.job.changed(title=title))

    async def prioritise(self, store: JobStore, job_id: str) -> None:
        handle = self._scheduler.handle(store, job_id)
        if handle.job.status != "queued":
            raise _refusal(handle, "is not in the queue", "Only a queued job can move.")
        first = min(other.job.queued_at for other in self._scheduler.open.values())
        handle.move("queued", "Moved to the front", queued_at=first - timedelta(milliseconds=1))

    async def finish_with_text(self, store: JobStore, job_id: str, text: str) -> None:
        warning = "This answer was supplied by hand; its model was not checked."
        async with self._taken_over(store, job_id) as handle:
            handle.keep(Answer(text, "manual", warnings=(warning,)))
            handle.complete([])

    async def finish_with_url(
        self, store: JobStore, job_id: str, conversation_id: str, url: str
    ) -> None:
        delivery = Delivery("attempted", conversation_id, url, by_hand=True)
        async with self._taken_over(store, job_id) as handle:
            self._scheduler.lend_environment(job_id)
            self._scheduler.requeue(handle, f"Collecting from {url}", delivery=delivery)

    async def show_browser(self, store: JobStore, job_id: str) -> None:
        handle = self._scheduler.handle(store, job_id)
        handle.load_config_for_collecting()
        runner = self._scheduler.site_runner(handle.selection.provider)
        await runner.show(handle)
        need = handle.job.needs
        can_be_met_there = need and need.reason not in ("usage_limit", "model_unavailable")
        if can_be_met_there and not self._scheduler.is_watching(handle):
            self._scheduler.lend_environment(job_id)
            self._scheduler.requeue(handle, "Looking at the page again")
        self._scheduler.in_background(runner.wait_while_shown(job_id))

    async def sign_in(self, _: JobStore, provider: str, cookies: list[dict[str, Any]]) -> Any:
        account = await self._scheduler.site_runner(provider).sign_in(provider, cookies)
        self._resume_signed_out(provider)
        return account

    async def login(self, _: JobStore, provider: str) -> Any:
        account = await self._scheduler.site_runner(provider).login(provider)
        self._resume_signed_out(provider)
        return account

    async def check(self, _: JobStore, provider: str) -> Any:
        if account := await self._scheduler.site_runner(provider).check(provider):
            self._resume_signed_out(provider)
        return account

    async def logout(self, _: JobStore, provider: str) -> None:
        await self._scheduler.site_runner(provider).logout(provider)

    async def examine(self, _: JobStore, provider: str) -> Any:
        return await self._scheduler.site_runner(provider).examine(provider)

    async def capture(self, _: JobStore, provider: str) -> Any:
        return await self._scheduler.site_runner(provider).capture(provider)

    def _retry(self, handle: StoredJobHandle, resend: bool) -> None:
        job = handle.job
        if job.status == "complete":
            raise _refusal(handle, "is complete", f"Read it: `oracle-tui read {job.short_id}`.")
        if resend and not (job.needs and job.needs.reason == "unsure_if_sent"):
            raise _refusal(handle, "is in no doubt about whether it was sent", "Retry it plainly.")
        self._scheduler.lend_environment(job.id)
        if not job.is_settled:
            return
        handle.files.exported.unlink(missing_ok=True)
        delivery = job.delivery
        if resend or not job.is_on_site:  # Only a site keeps an answer to be collected.
            delivery = job.unsent
        self._scheduler.requeue(handle, "Retrying", delivery=delivery)

    async def _cancel(self, store: JobStore, job_id: str) -> None:
        async with self._scheduler.interrupted(store, job_id) as handle:
            if not handle.job.has_ended and handle.job.source:  # An answer is never dropped.
                handle.warn("Cancelled while its files were being fetched.")
                handle.complete([])
            elif not handle.job.has_ended:
                handle.move("cancelled", "Cancelled")
            # Also for a repeated request, since the last worker may have died just here.
            if handle.job.status == "cancelled" and handle.job.may_be_sent:
                await self._stop_generation(handle)
            await self._scheduler.release(handle)

    async def _stop_generation(self, handle: StoredJobHandle) -> None:
        try:
            handle.load_config_for_collecting()
            runner = self._scheduler.runner(handle.selection.provider)
            await asyncio.wait_for(runner.stop(handle), STOP_SECONDS)
        except Exception as error:  # noqa: BLE001 (whatever went wrong, the job stays cancelled)
            handle.warn(f"The site may still be answering. {explain(error).message}")

    @asynccontextmanager
    async def _taken_over(self, store: JobStore, job_id: str) -> AsyncIterator[StoredJobHandle]:
        async with self._scheduler.interrupted(store, job_id) as handle:
            await self._scheduler.release(handle)
            # A job that is fetching its answer's files is not complete yet.
            if handle.job.status == "complete" or handle.job.source not in (None, "manual"):
                raise _refusal(handle, "already has its answer", "Nothing was changed.")
            yield handle

    def _resume_signed_out(self, provider: str) -> None:
        for handle in list(self._scheduler.open.values()):
            handle.catch_up()
            need = handle.job.needs
            is_met = need and need.reason in ("sign_in", "challenge")
            if is_met and handle.selection.provider == provider:
                self._scheduler.requeue(handle, "Signed in")


def _refusal(handle: StoredJobHandle, state: str, next_step: str) -> OracleError:
    return OracleError("job_state_conflict", f"Job {handle.job.short_id} {state}.", next_step)
