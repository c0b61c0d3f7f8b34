"""Delete an ended job, or all of this project's that have been read."""

from argparse import ArgumentParser, Namespace

from oracle_tui.cli.jobs import named_job
from oracle_tui.cli.output import show
from oracle_tui.jobs.clean import Cleanup, clean_all, clean_job, plan_cleanup
from oracle_tui.jobs.store import JobStore
from oracle_tui.project import find_project
from oracle_tui.text import one_line


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("job", metavar="JOB|all", help="an id, a unique prefix, last, or all")
    parser.add_argument("--dry-run", action="store_true", help="only show what would go")


def run(args: Namespace) -> int:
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
