"""The oracle's slash commands."""

import re
from pathlib import Path

from oracle_tui.errors import OracleError
from oracle_tui.jobs.clean import clean_all, clean_job
from oracle_tui.jobs.client import WorkerClient
from oracle_tui.jobs.question import Question, resolve
from oracle_tui.jobs.reporting import job_choices, job_line, job_text
from oracle_tui.jobs.store import LAST, PREFIX, JobStore, means_last
from oracle_tui.locations import prompt_text
from oracle_tui.pi.messages import Card
from oracle_tui.providers.catalog import SITES, site_id, site_names
from oracle_tui.text import count, one_line
from oracle_tui.tools import job_reports as reports
from oracle_tui.tools import oracle
from oracle_tui.tools.declare import AgentPrompt, Context, Result, command
from oracle_tui.tools.oracle_checks import persisted_session

RECENT_JOBS = 5
SHORTEST_ID = 4  # Among words, since "a", "be" and "add" can begin an id too.


def _any_job(project: Path) -> dict[str, str]:
    return job_choices(JobStore().jobs(project))


def _open_job(project: Path) -> dict[str, str]:
    choices = job_choices([job for job in JobStore().jobs(project) if not job.has_ended])
    choices.pop(LAST, None)  # The project's newest may have ended.
    return choices


@command("oracle", f"<request> Send it with this project to {site_names()}, in the background")
async def ask(context: Context, text: str) -> AgentPrompt:
    if not text:
        raise _usage("/oracle <request>")
    persisted_session(context)
    return _dispatch("oracle", text, request=text)


@command(
    "oracle-followup",
    "[job-id] <request> Continue an oracle job's thread, by default this session's newest",
    complete=_any_job,
)
async def follow_up(context: Context, text: str) -> AgentPrompt:
    first, *rest = text.split(maxsplit=1) or [""]
    is_named = _names_a_job(first)
    if not (request := "".join(rest) if is_named else text):
        raise _usage("/oracle-followup [job-id] <request>")
    persisted_session(context)
    reference = first if is_named else _newest_of_session(context)
    parent = resolve(Question(project=context.project, follow_up=reference)).parent
    assert parent
    return _dispatch("oracle-followup", text, request=request, job=parent.id)


@command(
    "oracle-auth",
    f"[{'|'.join(SITES)}] [--login] Sign in: through a window, or else from your browser",
    *(f"{site} --login" for site in SITES),
    *SITES,
)
async def sign_in(context: Context, text: str) -> str:
    provider = site_id(text.replace("--login", "").strip() or context.config.defaults.provider)
    return await oracle.sign_in(context, provider, in_a_window="--login" in text)


@command(
    "oracle-read", "[job-id] Show an oracle job and the start of its answer", complete=_any_job
)
async def read(context: Context, text: str) -> Result:
    store = JobStore()
    job = reports.project_job(store, text or LAST, context.project)
    answer = reports.answer_of(store, job)
    store.mark(job, "read")
    preview = answer[: reports.PREVIEW_LENGTH].strip()
    report = reports.paragraphs(job_text(store, job), preview, reports.cut_notice(answer))
    return Result(report, card=reports.job_card(job, answer))


@command("oracle-status", "[job-id] Show an oracle job, or the recent ones", complete=_any_job)
async def status(context: Context, text: str) -> str | Result:
    store = JobStore()
    recent = [] if text else store.jobs(context.project)[:RECENT_JOBS]
    if not (text or recent):
        return "This project has no oracle jobs. Start one with /oracle <request>."
    job = reports.project_job(store, text or recent[0].id, context.project)
    listing = "".join(f"\n{job_line(store, other)}" for other in recent)
    report = reports.paragraphs(job_text(store, job), listing and f"Recent jobs:{listing}")
    return Result(report, card=reports.job_card(job, "", listing if recent[1:] else ""))


@command("oracle-compare", "[job-id] [PROVIDER/ID] Compare a council's answers", complete=_any_job)
async def compare(context: Context, text: str) -> Result:
    from oracle_tui.council.comparison import council_report

    store, words = JobStore(), text.split()
    model = next((word for word in words if "/" in word), None)
    reference = next((word for word in words if word != model), LAST)
    job = reports.project_job(store, reference, context.project)
    report, _ = await council_report(store, job, model)
    return Result(report, card=Card(title=one_line(job.title), markdown=report))


@command("oracle-cancel", "<job-id> Cancel an oracle job", complete=_open_job)
async def cancel(context: Context, text: str) -> Result:
    if not text:
        raise _usage("/oracle-cancel <job-id>")
    job, outcome = await oracle.cancel_job(WorkerClient(), context, text)
    return Result(outcome, card=reports.job_card(job))


@command("oracle-clean", "<job-id|all> Delete ended oracle jobs", "all", complete=_any_job)
async def clean(context: Context, text: str) -> str | Result:
    if not text:
        raise _usage("/oracle-clean <job-id|all>")
    store = JobStore()
    if text.lower() == "all":
        cleanup = clean_all(store, store.jobs(context.project))
        kept = [f"Kept {job.short_id}: {reason}." for job, reason in cleanup.kept]
        return "\n".join([f"Deleted {count(len(cleanup.deleted), 'oracle job')}.", *kept])
    job = reports.project_job(store, text, context.project)
    clean_job(store, job.id)
    return Result(
        f"Deleted oracle job {job.id}.", card=Card(note=f"Deleted: {one_line(job.title)}")
    )


def _names_a_job(word: str) -> bool:
    """Whether a request's first word is a job. A whole short id counts even if it is mistyped."""
    start = word.lower().removeprefix(PREFIX)
    if means_last(word) or re.fullmatch("[0-9a-f]{8}[0-9a-f-]*", start):
        return True
    return len(start) >= SHORTEST_ID and any(it.startswith(start) for it in JobStore().ids())


def _newest_of_session(context: Context) -> str:
    session_file = context.session.session_file if context.session else None
    for job in JobStore().jobs(context.project):
        if reports.asked_by(job, session_file) and not job.has_come_to_nothing:
            return job.id
    raise OracleError(
        "follow_up_job_not_found",
        "This session has no oracle job to follow up.",
        "Name one: `/oracle-followup last <request>` takes the project's newest.",
    )


def _dispatch(name: str, typed: str, **values: str) -> AgentPrompt:
    text = prompt_text(name, dispatch=prompt_text("oracle-dispatch"), **values)
    details = {"command": name, "userRequest": typed}
    return AgentPrompt(text, f"/{name} {typed}", "oracle-dispatch-request", details)


def _usage(form: str) -> OracleError:
    return OracleError("usage", f"Usage: {form}")
