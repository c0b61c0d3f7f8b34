"""What goes out with a question: its text, its pack and its attachments, checked and redacted."""

from pathlib import Path

from msgspec import Struct, structs

from oracle_tui.answers.references import SentFiles
from oracle_tui.errors import OracleError
from oracle_tui.jobs.job import Job
from oracle_tui.jobs.question import ResolvedQuestion
from oracle_tui.jobs.store import JobStore
from oracle_tui.pack.archive import OnProgress, write_pack
from oracle_tui.pack.attachments import AttachedFile, read_attachments
from oracle_tui.pack.manifest import Manifest, Redaction
from oracle_tui.pack.plan import Plan, plan_pack
from oracle_tui.pack.secret_check.redaction import redact
from oracle_tui.pack.tokens import count_tokens
from oracle_tui.text import normalized, without_surrogates

LONGEST_PROMPT = 2_000_000


class JobContents(Struct, frozen=True):
    prompt: str
    """Without its secrets."""
    plan: Plan | None
    """None if no pack is sent."""
    attached: list[AttachedFile]
    redacted: list[Redaction]
    """In the prompt and the attachments."""

    def write(
        self, archive: Path, limit: int, on_progress: OnProgress, *, counted: bool = False
    ) -> Manifest:
        """Write the pack, if there is one. The manifest covers the attachments too."""
        if self.plan:
            manifest = write_pack(
                self.plan, archive, limit=limit, on_progress=on_progress, count_tokens=counted
            )
        else:
            manifest = Manifest(files=[], bytes=0, initial_bytes=0, sha256="")
        if counted:
            texts = (file.content for file in self.attached if b"\0" not in file.content)
            tokens = (manifest.tokens or 0) + sum(map(count_tokens, texts))
            manifest = structs.replace(manifest, tokens=tokens)
        return structs.replace(manifest, redacted=[*self.redacted, *manifest.redacted])


def plan_contents(resolved: ResolvedQuestion) -> JobContents:
    """Check the prompt, the attachments and the paths, and choose the files."""
    question = resolved.question
    prompt = _checked_prompt(question.prompt)
    if resolved.parent and (failure := JobStore().folder(resolved.parent.id).read_test_failure()):
        prompt += f"\n\n{failure}"
    prompt, redacted = redact(prompt, "(prompt)")
    attached = read_attachments(question.project, question.attachments, question.allow_secrets)
    redacted += (found for file in attached for found in file.redacted)
    plan = _plan(resolved, prompt, attached) if resolved.paths else None
    return JobContents(prompt, plan, attached, redacted)


def changed_since(store: JobStore, parent: Job) -> list[str] | None:
    """The files that differ from the thread's newest pack. None if it has had no pack."""
    job: Job | None = parent
    while job and not job.pack:
        job = store.load(job.follow_up_to_job_id) if job.follow_up_to_job_id else None
    if not (job and store.folder(job.id).manifest.exists()):
        return None
    manifest = store.folder(job.id).read_manifest()
    return list(SentFiles(job.project, manifest, job.created_at).altered())


def _plan(resolved: ResolvedQuestion, prompt: str, attached: list[AttachedFile]) -> Plan:
    question = resolved.question
    plan = plan_pack(
        question.project,
        resolved.paths,
        base=resolved.base,
        allow_secrets=[path for path in question.allow_secrets if path not in question.attachments],
        narrowing=resolved.narrowing,
    )
    if resolved.parent and (since := changed_since(JobStore(), resolved.parent)) is not None:
        chosen = {*plan.changed, *(file.path for file in plan.files)}
        plan = structs.replace(plan, changed_since_parent=[*filter(chosen.__contains__, since)])
    if not resolved.narrowing.budget:
        return plan
    from oracle_tui.pack.budget import within_budget
    from oracle_tui.pack.ranking.rank import with_logs

    clues = with_logs(prompt, (file.content for file in attached))
    return within_budget(plan, clues, resolved.narrowing.budget)


def _checked_prompt(prompt: str) -> str:
    """The prompt as it is kept: without a BOM, Windows line ends or blank lines around it."""
    if len(prompt) > LONGEST_PROMPT:
        raise OracleError(
            "prompt_too_long",
            f"The prompt is longer than {LONGEST_PROMPT:,} characters.",
            "Put the bulk in a file, and attach that.",
        )
    text = normalized(without_surrogates(prompt))
    if not text.strip():
        raise OracleError("prompt_required", "The prompt is empty.", "Say what you want to know.")
    if "\0" in text:
        raise OracleError("prompt_not_text", "The prompt is not UTF-8 text.", "Save it as UTF-8.")
    return text.lstrip("\n").rstrip()
