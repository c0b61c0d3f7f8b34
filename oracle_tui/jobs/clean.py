"""Deleting jobs. Nothing is ever deleted unasked, and nothing that is still of use."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from oracle_tui.errors import OracleError
from oracle_tui.jobs.job import Job
from oracle_tui.jobs.store import JobStore
from oracle_tui.text import now

# A woken agent is told the answer's path, and needs a moment to read it.
WAKE_UP_GRACE = timedelta(minutes=2)


class Cleanup(NamedTuple):
    deleted: list[Job]
    kept: list[tuple[Job, str]]
    """Each with the reason."""


def plan_cleanup(store: JobStore, jobs: list[Job]) -> Cleanup:
    """What cleaning all of `jobs` would delete. Unread ones go only when they are named."""
    cleanup, awaited = Cleanup([], []), _awaited(store)
    for job in jobs:
        if reason := _reason_to_keep(store, job, awaited):
            cleanup.kept.append((job, reason))
        elif store.is_unread(job):
            cleanup.kept.append((job, "it is unread"))
        else:
            cleanup.deleted.append(job)
    return cleanup


def clean_all(store: JobStore, jobs: list[Job]) -> Cleanup:
    # Read afresh: a job may have been retried or followed up since the user saw the list.
    cleanup = plan_cleanup(store, list(filter(None, (store.load(job.id) for job in jobs))))
    for job in cleanup.deleted:
        store.delete(job.id)
    return cleanup


def clean_job(store: JobStore, job_id: str, *, dry_run: bool = False) -> None:
    """Delete one job that the user named."""
    job = store.get(job_id)
    if reason := _reason_to_keep(store, job, _awaited(store)):
        cancel_first = f"Run `oracle-tui cancel {job.short_id}` first."
        next_step = "Clean it later." if job.has_ended else cancel_first
        raise OracleError("job_in_use", f"Job {job.short_id} was kept: {reason}.", next_step)
    if not dry_run:
        store.delete(job.id)


def _awaited(store: JobStore) -> set[str | None]:
    """The jobs on which an open follow-up builds. A pi model is sent its whole thread again."""
    jobs = store.jobs()
    open_jobs = [job for job in jobs if not job.has_ended]
    threads = {job.thread_id for job in open_jobs if not job.is_on_site}
    parents = {job.follow_up_to_job_id for job in open_jobs}
    return parents | {job.id for job in jobs if job.thread_id in threads}


def _reason_to_keep(store: JobStore, job: Job, awaited: set[str | None]) -> str:
    if not job.has_ended:
        return "it is still open"
    if job.id in awaited:
        return "an open follow-up builds on it"
    if store.has_mark(job, "delivered"):
        woken = datetime.fromtimestamp(store.mark_path(job, "delivered").stat().st_mtime, UTC)
        free = woken + WAKE_UP_GRACE
        if woken <= now() < free:
            return f"pi was just woken with it. Retry after {free:%Y-%m-%dT%H:%M:%SZ}"
    return ""
