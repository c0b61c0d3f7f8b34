"""The project's files as the model saw them."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from oracle_tui.errors import OracleError
from oracle_tui.pack.git import repository
from oracle_tui.pack.manifest import PackedFile
from oracle_tui.project import find_project

COMMITS_SEARCHED = 50


class SentVersions:
    def __init__(self, project: Path, files: Iterable[PackedFile], uncommitted: Path) -> None:
        """`uncommitted` is the job's zip of the files that git lacks. It may be missing."""
        self._project, self._uncommitted = project, uncommitted
        self._digests = {file.path: file.sha256 for file in files}
        self._contents: dict[str, bytes | None] = {}
        self.paths = self._digests.keys()

    def is_unchanged(self, path: str, content: bytes) -> bool:
        return self._digests.get(path) == sha256(content).hexdigest()

    def content(self, path: str) -> bytes | None:
        """Nothing if the file was not sent, or that version is not to be found."""
        if path in self.paths and path not in self._contents:
            self._contents[path] = self._from_job(path) or self._from_git(path)
        return self._contents.get(path)

    def _from_job(self, path: str) -> bytes | None:
        with (
            suppress(OSError, KeyError, BadZipFile, zlib.error),
            ZipFile(self._uncommitted) as kept,
        ):
            return kept.read(path)
        return None

    def _from_git(self, path: str) -> bytes | None:
        for blob in _committed_versions(self._project / path):
            # With `autocrlf`, git checks a file out with other line ends.
            for content in (blob, blob.replace(b"\n", b"\r\n")):
                if self.is_unchanged(path, content):
                    return content
        return None


def _committed_versions(file: Path) -> Iterator[bytes]:
    """Newest first. The reflog still has a commit after an amend, a rebase or a switch."""
    top = find_project(file.parent)  # It may be in a submodule.
    if not (top / ".git").exists():
        return
    name = file.relative_to(top)
    with suppress(OracleError):
        git = repository(top)
        recent = ("--format=%H", f"--max-count={COMMITS_SEARCHED}", "--reflog", "HEAD")
        for commit in git.fields("log", *recent, "--", f":(literal){name}"):
            with suppress(OracleError):  # This commit deleted it.
                yield git.output("cat-file", "blob", f"{commit}:{name}")
