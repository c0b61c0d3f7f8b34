"""The commands that change a job, or delete it."""

import asyncio
from argparse import ArgumentParser, Namespace

from oracle_tui.cli.jobs import add_job_argument, named_job, show_job
from oracle_tui.cli.output import show
from oracle_tui.jobs.clean import Cleanup, clean_all, clean_job, plan_cleanup
from oracle_tui.jobs.client import WorkerClient
from oracle_tui.jobs.store import JobStore
from oracle_tui.project import find_project
from oracle_tui.text import one_line


def configure_cancel(parser: ArgumentParser) -> None:
    add_job_argument(parser)


def run_cancel(args: Namespace) -> int:
    """Stop a job, and the site's work on it."""
    client = WorkerClient()
    show_job(args, client.store, asyncio.run(client.cancel(named_job(client.store, args).id)))
    return 0


def configure_retry(parser: ArgumentParser) -> None:
    add_job_argument(parser)
    parser.add_argument(
        "--resend",
        action="store_true",
        help="for a job that is unsure whether it was sent: you looked, and it was not",
    )


def run_retry(args: Namespace) -> int:
    """Resume a paused or failed job. If its question was sent, only the answer is collected."""
    client = WorkerClient()
    job = asyncio.run(client.retry(named_job(client.store, args).id, resend=args.resend))
    show_job(args, client.store, job)
    return 0


def configure_rename(parser: ArgumentParser) -> None:
    add_job_argument(parser)
    parser.add_argument("title", metavar="TITLE", nargs="+")


def run_rename(args: Namespace) -> int:
    """Give a job a title of your own. Its question stays as it was asked."""
    client = WorkerClient()
    renaming = client.rename(named_job(client.store, args).id, " ".join(args.title))
    show_job(args, client.store, asyncio.run(renaming))
    return 0


def configure_finish(parser: ArgumentParser) -> None:
    add_job_argument(parser)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--url", help="the conversation, from which the answer is collected")
    source.add_argument("--file", help="the answer's text; - reads stdin")


def run_finish(args: Namespace) -> int:
    """Give a job the conversation, or the answer, that you got by sending it yourself."""
    client = WorkerClient()
    job = named_job(client.store, args)
    if args.url is None:
        finishing = client.finish_with_file(job.id, args.file)
    else:
        finishing = client.finish_with_url(job.id, args.url)
    show_job(args, client.store, asyncio.run(finishing))
    return 0


def configure_clean(parser: ArgumentParser) -> None:
    parser.add_argument("job", metavar="JOB|all", help="an id, a unique prefix, last, or all")
    parser.add_argument("--dry-run", action="store_true", help="only show what would go")


def run_clean(args: Namespace) -> int:
    """Delete an ended job, or all of this project's that have been read."""
    store = JobStore()
    if args.job.lower() == "all":
        cleanup = (plan_cleanup if args.dry_run else clean_all)(store, store.jobs(find_project()))
    else:
        job = named_job(store, args)
        clean_job(store, job.id, dry_run=args.dry_run)
        cleanup = Cleanup(deleted=[job], kept=[])
    verb = "Would delete" if args.dry_run else "Deleted"
    lines = [f"{verb} {job.short_id}  {one_line(job.title, 60)}" for job in cleanup.deleted]
    lines += [f"Kept {job.short_id}: {reason}." for job, reason in cleanup.kept]
    document = {
        "wouldDelete" if args.dry_run else "deleted": [job.id for job in cleanup.deleted],
        "kept": [{"id": job.id, "reason": reason} for job, reason in cleanup.kept],
    }
    show(args, document, "\n".join(lines) or "There is nothing to clean.")
    return 0
