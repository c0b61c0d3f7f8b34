"""Which job runs next: first come, first served, and one at a time in each thread."""

from collections.abc import Collection, Iterable
from datetime import datetime

from oracle_tui.jobs.job import Job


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
    """The jobs that may start now. `running` and `held` are ids; a held job takes no slot.

    `slots` is how many jobs the browser runs at once. Each provider also has a limit of its own.
    """
    active = [job for job in jobs if job.id in running]
    starting: list[Job] = []
    for job in thread_leaders(jobs):
        if job.is_settled or job.id in running or job.id in held:
            continue
        provider = job.selection.descriptor
        with_provider = sum(other.selection.provider == provider.id for other in active)
        has_slot = not job.is_on_site or sum(other.is_on_site for other in active) < slots
        if has_slot and with_provider < provider.jobs_at_a_time:
            starting.append(job)
            active.append(job)
    return starting


def has_to_wait(job: Job, jobs: Collection[Job], slots: int) -> bool:
    """Whether a new job stays queued. The worker starts one a moment after acknowledging it."""
    running = {other.id for other in jobs if other.status == "waiting"}
    starting = {other.id for other in next_to_start(jobs, running, (), slots)}
    return job.status == "queued" and job.id not in running | starting


def needs_worker(jobs: Iterable[Job]) -> bool:
    """A follow-up behind a paused job does not: it could only wait."""
    return any(job.is_runnable for job in thread_leaders(jobs))


def positions(jobs: Iterable[Job]) -> dict[str, int]:
    """Each queued job's place in line, from 1."""
    queued = sorted((job for job in jobs if job.status == "queued"), key=lambda job: job.queued_at)
    return {job.id: place for place, job in enumerate(queued, 1)}


def _turn(job: Job) -> tuple[bool, datetime]:
    return not job.may_be_sent, job.created_at
