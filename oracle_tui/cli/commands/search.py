"""List the jobs whose question or answer holds every word, newest first."""

from argparse import ArgumentParser, Namespace

from oracle_tui.answers.search import Search
from oracle_tui.cli.output import print_json, print_text, tell
from oracle_tui.errors import OracleError
from oracle_tui.jobs.store import JobStore
from oracle_tui.jobs.view import Overview, job_json, job_line
from oracle_tui.project import find_project


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("text", nargs="+", metavar="TEXT", help='words and "quoted phrases"')
    parser.add_argument("--all", action="store_true", help="search every project's jobs")


def run(args: Namespace) -> int:
    query = " ".join(args.text)
    if not query.replace('"', "").strip():
        raise OracleError("usage", "The text is empty.", "Say what to search for.")
    store = JobStore()
    search, everything, project_id = Search(store), store.jobs(), str(find_project())
    found = search.matching(
        (j for j in everything if args.all or j.project_id == project_id), query
    )
    if args.json:
        overview = Overview(everything)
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
