"""The text that goes to the provider: the question, then how to use the pack."""

from oracle_tui.jobs.record import Job
from oracle_tui.jobs.store import JobStore
from oracle_tui.locations import prompt_text


def compose_message(store: JobStore, job: Job) -> str:
    notes = [prompt_text("job/answer-style")]
    if job.pack and job.is_on_site:  # Any other provider gets the files inside the message.
        notes.insert(0, prompt_text("job/archive", name=job.pack.name))
    return f"{store.folder(job.id).read_prompt()}\n\n{' '.join(notes)}"
