"""Block until a job ends or pauses, then print it. Exits with 1 if it failed, 3 if it paused."""

from argparse import ArgumentParser, Namespace

from oracle_tui.cli.jobs import add_job_argument, exit_status, named_job, show_job, wait_showing_log
from oracle_tui.jobs.store import JobStore


def configure(parser: ArgumentParser) -> None:
    add_job_argument(parser, optional=True)


def run(args: Namespace) -> int:
    store = JobStore()
    job = named_job(store, args)
    if not job.is_settled:
        job = wait_showing_log(store, job)
    show_job(args, store, job)
    return exit_status(job)
