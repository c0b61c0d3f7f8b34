"""A job as commands and tools report it: JSON for programs, `key: value` lines for readers."""

from contextlib import suppress
from typing import Any

import msgspec

from oracle_tui.errors import OracleError
from oracle_tui.jobs import launcher
from oracle_tui.jobs.folder import ARTIFACT_LIST, ARTIFACTS, LOG, PROMPT, RESPONSE
from oracle_tui.jobs.job import Job
from oracle_tui.jobs.queue import positions, thread_leaders
from oracle_tui.jobs.store import LAST, JobStore, asked_with, groups
from oracle_tui.text import count, dollars, duration, now, one_line, size, time_since

MOST_CHOICES = 30

# The keys of `job.json` that are part of the public interface.
PUBLIC = (
    *("id", "title", "status", "phase", "attempt", "projectId", "sessionId", "selection"),
    *("createdAt", "queuedAt", "submittedAt", "completedAt", "followUpToJobId", "needs"),
    *("error", "errorCode", "model", "source", "warnings", "costUsd"),
    "lifecycleEvents",
)


class JobsOverview:
    """What only all jobs together can tell: the places in the queue, and the councils."""

    def __init__(self, jobs: list[Job]) -> None:
        self.queue = positions(jobs)
        self.groups = groups(jobs)


def job_json(store: JobStore, job: Job, overview: JobsOverview | None = None) -> dict[str, Any]:
    """A caller that reports many jobs passes one `overview` for them all."""
    overview = overview or _overview_for(store, job)
    queue, group = overview.queue, overview.groups.get(job.group_id)
    stored, folder = msgspec.to_builtins(job), store.location(job.id)
    last_event = stored["lifecycleEvents"][-1] if job.lifecycle_events else None
    pack = job.pack
    progress = store.folder(job.id).read_progress() if job.status == "waiting" else None
    return {
        **{key: stored.get(key) for key in PUBLIC},
        "artifactFailureCount": job.artifact_failure_count,
        "unread": store.is_unread(job),
        "queue": {"queued": job.id in queue, "position": queue.get(job.id), "depth": len(queue)},
        "group": group and [member.id for member in group],
        "activity": progress and progress.status,
        "partial": (progress and progress.text) or None,
        "sendState": job.delivery.state,
        "chatUrl": job.delivery.chat_url,
        "conversationId": job.delivery.conversation_id,
        "promptPath": f"{folder}/{PROMPT}",
        "archivePath": pack and f"{folder}/{pack.name}",
        "archiveSha256": pack and pack.sha256,
        "archiveBytes": pack and pack.bytes,
        "initialArchiveBytes": pack and pack.initial_bytes,
        "attachments": stored["attachments"],
        "autoPrunedArchivePaths": _pruned(store, job),
        "archiveDeletedAfterUpload": job.status == "complete",
        "responsePath": f"{folder}/{RESPONSE}",
        "responseFormat": "text/markdown",
        "responseAvailable": job.source is not None,
        "artifactsPath": f"{folder}/{ARTIFACTS}",
        "artifactPaths": [f"{folder}/{ARTIFACTS}/{name}" for name in job.artifact_names],
        "artifactsManifestPath": f"{folder}/{ARTIFACT_LIST}",
        "workerLogPath": f"{folder}/{LOG}",
        "lastEvent": last_event,
        "terminalEvent": last_event if job.has_ended else None,
    }


def job_text(store: JobStore, job: Job) -> str:
    folder = store.folder(job.id)
    overview = _overview_for(store, job)
    queue, group = overview.queue, overview.groups.get(job.group_id, [])
    is_held = job.is_runnable and launcher.is_held()
    progress = folder.read_progress() if job.status == "waiting" else None
    rows = [
        ("job", job.id),
        ("question", one_line(job.title)),
        ("status", job.status),
        ("phase", job.phase != job.status and job.phase),
        ("activity", progress and one_line(progress.status)),
        ("needs", job.needs and f"{job.needs.reason}: {job.needs.message}"),
        ("error", job.error),
        *(("warning", warning) for warning in job.warnings),
        ("queue-position", job.id in queue and f"{queue[job.id]} of {len(queue)}"),
        ("worker", is_held and f"stopped; `oracle-tui retry {job.short_id}` starts it"),
        ("behind", paused_predecessor(store, job)),
        ("model", model_text(job)),
        *(("also-asked", member_line(other)) for other in group if other.id != job.id),
        ("cost", job.cost_usd is not None and dollars(job.cost_usd)),
        ("pack", uploads_text(job)),
        ("project", job.project_id),
        ("created", f"{job.created_at.astimezone():%Y-%m-%d %H:%M:%S}"),
        ("elapsed", duration(((job.completed_at or now()) - job.created_at).total_seconds())),
        ("follow-up-to", job.follow_up_to_job_id),
        ("chat", job.delivery.chat_url),
        ("response", f"{folder.response}{'' if job.source else ' (not there yet)'}"),
        *(("artifact", folder.artifacts / name) for name in job.artifact_names),
        ("artifact-failures", job.artifact_failure_count),
        ("worker-log", folder.log),
    ]
    return "\n".join(f"{key}: {value}" for key, value in rows if value)


def job_line(store: JobStore, job: Job, *, with_project: bool = False) -> str:
    """One row of a list. A star marks what is unread."""
    age = time_since(job.created_at)
    status = f"{job.status}*" if store.is_unread(job) else job.status
    label = one_line(job.selection.label, 12)
    project = f"  ({job.project.name})" if with_project else ""
    return f"{job.short_id}  {status:<10}{label:<13}{age:>3}  {one_line(job.title, 60)}{project}"


def member_line(job: Job) -> str:
    """`3ef0a1b2 Grok Heavy, paused (sign_in)`."""
    need = f" ({job.needs.reason})" if job.needs else ""
    return f"{job.short_id} {job.selection.full_name}, {job.status}{need}"


def job_choices(jobs: list[Job]) -> dict[str, str]:
    """The completions of a job argument, each with a description. `jobs` are newest first."""
    described = {
        job.short_id: f"{one_line(job.title, 50)} ({job.status}, {time_since(job.created_at)} ago)"
        for job in jobs[:MOST_CHOICES]
    }
    return {LAST: described[asked_with(jobs[0], jobs).short_id], **described} if jobs else {}


def model_text(job: Job) -> str:
    """`ChatGPT Pro (gpt-6-pro, verified)`."""
    selection, provider = job.selection, job.selection.descriptor
    values = (
        option.value(selection[option.name])
        for option in provider.options
        if option.name in selection
    )
    asked = ", ".join([f"{provider.name} {selection.label}", *(it.label or it.id for it in values)])
    if not job.source:
        return asked
    verdict = "verified" if job.model.verified else "not verified"
    effort = job.model.effort and f"{job.model.effort} effort"
    return f"{asked} ({', '.join(filter(None, [job.model.observed, effort, verdict]))})"


def uploads_text(job: Job) -> str:
    """`412 files, 1.9 MB, 1 attachment`."""
    pack = job.pack and f"{count(job.pack.files, 'file')}, {size(job.pack.bytes)}"
    attached = job.attachments and count(len(job.attachments), "attachment")
    return ", ".join(part for part in (pack, attached) if part) or "no files"


def paused_predecessor(store: JobStore, job: Job) -> str:
    """Names the paused job of the same thread that keeps this one in the queue, if one does."""
    if job.status != "queued" or job.thread_id == job.id:
        return ""
    for leader in thread_leaders(store.jobs()):
        if leader.thread_id == job.thread_id and leader.needs:
            return f"job {leader.short_id}, which is paused. {leader.needs.message}"
    return ""


def no_answer(job: Job) -> OracleError:
    """Why a job has no answer to give, and what to do about it."""
    if job.needs:
        message, step = f"is paused ({job.needs.reason}).", job.needs.message
    elif job.error:
        message, step = "failed.", job.error
    elif job.status == "cancelled":
        message, step = "was cancelled.", f"`oracle-tui retry {job.short_id}` takes it up again."
    else:
        message, step = "has no answer yet.", f"Wait for it: `oracle-tui wait {job.short_id}`."
    code = f"job_{job.status}" if job.is_settled else "job_not_complete"
    return OracleError(code, f"Job {job.short_id} {message}", step)


def _overview_for(store: JobStore, job: Job) -> JobsOverview:
    """Reads the other jobs only if they can have something to say about this one."""
    is_in_council = job.first_of_group or store.folder(job.id).leads_council.exists()
    return JobsOverview(store.jobs() if is_in_council or job.status == "queued" else [])


def _pruned(store: JobStore, job: Job) -> Any:
    if job.pack and job.pack.initial_bytes != job.pack.bytes:
        with suppress(OSError, OracleError):
            return msgspec.to_builtins(store.folder(job.id).read_manifest().pruned)
    return []
