"""Jobs put straight into the store, for tests of what reads them."""

import itertools

from oracle_tui.jobs.contents import plan_contents
from oracle_tui.jobs.council import resolve_members
from oracle_tui.jobs.handle import StoredJobHandle
from oracle_tui.jobs.question import Question
from oracle_tui.jobs.store import JobStore
from oracle_tui.jobs.submit import create_job
from oracle_tui.providers.catalog import options_by_name
from oracle_tui.providers.contract import Answer, Delivery

_numbers = itertools.count(1)


def question(project, prompt="", **fields):
    """Takes providers' options beside the question's own fields: `preset="instant"`."""
    options = {name: fields.pop(name) for name in options_by_name() if name in fields}
    return Question(project=project, prompt=prompt, options=options, **fields)


def queued_job(project, prompt=None, **options):
    """A really packed job that no worker has been told of."""
    asked = question(project, prompt or f"Q{next(_numbers)}", **options)
    resolved, *others = resolve_members(asked, JobStore())
    return create_job(resolved, plan_contents(resolved), JobStore(), others=others)


def answered_job(project, answer="The answer.\n", prompt=None, **options):
    return answered(queued_job(project, prompt, **options), answer)


def answered(job, answer="The answer.\n"):
    handle = StoredJobHandle(JobStore(), job)
    url = f"https://chatgpt.com/c/{handle.job.thread_id}"
    handle.record(Delivery("accepted", handle.job.thread_id, url))
    handle.keep(Answer(answer, "json", "gpt-6-pro", verified=True))
    handle.complete([])
    return handle.job
