"""The text that goes to the provider: the question, then how to use its files."""

from oracle_tui.jobs.record import Job
from oracle_tui.jobs.store import JobStore
from oracle_tui.locations import prompt_text


def compose_message(store: JobStore, job: Job, *, with_uploads: bool = True) -> str:
    notes = []
    if with_uploads and job.is_on_site:  # Any other provider gets the files inside the message.
        if job.pack:
            note = "job/markdown" if job.pack.name.endswith(".md") else "job/archive"
            notes.append(prompt_text(note, name=job.pack.name))
        if names := ", ".join(file.name for file in job.attachments):
            notes.append(prompt_text("job/attachments", names=names))
    notes.append(prompt_text("job/answer-style"))
    return f"{store.folder(job.id).read_prompt()}\n\n{' '.join(notes)}"
