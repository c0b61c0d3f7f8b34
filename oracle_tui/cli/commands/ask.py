"""Pack the project and send it with a question. The job runs in the background."""

import asyncio
import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from msgspec import structs

from oracle_tui.cli.commands.export import hand_over
from oracle_tui.cli.jobs import exit_status, show_answer, show_job, wait_for_all
from oracle_tui.cli.output import print_text, progress_bar, show, tell
from oracle_tui.cli.pack_options import add_pack_options, chosen_paths, narrowing
from oracle_tui.cli.pack_report import estimate_text, pack_json, pack_text, warnings_of
from oracle_tui.cli.piped import read_piped
from oracle_tui.errors import OracleError
from oracle_tui.files import read_input
from oracle_tui.jobs.client import WorkerClient
from oracle_tui.jobs.contents import LONGEST_PROMPT, plan_contents
from oracle_tui.jobs.council import describe_targets, resolve_members
from oracle_tui.jobs.job import Job
from oracle_tui.jobs.question import Question
from oracle_tui.jobs.store import JobStore
from oracle_tui.jobs.submit import pack_limit
from oracle_tui.pack.attachments import LARGEST_ATTACHMENT
from oracle_tui.project import find_project
from oracle_tui.providers.catalog import PROVIDERS, describe_option, options_by_name
from oracle_tui.temporary import temporary_folder

PIPED = "piped-output.txt"
ATTACH_HELP = "add a log or a picture from anywhere; a pipe is attached too, and - insists on it"
ALSO_HELP = f"ask this one too: {describe_targets()}; can be repeated"


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("prompt", metavar="PROMPT", help="the question; - reads it from stdin")
    add_pack_options(parser)
    add("--no-files", action="store_true", help="send no pack")
    add("--attach", metavar="FILE", action="append", default=[], help=ATTACH_HELP)
    add("--provider", metavar="NAME", help=", ".join(PROVIDERS))
    for name, owners in options_by_name().items():
        option = next(iter(owners.values()))
        add(
            option.flag,
            dest=f"option_{name}",
            metavar=option.placeholder,
            help=describe_option(name),
        )
    add("--also", metavar="TARGET", action="append", default=[], help=ALSO_HELP)
    add("--follow-up", metavar="JOB", help="continue that job's thread, by default with its paths")
    add("--with-others", action="store_true", help="in a follow-up, quote the rest of its council")
    add("--conversation", metavar="URL", help="continue a conversation from the site")
    instead = parser.add_mutually_exclusive_group().add_argument
    instead("--dry-run", action="store_true", help="show what would be sent, and send nothing")
    instead("--copy", action="store_true", help="put it all on the clipboard, to send by hand")
    add("--wait", action="store_true", help="wait for the answer and print it")


def run(args: Namespace) -> int:
    question = Question(
        project=find_project(),
        prompt=_prompt(args.prompt),
        paths=chosen_paths(args),
        narrowing=narrowing(args),
        no_files=args.no_files,
        by_hand=args.copy,
        provider=args.provider,
        options=_options(args),
        also=args.also,
        follow_up=args.follow_up,
        conversation=args.conversation,
        base=args.base,
    )
    if args.with_others:
        question = _with_other_answers(question)
    with temporary_folder() as scratch:
        question = structs.replace(question, attachments=_attachments(args, scratch))
        return _dry_run(args, question, scratch) if args.dry_run else _ask(args, question)


def _ask(args: Namespace, question: Question) -> int:
    client = WorkerClient()
    with progress_bar() as on_progress:
        job = asyncio.run(client.submit(question, on_progress))
    for warning in warnings_of(client.store.folder(job.id).read_manifest()):
        tell(warning)
    if args.copy:
        hand_over(client.store, job, copy=True)
    if args.wait:
        return _wait_and_show(args, client.store, job)
    show_job(args, client.store, job)
    if not (job.is_settled or args.json or args.copy):
        command = f"oracle-tui wait {job.short_id}{' --group' if args.also else ''}"
        tell(f"It runs in the background. `{command}` follows it.")
    return 0


def _wait_and_show(args: Namespace, store: JobStore, job: Job) -> int:
    tell(f"Job {job.id}")
    members = wait_for_all(store, store.group(job) if args.also else [job])
    if args.json:
        show_job(args, store, store.get(job.id))
        return exit_status(*members)
    for place, member in enumerate(members):
        if len(members) > 1:
            print_text(
                "\n" * bool(place) + f"# {member.selection.full_name} ({member.short_id})\n\n"
            )
        if member.status == "complete":
            show_answer(store, member)
        else:
            show_job(args, store, member)
    return exit_status(*members)


def _with_other_answers(question: Question) -> Question:
    from oracle_tui.council.opinions import with_other_answers

    if question.follow_up is None or question.also:
        message = "--with-others goes with a follow-up to one member of a council."
        raise OracleError("usage", message, "Name it with --follow-up JOB, and leave out --also.")
    store = JobStore()
    member = store.find(question.follow_up, question.project)
    return structs.replace(question, prompt=with_other_answers(store, member, question.prompt))


def _options(args: Namespace) -> dict[str, str]:
    given = {name: getattr(args, f"option_{name}") for name in options_by_name()}
    return {name: value for name, value in given.items() if value is not None}


def _prompt(argument: str) -> str:
    if argument == "-":
        return read_input("-", LONGEST_PROMPT)
    if os.path.lexists(argument):  # The question was forgotten. This would waste quota.
        raise OracleError(
            "usage",
            f"{argument!r} is a path, not a question.",
            "Put the question first. To read it from a file, use `oracle-tui ask - < FILE`.",
        )
    return argument


def _attachments(args: Namespace, scratch: Path) -> list[str]:
    """The files that were named, and one in `scratch` for whatever was piped in."""
    named = [str(Path(name).absolute()) for name in args.attach if name != "-"]
    if args.prompt == "-":
        if "-" in args.attach:
            raise OracleError("usage", "Stdin cannot be both the question and an attachment.")
        return named
    piped = read_piped(LARGEST_ATTACHMENT, is_asked_for="-" in args.attach)
    if not piped.strip():
        return named
    (scratch / PIPED).write_bytes(piped)
    return [*named, str(scratch / PIPED)]


def _dry_run(args: Namespace, question: Question, scratch: Path) -> int:
    from oracle_tui.jobs.estimate import estimate_packed

    resolved, *_ = members = resolve_members(question, JobStore())
    contents = plan_contents(resolved)
    with progress_bar() as on_progress:
        archive = scratch / f"context.{resolved.archive_format}"
        manifest = contents.write(archive, pack_limit(members), on_progress, counted=True)
    destination = " and ".join(member.selection.full_name for member in members)
    document = {**pack_json(manifest), "prompt": contents.prompt, "selection": resolved.selection}
    attached = {file.name: len(file.content) for file in contents.attached}
    document["attachments"] = [{"name": name, "bytes": n} for name, n in attached.items()]
    if args.also:
        document["also"] = [member.selection for member in members[1:]]
    if estimates := asyncio.run(estimate_packed(members, contents, archive, manifest)):
        document["estimates"] = estimates
    parts = [pack_text(manifest, attached), *map(estimate_text, estimates)]
    show(args, document, "\n\n".join([*parts, f"Nothing was sent. It would go to {destination}."]))
    return 0
