"""Print where the answers of a job's council agree and differ."""

import asyncio
from argparse import ArgumentParser, Namespace

from oracle_tui.cli.jobs import add_job_argument, looked_up_job
from oracle_tui.cli.output import show, tell
from oracle_tui.council.comparison import council_report
from oracle_tui.jobs.store import JobStore


def configure(parser: ArgumentParser) -> None:
    add_job_argument(parser, optional=True)
    meaning = "the pi model that compares them (default: defaults.model)"
    parser.add_argument("--model", metavar="PROVIDER/ID", help=meaning)


def run(args: Namespace) -> int:
    store = JobStore()
    text, document = asyncio.run(council_report(store, looked_up_job(store, args), args.model))
    show(args, document, text)
    if not document["comparison"]:
        tell("No model was asked. With `--model PROVIDER/ID`, one compares what the answers say.")
    return 0
