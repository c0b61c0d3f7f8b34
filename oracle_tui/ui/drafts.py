"""Text that was typed in the window, kept outside the repo until it is sent or saved."""

from concurrent.futures import Future, ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

import msgspec

from oracle_tui import locations
from oracle_tui.files import private_dir, write_atomically
from oracle_tui.text import ENCODING
from oracle_tui.workbench.folder import Workbench

# One thread keeps the writes in order, and Python finishes them before it exits.
_writer = ThreadPoolExecutor(max_workers=1)

Value = TypeVar("Value")


class DraftFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._waiting: Future[None] | None = None

    def read(self) -> str:
        return _writer.submit(self._read).result()

    def save(self, text: str) -> None:
        """Returns at once. An empty text deletes the draft."""
        if self._waiting:
            self._waiting.cancel()
        self._waiting = _writer.submit(self._write, text)

    def read_as(self, kind: type[Value]) -> Value | None:
        try:
            return msgspec.json.decode(self.read(), type=kind)
        except msgspec.DecodeError:
            return None

    def save_as_json(self, value: object) -> None:
        """None deletes the draft."""
        self.save("" if value is None else msgspec.json.encode(value).decode())

    def flush(self) -> None:
        """Wait for the last save, and raise its error if it failed."""
        if self._waiting:
            self._waiting.result()

    def _read(self) -> str:
        if not self.path.exists():
            return ""
        return self.path.read_text(encoding=ENCODING, errors="replace")

    def _write(self, text: str) -> None:
        if text:
            private_dir(self.path.parent)
            write_atomically(self.path, text)
        else:
            self.path.unlink(missing_ok=True)


class UnsavedEdit(msgspec.Struct):
    base: str
    """The file as it was when the edit began."""
    text: str
    version: int = 1


def edit_draft(bench: Workbench, name: str) -> DraftFile:
    """Holds an `UnsavedEdit` of a workbench file."""
    return DraftFile(bench.state_dir / "drafts" / f"{name.replace('/', '%')}.json")


def question_draft(project: Path, purpose: str) -> DraftFile:
    name = sha256(f"{project}\0{purpose}".encode(errors="replace")).hexdigest()[:16]
    return DraftFile(locations.state_dir() / "drafts" / f"{name}.md")
