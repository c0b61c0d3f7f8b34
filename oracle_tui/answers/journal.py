"""Writing several files as one step that can be undone. Each keeps its owner and its links."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from oracle_tui.answers.overlay import Version, read_version
from oracle_tui.answers.patch import Conflict
from oracle_tui.errors import OracleError
from oracle_tui.files import locked, private_dir, write_atomically

FORMAT_VERSION = 1
Versions = Mapping[str, Version | None]


class JournalEntry(Struct, frozen=True, rename="camel"):
    pieces: list[str]
    before: dict[str, Version | None]
    after: dict[str, Version | None]
    new_folders: list[str]


class _Record(Struct, rename="camel"):
    format_version: int
    steps: list[JournalEntry]


class Journal:
    def __init__(self, path: Path, project: Path) -> None:
        self._path = path
        self._project = project

    def steps(self) -> list[JournalEntry]:
        if not self._path.exists():
            return []
        with suppress(msgspec.DecodeError):
            record = msgspec.json.decode(self._path.read_bytes(), type=_Record)
            if record.format_version == FORMAT_VERSION:
                return record.steps
        raise OracleError(
            "job_unreadable",
            f"{self._path} is damaged, or from a newer release.",
            "Upgrade oracle-tui, or delete that file to give up undoing.",
        )

    def paths(self) -> list[str]:
        """Those that its steps wrote."""
        return sorted({path for step in self.steps() for path in step.after})

    def written_at(self) -> float:
        """When it last changed; 0 if there is nothing to undo."""
        return self._path.stat().st_mtime if self.steps() else 0

    def applied_pieces(self) -> set[str]:
        """The pieces of the latest steps, as far back as their files are untouched."""
        pieces: set[str] = set()
        undone: dict[str, Version | None] = {}  # The files as they would be without those steps.
        for step in reversed(self.steps()):
            for path, version in step.after.items():
                is_undone = path in undone
                if (
                    not _are_same(undone[path], version)
                    if is_undone
                    else self._differs(path, version)
                ):
                    return pieces
            pieces.update(step.pieces)
            undone |= step.before
        return pieces

    def apply(self, pieces: list[str], before: Versions, after: Versions) -> None:
        """Write all of `after` or none of it. The record comes first, so a crash can be undone."""
        with locked(self._project):
            if stale := [path for path in after if self._differs(path, before[path])]:
                raise OracleError(
                    "patch_conflict",
                    f"{', '.join(stale)} changed just now, so nothing was applied.",
                    "Try again.",
                )
            folders = {folder for path in after for folder in Path(path).parents}
            missing = sorted(str(f) for f in folders if not (self._project / f).exists())
            step = JournalEntry(
                pieces, {path: before[path] for path in after}, dict(after), missing
            )
            steps = self.steps()
            self._save([*steps, step])
            try:
                self._write(step.after)
            except BaseException:
                self._restore(step)
                self._save(steps)
                raise

    def undo(self) -> list[str]:
        """Take back the latest step, and give its paths."""
        with locked(self._project):
            if not (steps := self.steps()):
                raise OracleError(
                    "nothing_to_undo",
                    "Nothing from this answer is applied.",
                    "Nothing was changed.",
                )
            step = steps.pop()
            edited = [
                path
                for path in step.after
                if self._differs(path, step.after[path]) and self._differs(path, step.before[path])
            ]
            if edited:
                raise OracleError(
                    "undo_conflict",
                    f"Undoing would lose later edits to {', '.join(edited)}. Nothing was changed.",
                    "Take those edits back first, or revert the patch by hand.",
                    paths=edited,
                )
            self._restore(step)
            self._save(steps)
            return list(step.before)

    def _restore(self, step: JournalEntry) -> None:
        self._write(step.before)
        for folder in reversed(step.new_folders):
            with suppress(OSError):  # The user has put something else in it.
                (self._project / folder).rmdir()

    def _write(self, versions: Versions) -> None:
        # Deletions come last, so that a renamed file always exists under one of its names.
        for path, version in sorted(versions.items(), key=lambda item: item[1] is None):
            target = self._project / path
            if not version:
                if target.is_file():
                    target.unlink()
            elif self._differs(path, version):
                _write_file(target, version)

    def _differs(self, path: str, version: Version | None) -> bool:
        try:
            return not _are_same(read_version(self._project, path), version)
        except Conflict:
            return True

    def _save(self, steps: list[JournalEntry]) -> None:
        private_dir(self._path.parent)
        write_atomically(self._path, msgspec.json.encode(_Record(FORMAT_VERSION, steps)))


def _are_same(one: Version | None, other: Version | None) -> bool:
    return (one and (one.content, one.mode)) == (other and (other.content, other.mode))


def _write_file(target: Path, version: Version) -> None:
    """Renaming a draft over it is safest, but gives the file to us and parts it from its links."""
    _make_folder(target.parent)
    status = target.stat() if target.exists() else None
    if status and (status.st_nlink > 1 or os.geteuid() not in (0, status.st_uid)):
        with target.open("r+b") as file:
            file.write(version.content)
            file.truncate()
            file.flush()
            os.fsync(file.fileno())
        if status.st_mode & 0o7777 != version.mode:
            target.chmod(version.mode)
    else:
        write_atomically(target, version.content, version.mode)
        _give(target, (status.st_uid, status.st_gid) if status else version.owner)
        target.chmod(version.mode)  # A change of owner clears the set-id bits.


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir()
        _give(folder, None)


def _give(path: Path, owner: tuple[int, int] | None) -> None:
    """What root creates in someone's project is theirs."""
    if not owner and os.geteuid() == 0:
        folder = path.parent.stat()
        owner = folder.st_uid, folder.st_gid
    if owner:
        with suppress(OSError):  # Only root may give a file away, and some disks have no owners.
            os.chown(path, *owner)
