"""Private folders, crash-safe writes and locks."""

import fcntl
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from oracle_tui.errors import OracleError
from oracle_tui.text import ENCODING


def private_dir(path: Path) -> Path:
    """Create `path` and any missing parents, for this user alone."""
    if not path.is_dir():
        private_dir(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
    return path


def private_opener(path: str, flags: int) -> int:
    """An `opener` for `open` that creates files for this user alone."""
    return os.open(path, flags, 0o600)


def new_file_mode(widest: int = 0o666) -> int:
    """The mode that the user's umask gives a new file."""
    umask = os.umask(0o077)  # It can be read only by setting it.
    os.umask(umask)
    return widest & ~umask


def write_atomically(path: Path, content: str | bytes, mode: int = 0o600) -> None:
    """Replace `path` so that a crash or a power cut leaves the old content or the new."""
    draft = path.with_name(f".{path.name[:100]}.{os.urandom(4).hex()}.tmp")
    try:
        with open(draft, "xb", opener=private_opener) as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fchmod(file.fileno(), mode)
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    sync(path.parent)


def remove_drafts(folder: Path) -> None:
    """Remove what killed writers left in and below a folder that is now ours alone."""
    for draft in folder.rglob(".*.tmp"):
        draft.unlink(missing_ok=True)


def sync(path: Path, *, past_drive_cache: bool = False) -> None:
    """Wait until a file's content, or a folder's list of names, is on the disk.

    On macOS that ends at the drive's cache, which is slow to flush and lost in a power cut.
    """
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin" and past_drive_cache:
            with suppress(OSError):  # Network disks have no such request.
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)


@contextmanager
def locked(path: Path, *, wait: bool = True, shared: bool = False) -> Iterator[None]:
    """Hold the lock on a folder or file; the system frees it if the holder dies.

    A missing file is created. With `wait` off, a busy lock raises `BlockingIOError`.
    """
    # NFS locks a file only if it is open for writing.
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR | os.O_CREAT, 0o600)
    try:
        kind = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        fcntl.flock(descriptor, kind | (0 if wait else fcntl.LOCK_NB))
        yield
    finally:
        os.close(descriptor)


def is_locked(path: Path) -> bool:
    """Whether some process holds `path`, which makes a lock a proof of life."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except FileNotFoundError:
        return False
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    finally:
        os.close(descriptor)
    return False


def read_input(name: Path | str, limit: int) -> str:
    """A text file, or stdin for `-`. Reads just past `limit`, so that the excess is refused."""
    is_stdin = name == "-"
    source = sys.stdin.fileno() if is_stdin else name
    try:
        with open(source, encoding=ENCODING, closefd=not is_stdin) as file:
            return file.read(limit + 1)
    except UnicodeDecodeError as error:
        raise OracleError(
            "input_not_utf8",
            f"{'The piped text' if is_stdin else name} is not UTF-8.",
            "Save it as UTF-8, or convert it with `iconv -t UTF-8 -f ENCODING`.",
        ) from error
