"""The by-hand route's first half: a job's message and uploads, as files to send."""

import shutil
from pathlib import Path

from oracle_tui.errors import OracleError
from oracle_tui.files import private_dir, write_atomically
from oracle_tui.jobs.message import compose_message
from oracle_tui.jobs.record import Job
from oracle_tui.jobs.store import JobStore
from oracle_tui.pack.bans import uploadable_config


def export_job(store: JobStore, job: Job, target: Path) -> tuple[Path, list[Path]]:
    """Write the prompt and the uploads into `target`. The job then sends nothing unasked."""
    uploadable_config(job.project)
    folder = store.folder(job.id)
    if not all(upload.is_file() for upload in folder.uploads(job)):
        raise OracleError(
            "pack_missing",
            f"Job {job.short_id} is {job.status}, and its pack has been deleted.",
            "`oracle-tui pack --output FILE` writes a fresh one.",
        )
    message = compose_message(store, job).encode()
    prompt = target / "prompt.md"
    if prompt.exists() and prompt.read_bytes() != message:
        raise OracleError("export_target_in_use", f"{prompt} exists.", "Name another folder.")
    private_dir(target)
    write_atomically(prompt, message)
    copies = [Path(shutil.copy(upload, target)) for upload in folder.uploads(job)]
    folder.exported.touch(0o600)
    return prompt, copies
