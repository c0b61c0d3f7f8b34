"""Where an answer's patches are: in its text, and in the files saved with it."""

import zipfile
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import IO

from oracle_tui.answers.parsing.answer_text import patches_in_answer
from oracle_tui.answers.parsing.diffs import DIFF_START, parse_patches, split_lines
from oracle_tui.answers.patch import Hunk, Patch
from oracle_tui.errors import OracleError
from oracle_tui.text import decoded, size

LARGEST_SOURCE = 32 * 1024 * 1024

_ENDINGS = (".patch", ".diff")


def patches_in(answer: str, saved: Iterable[Path], paths: Collection[str]) -> list[Patch]:
    """Each patch once, though an answer often prints the one that it also offers as a file."""
    patches: list[Patch] = []
    for file in saved:
        try:
            found = list(_patches_in_file(file))
        except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
            found = [Patch(flaw=f"the saved file {file.name} cannot be opened ({error})")]
        unread = Patch(flaw=f"the saved file {file.name} is not a patch", is_optional=True)
        patches += [replace(patch, source=str(file)) for patch in found or [unread]]
    return _without_repeats(patches + patches_in_answer(answer, paths))


def _patches_in_file(path: Path) -> Iterator[Patch]:
    """The patches in a saved file, or in the members of a saved zip."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            for name in sorted(n for n in archive.namelist() if n.lower().endswith(_ENDINGS)):
                with archive.open(name) as member:
                    yield from parse_patches(split_lines(read_source(member)))
    elif path.is_file():
        with path.open("rb") as file:
            start = decoded(file.peek())
            if path.name.lower().endswith(_ENDINGS) or DIFF_START.match(start):
                yield from parse_patches(split_lines(read_source(file)))


def read_source(file: IO[bytes]) -> str:
    content = file.read(LARGEST_SOURCE + 1)
    if len(content) > LARGEST_SOURCE:
        raise OracleError(
            "patch_too_large",
            f"{file.name} is larger than {size(LARGEST_SOURCE)}.",
            "Apply it with `git apply`.",
        )
    return decoded(content, "surrogateescape")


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
                _keep(replace(patch, hunks=hunks), kept)
        for patch in from_one_source:
            for hunk in patch.hunks:
                given[patch.name, *hunk.changes].append(_line_set(hunk))
    return list(kept.values())


def _keep(patch: Patch, kept: dict[str, Patch]) -> None:
    """A repeat is counted, since a hunk that fits twice may be given once for each place."""
    lines = patch.listing and patch.listing.lines
    texts = patch.hunks, lines, patch.readings, patch.flaw
    identity = repr((patch.old_name, patch.new_name, texts, patch.option, patch.question))
    if (first := kept.setdefault(identity, patch)) is not patch and first.source == patch.source:
        first.hunks = [replace(hunk, times=hunk.times + 1) for hunk in first.hunks]


def _line_set(hunk: Hunk) -> set[str]:
    return {line.strip() for line in hunk.lines if line.strip()}
