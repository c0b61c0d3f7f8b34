"""Pack the project and send it with a question. The job runs in the background."""

import asyncio
import os
from argparse import ArgumentParser, Namespace

from oracle_tui.cli.input import absolute_paths, read_input
from oracle_tui.cli.jobs import exit_status, show_answer, show_job, wait_showing_log
from oracle_tui.cli.output import show, tell
from oracle_tui.cli.pack_report import pack_json, pack_text
from oracle_tui.cli.progress import progress_bar
from oracle_tui.errors import OracleError
from oracle_tui.jobs.client import WorkerClient
from oracle_tui.jobs.folder import JobFolder
from oracle_tui.jobs.question import Question, resolve
from oracle_tui.jobs.submit import LONGEST_PROMPT, pack_submission, plan_submission
from oracle_tui.project import find_project
from oracle_tui.providers.catalog import PROVIDERS, describe_option, options_by_name
from oracle_tui.temporary import temporary_folder

REDACTIONS_SHOWN = 10


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("prompt", metavar="PROMPT", help="the question; - reads it from stdin")
    add("paths", metavar="PATH", nargs="*", default=[], help="what to send (default: everything)")
    add("--provider", metavar="NAME", help=", ".join(PROVIDERS))
    for name, owners in options_by_name().items():
        option = next(iter(owners.values()))
        add(
            option.flag,
            dest=f"option_{name}",
            metavar=option.placeholder,
            help=describe_option(name),
        )
    add("--follow-up", metavar="JOB", help="continue that job's thread, by default with its paths")
    add("--conversation", metavar="URL", help="continue a conversation from the site")
    add("--base", metavar="REF", help="what the pending changes are compared with")
    add("--dry-run", action="store_true", help="show what would be sent, and send nothing")
    add("--wait", action="store_true", help="wait for the answer and print it")


def run(args: Namespace) -> int:
    question = Question(
        project=find_project(),
        prompt=_prompt(args.prompt),
        paths=absolute_paths(args.paths),
        provider=args.provider,
        options=_options(args),
        follow_up=args.follow_up,
        conversation=args.conversation,
        base=args.base,
    )
    if args.dry_run:
        return _dry_run(args, question)
    client = WorkerClient()
    with progress_bar() as on_progress:
        job = asyncio.run(client.submit(question, on_progress))
    _tell_redactions(client.store.folder(job.id))
    if args.wait:
        tell(f"Job {job.id}")
        job = wait_showing_log(client.store, job)
    if job.status == "complete" and args.wait and not args.json:
        show_answer(client.store, job)
    else:
        show_job(args, client.store, job)
    if not (job.is_settled or args.json):
        tell(f"It runs in the background. `oracle-tui wait {job.short_id}` follows it.")
    return exit_status(job) if args.wait else 0


def _options(args: Namespace) -> dict[str, str]:
    given = {name: getattr(args, f"option_{name}") for name in options_by_name()}
    return {name: value for name, value in given.items() if value is not None}


def _prompt(argument: str) -> str:
    if argument == "-":
        return read_input("-", LONGEST_PROMPT)
    if os.path.lexists(argument):  # A slip that would upload everything and spend quota.
        raise OracleError(
            "usage",
            f"{argument!r} is a path, not a question.",
            "Put the question first. To read it from a file, use `oracle-tui ask - < FILE`.",
        )
    return argument


def _tell_redactions(folder: JobFolder) -> None:
    redacted = folder.read_manifest().redacted
    for secret in redacted[:REDACTIONS_SHOWN]:
        tell(f"Redacted {secret.kind} at {secret.path}:{secret.line}")
    if len(redacted) > REDACTIONS_SHOWN:
        tell(f"Redacted {len(redacted) - REDACTIONS_SHOWN:,} more; see {folder.manifest}")


def _dry_run(args: Namespace, question: Question) -> int:
    submission = resolve(question)
    plan = plan_submission(submission)
    with temporary_folder() as scratch, progress_bar() as on_progress:
        archive = scratch / f"context.{submission.archive_format}"
        prompt, manifest = pack_submission(submission, plan, archive, on_progress)
    destination = f"{submission.selection.descriptor.name} {submission.selection.label}"
    document = {**pack_json(manifest), "prompt": prompt, "selection": submission.selection}
    show(
        args, document, f"{pack_text(manifest)}\n\nNothing was sent. It would go to {destination}."
    )
    return 0
