"""Running the project's tests after an apply, and wording a failure for the model.

The command is kept in the user's state folder, where no repository and no answer can put one.
"""

import os
import signal
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path
from types import TracebackType
from typing import Self

from oracle_tui.answers.checks import secrets_on
from oracle_tui.answers.placing.text_file import TextFile
from oracle_tui.answers.sent_versions import SentVersions
from oracle_tui.files import private_dir, private_opener, write_atomically
from oracle_tui.locations import project_state_dir, prompt_text
from oracle_tui.pack.secret_check.redaction import redact
from oracle_tui.temporary import temporary_folder
from oracle_tui.text import fenced, printable

LARGEST_LOG = 256 * 1024 * 1024
"""A run that prints more is taken to be in an endless loop, and is stopped."""
BYTES_READ = 1024 * 1024
START_SENT, END_SENT = 4_000, 20_000
"""How many characters of each end of the output a follow-up gets."""
SECONDS_TO_END = 2


def saved_command(project: Path) -> str:
    with suppress(FileNotFoundError):
        return os.fsdecode(_command_file(project).read_bytes())
    return ""


def save_command(project: Path, command: str) -> None:
    private_dir(_command_file(project).parent)
    write_atomically(_command_file(project), os.fsencode(command))


def _command_file(project: Path) -> Path:
    return project_state_dir(project) / "test-command"


class CommandRun:
    """One run, in the project's folder. Leaving the `with` ends it and deletes its log."""

    def __init__(self, project: Path, command: str) -> None:
        self._project, self.command = project, command
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            self.log = cleanup.enter_context(temporary_folder()) / "output.log"
            with open(self.log, "ab", opener=private_opener) as log:
                self._process = subprocess.Popen(
                    self.command,
                    shell=True,
                    cwd=self._project,
                    env=os.environ | {"PYTHONUNBUFFERED": "1"},
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
            cleanup.callback(self.stop)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self._cleanup.close()

    def wait(self, seconds: float) -> int | None:
        """Its exit status, or nothing if it still runs after so long."""
        if self.log.stat().st_size > LARGEST_LOG:
            self.stop()
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(seconds)
        return None

    def stop(self) -> None:
        """End it with all that it started, unless it has ended by itself."""
        if self._process.poll() is None:
            os.killpg(self._process.pid, signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(SECONDS_TO_END)
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def failure_report(self, sent: SentVersions, applied: str) -> str:
        """The command and both ends of its output, without secrets. `applied` lists the files."""
        with self.log.open("rb") as log:
            content = log.read(BYTES_READ)
            log.seek(max(log.tell(), self.log.stat().st_size - BYTES_READ))
            content += log.read(BYTES_READ)
        text = printable(f"$ {self.command}\n{content.decode(errors='replace')}").rstrip()
        # A failed assertion prints a value with nothing around it that would give it away.
        for secret in self._secrets_in(sent):
            text = text.replace(secret, "[REDACTED:secret]")
        text, _ = redact(text, "(test output)")
        if len(text) > START_SENT + END_SENT:
            text = f"{text[:START_SENT]}\n[… the middle is left out …]\n{text[-END_SENT:]}"
        return prompt_text(
            "job/test-failure",
            applied=applied or "none",
            status=str(self._process.returncode),
            output=fenced(text, "text"),
        )

    def _secrets_in(self, sent: SentVersions) -> list[str]:
        """The values that were kept from the model, longest first."""
        values: set[str] = set()
        for path in filter(sent.was_redacted, sent.paths):
            with suppress(OSError):
                file = TextFile((self._project / path).read_bytes(), path, is_redacted=True)
                values.update(
                    s.strip() for n in range(len(file.lines)) for s in secrets_on(file, n)
                )
        return sorted(filter(None, values), key=len, reverse=True)
