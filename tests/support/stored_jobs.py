"""Jobs put straight into the store, for tests of what reads them."""

import itertools

from oracle_tui.jobs.handle import StoredJobHandle
from oracle_tui.jobs.question import Question, resolve
from oracle_tui.jobs.store import JobStore
from oracle_tui.jobs.submit import create_job, plan_submission
from oracle_tui.providers.catalog import options_by_name
from oracle_tui.providers.contract import Answer, Delivery

_numbers = itertools.count(1)


def question(project, prompt="", **fields):
    """Takes providers' options beside the question's own fields: `preset="instant"`."""
    options = {name: fields.pop(name) for name in options_by_name() if name in fields}
    return Question(project=project, prompt=prompt, options=options, **fields)


def queued_job(project, prompt=None, **options):
    """A really packed job that no worker has been told of."""
    submission = resolve(question(project, prompt or f"Q{next(_numbers)}", **options))
    return create_job(submission, plan_submission(submission), JobStore())


def answered_job(project, answer="The answer.\n", prompt=None, **options):
    handle = StoredJobHandle(JobStore(), queued_job(project, prompt, **options))
    url = f"https://chatgpt.com/c/{handle.job.thread_id}"
    handle.record(Delivery("accepted", handle.job.thread_id, url))
    handle.keep(Answer(answer, "json", "gpt-6-pro", verified=True))
    handle.complete([])
    return handle.job
