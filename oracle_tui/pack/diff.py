"""`.oracle/changes.diff`.

Both sides of each change are redacted whole and then compared in a scratch repository. Redacting
a finished diff would miss a key whose first line is outside the hunk.
"""

import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from hashlib import sha256
from itertools import chain
from typing import IO

from oracle_tui.pack.earlier_scans import EarlierScans
from oracle_tui.pack.formats import LINK
from oracle_tui.pack.git import Git, scratch_repository
from oracle_tui.pack.history import Blob
from oracle_tui.pack.manifest import DIFF, Redaction
from oracle_tui.pack.plan import Plan
from oracle_tui.pack.reading import CHUNK, opened
from oracle_tui.pack.scope import lineage
from oracle_tui.pack.secret_check.redaction import MARKER, redact_bytes
from oracle_tui.providers.catalog import MIB

LARGEST_COMPARED = 8 * MIB
NEW_FILES_SHOWN = 32 * MIB
"""New files are in the pack already, so their copies in the diff must not fill it."""


def write_diff(
    plan: Plan,
    output: IO[bytes],
    advance: Callable[[int], None],
    earlier: EarlierScans | None = None,
) -> list[Redaction]:
    if not plan.changes:
        return []
    with scratch_repository() as git, ExitStack() as stack:
        sides = _Sides(plan, stack, advance, earlier)
        importer = stack.enter_context(
            git.start("fast-import", "--quiet", "--depth=0", stdout=subprocess.DEVNULL)
        )
        assert importer.stdin
        with suppress(BrokenPipeError):  # `finish` says why.
            importer.stdin.writelines(sides.as_two_commits())
        git.finish(importer)
        git.finish(git.start("diff-tree", "-p", "-M", "before", "after", stdout=output))
    return _markers(output) if sides.has_secrets else []


class _Sides:
    """The changed files as they were at the base commit, and as they are on disk."""

    def __init__(
        self,
        plan: Plan,
        stack: ExitStack,
        advance: Callable[[int], None],
        earlier: EarlierScans | None,
    ) -> None:
        self._earlier = earlier
        self._plan = plan
        self._stack = stack
        self._advance = advance
        self._readers: dict[str, subprocess.Popen[bytes]] = {}
        self._uses_crlf: set[str] = set()
        self.has_secrets = False

    def as_two_commits(self) -> Iterator[bytes]:
        """The input of `git fast-import`. `_after` goes first, to learn which files use CRLF."""
        return chain([_commit("after")], self._after(), [_commit("before")], self._before())

    def _after(self) -> Iterator[bytes]:
        files = {file.path: file for file in self._plan.files}
        room = NEW_FILES_SHOWN
        for change in self._plan.changes:
            if not (file := files.get(change.path)):
                continue
            limit = LARGEST_COMPARED if change.before else min(room, LARGEST_COMPARED)
            with opened(self._plan, file) as (mode, chunks):
                content = self._comparable(chunks, file.path, limit)
            if not change.before:
                room -= len(content)
            if b"\r\n" in content:
                self._uses_crlf.add(file.path)
            self._advance(file.bytes)
            yield _file("120000" if mode == LINK else f"{mode:o}", file.path, content)

    def _before(self) -> Iterator[bytes]:
        for change in self._plan.changes:
            if change.before:
                content = self._comparable(self._stored(change.path, change.before), change.path)
                if change.path in self._uses_crlf and self._is_converted(change.path):
                    content = content.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
                self._advance(0)
                yield _file(change.before.mode, change.path, content)

    def _comparable(
        self, chunks: Iterator[bytes], path: str, limit: int = LARGEST_COMPARED
    ) -> bytes:
        """Redacted text. A binary or huge file becomes a stand-in that only says if it differs."""
        content = b""
        for chunk in chunks:
            content += chunk
            if len(content) > limit or b"\0" in content:
                digest = sha256()
                for piece in chain([content], chunks):
                    digest.update(piece)
                return b"\0" + digest.digest()
        content, found = redact_bytes(content, path, self._earlier)
        self.has_secrets |= bool(found)
        return content

    def _repository(self, path: str) -> tuple[str, Git]:
        prefixes = (f"{folder}/" for folder in lineage(path.rpartition("/")[0]))
        prefix = next((prefix for prefix in prefixes if prefix in self._plan.repositories), "")
        return prefix, self._plan.repositories[prefix]

    def _stored(self, path: str, blob: Blob) -> Iterator[bytes]:
        prefix, git = self._repository(path)
        if prefix not in self._readers:
            started = git.start("cat-file", "--batch=%(objectsize)", stdout=subprocess.PIPE)
            self._readers[prefix] = self._stack.enter_context(started)
        reader = self._readers[prefix]
        assert reader.stdin and reader.stdout
        reader.stdin.write(f"{blob.id}\n".encode())
        reader.stdin.flush()
        size = reader.stdout.readline().strip()
        if not size.isdigit():  # A partial clone lacks it, and packing fetches nothing.
            self._readers.pop(prefix).communicate()  # Some versions of git exit over that.
            yield b"\0"
            return
        for remaining in range(int(size), 0, -CHUNK):
            yield reader.stdout.read(min(remaining, CHUNK))
        reader.stdout.readline()

    def _is_converted(self, path: str) -> bool:
        """Whether git changes this file's line endings, so that only the disk has CRLF."""
        prefix, git = self._repository(path)
        name = ("--", path.removeprefix(prefix))
        return git.text("hash-object", *name) != git.text("hash-object", "--no-filters", *name)


def _commit(branch: str) -> bytes:
    return f"commit refs/heads/{branch}\ncommitter <> 0 +0000\ndata 0\n".encode()


def _file(mode: str, path: str, content: bytes) -> bytes:
    quoted = path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return os.fsencode(f'M {mode} inline "{quoted}"\ndata {len(content)}\n') + content + b"\n"


def _markers(diff: IO[bytes]) -> list[Redaction]:
    diff.seek(0)
    found = []
    previous: list[str] = []
    for number, line in enumerate(diff, 1):
        kinds = MARKER.findall(line.decode(errors="replace"))
        continues_key = kinds == previous == ["private-key"]
        if not continues_key:
            found += [Redaction(DIFF, number, kind) for kind in kinds]
        previous = kinds
    return found
