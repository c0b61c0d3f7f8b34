"""Give a job a title of your own. Its question stays as it was asked."""

import asyncio
from argparse import ArgumentParser, Namespace

from oracle_tui.cli.jobs import add_job_argument, named_job, show_job
from oracle_tui.jobs.client import WorkerClient


def configure(parser: ArgumentParser) -> None:
    add_job_argument(parser)
    parser.add_argument("title", metavar="TITLE", nargs="+")


def run(args: Namespace) -> int:
    client = WorkerClient()
    renaming = client.rename(named_job(client.store, args).id, " ".join(args.title))
    show_job(args, client.store, asyncio.run(renaming))
    return 0
