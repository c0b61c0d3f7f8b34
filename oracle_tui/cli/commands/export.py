"""Take out a job's prompt and pack, to send them by hand. `finish` brings the answer back."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from oracle_tui.cli.jobs import add_job_argument, named_job
from oracle_tui.cli.output import copy_text, print_json, print_verbatim, show, tell
from oracle_tui.errors import OracleError
from oracle_tui.jobs.export import bundle_job, export_job
from oracle_tui.jobs.job import Job
from oracle_tui.jobs.store import JobStore

MAY_BE_SENT = "This question may have been sent already: look on the site first."


def configure(parser: ArgumentParser) -> None:
    add_job_argument(parser)
    where = "where to put the files; - prints it all as one Markdown text"
    parser.add_argument("folder", metavar="DIR", nargs="?", type=Path, help=where)
    parser.add_argument("--copy", action="store_true", help="put that text on the clipboard")


def run(args: Namespace) -> int:
    if args.copy == (args.folder is not None):
        raise OracleError("usage", "Give a folder, - or --copy.", "See `oracle-tui export -h`.")
    store = JobStore()
    job = named_job(store, args)
    if args.copy or args.folder == Path("-"):
        text = hand_over(store, job, copy=args.copy)
        if args.json:
            print_json({"id": job.id, "text": text})
        elif not args.copy:
            print_verbatim(text.encode())
        return 0
    prompt, uploads = export_job(store, job, args.folder.absolute())
    where = job.unsent.chat_url or "a new chat"
    attach = "".join(f" and attach {upload}" for upload in uploads)
    steps = [
        f"1. In {where}, choose {job.selection.label}{attach}",
        f"2. Paste the text of {prompt} and send it.",
        f"3. Run `oracle-tui finish {job.short_id} --url URL`, or `--file FILE` with the answer.",
    ]
    if job.may_be_sent or job.status == "waiting":
        steps.insert(0, MAY_BE_SENT)
    paths = {"promptPath": prompt, "archivePath": job.pack and uploads[0], "uploadPaths": uploads}
    show(args, {"id": job.id, **paths}, "\n".join(steps))
    return 0


def hand_over(store: JobStore, job: Job, *, copy: bool) -> str:
    """The job as one text. Tells the user what to do with it."""
    bundle = bundle_job(store, job)
    if job.may_be_sent:
        tell(MAY_BE_SENT)
    if copy:
        try:
            tell(copy_text(bundle.text))
        except OracleError as error:
            error.next_step = f"`oracle-tui export {job.short_id} -` prints the text."
            raise
    tell(bundle.next_steps(f"`oracle-tui finish {job.short_id} --file -`"))
    return bundle.text
