"""From an order to a queued job: pack the project and publish the job's folder."""

import uuid
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path

import msgspec

from oracle_tui.errors import OracleError
from oracle_tui.files import write_atomically
from oracle_tui.jobs.question import Order
from oracle_tui.jobs.record import FORMAT_VERSION, Job, ModelReport, PackSummary
from oracle_tui.jobs.store import JobStore
from oracle_tui.pack.archive import write_pack
from oracle_tui.pack.manifest import Manifest
from oracle_tui.pack.plan import Plan, plan_pack
from oracle_tui.pack.secrets import redact
from oracle_tui.providers.catalog import PROVIDERS
from oracle_tui.text import count, now, one_line, size

LONGEST_PROMPT = 2_000_000

Progress = Callable[[int, int], None]


def check_prompt(prompt: str) -> str:
    """The prompt as it is kept: without a BOM, Windows line ends or blank lines around it."""
    if len(prompt) > LONGEST_PROMPT:
        raise OracleError(
            "prompt_too_long",
            f"The prompt is longer than {LONGEST_PROMPT:,} characters.",
            "Put the bulk in a file of the project, and refer to it.",
        )
    text = prompt.encode(errors="replace").decode("utf-8-sig").replace("\r\n", "\n")
    if not text.strip():
        raise OracleError("prompt_required", "The prompt is empty.", "Say what you want to know.")
    if "\0" in text:
        raise OracleError("prompt_not_text", "The prompt is not UTF-8 text.", "Save it as UTF-8.")
    return text.lstrip("\n").rstrip()


def plan_order(order: Order) -> Plan:
    """Check the prompt and the paths, and choose the files."""
    question = order.question
    check_prompt(question.prompt)
    return plan_pack(
        question.project, order.paths, base=order.base, allow_secrets=question.allow_secrets
    )


def pack_order(
    order: Order, plan: Plan, archive: Path, on_progress: Progress | None = None
) -> tuple[str, Manifest]:
    """Write the archive. Gives the prompt without its secrets, and what was packed."""
    limit = PROVIDERS[order.selection.provider].archive_limit
    manifest = write_pack(plan, archive, limit=limit, on_progress=on_progress)
    prompt, redacted = redact(check_prompt(order.question.prompt), "(prompt)")
    return prompt, msgspec.structs.replace(manifest, redacted=[*redacted, *manifest.redacted])


def create_job(
    order: Order, plan: Plan, store: JobStore, on_progress: Progress | None = None
) -> Job:
    """The new queued job, or the open one that already asks the very same."""
    question, job_id = order.question, str(uuid.uuid4())
    with store.draft(job_id) as draft:
        # After a crash, the question is found on the site by this name.
        archive = draft.path / f"context-{job_id}.{order.archive_format}"
        prompt, manifest = pack_order(order, plan, archive, on_progress)
        write_atomically(draft.prompt, prompt)
        write_atomically(draft.manifest, msgspec.json.encode(manifest))
        thread_id = _thread_id(order, store)
        identity = (prompt, manifest.sha256, order.selection, thread_id, question.session_id)
        job = Job(
            format_version=FORMAT_VERSION,
            id=job_id,
            title=one_line(prompt, 120),
            project_id=str(question.project),
            session_id=question.session_id,
            asker=question.asker,
            selection=order.selection,
            paths=order.paths,
            base=order.base,
            pack=PackSummary(
                name=archive.name,
                sha256=manifest.sha256,
                bytes=manifest.bytes,
                initial_bytes=manifest.initial_bytes,
                files=len(manifest.files),
            ),
            fingerprint=sha256(msgspec.json.encode(identity)).hexdigest(),
            follow_up_to_job_id=order.parent.id if order.parent else None,
            second_opinion_on=question.second_opinion_on,
            thread_id=thread_id or job_id,
            delivery=order.delivery,
            created_at=now(),
            queued_at=now(),
            model=ModelReport(requested=order.selection.requested),
        )
        summary = _summary(manifest)
        draft.write_log(summary)
        return store.publish(draft, job.moved("queued", summary))


def _thread_id(order: Order, store: JobStore) -> str | None:
    """The thread that this question joins. Jobs in one conversation must share it."""
    if order.parent:
        return order.parent.thread_id
    if not (conversation := order.delivery.conversation_id):
        return None
    earlier = (job for job in store.jobs() if job.delivery.conversation_id == conversation)
    return next((job.thread_id for job in earlier), conversation)


def _summary(manifest: Manifest) -> str:
    parts = [f"Packed {count(len(manifest.files), 'file')}, {size(manifest.bytes)}"]
    if manifest.left_out:
        parts.append(f"{len(manifest.left_out):,} left out")
    if manifest.redacted:
        parts.append(f"{count(len(manifest.redacted), 'secret')} redacted")
    return "; ".join(parts)
