"""Reads and writes the files in a project's `.ouroboros/` folder."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from oracle_tui import locations
from oracle_tui.errors import OracleError
from oracle_tui.files import locked, new_file_mode, sync, write_atomically
from oracle_tui.line_endings import in_style_of
from oracle_tui.text import normalized, size

GOAL = "goal.md"
WORK = "work.md"
CONFIG = "config.json"
ARTIFACTS = "artifacts"
ARTIFACT_INDEX = "artifacts/index.md"
ARCHIVE = "archive"
PROPOSALS = "proposals"
MEMORY = "memory"
PROJECT_MEMORY = "memory/PROJECT.md"
MEMORY_BACKUP = "memory/PROJECT.backup.md"
MEMORY_CHANGES = "memory/PROJECT.changes.md"
BRAND_SPEC = "memory/brand-spec.md"
DISCOVERIES = "memory/discoveries.md"

LARGEST_FILE = 8 * 1024 * 1024
WRITE_ATTEMPTS = 50


class Workbench:
    """Text comes out with LF and no BOM, and goes back in the style that the file had."""

    def __init__(self, project: Path) -> None:
        self.project = project.resolve()
        self.root = self.project / ".ouroboros"

    @property
    def state_dir(self) -> Path:
        """What belongs to this user and machine, not the repo: subagent runs and drafts."""
        from hashlib import sha256

        name = sha256(os.fsencode(self.project)).hexdigest()[:16]
        return locations.state_dir() / "workbench" / name

    def path(self, name: str) -> Path:
        """Where `name` really is. A repo is untrusted, and so are the links that it holds."""
        given = self.root / name
        real = Path(os.path.realpath(given))
        if real != given and not self._is_link_allowed(given, real):
            raise OracleError(
                "workbench_link_refused",
                f"{display_path(name)} leads to {real}. A link there may only lead to a folder "
                "or a Markdown file inside the project, and not to PROJECT.md.",
                "Replace the link with a real file or folder.",
            )
        return real

    def read(self, name: str) -> str:
        """The file's text; empty when there is no such file."""
        return normalized(self.read_as_saved(name))

    def read_as_saved(self, name: str) -> str:
        path = self.path(name)
        if not path.exists():
            return ""
        if not path.is_file() or path.stat().st_size > LARGEST_FILE:
            raise _unreadable(name, f"a file of at most {size(LARGEST_FILE)}", "Move or trim it.")
        try:
            return path.read_bytes().decode()
        except UnicodeDecodeError as error:
            raise _unreadable(name, "UTF-8 text", "Save it as UTF-8.") from error

    def require_writable(self, name: str) -> None:
        """Replacing a file would succeed even where its owner has made it read-only."""
        if (path := self.path(name)).exists() and not path.stat().st_mode & stat.S_IWUSR:
            raise OracleError(
                "workbench_file_read_only",
                f"{display_path(name)} is read-only.",
                "Make it writable.",
            )

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Lock out other sessions and windows. Every write happens inside this."""
        root = self.path("")
        root.mkdir(exist_ok=True)
        with locked(root):
            self.update(".gitignore", _ignoring_private_files)
            yield

    def update(self, name: str, change: Callable[[str], str], *, new_mode: int = 0o666) -> None:
        """Apply `change` to the file's text. Editors take no lock, so it may be applied again."""
        for _ in range(WRITE_ATTEMPTS):
            before = self.read_as_saved(name)
            after = in_style_of(before, change(normalized(before)))
            if after == before or self._store(name, before, after, new_mode):
                return
        raise OracleError("workbench_busy", f"{display_path(name)} keeps changing.", "Try again.")

    def write(self, name: str, text: str, *, new_mode: int = 0o666) -> None:
        self.update(name, lambda _: text, new_mode=new_mode)

    def _store(self, name: str, before: str, after: str, new_mode: int) -> bool:
        """False if the file no longer holds `before`, and so was left alone."""
        self.require_writable(name)
        path, content = self.path(name), after.encode(errors="replace")
        if len(content) > LARGEST_FILE:
            raise OracleError(
                "workbench_file_too_large",
                f"{display_path(name)} would grow past {size(LARGEST_FILE)}.",
                "Move old entries out of it.",
            )
        if before and after.startswith(before):
            _append(path, content[len(before.encode()) :])
            return True
        path.parent.mkdir(parents=True, exist_ok=True)
        # The slow part, reaching the disk, comes before the last look at the file.
        staged = path.with_name(f".{path.name}.next")
        write_atomically(
            staged, content, path.stat().st_mode if path.exists() else new_file_mode(new_mode)
        )
        try:
            if self.read_as_saved(name) != before:
                return False
            staged.replace(path)
        finally:
            staged.unlink(missing_ok=True)
        sync(path.parent)
        return True

    def _is_link_allowed(self, given: Path, real: Path) -> bool:
        if not real.is_relative_to(self.project):
            return False
        if ".git" in (part.lower() for part in real.relative_to(self.project).parts):
            return False
        memory = self.root / PROJECT_MEMORY
        if given != memory and str(real) == os.path.realpath(memory):
            return False  # Writing there would get around the approval.
        return not given.is_symlink() or real.is_dir() or real.suffix == given.suffix == ".md"


def display_path(name: str) -> str:
    """A file's path from the project's root."""
    return f".ouroboros/{name}"


def _append(path: Path, content: bytes) -> None:
    with path.open("ab") as file:
        file.write(content)
    sync(path)


def _ignoring_private_files(rules: str) -> str:
    missing = [rule for rule in (CONFIG, f"{PROPOSALS}/") if rule not in rules.split("\n")]
    return "\n".join([*rules.splitlines(), *missing, ""]) if missing else rules


def _unreadable(name: str, wanted: str, next_step: str) -> OracleError:
    return OracleError(
        "workbench_file_invalid", f"{display_path(name)} is not {wanted}.", next_step
    )
