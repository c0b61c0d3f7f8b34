"""What clients can ask of the worker. `WorkerClient` is the other end."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Any

from oracle_tui.config_files import load_config
from oracle_tui.errors import OracleError, explain
from oracle_tui.jobs.errand import JobErrand
from oracle_tui.jobs.scheduler import Scheduler
from oracle_tui.jobs.store import JobStore
from oracle_tui.providers.contract import Answer, Delivery

STOP_SECONDS = 45


class Service:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler

    def methods(self) -> dict[str, Callable[..., Awaitable[Any]]]:
        job_methods = (self.wake, self.warm_up, self.cancel, self.retry, self.prioritise)
        by_hand = (self.finish_with_text, self.finish_with_url, self.show_browser)
        account = (self.sign_in, self.login, self.logout, self.check, self.examine)
        return {method.__name__: method for method in (*job_methods, *by_hand, *account)}

    async def wake(self, _: JobStore) -> None:
        """Every request makes the worker look for new jobs; this one asks nothing more."""

    async def warm_up(self, _: JobStore, provider: str) -> None:
        async def open_browser() -> None:
            await asyncio.sleep(0)  # Reply first: the imports hold up the loop.
            await self._scheduler.desk.warm_up()

        if provider != "model":
            self._scheduler.chore(open_browser())

    async def cancel(self, store: JobStore, job_id: str) -> None:
        await asyncio.shield(self._scheduler.chore(self._cancel(store, job_id)))

    async def retry(self, store: JobStore, job_id: str, resend: bool) -> None:
        async with self._scheduler.turn(job_id):  # A cancel may still be using the job's page.
            self._retry(self._scheduler.errand(store, job_id), resend)

    async def prioritise(self, store: JobStore, job_id: str) -> None:
        errand = self._scheduler.errand(store, job_id)
        if errand.job.status != "queued":
            raise _refusal(errand, "is not in the queue", "Only a queued job can move.")
        first = min(other.job.queued_at for other in self._scheduler.open.values())
        errand.move("queued", "Moved to the front", queued_at=first - timedelta(milliseconds=1))

    async def finish_with_text(self, store: JobStore, job_id: str, text: str) -> None:
        warning = "This answer was supplied by hand; its model was not checked."
        async with self._taken_over(store, job_id) as errand:
            errand.keep(Answer(text, "manual", warnings=(warning,)))
            errand.complete([])

    async def finish_with_url(
        self, store: JobStore, job_id: str, conversation_id: str, url: str
    ) -> None:
        delivery = Delivery("attempted", conversation_id, url, by_hand=True)
        async with self._taken_over(store, job_id) as errand:
            self._scheduler.requeue(errand, f"Collecting from {url}", delivery=delivery)

    async def show_browser(self, store: JobStore, job_id: str) -> None:
        errand = self._scheduler.errand(store, job_id)
        errand.config = load_config(errand.project)
        await self._scheduler.desk.show(errand)
        need = errand.job.needs
        can_be_met_there = need and need.reason not in ("usage_limit", "model_unavailable")
        if can_be_met_there and not self._scheduler.is_watching(errand):
            self._scheduler.requeue(errand, "Looking at the page again")
        self._scheduler.chore(self._scheduler.desk.wait_while_shown(job_id))

    async def sign_in(self, _: JobStore, provider: str, cookies: list[dict[str, Any]]) -> Any:
        account = await self._scheduler.desk.sign_in(provider, cookies)
        self._resume_signed_out(provider)
        return account

    async def login(self, _: JobStore, provider: str) -> Any:
        account = await self._scheduler.desk.login(provider)
        self._resume_signed_out(provider)
        return account

    async def check(self, _: JobStore, provider: str) -> Any:
        if account := await self._scheduler.desk.check(provider):
            self._resume_signed_out(provider)
        return account

    async def logout(self, _: JobStore, provider: str) -> None:
        await self._scheduler.desk.logout(provider)

    async def examine(self, _: JobStore, provider: str) -> Any:
        return await self._scheduler.desk.examine(provider)

    def _retry(self, errand: JobErrand, resend: bool) -> None:
        job = errand.job
        if job.status == "complete":
            raise _refusal(errand, "is complete", f"Read it: `oracle-tui read {job.short_id}`.")
        if resend and not (job.needs and job.needs.reason == "unsure_if_sent"):
            raise _refusal(errand, "is in no doubt about whether it was sent", "Retry it plainly.")
        if not job.is_settled:
            return
        errand.files.exported.unlink(missing_ok=True)
        delivery = job.delivery
        if resend or job.selection.provider == "model":  # A model call cannot be collected.
            delivery = job.unsent
        self._scheduler.requeue(errand, "Retrying", delivery=delivery)

    async def _cancel(self, store: JobStore, job_id: str) -> None:
        async with self._scheduler.interrupted(store, job_id) as errand:
            if not errand.job.has_ended and errand.job.source:  # An answer is never dropped.
                errand.warn("Cancelled while its files were being fetched.")
                errand.complete([])
            elif not errand.job.has_ended:
                errand.move("cancelled", "Cancelled")
            # Also for a repeated request, since the last worker may have died just here.
            is_on_site = errand.job.may_be_sent and errand.selection.provider != "model"
            if errand.job.status == "cancelled" and is_on_site:
                await self._stop_generation(errand)
            await self._scheduler.release(errand)

    async def _stop_generation(self, errand: JobErrand) -> None:
        try:
            errand.config = load_config(errand.project)
            await asyncio.wait_for(self._scheduler.desk.stop(errand), STOP_SECONDS)
        except Exception as error:  # noqa: BLE001 (whatever went wrong, the job stays cancelled)
            errand.warn(f"The site may still be answering. {explain(error).message}")

    @asynccontextmanager
    async def _taken_over(self, store: JobStore, job_id: str) -> AsyncIterator[JobErrand]:
        async with self._scheduler.interrupted(store, job_id) as errand:
            await self._scheduler.release(errand)
            if errand.job.status == "complete":
                raise _refusal(errand, "already has its answer", "Nothing was changed.")
            yield errand

    def _resume_signed_out(self, provider: str) -> None:
        for errand in list(self._scheduler.open.values()):
            errand.catch_up()
            need = errand.job.needs
            is_met = need and need.reason in ("sign_in", "challenge")
            if is_met and errand.selection.provider == provider:
                self._scheduler.requeue(errand, "Signed in")


def _refusal(errand: JobErrand, state: str, next_step: str) -> OracleError:
    return OracleError("job_state_conflict", f"Job {errand.job.short_id} {state}.", next_step)
