"""Text typed in the window and not yet saved, kept outside the repo."""

from pathlib import Path

import msgspec

from oracle_tui.files import private_dir, write_atomically
from oracle_tui.workbench.folder import Workbench


class Draft(msgspec.Struct):
    base: str
    """The file as it was when the edit began."""
    text: str
    version: int = 1


def read_draft(bench: Workbench, name: str) -> Draft | None:
    try:
        return msgspec.json.decode(_path(bench, name).read_bytes(), type=Draft)
    except (FileNotFoundError, msgspec.DecodeError):
        return None


def keep_draft(bench: Workbench, name: str, draft: Draft) -> None:
    """Remember `draft`; one that changes nothing is forgotten."""
    path = _path(bench, name)
    if draft.text == draft.base:
        path.unlink(missing_ok=True)
    else:
        private_dir(path.parent)
        write_atomically(path, msgspec.json.encode(draft))


def _path(bench: Workbench, name: str) -> Path:
    return bench.state_dir / "drafts" / f"{name.replace('/', '%')}.json"
