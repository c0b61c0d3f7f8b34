"""A job's `artifacts/` folder, where no file replaces another."""

import hashlib
import mimetypes
import re
from collections.abc import AsyncIterator
from pathlib import Path

import aiofiles

from oracle_tui.files import private_dir, private_opener
from oracle_tui.providers.browser.transfers import check_length
from oracle_tui.providers.contract import Artifact

LONGEST_STEM_BYTES = 120
LONGEST_ENDING = 25


class ArtifactFolder:
    def __init__(self, path: Path) -> None:
        self._path = private_dir(path)
        self._taken: set[str] = set()

    async def put(self, name: str, chunks: AsyncIterator[bytes]) -> Artifact:
        path = self._path / free_name(name, self._taken)
        digest, length = hashlib.sha256(), 0
        try:
            async with aiofiles.open(path, "wb", opener=private_opener) as file:
                async for chunk in chunks:
                    check_length(length := length + len(chunk))
                    digest.update(chunk)
                    await file.write(chunk)
        except BaseException:
            path.unlink(missing_ok=True)
            raise
        self._taken.add(path.name.casefold())
        kind = mimetypes.guess_type(path.name)[0] or "application/octet-stream"
        return Artifact(name, path.name, str(path), length, digest.hexdigest(), kind)


def free_name(name: str, taken: set[str]) -> str:
    """A plain, visible file name that is not among the case-folded `taken`."""
    plain = re.sub(r"[^\w.+@() -]", "_", re.split(r"[/\\]", name)[-1]).strip(". -") or "file"
    stem, dot, ending = plain.partition(".")
    stem = stem.encode()[:LONGEST_STEM_BYTES].decode(errors="ignore")
    numbers = ["", *(f"-{n}" for n in range(2, len(taken) + 2))]
    candidates = (f"{stem}{number}{dot}{ending[-LONGEST_ENDING:]}" for number in numbers)
    return next(it for it in candidates if it.casefold() not in taken)
