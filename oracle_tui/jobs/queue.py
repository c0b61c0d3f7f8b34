"""Which job runs next: first come, first served, and one at a time in each thread."""

from collections.abc import Collection, Iterable
from datetime import datetime

from oracle_tui.jobs.record import Job
from oracle_tui.providers.catalog import ONE_JOB_AT_A_TIME


def thread_leaders(jobs: Iterable[Job]) -> list[Job]:
    """The one open job of each thread whose turn it is, in the order of the queue.

    A question that may be on the site already comes first, since it only needs collecting.
    """
    leaders: dict[str, Job] = {}
    open_jobs = [job for job in jobs if not job.has_ended]
    for job in sorted(open_jobs, key=lambda job: (job.status != "waiting", *_turn(job))):
        leaders.setdefault(job.thread_id, job)
    return sorted(leaders.values(), key=lambda job: (not job.may_be_sent, job.queued_at))


def next_to_start(
    jobs: Collection[Job], running: Collection[str], held: Collection[str], slots: int
) -> list[Job]:
    """The jobs for the free slots. `running` and `held` are ids; a held job takes no slot."""
    in_use = {job.selection.provider for job in jobs if job.id in running}
    starting: list[Job] = []
    for job in thread_leaders(jobs):
        if len(running) + len(starting) >= slots:
            break
        provider = job.selection.provider
        is_ready = not (job.is_settled or job.id in running or job.id in held)
        if is_ready and not (provider in ONE_JOB_AT_A_TIME and provider in in_use):
            starting.append(job)
            in_use.add(provider)
    return starting


def needs_worker(jobs: Iterable[Job]) -> bool:
    """A follow-up behind a paused job does not: it could only wait."""
    return any(job.is_runnable for job in thread_leaders(jobs))


def positions(jobs: Iterable[Job]) -> dict[str, int]:
    """Each queued job's place in line, from 1."""
    queued = sorted((job for job in jobs if job.status == "queued"), key=lambda job: job.queued_at)
    return {job.id: place for place, job in enumerate(queued, 1)}


def _turn(job: Job) -> tuple[bool, datetime]:
    return not job.may_be_sent, job.created_at
