"""Give a job the conversation, or the answer, that you got by sending it yourself."""

import asyncio
from argparse import ArgumentParser, Namespace

from oracle_tui.cli.input import read_input
from oracle_tui.cli.jobs import add_job_argument, named_job, show_job
from oracle_tui.jobs.client import LONGEST_ANSWER, WorkerClient


def configure(parser: ArgumentParser) -> None:
    add_job_argument(parser)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--url", help="the conversation, from which the answer is collected")
    source.add_argument("--file", help="the answer's text; - reads stdin")


def run(args: Namespace) -> int:
    client = WorkerClient()
    job = named_job(client.store, args)
    text = read_input(args.file, LONGEST_ANSWER) if args.file else ""
    show_job(args, client.store, asyncio.run(client.finish(job.id, url=args.url, text=text)))
    return 0
