"""Print a job's log."""

from argparse import ArgumentParser, Namespace

from oracle_tui.cli.jobs import add_job_argument, log_follower, looked_up_job, wait_showing_log
from oracle_tui.cli.output import print_json, print_text
from oracle_tui.jobs.store import JobStore


def configure(parser: ArgumentParser) -> None:
    add_job_argument(parser, optional=True)
    parser.add_argument("-f", "--follow", action="store_true", help="until it ends or pauses")


def run(args: Namespace) -> int:
    store = JobStore()
    job = looked_up_job(store, args)
    pieces: list[str] = []
    write = pieces.append if args.json else print_text
    if args.follow:
        wait_showing_log(store, job, write)
    else:
        log_follower(store, job, write)()
    if args.json:
        path = store.folder(job.id).log
        print_json({"id": job.id, "workerLogPath": path, "log": "".join(pieces)})
    return 0
