"""From a resolved question to a queued job: pack the project and publish the job's folder."""

import re
import shutil
from asyncio import CancelledError
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from datetime import datetime, timedelta
from hashlib import sha256
from pathlib import Path
from threading import Event

import msgspec

from oracle_tui.files import private_dir, sync, write_atomically
from oracle_tui.jobs.contents import JobContents
from oracle_tui.jobs.folder import JobFolder
from oracle_tui.jobs.job import (
    FORMAT_VERSION,
    LONGEST_TITLE,
    Attachment,
    Job,
    ModelReport,
    PackSummary,
    QueuedJob,
)
from oracle_tui.jobs.question import ResolvedQuestion
from oracle_tui.jobs.store import JobStore
from oracle_tui.locations import prompt_text
from oracle_tui.pack.manifest import Manifest
from oracle_tui.pack.plan import Plan
from oracle_tui.pack.uncommitted import keep_uncommitted
from oracle_tui.text import count, now, one_line, size

NAMED_IN_TITLE = 3

OnPacked = Callable[[int, int], None]


def pack_limit(members: list[ResolvedQuestion]) -> int:
    return min(member.selection.descriptor.archive_limit for member in members)


def create_job(
    resolved: ResolvedQuestion,
    contents: JobContents,
    store: JobStore,
    on_progress: OnPacked | None = None,
    abandoned: Event | None = None,
    expected: Event | None = None,
    others: Sequence[ResolvedQuestion] = (),
) -> Job:
    """The new queued job, or the open one that already asks the very same.

    `others` are the further members of a council, which get the same pack.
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

    members = [resolved, *others]
    limit = pack_limit(members)
    created_at = _creation_time(members)
    packed: dict[str, tuple[JobFolder, Job]] = {}
    drafted: list[tuple[JobFolder, Job]] = []
    with ExitStack() as drafts:
        for place, member in enumerate(members):
            draft = drafts.enter_context(store.draft(member.job_id))
            if source := packed.get(member.archive_format):
                job = _shared(*source, draft, member)
            else:
                job = _packed(member, contents, draft, limit, report)
                packed[member.archive_format] = draft, job
            job = _addressed(job, member, store).changed(
                paths=resolved.paths,
                base=resolved.base,
                first_of_group=resolved.question.joins or (resolved.job_id if place else None),
                created_at=created_at + timedelta(microseconds=place),
                queued_at=now(),
            )
            draft.write_log(job.lifecycle_events[0].message)
            drafted.append((draft, job))
        if expected:
            expected.wait()
        stop_if_abandoned()
        job = store.publish(drafted)
    if resolved.parent:
        store.folder(resolved.parent.id).test_failure.unlink(missing_ok=True)
    return job


def _packed(
    resolved: ResolvedQuestion,
    contents: JobContents,
    draft: JobFolder,
    limit: int,
    on_progress: OnPacked,
) -> Job:
    """Fill a draft. The job's fingerprint is still that of its content alone."""
    question = resolved.question
    archive = draft.path / _pack_name(resolved)
    prompt, manifest = contents.prompt, contents.write(archive, limit, on_progress)
    pack = None
    if contents.plan:
        sync(archive)
        keep_uncommitted(contents.plan, manifest, draft.uncommitted)
        pack = PackSummary(
            name=archive.name,
            sha256=manifest.sha256,
            bytes=manifest.bytes,
            initial_bytes=manifest.initial_bytes,
            files=len(manifest.files),
        )
    for file in contents.attached:
        write_atomically(private_dir(draft.attachments) / file.name, file.content)
    attachments = tuple(
        Attachment(file.name, sha256(file.content).hexdigest(), len(file.content))
        for file in contents.attached
    )
    if question.by_hand:
        draft.exported.touch(0o600)
    write_atomically(draft.prompt, prompt)
    write_atomically(draft.manifest, msgspec.json.encode(manifest))
    return QueuedJob(
        format_version=FORMAT_VERSION,
        id=resolved.job_id,
        title=_title(prompt, contents.plan),
        project_id=str(question.project),
        session_id=question.session_id,
        asker=question.asker,
        selection=resolved.selection,
        paths=resolved.paths,
        pack=pack,
        attachments=attachments,
        fingerprint=_digest(prompt, manifest.sha256, attachments, question.session_id),
        thread_id=resolved.job_id,
        created_at=now(),
        queued_at=now(),
        model=ModelReport(requested=resolved.selection.requested),
    ).moved("queued", _summary(contents, manifest))


def _shared(source: JobFolder, job: Job, draft: JobFolder, member: ResolvedQuestion) -> Job:
    """Fill a draft with the files of another member's, without packing again."""
    pack = job.pack and msgspec.structs.replace(job.pack, name=_pack_name(member))
    for file in source.path.rglob("*"):
        name = pack.name if pack and file == source.pack(job) else file.relative_to(source.path)
        if file.is_file() and file != source.log and not (copy := draft.path / name).exists():
            private_dir(copy.parent)
            try:
                copy.hardlink_to(file)
            except OSError:  # Some file systems have no links.
                sync(Path(shutil.copy(file, copy)))
    sync(draft.path)
    return job.changed(id=member.job_id, pack=pack)


def _addressed(job: Job, member: ResolvedQuestion, store: JobStore) -> Job:
    """The job with its model and its thread."""
    thread_id = _thread_id(member, store)
    return job.changed(
        selection=member.selection,
        model=ModelReport(requested=member.selection.requested),
        named_effort=_named_effort(member),
        fingerprint=_digest(job.fingerprint, member.selection, thread_id),
        follow_up_to_job_id=member.parent.id if member.parent else None,
        thread_id=thread_id or job.id,
        delivery=member.delivery,
    )


def _named_effort(member: ResolvedQuestion) -> str:
    choice = member.selection.descriptor.choice
    if member.question.options.get(choice.name):
        return choice.value(member.selection.requested).effort
    return member.parent.named_effort if member.parent else ""


def _pack_name(resolved: ResolvedQuestion) -> str:
    """After a crash, the question can be found on the site by this name."""
    return f"context-{resolved.job_id}.{resolved.archive_format}"


def _digest(*parts: object) -> str:
    return sha256(msgspec.json.encode(parts)).hexdigest()


def _title(prompt: str, plan: Plan | None) -> str:
    """The start of the question. Reviews all start alike, so they name their branch and files."""
    first_lines = (text.partition("\n")[0] for text in (prompt, prompt_text("window/review")))
    asked, review = (line.strip().rstrip(".").casefold() for line in first_lines)
    if asked != review or not (plan and plan.changed):
        own_words = re.sub(r"(?m)^>.*", "", prompt)  # A follow-up can start by quoting its answer.
        return one_line(own_words, LONGEST_TITLE) or one_line(prompt, LONGEST_TITLE)
    names = list(dict.fromkeys(path.rpartition("/")[2] for path in plan.changed))
    more = f" and {len(names) - NAMED_IN_TITLE:,} more" if len(names) > NAMED_IN_TITLE else ""
    branch = f" {plan.history.branch}" if plan.history and plan.history.branch else ""
    return one_line(f"Review{branch}: {', '.join(names[:NAMED_IN_TITLE])}{more}", LONGEST_TITLE)


def _thread_id(resolved: ResolvedQuestion, store: JobStore) -> str | None:
    """The thread that this question joins. Jobs in one conversation must share it."""
    if resolved.parent:
        return resolved.parent.thread_id
    if not (conversation := resolved.delivery.conversation_id):
        return None
    earlier = (job for job in store.jobs() if job.delivery.conversation_id == conversation)
    return next((job.thread_id for job in earlier), conversation)


def _creation_time(members: list[ResolvedQuestion]) -> datetime:
    """A thread runs in this order, so a follow-up is the later even if the clock was set back."""
    parents = (member.parent.created_at for member in members if member.parent)
    return max([now(), *(created_at + timedelta(milliseconds=1) for created_at in parents)])


def _summary(contents: JobContents, manifest: Manifest) -> str:
    parts = [f"Packed {count(len(manifest.files), 'file')}, {size(manifest.bytes)}"]
    if not contents.plan:
        parts = ["No pack"]
    if contents.attached:
        parts.append(f"{count(len(contents.attached), 'file')} attached")
    if manifest.left_out:
        parts.append(f"{len(manifest.left_out):,} left out")
    if manifest.redacted:
        parts.append(f"{count(len(manifest.redacted), 'secret')} redacted")
    return "; ".join(parts)
