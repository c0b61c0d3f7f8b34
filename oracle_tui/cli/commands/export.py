"""Take out a job's prompt and pack, to send them by hand. `finish` brings the answer back."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from oracle_tui.cli.jobs import add_job_argument, named_job
from oracle_tui.cli.output import show
from oracle_tui.jobs.export import export_job
from oracle_tui.jobs.store import JobStore


def configure(parser: ArgumentParser) -> None:
    add_job_argument(parser)
    parser.add_argument("folder", metavar="DIR", type=Path, help="where to put the files")


def run(args: Namespace) -> int:
    store = JobStore()
    job = named_job(store, args)
    prompt, uploads = export_job(store, job, args.folder.absolute())
    where = job.unsent.chat_url or "a new chat"
    attach = "".join(f" and attach {upload}" for upload in uploads)
    steps = [
        f"1. In {where}, choose {job.selection.label}{attach}",
        f"2. Paste the text of {prompt} and send it.",
        f"3. Run `oracle-tui finish {job.short_id} --url URL`, or `--file FILE` with the answer.",
    ]
    if job.may_be_sent or job.status == "waiting":
        steps.insert(0, "This question may have been sent already: look on the site first.")
    paths = {"promptPath": prompt, "archivePath": job.pack and uploads[0], "uploadPaths": uploads}
    show(args, {"id": job.id, **paths}, "\n".join(steps))
    return 0
