"""Where a job's patches are: in its answer's text, and in the files saved with it."""

import zipfile
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import IO

from oracle_tui.answers.parsing.answer_text import patches_in_answer
from oracle_tui.answers.parsing.diffs import DIFF_START, parse_patches, split_lines
from oracle_tui.answers.patch import Hunk, Patch
from oracle_tui.errors import OracleError
from oracle_tui.jobs.folder import JobFolder
from oracle_tui.jobs.job import Job
from oracle_tui.text import size

LARGEST_SOURCE = 32 * 1024 * 1024

_ENDINGS = (".patch", ".diff")


def job_patches(folder: JobFolder, job: Job, sent: Collection[str]) -> list[Patch]:
    """Each patch once, though an answer often prints the one that it also offers as a file."""
    patches: list[Patch] = []
    for name in job.artifact_names:
        try:
            saved = list(_patches_in_file(folder.artifacts / name))
        except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
            saved = [Patch(name, name, flaw=f"this saved file cannot be opened ({error})")]
        patches += [replace(patch, source=name) for patch in saved]
    with folder.response.open("rb") as answer:
        patches += patches_in_answer(_read(answer), sent)
    return _without_repeats(patches)


def _patches_in_file(path: Path) -> Iterator[Patch]:
    """The patches in a saved file, or in the members of a saved zip."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            for name in sorted(n for n in archive.namelist() if n.lower().endswith(_ENDINGS)):
                with archive.open(name) as member:
                    yield from parse_patches(split_lines(_read(member)))
    elif path.is_file():
        with path.open("rb") as file:
            start = file.peek().decode("utf-8-sig", errors="replace")
            if path.name.lower().endswith(_ENDINGS) or DIFF_START.match(start):
                yield from parse_patches(split_lines(_read(file)))


def _read(file: IO[bytes]) -> str:
    content = file.read(LARGEST_SOURCE + 1)
    if len(content) > LARGEST_SOURCE:
        raise OracleError(
            "patch_too_large",
            f"{file.name} is larger than {size(LARGEST_SOURCE)}.",
            "Apply it with `git apply`.",
        )
    return content.decode("utf-8-sig", errors="surrogateescape")


def _without_repeats(patches: list[Patch]) -> list[Patch]:
    """A repeat is an equal patch, or a hunk that another source has given already."""
    kept: dict[str, Patch] = {}
    given: dict[tuple[str, ...], list[set[str]]] = defaultdict(list)

    def is_given(name: str, hunk: Hunk) -> bool:
        """With the same changes, and the same context or more or less of it."""
        lines = _line_set(hunk)
        return any(lines <= other or other <= lines for other in given[name, *hunk.changes])

    for _, group in groupby(patches, key=lambda patch: patch.source):
        from_one_source = list(group)
        for patch in from_one_source:
            hunks = [hunk for hunk in patch.hunks if not is_given(patch.name, hunk)]
            if hunks or not patch.hunks:
                identity = repr((patch.old_name, patch.new_name, hunks))
                kept.setdefault(identity, replace(patch, hunks=hunks))
        for patch in from_one_source:
            for hunk in patch.hunks:
                given[patch.name, *hunk.changes].append(_line_set(hunk))
    return list(kept.values())


def _line_set(hunk: Hunk) -> set[str]:
    return {line.strip() for line in hunk.lines if line.strip()}
