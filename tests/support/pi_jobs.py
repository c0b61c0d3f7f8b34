"""Jobs of a live pi for which the caller plays the worker. Keep the real one on hold."""

from oracle_tui.jobs.handle import StoredJobHandle
from oracle_tui.jobs.store import JobStore
from oracle_tui.providers.contract import Answer
from tests.support.stored_jobs import queued_job


def running_job(project, host):
    job = queued_job(project, session_id=host.session_file, asker=host.asker)
    handle = StoredJobHandle(JobStore(), job)
    handle.enter("awaiting_response")
    return handle


def answer(handle, text="Use a lock.", **details):
    handle.keep(Answer(text, "json", "gpt-6-pro", verified=True, **details))
    handle.complete([])
