"""Text that was typed in the window, kept outside the repo until it is sent or saved."""

from concurrent.futures import Future, ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path

from oracle_tui import locations
from oracle_tui.files import private_dir, write_atomically

# One thread keeps the writes in order, and Python finishes them before it exits.
_writer = ThreadPoolExecutor(max_workers=1)


class Draft:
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

    def flush(self) -> None:
        """Wait for the last save, and raise its error if it failed."""
        if self._waiting:
            self._waiting.result()

    def _read(self) -> str:
        if not self.path.exists():
            return ""
        return self.path.read_text(encoding="utf-8-sig", errors="replace")

    def _write(self, text: str) -> None:
        if text:
            private_dir(self.path.parent)
            write_atomically(self.path, text)
        else:
            self.path.unlink(missing_ok=True)


def question_draft(project: Path, purpose: str) -> Draft:
    name = sha256(f"{project}\0{purpose}".encode(errors="replace")).hexdigest()[:16]
    return Draft(locations.state_dir() / "drafts" / f"{name}.md")
