"""Give a job the conversation, or the answer, that you got by sending it yourself."""

import asyncio
from argparse import ArgumentParser, Namespace

from oracle_tui.cli.jobs import add_job_argument, named_job, show_job
from oracle_tui.jobs.client import WorkerClient


def configure(parser: ArgumentParser) -> None:
    add_job_argument(parser)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--url", help="the conversation, from which the answer is collected")
    source.add_argument("--file", help="the answer's text; - reads stdin")


def run(args: Namespace) -> int:
    client = WorkerClient()
    job = named_job(client.store, args)
    if args.url is None:
        finishing = client.finish_with_file(job.id, args.file)
    else:
        finishing = client.finish_with_url(job.id, args.url)
    show_job(args, client.store, asyncio.run(finishing))
    return 0
