"""The commands that only look at jobs. They start fast, so heavy imports wait until needed."""

from argparse import ArgumentParser, Namespace

from oracle_tui.cli.jobs import (
    add_job_argument,
    exit_status,
    log_follower,
    looked_up_job,
    named_job,
    show_answer,
    show_job,
    wait_for_all,
    wait_showing_log,
)
from oracle_tui.cli.output import print_json, print_text, report_error, show, tell
from oracle_tui.errors import OracleError
from oracle_tui.jobs import launcher
from oracle_tui.jobs.reporting import JobsOverview, job_json, job_line, no_answer
from oracle_tui.jobs.store import JobStore
from oracle_tui.project import find_project


def configure_status(parser: ArgumentParser) -> None:
    parser.add_argument("job", metavar="JOB", nargs="?", help="an id, a unique prefix, or last")
    parser.add_argument("--all", action="store_true", help="list every project's jobs")


def run_status(args: Namespace) -> int:
    """Show one job, or list this project's jobs, newest first. A star marks what is unread."""
    store = JobStore()
    if args.job is not None:
        show_job(args, store, looked_up_job(store, args))
        return 0
    everything, project_id = store.jobs(), None if args.all else str(find_project())
    launcher.revive(store, everything)
    jobs = [job for job in everything if args.all or job.project_id == project_id]
    if args.json:
        overview = JobsOverview(everything)
        print_json([job_json(store, job, overview) for job in jobs])
        return 0
    lines = [job_line(store, job, with_project=args.all) for job in jobs]
    print_text("\n".join(lines) or 'No jobs yet. Start one: oracle-tui ask "your question"')
    return 0


def configure_read(parser: ArgumentParser) -> None:
    add_job_argument(parser, optional=True)


def run_read(args: Namespace) -> int:
    """Print a job's answer, as Markdown."""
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


def configure_logs(parser: ArgumentParser) -> None:
    add_job_argument(parser, optional=True)
    parser.add_argument("-f", "--follow", action="store_true", help="until it ends or pauses")


def run_logs(args: Namespace) -> int:
    """Print a job's log."""
    store = JobStore()
    job = looked_up_job(store, args)
    pieces: list[str] = []
    write = pieces.append if args.json else print_text
    if args.follow:
        wait_showing_log(store, job, write)
    else:
        log_follower(store, job, write)()
    if args.json:
        path = store.folder(job.id).log
        print_json({"id": job.id, "workerLogPath": path, "log": "".join(pieces)})
    return 0


def configure_wait(parser: ArgumentParser) -> None:
    add_job_argument(parser, optional=True)
    parser.add_argument("--group", action="store_true", help="wait for its whole council")


def run_wait(args: Namespace) -> int:
    """Block until a job ends or pauses, then print it. Exits with 1 on failure, 3 on a pause."""
    store = JobStore()
    job = named_job(store, args)
    jobs = store.group(job) if args.group else [job]
    if not all(member.is_settled for member in jobs):
        jobs = wait_for_all(store, jobs)
    show_job(args, store, store.get(job.id))
    return exit_status(*jobs)


def configure_search(parser: ArgumentParser) -> None:
    parser.add_argument("text", nargs="+", metavar="TEXT", help='words and "quoted phrases"')
    parser.add_argument("--all", action="store_true", help="search every project's jobs")


def run_search(args: Namespace) -> int:
    """List the jobs whose question or answer holds every word, newest first."""
    from oracle_tui.answers.search import Search

    query = " ".join(args.text)
    if not query.replace('"', "").strip():
        raise OracleError("usage", "The text is empty.", "Say what to search for.")
    store = JobStore()
    search, everything, project_id = Search(store), store.jobs(), str(find_project())
    found = search.matching(
        (j for j in everything if args.all or j.project_id == project_id), query
    )
    if args.json:
        overview = JobsOverview(everything)
        print_json(
            [
                job_json(store, job, overview) | {"excerpt": search.excerpt(job, query)}
                for job in found
            ]
        )
        return 0
    job = None
    for job in found:
        line = job_line(store, job, with_project=args.all)
        print_text(f"{line}\n{'':10}{search.excerpt(job, query)}".rstrip())
    if job is None:
        tell("No job matches." + ("" if args.all else " --all searches the other projects too."))
    return 0


def configure_compare(parser: ArgumentParser) -> None:
    add_job_argument(parser, optional=True)
    meaning = "the pi model that compares them (default: defaults.model)"
    parser.add_argument("--model", metavar="PROVIDER/ID", help=meaning)


def run_compare(args: Namespace) -> int:
    """Print where the answers of a job's council agree and differ."""
    import asyncio

    from oracle_tui.council.comparison import council_report

    store = JobStore()
    text, document = asyncio.run(council_report(store, looked_up_job(store, args), args.model))
    show(args, document, text)
    if not document["comparison"]:
        tell("No model was asked. With `--model PROVIDER/ID`, one compares what the answers say.")
    return 0
