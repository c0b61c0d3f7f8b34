"""Block until a job ends or pauses, then print it. Exits with 1 if it failed, 3 if it paused."""

from argparse import ArgumentParser, Namespace

from oracle_tui.cli.jobs import add_job_argument, exit_status, named_job, show_job, wait_for_all
from oracle_tui.jobs.store import JobStore


def configure(parser: ArgumentParser) -> None:
    add_job_argument(parser, optional=True)
    parser.add_argument("--group", action="store_true", help="wait for its whole council")


def run(args: Namespace) -> int:
    store = JobStore()
    job = named_job(store, args)
    jobs = store.group(job) if args.group else [job]
    if not all(member.is_settled for member in jobs):
        jobs = wait_for_all(store, jobs)
    show_job(args, store, store.get(job.id))
    return exit_status(*jobs)
