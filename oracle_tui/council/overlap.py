"""The files and lines that several answers name or patch, found without a model."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from oracle_tui.answers.apply import AnswerPatches
from oracle_tui.answers.patch import Hunk, has_words
from oracle_tui.answers.references import SentFiles
from oracle_tui.council.opinions import Opinion
from oracle_tui.errors import OracleError
from oracle_tui.jobs.store import JobStore
from oracle_tui.pack.manifest import DIFF, README
from oracle_tui.text import ENCODING, one_line

NEAR_LINES = 3  # Models count lines themselves, and are often a little off.
MOST_LISTED = 40

_LAST_LINE = re.compile(r"\d[-–]L?(\d+)$")


class Remark(NamedTuple):
    """One answer's mention of a file, or patch to it. Line 0 stands for the file as a whole."""

    letter: str
    path: str
    first: int = 0
    last: int = 0
    is_patch: bool = False


class SharedPlace(NamedTuple):
    path: str
    lines: tuple[int, int] | None
    named_by: list[str]
    patched_by: list[str]

    @property
    def letters(self) -> set[str]:
        return {*self.named_by, *self.patched_by}


def shared_places(store: JobStore, opinions: list[Opinion]) -> list[SharedPlace]:
    """Runs of lines first, then files that are shared only as a whole; the most shared first."""
    by_path = defaultdict(list)
    for opinion in opinions:
        for remark in _remarks(store, opinion) if opinion.answer else ():
            by_path[remark.path].append(remark)
    places = []
    for path, remarks in by_path.items():
        runs = (_place(path, run) for run in _runs([it for it in remarks if it.first]))
        shared = [place for place in runs if len(place.letters) > 1]
        whole = _place(path, remarks)._replace(lines=None)
        if len(whole.letters) > max((len(place.letters) for place in shared), default=1):
            shared.append(whole)
        places += shared
    return sorted(places, key=lambda it: (not it.lines, -len(it.letters), it.path, it.lines))


def overlap_markdown(places: list[SharedPlace]) -> str:
    if not places:
        return "No file is named or patched by more than one answer."
    rows = [f"- `{_where(place)}` {_who(place)}" for place in places[:MOST_LISTED]]
    if len(places) > MOST_LISTED:
        rows.append(f"- and {len(places) - MOST_LISTED:,} more")
    return "\n".join(rows)


def _remarks(store: JobStore, opinion: Opinion) -> Iterator[Remark]:
    job, folder = opinion.job, store.folder(opinion.job.id)
    with suppress(OracleError, OSError):  # A damaged list of files must not hide the answers.
        manifest = folder.read_manifest()
        files = SentFiles(job.project, manifest, job.created_at)
        for start, end, reference in files.references(opinion.answer):
            first, span = reference.line or 0, _LAST_LINE.search(opinion.answer[start:end])
            last = max(first, int(span[1])) if span and first else first
            if reference.path not in (README, DIFF):
                yield Remark(opinion.letter, reference.path, first, last)
        sent, lines_of = {file.path for file in manifest.files}, cache(_line_numbers)
        for patch in (it for it in AnswerPatches(store, job).patches if not it.is_optional):
            spellings = patch.name, patch.name.partition("/")[2]
            path = next((it for it in spellings if it in sent), patch.name.removeprefix("b/"))
            if path:
                yield Remark(opinion.letter, path, is_patch=True)
            for hunk in patch.hunks if path in sent else ():
                for first, last in _changed_lines(hunk, lines_of(job.project / path)):
                    yield Remark(opinion.letter, path, first, last, is_patch=True)


def _line_numbers(file: Path) -> dict[str, list[int]]:
    numbers = defaultdict(list)
    with suppress(OSError):
        text = file.read_text(encoding=ENCODING, errors="replace") if file.is_file() else ""
        for number, line in enumerate(text.split("\n"), 1):
            numbers[line.strip()].append(number)
    return dict(numbers)


def _changed_lines(hunk: Hunk, numbers: dict[str, list[int]]) -> Iterator[tuple[int, int]]:
    """Where a hunk's edits fall, going by its rarest line. Its header only settles a tie."""
    starts = (
        [number - offset for number in numbers[line.strip()]]
        for offset, line in enumerate(hunk.old)
        if has_words(line) and line.strip() in numbers
    )
    candidates = min(starts, key=len, default=[])
    if len(candidates) == 1 or (candidates and hunk.start):
        start = min(candidates, key=lambda number: abs(number - (hunk.start or 0)))
        for edit in hunk.edits(max(start, 1)):
            yield edit.start, max(edit.start, edit.end - 1)


def _runs(remarks: list[Remark]) -> list[list[Remark]]:
    """The remarks, in groups whose lines touch or nearly do."""
    runs: list[list[Remark]] = []
    reach = 0
    for remark in sorted(remarks, key=attrgetter("first")):
        if not runs or remark.first > reach + NEAR_LINES:
            runs.append([])
        runs[-1].append(remark)
        reach = max(reach, remark.last)
    return runs


def _place(path: str, remarks: list[Remark]) -> SharedPlace:
    patched = {it.letter for it in remarks if it.is_patch}
    lines = min(it.first for it in remarks), max(it.last for it in remarks)
    named = {it.letter for it in remarks} - patched
    return SharedPlace(path, lines, sorted(named), sorted(patched))


def _where(place: SharedPlace) -> str:
    path = one_line(place.path, 200).replace("`", "'")
    return f"{path}:{'-'.join(map(str, dict.fromkeys(place.lines)))}" if place.lines else path


def _who(place: SharedPlace) -> str:
    parts = ("patched by", place.patched_by), ("named by", place.named_by)
    return "; ".join(f"{verb} {', '.join(letters)}" for verb, letters in parts if letters)
