"""The by-hand route's first half: a job's message and uploads, as files or as one text."""

import shutil
from pathlib import Path
from typing import NamedTuple

from oracle_tui.errors import OracleError
from oracle_tui.files import private_dir, write_atomically
from oracle_tui.jobs.folder import JobFolder
from oracle_tui.jobs.job import Job
from oracle_tui.jobs.store import JobStore
from oracle_tui.pack import markdown
from oracle_tui.pack.bans import uploadable_config
from oracle_tui.pack.file_kinds import is_text
from oracle_tui.pack.formats import read_pack


class Bundle(NamedTuple):
    text: str
    """The pack and the attachments as Markdown, then the question."""
    apart: list[Path]
    """Pictures and other attachments that are not text."""

    def next_steps(self, finish: str) -> str:
        """`finish` is the key or the command that brings the answer back."""
        attach = "".join(f"Attach {path}\n" for path in self.apart)
        return f"Paste the text into a chat.\n{attach}Then {finish} gives the job its answer."


def export_job(store: JobStore, job: Job, target: Path) -> tuple[Path, list[Path]]:
    """Write the prompt and the uploads into `target`. The job then sends nothing unasked."""
    folder = _exportable(store, job)
    message = folder.compose_message(job).encode()
    prompt = target / "prompt.md"
    if prompt.exists() and prompt.read_bytes() != message:
        raise OracleError("export_target_in_use", f"{prompt} exists.", "Name another folder.")
    private_dir(target)
    write_atomically(prompt, message)
    copies = [Path(shutil.copy(upload, target)) for upload in folder.uploads(job)]
    folder.exported.touch(0o600)
    return prompt, copies


def bundle_job(store: JobStore, job: Job) -> Bundle:
    """The job as one text to paste. It then sends nothing unasked."""
    folder = _exportable(store, job)
    pack = folder.pack(job)
    attached = {path: path.read_bytes() for path in folder.uploads(job) if path != pack}
    texts = [(f"{path.name} (attached)", data) for path, data in attached.items() if is_text(data)]
    sections = [
        markdown.section(name, data) if is_text(data) else markdown.remark(name, "Not text.")
        for name, data in [*(read_pack(pack) if pack else ()), *texts]
    ]
    files = b"".join([markdown.OPENING, *sections, b"# Question\n\n"]) if sections else b""
    text = f"{files.decode()}{folder.compose_message(job, with_uploads=False)}\n"
    folder.exported.touch(0o600)
    return Bundle(text, [path for path, data in attached.items() if not is_text(data)])


def _exportable(store: JobStore, job: Job) -> JobFolder:
    uploadable_config(job.project)
    folder = store.folder(job.id)
    if not all(upload.is_file() for upload in folder.uploads(job)):
        raise OracleError(
            "pack_missing",
            f"Job {job.short_id} is {job.status}, and its pack has been deleted.",
            "`oracle-tui pack --output FILE` writes a fresh one.",
        )
    return folder
