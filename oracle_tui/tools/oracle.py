"""The agent's oracle tools, with pi-oracle's parameters, result shapes and error codes."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta, defstruct

from oracle_tui.errors import OracleError
from oracle_tui.jobs.client import WorkerClient
from oracle_tui.jobs.council import describe_targets
from oracle_tui.jobs.job import Job
from oracle_tui.jobs.question import Question, resolve
from oracle_tui.jobs.queue import has_to_wait
from oracle_tui.jobs.reporting import job_json, job_text
from oracle_tui.jobs.store import JobStore
from oracle_tui.pack.narrowing import Narrowing
from oracle_tui.pi.messages import Card, Json
from oracle_tui.providers.catalog import (
    PROVIDERS,
    SITES,
    describe_option,
    options_by_name,
    site_id,
    site_names,
)
from oracle_tui.providers.estimate import Estimate
from oracle_tui.providers.executable import require_browser
from oracle_tui.text import count
from oracle_tui.tools import job_reports as reports
from oracle_tui.tools import oracle_checks as checks
from oracle_tui.tools.declare import Context, Parameters, Result, Touches, tool
from oracle_tui.tools.submitting import submit, submit_in_subprocess

MOST_LISTED = 10


class OneSite(Parameters):
    provider: Annotated[str, Meta(description=" or ".join(SITES))] = ""


class Destination(Parameters):
    provider: Annotated[str, Meta(description=", ".join(PROVIDERS))] = ""
    follow_up_job_id: Annotated[str, Meta(description="Continue this job's thread")] = ""
    chat_gpt_conversation_id: Annotated[str, Meta(description="From the user")] = ""


if TYPE_CHECKING:
    ProviderOptions = Destination
else:
    ProviderOptions = defstruct(
        "ProviderOptions",
        [
            (name, Annotated[str, Meta(description=describe_option(name))], "")
            for name in options_by_name()
        ],
        bases=(Destination,),
    )


class NewJob(ProviderOptions, kw_only=True):
    prompt: Annotated[str, Meta(description="Self-contained: the oracle cannot see this chat")]
    files: Annotated[
        list[str],
        Meta(description='Paths or globs; !glob excludes; ["."] is all. A follow-up may omit'),
    ] = []  # noqa: RUF012 (msgspec copies it)
    grep: Annotated[str, Meta(description="Only files with this regex")] = ""
    changed: bool = False
    budget: Annotated[int, Meta(description="Tokens; takes the most relevant files")] = 0
    no_files: bool = False
    attach: Annotated[list[str], Meta(description="Logs, pictures; /tmp too")] = []  # noqa: RUF012
    also: Annotated[list[str], Meta(description=f"Ask these too: {describe_targets()}")] = []  # noqa: RUF012


class OneJob(Parameters):
    job_id: Annotated[str, Meta(description="An id, or last")]


class Compare(OneJob):
    model: Annotated[str, Meta(description="PROVIDER/ID of a pi model, if the user names one")] = ""


class Wait(OneJob):
    timeout_seconds: Annotated[
        Annotated[float, Meta(ge=0)] | None, Meta(description="Omit it to wait as long as possible")
    ] = None


@tool("Check that an oracle job could be sent. Call it before reading files.", Touches.NOTHING)
async def oracle_preflight(context: Context, params: Destination) -> Result:
    from oracle_tui.pack.project_folder import check_project

    details: Json = {
        "session": {"persisted": False},
        "config": {"ready": False},
        "auth": {"ready": False},
    }
    try:
        if session := checks.persisted_session(context):
            details["session"] = {"persisted": True, "sessionFile": session.session_file}
        config = context.config  # Raises if it is invalid.
        details["config"]["ready"] = True
        provider = details["provider"] = resolve(_question(context, params)).selection.provider
        check_project(context.project)
        if provider in SITES:
            checks.check_sign_in(provider, context)
        details["auth"]["ready"] = True
        if provider in SITES and not config.browser.attach:
            require_browser(config)
        checks.check_writable(JobStore())
    except OracleError as error:
        failure = Result.failure(
            checks.known_error(error, "oracle_preflight"), ready=False, **details
        )
        return Result(f"The oracle is not ready. {failure.text}", failure.details)
    ready = f"The oracle is ready: {PROVIDERS[provider].name}."
    text = f"{ready} Paths start at {context.project}."
    return Result(text, {"ready": True, **details}, card=Card(note=ready))


@tool(
    "Import the sign-in from the user's browser. At most once, after a job needs sign_in.",
    Touches.FOR_GOOD | Touches.INTERNET,
    "provider",
)
@checks.with_known_codes
async def oracle_auth(context: Context, params: OneSite) -> Result:
    provider = site_id(params.provider or context.config.defaults.provider)
    # The browser may hold another account than the one that the user chose.
    if account := await WorkerClient().check(provider):
        text = f"{PROVIDERS[provider].name} is signed in as {account.name}; nothing was changed."
        return Result(text, {"refreshed": False, "provider": provider})
    return Result(await sign_in(context, provider), {"refreshed": True, "provider": provider})


@tool(
    f"Upload project files with a hard question to {site_names()}. It takes up to an hour and "
    "scarce quota: use it when the user asks for the oracle, and set only "
    "the options that they ask for. Git changes go too, secrets never. On "
    "archive_too_large, retry once with fewer files.",
    Touches.FOR_GOOD | Touches.INTERNET,
    "prompt",
)
@checks.with_known_codes
async def oracle_submit(context: Context, params: NewJob) -> Result:
    session = checks.persisted_session(context)
    question = _question(
        context,
        params,
        prompt=params.prompt,
        **await asyncio.to_thread(_files, context, params),
        also=[target for target in params.also if target.strip()],
        options={name: it for name in options_by_name() if (it := getattr(params, name).strip())},
        session_id=session and session.session_file,
        asker=session and str(session.pid),
    )
    client = WorkerClient()
    checks.check_writable(client.store)
    context.progress("Packing…")
    job, estimates = await (submit_in_subprocess if session else submit)(question)
    folder = client.store.folder(job.id)
    slots = context.config.browser.max_concurrent_jobs
    outcome = "queued" if has_to_wait(job, client.store.jobs(), slots) else "dispatched"
    if session and session.is_attended:
        ends = "all have ended" if question.also else "the job ends"
        advice = f"Do not poll. End your turn; you will be woken when {ends}."
    else:
        advice = "It runs in the background. Do not submit it again; read it later by its id."
    text = reports.paragraphs(
        f"Oracle job {outcome}: {job.id}",
        f"{job_text(client.store, job)}\nprompt: {folder.prompt}\narchive: {folder.pack(job)}",
        left_out := _left_out_note(client.store, job),
        *map(_estimate_note, estimates),
        advice,
    )
    card = Card(note=reports.job_card(job, "", left_out)["note"])  # The call shows the question.
    return Result(text, {"job": job_json(client.store, job)}, card=card)


@tool("An oracle job's status and the start of its answer. Do not poll with it.", Touches.NOTHING)
@checks.with_known_codes
async def oracle_read(context: Context, params: OneJob) -> Result:
    store = JobStore()
    return _report(context, store, reports.project_job(store, params.job_id, context.project))


@tool("Cancel an oracle job that has not ended.", Touches.FOR_GOOD)
@checks.with_known_codes
async def oracle_cancel(context: Context, params: OneJob) -> Result:
    client = WorkerClient()
    job, text = await cancel_job(client, context, params.job_id)
    if job.status == "cancelled":
        _note_seen(context, client.store, job)
    return Result(text, {"job": job_json(client.store, job)}, card=reports.job_card(job))


@tool(
    "Wait a while for an oracle job, then read it. Call again if it is still open.",
    Touches.NOTHING,
    in_pi=False,
)
@checks.with_known_codes
async def oracle_wait(context: Context, params: Wait) -> Result:
    client = WorkerClient()
    job = reports.project_job(client.store, params.job_id, context.project)
    seconds = context.wait_seconds if params.timeout_seconds is None else params.timeout_seconds
    context.progress(f"Waiting for job {job.short_id}…")
    group = client.store.group(job)
    ids = [member.id for member in group] if job.id == job.group_id else [job.id]
    with suppress(TimeoutError):
        await asyncio.wait_for(client.wait_for_all(ids), seconds)
    first, *others = (_report(context, client.store, client.store.get(it)) for it in ids)
    return replace(first, text=reports.paragraphs(first.text, *(it.text for it in others)))


@tool(
    "Where the answers of a job's council agree and differ. A pi model is paid for that.",
    Touches.FOR_GOOD | Touches.INTERNET,
    in_pi=False,
)
@checks.with_known_codes
async def oracle_compare(context: Context, params: Compare) -> Result:
    from oracle_tui.council.comparison import council_report

    store = JobStore()
    job = reports.project_job(store, params.job_id, context.project)
    text, details = await council_report(store, job, params.model.strip() or None)
    return Result(reports.as_outside_text(text), details)


async def sign_in(context: Context, provider: str, *, in_a_window: bool = False) -> str:
    from oracle_tui.jobs.signing_in import import_sign_in, login_instruction, terms_notice

    name, notice = PROVIDERS[provider].name, terms_notice(provider)
    step = login_instruction() if in_a_window else f"Taking the {name} sign-in from your browser…"
    context.progress(f"{step} {notice}".strip())
    account = await (WorkerClient().login if in_a_window else import_sign_in)(provider)
    return f"Signed in to {name} as {account.name}. {notice}".strip()


async def cancel_job(client: WorkerClient, context: Context, reference: str) -> tuple[Job, str]:
    before = reports.project_job(client.store, reference, context.project)
    job = await client.cancel(before.id)
    if job.status == "cancelled" and not before.has_ended:
        return job, f"Cancelled oracle job {job.id}."
    return job, f"Oracle job {job.id} is already {job.status}, so there was nothing to cancel."


def _report(context: Context, store: JobStore, job: Job) -> Result:
    answer = reports.answer_of(store, job)
    preview = answer[: reports.PREVIEW_LENGTH]
    text = reports.paragraphs(
        job_text(store, job),
        preview and reports.as_outside_text(preview),
        reports.cut_notice(answer),
    )
    _note_seen(context, store, job)
    details = {"job": job_json(store, job) | {"responsePreview": preview}}
    return Result(text, details, card=reports.job_card(job, answer))


def _note_seen(context: Context, store: JobStore, job: Job) -> None:
    reports.note_read(store, job, context.session.session_file if context.session else None)


def _question(context: Context, params: Destination, **rest: Any) -> Question:
    """Models that must fill in every parameter send blanks for those that they do not mean."""
    return Question(
        project=context.project,
        provider=params.provider.strip() or None,
        follow_up=params.follow_up_job_id.strip() or None,
        conversation=params.chat_gpt_conversation_id.strip() or None,
        **rest,
    )


def _files(context: Context, params: NewJob) -> dict[str, Any]:
    """The fields of a question that say what goes with it."""
    from oracle_tui.pack.attachments import check_agent_may_attach

    negated = [it for it in params.files if it[:1] == "!" and not (context.project / it).exists()]
    paths = [path for path in params.files if path not in negated]
    attachments = [path for path in params.attach if path.strip()]
    narrowing = Narrowing(
        exclude=tuple(pattern[1:] for pattern in negated),
        grep=(params.grep,) if params.grep else (),
        changed=params.changed,
        budget=max(params.budget, 0) or None,
    )
    is_implied = (
        params.follow_up_job_id.strip() or params.grep or params.changed or narrowing.budget
    )
    no_files = params.no_files or bool(attachments and not (params.files or is_implied))
    checks.check_files(paths, required=not (is_implied or no_files))
    for path in attachments:
        check_agent_may_attach(context.project, path)
    return {
        "paths": paths,
        "narrowing": narrowing,
        "no_files": no_files,
        "attachments": attachments,
    }


def _left_out_note(store: JobStore, job: Job) -> str:
    from oracle_tui.pack.manifest import SECRET

    manifest = store.folder(job.id).read_manifest()
    found = [f"{entry.path} (left out)" for entry in manifest.left_out if entry.reason == SECRET]
    found += [f"{entry.path}:{entry.line} ({entry.kind}, redacted)" for entry in manifest.redacted]
    changes = [f"{entry.path} ({entry.reason})" for entry in manifest.changes_left_out]
    return reports.paragraphs(_not_sent(found, "secret"), _not_sent(changes, "pending change"))


def _estimate_note(estimate: Estimate) -> str:
    first = ", ".join(estimate.too_large[:MOST_LISTED])
    too_large = f"The best that did not fit: {first}" if first else ""
    return "\n".join(filter(None, [estimate.summary, too_large, *estimate.warnings]))


def _not_sent(entries: list[str], noun: str) -> str:
    listed = ", ".join(entries[:MOST_LISTED])
    return f"Not sent, {count(len(entries), noun)}: {listed}" if entries else ""
