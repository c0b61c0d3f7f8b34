"""Print a job's answer, as Markdown."""

from argparse import ArgumentParser, Namespace

from oracle_tui.cli.jobs import add_job_argument, exit_status, looked_up_job, show_answer
from oracle_tui.cli.output import print_json, report_error
from oracle_tui.jobs.store import JobStore
from oracle_tui.jobs.view import job_json, no_answer


def configure(parser: ArgumentParser) -> None:
    add_job_argument(parser, optional=True)


def run(args: Namespace) -> int:
    store = JobStore()
    job = looked_up_job(store, args)
    if not job.source:
        report_error(no_answer(job), as_json=args.json)
        store.mark(job, "read")
        return exit_status(job) or 1
    if args.json:
        response = store.folder(job.id).read_response()
        store.mark(job, "read")
        print_json({**job_json(store, job), "response": response})
    else:
        show_answer(store, job)
    return 0
