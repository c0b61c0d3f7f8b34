"""Show one job, or list this project's jobs, newest first. A star marks what is unread."""

from argparse import ArgumentParser, Namespace

from oracle_tui.cli.jobs import looked_up_job, show_job
from oracle_tui.cli.output import print_json, print_text
from oracle_tui.jobs import launcher
from oracle_tui.jobs.store import JobStore
from oracle_tui.jobs.view import Overview, job_json, job_line
from oracle_tui.project import find_project


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("job", metavar="JOB", nargs="?", help="an id, a unique prefix, or last")
    parser.add_argument("--all", action="store_true", help="list every project's jobs")


def run(args: Namespace) -> int:
    store = JobStore()
    if args.job is not None:
        show_job(args, store, looked_up_job(store, args))
        return 0
    everything, project_id = store.jobs(), None if args.all else str(find_project())
    launcher.revive(store, everything)
    jobs = [job for job in everything if args.all or job.project_id == project_id]
    if args.json:
        overview = Overview(everything)
        print_json([job_json(store, job, overview) for job in jobs])
        return 0
    lines = [job_line(store, job, with_project=args.all) for job in jobs]
    print_text("\n".join(lines) or 'No jobs yet. Start one: oracle-tui ask "your question"')
    return 0
