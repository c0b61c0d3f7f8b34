"""What the job commands share: naming a job, printing it and following its log."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from oracle_tui.cli.output import print_json, print_text, tell
from oracle_tui.errors import OracleError
from oracle_tui.jobs import launcher
from oracle_tui.jobs.job import Job
from oracle_tui.jobs.reporting import job_json, job_text, paused_predecessor
from oracle_tui.jobs.store import LAST, JobStore, means_last
from oracle_tui.project import find_project

EXIT_STATUS = {"failed": 1, "cancelled": 1, "paused": 3}
LOG_BATCH_BYTES = 1024 * 1024


def add_job_argument(parser: ArgumentParser, *, optional: bool = False) -> None:
    """An optional job that is left out is the project's newest."""
    meaning = f"an id, a unique prefix, or {LAST} for this project's newest"
    left_out: dict[str, Any] = {"nargs": "?", "default": LAST} if optional else {}
    parser.add_argument(
        "job", metavar="JOB", help=meaning + " (the default)" * optional, **left_out
    )


def named_job(store: JobStore, args: Namespace) -> Job:
    """A job that is named by its id needs no project, so the working folder may even be gone."""
    return store.find(args.job, find_project() if means_last(args.job) else None)


def looked_up_job(store: JobStore, args: Namespace) -> Job:
    """The named job, for a command that only reads. A dead worker is restarted in passing."""
    job = named_job(store, args)
    if job.is_runnable:
        launcher.revive(store, store.jobs())
    return job


def show_job(args: Namespace, store: JobStore, job: Job) -> None:
    if args.json:
        print_json(job_json(store, job))
    else:
        print_text(job_text(store, job))


def show_answer(store: JobStore, job: Job) -> None:
    """The answer alone goes to stdout."""
    print_text(store.folder(job.id).read_response())
    for warning in job.warnings:
        tell(f"Warning: {warning}")
    for name in job.artifact_names:
        tell(f"Saved file: {store.folder(job.id).artifacts / name}")
    store.mark(job, "read")


def exit_status(*jobs: Job) -> int:
    """A pause counts before a failure, since the user can still do something about it."""
    return max(EXIT_STATUS.get(job.status, 0) for job in jobs)


def log_follower(store: JobStore, job: Job, write: Callable[[str], None]) -> Callable[[], None]:
    """A function that hands `write` whatever the log has gained since its last call."""
    offset = 0

    def catch_up() -> None:
        nonlocal offset
        with suppress(FileNotFoundError), store.folder(job.id).log.open("rb") as log:
            log.seek(offset)
            while lines := log.readlines(LOG_BATCH_BYTES):
                write(b"".join(lines).decode(errors="replace"))
            offset = log.tell()

    return catch_up


def wait_showing_log(store: JobStore, job: Job, write: Callable[[str], None] | None = None) -> Job:
    """Wait for the job to end or pause, showing its log on stderr unless `write` takes it."""
    return wait_for_all(store, [job], write)[0]


def wait_for_all(
    store: JobStore, jobs: list[Job], write: Callable[[str], None] | None = None
) -> list[Job]:
    """Like `wait_showing_log`. With several jobs, each line of a log starts with its model."""
    import asyncio
    from textwrap import indent

    from oracle_tui.jobs.client import WorkerClient

    def writer(job: Job) -> Callable[[str], None]:
        prefix = f"{job.selection.full_name}: " if len(jobs) > 1 else ""
        return lambda lines: (write or tell)(indent(lines, prefix))

    logs, tell_once = {job.id: log_follower(store, job, writer(job)) for job in jobs}, cache(tell)

    def on_change(job: Job) -> None:
        logs[job.id]()
        if job.is_runnable and launcher.is_held():
            tell_once(f"The worker is stopped; `oracle-tui retry {job.short_id}` starts it.")
        if predecessor := paused_predecessor(store, job):
            tell_once(f"This job is behind {predecessor}")

    def on_error(error: OracleError) -> None:
        tell_once(f"The worker cannot be reached. {error}")

    try:
        return asyncio.run(WorkerClient(store).wait_for_all(list(logs), on_change, on_error))
    except KeyboardInterrupt:
        command = f"oracle-tui wait {jobs[0].short_id}{' --group' if len(jobs) > 1 else ''}"
        tell(f"\nThe job goes on. Pick it up with `{command}`.")
        raise
