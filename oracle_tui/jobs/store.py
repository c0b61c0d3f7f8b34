"""Jobs on disk: a folder each. Anyone reads; only the worker's lock holder rewrites a job."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from pathlib import Path

import msgspec

from oracle_tui import locations
from oracle_tui.errors import OracleError
from oracle_tui.files import is_locked, locked, private_dir, sync, write_atomically
from oracle_tui.jobs.folder import JOB_FILE, JobFolder, damaged
from oracle_tui.jobs.job import FORMAT_VERSION, AnyJob, Job
from oracle_tui.providers.catalog import decode_selection

PREFIX = "oracle-"
LAST = "last"
LARGEST_JOB_FILE = 4 * 1024 * 1024
UNREADABLE = (OSError, ValueError, RecursionError, msgspec.DecodeError)

_decode_job = msgspec.json.Decoder(AnyJob, dec_hook=decode_selection).decode


class JobStore:
    def __init__(self, root: Path | None = None) -> None:
        self.root = root or locations.jobs_dir()
        self.changes = locations.changes_dir()

    def folder(self, job_id: str) -> JobFolder:
        return JobFolder(Path(self.location(job_id)))

    def location(self, job_id: str) -> str:
        """The folder as text, for code that runs on every job: `Path` would double its time."""
        return f"{self.root}/{PREFIX}{job_id}"

    def load(self, job_id: str) -> Job | None:
        """The job, unless its folder is missing, damaged, or another program's or user's."""
        try:
            return self._read(job_id)
        except UNREADABLE:
            return None

    def jobs(self, project: Path | None = None) -> list[Job]:
        """The jobs of one project, or of all, newest first."""
        project_id = project and str(project)
        found = filter(None, map(self.load, self.ids()))
        jobs = [job for job in found if project_id in (None, job.project_id)]
        return sorted(jobs, key=lambda job: job.created_at, reverse=True)

    def group(self, job: Job) -> list[Job]:
        """The members of the job's council, or just the job."""
        return groups(self.jobs(job.project)).get(job.group_id, [job])

    def turns(self, project: Path, thread_id: str) -> list[tuple[str, str]]:
        """A thread's questions and answers so far, oldest first."""
        folders = [
            self.folder(job.id)
            for job in reversed(self.jobs(project))
            if job.thread_id == thread_id and job.status == "complete"
        ]
        return [(folder.read_prompt(), folder.read_response()) for folder in folders]

    def ids(self) -> list[str]:
        names = os.listdir(self.root) if self.root.is_dir() else []  # noqa: PTH208 (3x faster)
        return [name.removeprefix(PREFIX) for name in names if name.startswith(PREFIX)]

    def find(self, reference: str, project: Path | None) -> Job:
        """The job with this id or unique prefix, in any project. `last` is `project`'s newest."""
        if means_last(reference):
            if jobs := self.jobs(project):
                return asked_with(jobs[0], jobs)
            raise OracleError(
                "job_not_found", "This project has no jobs.", 'Start one: `oracle-tui ask "..."`.'
            )
        prefix = reference.strip().lower().removeprefix(PREFIX)
        ids = [job_id for job_id in self.ids() if prefix and job_id.startswith(prefix)]
        matches = list(filter(None, map(self.load, ids)))
        if len(matches) > 1:
            listed = ", ".join(job.short_id for job in matches[:8])
            raise OracleError(
                "job_ambiguous", f"{reference!r} fits several jobs: {listed}.", "Type more of it."
            )
        return matches[0] if matches else self.get(ids[0] if ids else prefix)

    def get(self, job_id: str) -> Job:
        """Like `load`, with the reason when there is no such job."""
        try:
            return self._read(job_id)
        except (FileNotFoundError, NotADirectoryError):
            raise OracleError(
                "job_not_found", f"There is no job {job_id!r}.", "`oracle-tui status` lists them."
            ) from None
        except UNREADABLE as error:
            raise damaged(self.folder(job_id).job_file, error) from error

    @contextmanager
    def draft(self, job_id: str) -> Iterator[JobFolder]:
        """A folder in which to build a job. It vanishes unless it is published."""
        with ExitStack() as cleanup:
            with locked(drafts := self._drafts()):
                for leftover in drafts.iterdir():
                    if not is_locked(leftover):  # Its submitter was killed.
                        shutil.rmtree(leftover, ignore_errors=True)
                folder = JobFolder(private_dir(drafts / job_id))
                cleanup.enter_context(locked(folder.path))
            cleanup.callback(shutil.rmtree, folder.path, ignore_errors=True)
            private_dir(folder.log.parent)
            private_dir(folder.artifacts)
            write_atomically(folder.artifact_list, "[]")
            yield folder

    def publish(self, members: list[tuple[JobFolder, Job]]) -> Job:
        """Make each draft a job in one step, and give the first.

        If an open job asks the very same as one of them, the others join its group, and what
        that group has asked already is not asked again.
        """
        asked = {job.fingerprint for _, job in members}
        for draft, job in members:
            write_atomically(draft.job_file, _encode(job))
        first, published = members[0][1], []
        with locked(self._drafts()):
            stored = self.jobs(first.project)
            twin = next((it for it in stored if it.fingerprint in asked and not it.has_ended), None)
            group = {
                it.fingerprint: it
                for it in stored
                if twin and it.group_id == twin.group_id and not it.has_come_to_nothing
            }
            for draft, job in members:
                if job.fingerprint in group:
                    continue
                if twin:
                    job = job.changed(first_of_group=twin.group_id)
                    write_atomically(draft.job_file, _encode(job))
                if job.first_of_group:
                    with suppress(FileNotFoundError):  # The first may have been deleted.
                        self.folder(job.first_of_group).leads_council.touch(0o600)
                draft.path.rename(self.folder(job.id).path)
                published.append(job)
        sync(self.root)
        for job in published:
            self.announce(job.id)
        return group.get(first.fingerprint, first)

    def save(self, job: Job) -> None:
        write_atomically(self.folder(job.id).job_file, _encode(job))
        self.announce(job.id)

    def log(self, job_id: str, line: str) -> None:
        self.folder(job_id).write_log(line)
        self.announce(job_id)

    def delete(self, job_id: str) -> None:
        """Remove a job so that a crash midway leaves no half of one."""
        with locked(drafts := self._drafts()):
            shutil.rmtree(self.folder(job_id).path.rename(drafts / job_id), ignore_errors=True)
        self.announce(job_id)
        (self.changes / job_id).unlink(missing_ok=True)

    def is_unread(self, job: Job) -> bool:
        """Whether the job has an answer or a failure that nobody has looked at."""
        return job.status in ("complete", "failed") and not self.has_mark(job, "read")

    def mark(self, job: Job, name: str) -> None:
        """Note something about this attempt, such as `read`, without touching `job.json`."""
        if job.has_ended and not self.has_mark(job, name):
            with suppress(OSError):
                self.mark_path(job, name).touch(0o600)
                self.announce(job.id)  # Only then: whoever hears of it may try to mark it again.

    def unmark(self, job: Job, name: str) -> None:
        self.mark_path(job, name).unlink(missing_ok=True)
        self.announce(job.id)

    def has_mark(self, job: Job, name: str) -> bool:
        return os.access(self._mark_location(job, name), os.F_OK)

    def mark_path(self, job: Job, name: str) -> Path:
        return Path(self._mark_location(job, name))

    def announce(self, job_id: str) -> None:
        with suppress(OSError):
            (private_dir(self.changes) / job_id).touch(0o600)

    def announce_missed(self) -> None:
        """Announce the jobs that a worker saved just before it died."""
        for job_id in self.ids():
            with suppress(OSError):
                saved_at = self.folder(job_id).job_file.stat().st_mtime_ns
                if saved_at >= (self.changes / job_id).stat().st_mtime_ns:
                    self.announce(job_id)

    def _mark_location(self, job: Job, name: str) -> str:
        return f"{self.location(job.id)}/.{name}-{job.attempt}"

    def _drafts(self) -> Path:
        """Beside the jobs, so that a rename moves a job in or out in one step."""
        try:
            return private_dir(self.root / f".oracle-drafts-{os.getuid()}")
        except OSError as error:
            raise OracleError(
                "jobs_dir_unwritable",
                f"Jobs cannot be kept in {self.root}: {error.strerror}.",
                "Fix that folder, or set PI_ORACLE_JOBS_DIR to another.",
            ) from error

    def _read(self, job_id: str) -> Job:
        # One unbuffered read: listing thousands of jobs is on every start-up's path.
        descriptor = os.open(f"{self.location(job_id)}/{JOB_FILE}", os.O_RDONLY | os.O_NONBLOCK)
        try:
            status = os.fstat(descriptor)
            if status.st_uid != os.getuid():
                raise ValueError("it belongs to another user")
            job: Job = _decode_job(os.read(descriptor, min(status.st_size, LARGEST_JOB_FILE)))
        finally:
            os.close(descriptor)
        if job.format_version != FORMAT_VERSION:
            raise ValueError(f"it has format {job.format_version}; upgrade oracle-tui")
        if job.id != job_id:
            raise ValueError("its id is not its folder's")
        return job


def groups(jobs: Iterable[Job]) -> dict[str, list[Job]]:
    """The councils among `jobs` by their ids, each in the order that its members were named."""
    found = defaultdict(list)
    for job in jobs:
        found[job.group_id].append(job)
    return {
        group_id: sorted(members, key=lambda job: (job.id != group_id, job.created_at))
        for group_id, members in found.items()
        if len(members) > 1
    }


def asked_with(job: Job, jobs: list[Job]) -> Job:
    """The first of the jobs that one submit made. A council's members are microseconds apart."""
    close = (it for it in jobs if abs(it.created_at - job.created_at) < timedelta(milliseconds=1))
    return min((it for it in close if it.group_id == job.group_id), key=lambda it: it.created_at)


def means_last(reference: str) -> bool:
    return reference.strip().lower() == LAST


def _encode(job: Job) -> bytes:
    return msgspec.json.format(msgspec.json.encode(job)) + b"\n"
