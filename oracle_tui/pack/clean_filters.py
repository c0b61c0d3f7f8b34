"""Whether a file has changed when only a clean filter could tell, and packing may not run it.

`git lfs install --local` and nbstripout put their filter in the repository's own config. Without
it, git takes every file that was merely touched for an edited one.
"""

import json
import re
from hashlib import file_digest

from oracle_tui.pack.git import Git

_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\n.*?oid sha256:(\w{64})", re.DOTALL)
_LARGEST_READ = 64 * 1024 * 1024
_SAMPLE = 64 * 1024


def is_edited(git: Git, path: str) -> bool | None:
    """Whether the file on disk differs from the index. None if there is no way to tell."""
    file = git.folder / path
    if file.is_symlink() or not file.is_file():
        return True
    stored = git.output("cat-file", "blob", f":0:{path}")
    if pointer := _LFS_POINTER.match(stored):
        with file.open("rb") as content:
            return file_digest(content, "sha256").hexdigest() != pointer[1].decode()
    is_resized = file.stat().st_size != _size_when_added(git, path)
    if file.stat().st_size > _LARGEST_READ:
        return is_resized or None
    content_now = file.read_bytes()
    if (cells := _cells(stored)) is not None:
        return cells != _cells(content_now)
    if is_resized or _differs_in_few_bytes(stored, content_now):
        return True
    lines = iter(content_now.splitlines())
    only_strips = all(line in lines for line in stored.splitlines())
    return False if only_strips else None


def _size_when_added(git: Git, path: str) -> int:
    """The index records the size on disk, before the filter."""
    entry = git.text("ls-files", "--debug", "--", f":(literal){path}")
    return int(re.findall(r"\n  size: (\d+)", entry)[-1])


def _differs_in_few_bytes(stored: bytes, content: bytes) -> bool:
    """An edit that keeps the length changes a few bytes. A filter that keeps it changes most."""
    if len(stored) != len(content):
        return False
    pairs = list(zip(stored[:_SAMPLE], content[:_SAMPLE], strict=True))
    return sum(old != new for old, new in pairs) <= max(2, len(pairs) // 4)


def _cells(content: bytes) -> list[tuple[str, str]] | None:
    """What a notebook's author wrote, less its outputs. None for any other file."""
    try:
        return [
            (cell["cell_type"], "".join(cell["source"])) for cell in json.loads(content)["cells"]
        ]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
