"""From a submission to a queued job: pack the project and publish the job's folder."""

from asyncio import CancelledError
from collections.abc import Callable
from datetime import datetime, timedelta
from hashlib import sha256
from pathlib import Path
from threading import Event

import msgspec

from oracle_tui.errors import OracleError
from oracle_tui.files import sync, write_atomically
from oracle_tui.jobs.question import Submission
from oracle_tui.jobs.record import FORMAT_VERSION, Job, ModelReport, PackSummary
from oracle_tui.jobs.store import JobStore
from oracle_tui.pack.archive import write_pack
from oracle_tui.pack.manifest import Manifest
from oracle_tui.pack.plan import Plan, plan_pack
from oracle_tui.pack.secret_check.redaction import redact
from oracle_tui.pack.uncommitted import keep_uncommitted
from oracle_tui.text import count, now, one_line, size, without_surrogates

LONGEST_PROMPT = 2_000_000

OnPacked = Callable[[int, int], None]


def check_prompt(prompt: str) -> str:
    """The prompt as it is kept: without a BOM, Windows line ends or blank lines around it."""
    if len(prompt) > LONGEST_PROMPT:
        raise OracleError(
            "prompt_too_long",
            f"The prompt is longer than {LONGEST_PROMPT:,} characters.",
            "Put the bulk in a file of the project, and refer to it.",
        )
    text = without_surrogates(prompt).removeprefix("\ufeff").replace("\r\n", "\n")
    if not text.strip():
        raise OracleError("prompt_required", "The prompt is empty.", "Say what you want to know.")
    if "\0" in text:
        raise OracleError("prompt_not_text", "The prompt is not UTF-8 text.", "Save it as UTF-8.")
    return text.lstrip("\n").rstrip()


def plan_submission(submission: Submission) -> Plan:
    """Check the prompt and the paths, and choose the files."""
    question = submission.question
    check_prompt(question.prompt)
    return plan_pack(
        question.project,
        submission.paths,
        base=submission.base,
        allow_secrets=question.allow_secrets,
    )


def pack_submission(
    submission: Submission, plan: Plan, archive: Path, on_progress: OnPacked | None = None
) -> tuple[str, Manifest]:
    """Write the archive. Gives the prompt without its secrets, and what was packed."""
    limit = submission.selection.descriptor.archive_limit
    manifest = write_pack(plan, archive, limit=limit, on_progress=on_progress)
    prompt, redacted = redact(check_prompt(submission.question.prompt), "(prompt)")
    return prompt, msgspec.structs.replace(manifest, redacted=[*redacted, *manifest.redacted])


def create_job(
    submission: Submission,
    plan: Plan,
    store: JobStore,
    on_progress: OnPacked | None = None,
    abandoned: Event | None = None,
    expected: Event | None = None,
) -> Job:
    """The new queued job, or the open one that already asks the very same.

    Another thread can set `abandoned` to end the work with nothing queued. The job is published
    only once `expected` is set: the worker must know its environment before it can start it.
    """

    def stop_if_abandoned() -> None:
        if abandoned and abandoned.is_set():
            raise CancelledError

    def report(done: int, total: int) -> None:
        stop_if_abandoned()
        if on_progress:
            on_progress(done, total)

    question, job_id = submission.question, submission.job_id
    with store.draft(job_id) as draft:
        # After a crash, the question is found on the site by this name.
        archive = draft.path / f"context-{job_id}.{submission.archive_format}"
        prompt, manifest = pack_submission(submission, plan, archive, report)
        sync(archive)
        keep_uncommitted(plan, manifest, draft.uncommitted)
        write_atomically(draft.prompt, prompt)
        write_atomically(draft.manifest, msgspec.json.encode(manifest))
        thread_id = _thread_id(submission, store)
        identity = (prompt, manifest.sha256, submission.selection, thread_id, question.session_id)
        job = Job(
            format_version=FORMAT_VERSION,
            id=job_id,
            title=one_line(prompt, 120),
            project_id=str(question.project),
            session_id=question.session_id,
            asker=question.asker,
            selection=submission.selection,
            paths=submission.paths,
            base=submission.base,
            pack=PackSummary(
                name=archive.name,
                sha256=manifest.sha256,
                bytes=manifest.bytes,
                initial_bytes=manifest.initial_bytes,
                files=len(manifest.files),
            ),
            fingerprint=sha256(msgspec.json.encode(identity)).hexdigest(),
            follow_up_to_job_id=submission.parent.id if submission.parent else None,
            second_opinion_on=question.second_opinion_on,
            thread_id=thread_id or job_id,
            delivery=submission.delivery,
            created_at=_creation_time(submission.parent),
            queued_at=now(),
            model=ModelReport(requested=submission.selection.requested),
        )
        summary = _summary(manifest)
        draft.write_log(summary)
        if expected:
            expected.wait()
        stop_if_abandoned()
        return store.publish(draft, job.moved("queued", summary))


def _thread_id(submission: Submission, store: JobStore) -> str | None:
    """The thread that this question joins. Jobs in one conversation must share it."""
    if submission.parent:
        return submission.parent.thread_id
    if not (conversation := submission.delivery.conversation_id):
        return None
    earlier = (job for job in store.jobs() if job.delivery.conversation_id == conversation)
    return next((job.thread_id for job in earlier), conversation)


def _creation_time(parent: Job | None) -> datetime:
    """A thread runs in this order, so a follow-up is the later even if the clock was set back."""
    return max(now(), parent.created_at + timedelta(milliseconds=1)) if parent else now()


def _summary(manifest: Manifest) -> str:
    parts = [f"Packed {count(len(manifest.files), 'file')}, {size(manifest.bytes)}"]
    if manifest.left_out:
        parts.append(f"{len(manifest.left_out):,} left out")
    if manifest.redacted:
        parts.append(f"{count(len(manifest.redacted), 'secret')} redacted")
    return "; ".join(parts)
