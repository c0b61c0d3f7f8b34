"""Reading a project's files for a pack: never through a link, and with their secrets replaced."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from hashlib import sha256
from tempfile import TemporaryFile
from typing import IO

from oracle_tui.errors import OracleError
from oracle_tui.pack.earlier_scans import EarlierScans
from oracle_tui.pack.formats import EXECUTABLE, LINK, REGULAR, Add, Member
from oracle_tui.pack.manifest import PackedFile, Redaction
from oracle_tui.pack.plan import Plan
from oracle_tui.pack.screening import PlannedFile
from oracle_tui.pack.secret_check.redaction import Redactor
from oracle_tui.providers.catalog import MIB

CHUNK = 2 * MIB
SMALLEST_READ = 4096


class FileChanged(OracleError):
    def __init__(self, path: str, cause: OSError) -> None:
        message = f"{path} changed while it was being packed: {cause.strerror}."
        super().__init__("archive_input_changed", message, "Try again.")
        self.path = path


@contextmanager
def opened(plan: Plan, file: PlannedFile) -> Iterator[tuple[int, Iterator[bytes]]]:
    """A planned file's mode, and its content as it is on disk."""
    path = f"{plan.project}/{file.path}"
    if file.is_link:
        yield LINK, iter([os.readlink(os.fsencode(path))])  # noqa: PTH115 (a Path would tidy it)
        return
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except OSError as error:
        raise FileChanged(file.path, error) from error
    try:
        mode = EXECUTABLE if os.fstat(descriptor).st_mode & stat.S_IXUSR else REGULAR
        # Asking for a whole chunk of a small file would cost more than reading it.
        yield mode, iter(partial(os.read, descriptor, min(file.bytes + SMALLEST_READ, CHUNK)), b"")
    finally:
        os.close(descriptor)


def add_file(
    add: Add, plan: Plan, file: PlannedFile, advance: Callable[[int], None], earlier: EarlierScans
) -> tuple[PackedFile, list[Redaction]]:
    """`advance` is told how many more bytes were read, and may raise to stop the work."""
    digest, size = sha256(), 0

    def measured(chunks: Iterator[bytes]) -> Iterator[bytes]:
        nonlocal size
        for chunk in chunks:
            digest.update(chunk)
            size += len(chunk)
            advance(len(chunk))
            yield chunk

    redactor = Redactor(file.path, earlier)
    with opened(plan, file) as (mode, chunks):
        cleaned = redactor.clean(measured(chunks))
        if file.bytes <= CHUNK:
            content = b"".join(cleaned)
            add(Member(file.path, mode, len(content), [content]))
        else:
            # A member's size comes before its content, and is only known after redaction.
            with TemporaryFile() as spool:
                spool.writelines(cleaned)
                add(spooled(file.path, mode, spool, advance))
    return PackedFile(file.path, size, digest.hexdigest()), redactor.found


def spooled(path: str, mode: int, spool: IO[bytes], advance: Callable[[int], None]) -> Member:
    """A member whose content is waiting in a temporary file."""

    def chunks() -> Iterator[bytes]:
        while chunk := spool.read(CHUNK):
            advance(0)
            yield chunk

    size = spool.seek(0, os.SEEK_END)
    spool.seek(0)
    return Member(path, mode, size, chunks())
