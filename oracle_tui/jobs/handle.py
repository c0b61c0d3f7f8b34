"""The worker's handle on one job: every change is on disk before it counts."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from oracle_tui.config import Config
from oracle_tui.config_files import load_config
from oracle_tui.errors import OracleError
from oracle_tui.files import locked, remove_drafts, sync, write_atomically
from oracle_tui.jobs.folder import Progress
from oracle_tui.jobs.job import Job, ModelReport, Need, Status
from oracle_tui.jobs.store import JobStore
from oracle_tui.providers.catalog import Selection
from oracle_tui.providers.contract import Answer, Artifact, Delivery, Paused, Step
from oracle_tui.text import count, size

STEPS: dict[str, str] = {
    "launching_browser": "Opening the browser",
    "verifying_auth": "Checking the sign-in",
    "configuring_model": "Choosing the model",
    "uploading_archive": "Uploading the pack",
    "awaiting_response": "Waiting for the answer",
    "extracting_response": "Reading the answer",
    "downloading_artifacts": "Saving its files",
}

PROGRESS_SECONDS = 0.25
PROGRESS_CHARACTERS_A_SECOND = 400_000  # A long text is written less often.

# Any other error says by itself what went wrong.
GENERAL_ERRORS = ("unexpected_error", "system_error", "disk_full", "provider_unreachable")


class StoredJobHandle:
    """Providers know this as `JobHandle`."""

    def __init__(self, store: JobStore, job: Job) -> None:
        self.store = store
        self.job = job
        self.files = store.folder(job.id)
        self.config = Config()
        self._progress: Progress | None = None
        self._next_progress: asyncio.TimerHandle | None = None

    @property
    def id(self) -> str:
        return self.job.id

    @property
    def folder(self) -> Path:
        return self.files.path

    @property
    def project(self) -> Path:
        return self.job.project

    @property
    def selection(self) -> Selection:
        return self.job.selection

    @property
    def message(self) -> str:
        return self.files.compose_message(self.job)

    @property
    def pack(self) -> Path | None:
        return self.files.pack(self.job)

    @property
    def uploads(self) -> list[Path]:
        return self.files.uploads(self.job)

    @property
    def delivery(self) -> Delivery:
        return self.job.delivery

    def load_config_for_collecting(self) -> None:
        """With nothing left to upload, a broken file in the project must not cost the answer."""
        try:
            self.config = load_config(self.project)
        except (OracleError, OSError):
            self.config = load_config()

    def earlier_turns(self) -> list[tuple[str, str]]:
        return self.store.turns(self.project, self.job.thread_id)

    def log(self, line: str) -> None:
        self.store.log(self.id, line)

    def enter(self, step: Step) -> None:
        if step != self.job.phase:
            self.move("waiting", STEPS[step], phase=step)

    def show_progress(self, status: str, text: str) -> None:
        self._progress = Progress(status, text)
        if not self._next_progress:
            self._write_progress(None)

    def _write_progress(self, written: Progress | None) -> None:
        """Write what is new, then rest. Whatever comes meanwhile is written after the rest."""
        self._next_progress = None
        if (progress := self._progress) and progress != written:
            self.files.write_progress(progress)
            rest = max(PROGRESS_SECONDS, len(progress.text) / PROGRESS_CHARACTERS_A_SECOND)
            loop = asyncio.get_running_loop()
            self._next_progress = loop.call_later(rest, self._write_progress, progress)

    def pause_if_exported(self) -> None:
        if self.files.exported.exists():
            raise Paused(
                "unsure_if_sent",
                f"You exported this job, so you may have sent it yourself. Give it the result with "
                f"`oracle-tui finish {self.job.short_id}`, or have it sent with "
                f"`oracle-tui retry {self.job.short_id}`.",
            )

    def record(self, delivery: Delivery) -> None:
        self.save(self.job.delivered(delivery))
        sync(self.files.job_file, past_drive_cache=True)

    def keep(self, answer: Answer) -> None:
        text = answer.markdown.encode(errors="replace")
        write_atomically(self.files.response, text)
        named, warnings = self.job.named_effort, answer.warnings
        is_other_effort = answer.verified and named and answer.effort not in (None, named)
        if is_other_effort:
            warnings += (
                f"You asked for {named} effort, but the site used {answer.effort} effort.",
            )
        model = ModelReport(
            requested=self.selection.requested,
            observed=answer.observed_model,
            effort=answer.effort,
            verified=answer.verified and not is_other_effort,
        )
        self.save(
            self.job.changed(
                source=answer.source,
                model=model,
                warnings=warnings,
                asks_back=answer.asks_back,
                cost_usd=answer.cost_usd,
            )
        )
        self.log(f"Saved the answer, {size(len(text))} (source: {answer.source})")

    def warn(self, warning: str) -> None:
        self.save(self.job.changed(warnings=(*self.job.warnings, warning)))
        self.log(warning)

    def pause(self, pause: Paused) -> None:
        need = Need(reason=pause.reason, message=pause.message, wake_at=pause.wake_at)
        self.move("paused", f"Paused: {pause.message}", needs=need)

    def fail(self, error: OracleError) -> None:
        step = STEPS.get(self.job.phase) if error.code in GENERAL_ERRORS else None
        text = f"{step} failed: {error}" if step else str(error)
        self.move("failed", text, error=text, error_code=error.code)

    def complete(self, artifacts: list[Artifact]) -> None:
        saved = tuple(artifact.file_name for artifact in artifacts if artifact.file_name)
        missing = len(artifacts) - len(saved)
        if artifacts:
            write_atomically(self.files.artifact_list, msgspec.json.encode(artifacts))
        self.move(
            "complete",
            f"Complete, but {count(missing, 'file')} could not be saved" if missing else "Complete",
            phase="complete_with_artifact_errors" if missing else "",
            artifact_names=saved,
            artifact_failure_count=missing,
        )

    def move(self, status: Status, message: str, **changes: Any) -> None:
        job = self.job.moved(status, message, **changes)
        # Whoever sees the new status may read the log, and look for the pack, at once.
        self.log(message)
        if status != "waiting":
            self._progress = None
            self.files.progress.unlink(missing_ok=True)
        if job.has_ended:
            remove_drafts(self.folder)
        if status == "complete":
            for upload in self.uploads:
                upload.unlink(missing_ok=True)
        try:
            self.save(job)
        except OSError as error:
            self.log(f"That could not be recorded, and does not count: {error.strerror}")
            raise

    def save(self, job: Job) -> None:
        if self.catch_up():
            message = f"Another worker has changed job {job.short_id}."
            raise OracleError("job_state_conflict", message, "Try again.")
        self.store.save(job)
        self.job = job

    def catch_up(self) -> bool:
        """Read the job again, since two state folders can share it. True if it had changed."""
        stored = self.store.load(self.id)
        if not stored or msgspec.json.encode(stored) == msgspec.json.encode(self.job):
            return False
        self.job = stored
        self.store.announce(self.id)  # The other worker tells only its own clients.
        return True

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Keep any other worker off this job, or raise `BlockingIOError` if one is on it."""
        logs = self.files.log.parent
        logs.mkdir(mode=0o700, exist_ok=True)
        with locked(logs, wait=False):
            self.catch_up()
            yield
