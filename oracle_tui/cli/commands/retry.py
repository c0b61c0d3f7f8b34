"""Resume a paused or failed job. If its question was sent, only the answer is collected."""

import asyncio
from argparse import ArgumentParser, Namespace

from oracle_tui.cli.jobs import add_job_argument, named_job, show_job
from oracle_tui.jobs.client import WorkerClient


def configure(parser: ArgumentParser) -> None:
    add_job_argument(parser)
    parser.add_argument(
        "--resend",
        action="store_true",
        help="for a job that is unsure whether it was sent: you looked, and it was not",
    )


def run(args: Namespace) -> int:
    client = WorkerClient()
    job = asyncio.run(client.retry(named_job(client.store, args).id, resend=args.resend))
    show_job(args, client.store, job)
    return 0
