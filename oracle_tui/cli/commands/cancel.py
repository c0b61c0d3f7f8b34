"""Stop a job, and the site's work on it."""

import asyncio
from argparse import ArgumentParser, Namespace

from oracle_tui.cli.jobs import add_job_argument, named_job, show_job
from oracle_tui.jobs.client import WorkerClient


def configure(parser: ArgumentParser) -> None:
    add_job_argument(parser)


def run(args: Namespace) -> int:
    client = WorkerClient()
    show_job(args, client.store, asyncio.run(client.cancel(named_job(client.store, args).id)))
    return 0
