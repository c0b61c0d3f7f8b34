"""The files of one job."""

from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from oracle_tui.errors import OracleError
from oracle_tui.files import private_opener
from oracle_tui.jobs.record import Job
from oracle_tui.pack.manifest import Manifest
from oracle_tui.providers.contract import Artifact
from oracle_tui.text import now, printable

RECORD = "job.json"
PROMPT = "prompt.md"
RESPONSE = "response.md"
ARTIFACTS = "artifacts"
ARTIFACT_LIST = "artifacts.json"
LOG = "logs/worker.log"

T = TypeVar("T")


class JobFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    @property
    def record(self) -> Path:
        return self.path / RECORD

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

    def archive(self, job: Job) -> Path:
        return self.path / Path(job.pack.name).name

    def write_log(self, line: str) -> None:
        """A full disk costs the line, never the job."""
        with suppress(OSError), open(self.log, "a", encoding="utf-8", opener=private_opener) as log:
            log.write(f"{now().astimezone():%H:%M:%S}  {printable(line)}\n")

    def read_prompt(self) -> str:
        return _read_text(self.prompt)

    def read_response(self) -> str:
        return _read_text(self.response)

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
    return path.read_bytes().decode(errors="replace")
