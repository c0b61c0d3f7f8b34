"""The files of one job."""

from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from oracle_tui.errors import OracleError
from oracle_tui.files import private_opener
from oracle_tui.jobs.job import Job
from oracle_tui.locations import prompt_text
from oracle_tui.pack.manifest import Manifest
from oracle_tui.providers.contract import Artifact
from oracle_tui.text import decoded, now, printable

JOB_FILE = "job.json"
PROMPT = "prompt.md"
RESPONSE = "response.md"
ARTIFACTS = "artifacts"
ARTIFACT_LIST = "artifacts.json"
LOG = "logs/worker.log"

T = TypeVar("T")


class Progress(msgspec.Struct, frozen=True):
    """What the model of a running job is doing, and its answer so far."""

    status: str
    text: str


class JobFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    @property
    def job_file(self) -> Path:
        return self.path / JOB_FILE

    @property
    def prompt(self) -> Path:
        return self.path / PROMPT

    @property
    def response(self) -> Path:
        return self.path / RESPONSE

    @property
    def manifest(self) -> Path:
        return self.path / "pack.json"

    @property
    def uncommitted(self) -> Path:
        return self.path / "uncommitted.zip"

    @property
    def artifacts(self) -> Path:
        return self.path / ARTIFACTS

    @property
    def artifact_list(self) -> Path:
        return self.path / ARTIFACT_LIST

    @property
    def log(self) -> Path:
        return self.path / LOG

    @property
    def exported(self) -> Path:
        """Present once the user has taken the job out to send it by hand."""
        return self.path / ".exported"

    @property
    def test_failure(self) -> Path:
        """What `apply --test` leaves for the next follow-up."""
        return self.path / "test-failure.md"

    @property
    def leads_council(self) -> Path:
        """Present once other jobs have joined this one's group."""
        return self.path / ".leads-council"

    @property
    def attachments(self) -> Path:
        return self.path / "attachments"

    @property
    def progress(self) -> Path:
        """Replaced a few times a second while an answer arrives. Its changes are not announced."""
        return self.path / "progress.json"

    def pack(self, job: Job) -> Path | None:
        return self.path / Path(job.pack.name).name if job.pack else None

    def uploads(self, job: Job) -> list[Path]:
        """Every file to send, the pack first. They are deleted when the job completes."""
        attached = (self.attachments / Path(file.name).name for file in job.attachments)
        return [*filter(None, [self.pack(job)]), *attached]

    def write_progress(self, progress: Progress) -> None:
        """Readers see all of it or none. It is not synced, since nothing depends on it."""
        draft = self.progress.with_name(".progress.tmp")
        with suppress(OSError, UnicodeError):
            with open(draft, "wb", opener=private_opener) as file:
                file.write(msgspec.json.encode(progress))
            draft.replace(self.progress)

    def read_progress(self) -> Progress | None:
        with suppress(OSError, OracleError):
            return _read_json(self.progress, Progress)
        return None

    def write_log(self, line: str) -> None:
        """A full disk costs the line, never the job."""
        with suppress(OSError), open(self.log, "a", encoding="utf-8", opener=private_opener) as log:
            log.write(f"{now().astimezone():%H:%M:%S}  {printable(line)}\n")

    def read_prompt(self) -> str:
        return _read_text(self.prompt)

    def compose_message(self, job: Job, *, with_uploads: bool = True) -> str:
        """The text that goes to the provider: the question, then how to use its files."""
        notes = []
        if with_uploads and job.is_on_site:  # Any other provider gets the files inside the message.
            if job.pack:
                note = "job/markdown" if job.pack.name.endswith(".md") else "job/archive"
                notes.append(prompt_text(note, name=job.pack.name))
            if names := ", ".join(file.name for file in job.attachments):
                notes.append(prompt_text("job/attachments", names=names))
        notes.append(prompt_text("job/answer-style"))
        return f"{self.read_prompt()}\n\n{' '.join(notes)}"

    def read_response(self) -> str:
        return _read_text(self.response)

    def read_test_failure(self) -> str:
        return _read_text(self.test_failure) if self.test_failure.exists() else ""

    def read_manifest(self) -> Manifest:
        return _read_json(self.manifest, Manifest)

    def read_artifacts(self) -> list[Artifact]:
        return _read_json(self.artifact_list, list[Artifact])


def damaged(path: Path, cause: Exception) -> OracleError:
    return OracleError(
        "job_unreadable",
        f"{path} cannot be read: {cause}.",
        "It was left as it is; any answer is in response.md beside it.",
    )


def _read_json(path: Path, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except msgspec.DecodeError as error:
        raise damaged(path, error) from error


def _read_text(path: Path) -> str:
    return decoded(path.read_bytes())
