"""The project's files as the model saw them."""

import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from oracle_tui.errors import OracleError
from oracle_tui.pack.git import repository
from oracle_tui.pack.manifest import PackedFile
from oracle_tui.project import find_project

COMMITS_SEARCHED = 50


class SentPack(NamedTuple):
    """One job's pack."""

    files: Iterable[PackedFile]
    kept: Path
    """Its zip of the files that git lacks, which may be missing. Its comment is the commit."""
    redacted: Collection[str] = ()


class SentVersions:
    def __init__(
        self, project: Path, sendings: Iterable[SentPack] = (), written: Collection[str] = ()
    ) -> None:
        """`sendings` are a conversation's, oldest first. Its earlier answers wrote `written`."""
        self._project, self._written = project, written
        self._files = {file.path: (file, sent) for sent in sendings for file in sent.files}
        self._contents: dict[str, bytes | None] = {}
        self.paths = self._files.keys()

    def was_unseen(self, path: str) -> bool:
        """Whether the model was sent files, but does not know this one."""
        return bool(self.paths) and path not in self.paths and path not in self._written

    def was_redacted(self, path: str) -> bool:
        return path in self.paths and path in self._files[path][1].redacted

    def is_unchanged(self, path: str, content: bytes) -> bool:
        return path in self.paths and self._files[path][0].sha256 == sha256(content).hexdigest()

    def content(self, path: str) -> bytes | None:
        """Nothing if the file was not sent, or that version is not to be found."""
        if path in self.paths and path not in self._contents:
            self._contents[path] = self._find(path)
        return self._contents.get(path)

    def _find(self, path: str) -> bytes | None:
        commit = ""
        with (
            suppress(OSError, KeyError, BadZipFile, zlib.error),
            ZipFile(self._files[path][1].kept) as kept,
        ):
            commit = kept.comment.decode(errors="replace")
            return kept.read(path)
        for blob in _committed_versions(self._project / path, commit):
            # With `autocrlf`, git checks a file out with other line ends.
            for content in (blob, blob.replace(b"\n", b"\r\n")):
                if self.is_unchanged(path, content):
                    return content
        return None


def _committed_versions(file: Path, likeliest: str) -> Iterator[bytes]:
    """Then the newest first. The reflog still has a commit after an amend, a rebase or a switch."""
    top = find_project(file.parent)  # It may be in a submodule.
    if not (top / ".git").exists():
        return
    name = file.relative_to(top)
    with suppress(OracleError):
        git = repository(top)
        with suppress(OracleError):
            if likeliest.isalnum():
                yield git.output("cat-file", "blob", f"{likeliest}:{name}")
        recent = ("--format=%H", f"--max-count={COMMITS_SEARCHED}", "--reflog", "HEAD")
        for commit in git.fields("log", *recent, "--", f":(literal){name}"):
            with suppress(OracleError):  # This commit deleted it.
                yield git.output("cat-file", "blob", f"{commit}:{name}")
