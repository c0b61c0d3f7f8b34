"""Every job, held in memory and kept in step with the store."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from oracle_tui.jobs.job import Job
from oracle_tui.jobs.notify import is_news
from oracle_tui.jobs.queue import positions
from oracle_tui.jobs.store import JobStore, groups

Loaded = dict[str, tuple[Job, bool] | None]
"""By id: the job and whether it is unread, or None for one that is gone."""
_CREATED_AT = attrgetter("created_at")


class Counts(NamedTuple):
    running: int
    queued: int
    paused: int
    unread: int


class Inbox:
    def __init__(self, store: JobStore, project: Path) -> None:
        self.store = store
        self.jobs: dict[str, Job] = {}
        self.unread: set[str] = set()
        self.places: dict[str, int] = {}
        """Each queued job's place in line."""
        self.shows_all = False
        self._project_id = str(project)

    def read(self, ids: Iterable[str] | None = None) -> Loaded:
        """Load these jobs, by default all. It changes nothing, so a thread may call it."""
        loaded: Loaded = {}
        for job_id in self.store.ids() if ids is None else ids:
            job = self.store.load(job_id)
            loaded[job_id] = (job, self.store.is_unread(job)) if job else None
        return loaded

    def update(self, loaded: Loaded) -> list[Job]:
        """Store what `read` found. Gives the jobs that have just ended or paused."""
        news = []
        for job_id, found in loaded.items():
            before = self.jobs.pop(job_id, None)
            self.unread.discard(job_id)
            if found is None:
                continue
            job, is_unread = found
            self.jobs[job_id] = job
            if is_unread:
                self.unread.add(job_id)
            if before and _has_just_settled(before, job):
                news.append(job)
        self.places = positions(self.jobs.values())
        return news

    def is_in_scope(self, job: Job) -> bool:
        return self.shows_all or job.project_id == self._project_id

    def listed(self) -> list[Job]:
        """The latest thread first, each in the order that it was asked, and a council as one."""
        threads = defaultdict(list)
        for job in sorted(self._in_scope(), key=_CREATED_AT):
            threads[job.thread_id].append(job)
        councils: defaultdict[str, list[Job]] = defaultdict(list)
        for thread in threads.values():
            councils[thread[0].group_id] += thread
        latest_first = sorted(
            councils.values(), key=lambda jobs: max(map(_CREATED_AT, jobs)), reverse=True
        )
        return [job for jobs in latest_first for job in jobs]

    def thread(self, job: Job) -> list[Job]:
        jobs = (other for other in self.jobs.values() if other.thread_id == job.thread_id)
        return sorted(jobs, key=_CREATED_AT)

    def group(self, job: Job) -> list[Job]:
        return groups(self.jobs.values()).get(job.group_id, [job])

    def counts(self) -> Counts:
        jobs = self._in_scope()
        statuses = Counter(job.status for job in jobs)
        unread = sum(job.id in self.unread for job in jobs)
        return Counts(statuses["waiting"], statuses["queued"], statuses["paused"], unread)

    def _in_scope(self) -> list[Job]:
        return [job for job in self.jobs.values() if self.is_in_scope(job)]


def _has_just_settled(before: Job, job: Job) -> bool:
    has_moved = (before.status, before.attempt) != (job.status, job.attempt)
    return has_moved and is_news(job)
