"""Finding where each hunk belongs, by its context.

`patch` and `git apply` take the match nearest to the stated line. A model's numbers are too often
invented for that, so here a hunk that fits twice needs other evidence, or is refused.
"""

import re
from dataclasses import dataclass, field
from operator import eq

from oracle_tui.answers.patch import Conflict, Hunk
from oracle_tui.answers.repair import readings, reindented
from oracle_tui.answers.runs import is_telling, place_loosely, runs
from oracle_tui.answers.text_file import Edit, TextFile
from oracle_tui.pack.secret_check.redaction import has_marker

CONTEXT = 3
"""The lines of context that git writes on each side of a change."""
_ELISION = re.compile(
    r"(?i)\+\s*(?:#|//|/\*)?\s*(?:\.\.\.|…)[ (]*(?:rest|existing|unchanged|same)\b"
)


@dataclass
class Placement:
    hunk: Hunk
    """With its prefixes repaired."""
    starts: list[int]
    """Each line at which it might begin."""
    edits: list[Edit] = field(default_factory=list)
    conflict: str | None = None

    @property
    def is_applied(self) -> bool:
        """Whether the file already has this change."""
        return not self.edits and not self.conflict

    @property
    def stated(self) -> int | None:
        """Where its header says that it begins. With no old lines, that is the line before."""
        return None if self.hunk.start is None else self.hunk.start - bool(self.hunk.old)


def place_hunks(hunks: list[Hunk], file: TextFile, *, is_as_sent: bool) -> list[Placement]:
    """`is_as_sent` says that the model saw this very text."""
    placements = [_candidates(hunk, file) for hunk in hunks]
    _narrow_by_order(placements)
    _narrow_by_numbers(placements, is_as_sent)
    if not is_as_sent:
        _doubt_twins(placements, file)
    for placement in placements:
        try:
            placement.edits = _edits(placement, file, is_as_sent)
        except Conflict as conflict:
            placement.conflict = str(conflict)
    return placements


def _candidates(hunk: Hunk, file: TextFile) -> Placement:
    meanings = readings(hunk, file)
    for ignores_spacing in (False, True):
        for meaning in meanings:
            if starts := (file.loose if ignores_spacing else file.exact).find(meaning.old):
                if len(starts) > 1:
                    starts = _under_heading(meaning, starts, file) or starts
                    starts = _at_the_end(meaning, starts, file) or starts
                return Placement(meaning, starts)
    return Placement(max(meanings, key=lambda meaning: file.exact.pairs_found(meaning.old)), [])


def _at_the_end(hunk: Hunk, starts: list[int], file: TextFile) -> list[int]:
    """The last lines of the file, if the hunk says that it ends there."""
    last = len(file.lines) - len(hunk.old)
    # In git's form, nothing after added lines means that. The line number has to agree.
    appends = hunk.margins == (len(hunk.old), 0) and len(hunk.old) >= CONTEXT
    nearest = min(starts, key=lambda start: abs(start + 1 - (hunk.start or 0)))
    return [last] if last in starts and (hunk.old_is_open or (appends and nearest == last)) else []


def _under_heading(hunk: Hunk, starts: list[int], file: TextFile) -> list[int]:
    """The starts inside the function or class that the `@@` line names."""
    if not hunk.heading:
        return starts
    lines, headings = file.exact.lines, file.lines_starting(hunk.heading)
    if len(headings) != 1:
        return starts
    first = headings[0]
    depth = len(lines[first]) - len(lines[first].lstrip())
    siblings = (
        n for n in range(first + 1, len(lines)) if any(map(str.isalpha, lines[n][: depth + 1]))
    )
    # git names what comes before a hunk's full context, which may reach into the next function.
    end = next(siblings, len(lines)) + max(0, CONTEXT - hunk.margins[0])
    return [start for start in starts if first - hunk.margins[0] <= start <= end]


def _narrow_by_order(placements: list[Placement]) -> None:
    """Hunks run from the top of a file down, unless these show that they do not."""
    found = [placement for placement in placements if placement.starts]
    stated = [placement.stated for placement in found if placement.stated is not None]
    options = [placement.starts for placement in found]
    for index in range(1, len(found)):
        earliest = min(options[index - 1], default=0)
        options[index] = [start for start in options[index] if start > earliest]
    for index in reversed(range(len(found) - 1)):
        latest = max(options[index + 1], default=0)
        options[index] = [start for start in options[index] if start < latest]
    if all(options) and stated == sorted(stated):
        for placement, starts in zip(found, options, strict=True):
            placement.starts = starts


def _narrow_by_numbers(placements: list[Placement], is_as_sent: bool) -> None:
    """Believe a line number only in a diff that shows every sign of being made by a program."""
    are_exact = all(p.stated in p.starts and p.hunk.is_counted_right for p in placements)
    if not (is_as_sent and are_exact):
        return
    is_proven = any(len(p.starts) == 1 and p.stated for p in placements)
    for placement in placements:
        if placement.stated is not None and (is_proven or min(placement.hunk.margins) >= CONTEXT):
            placement.starts = [placement.stated]


def _doubt_twins(placements: list[Placement], file: TextFile) -> None:
    """A place that differs by one line may be the one that was meant, and was edited since."""
    found = [placement for placement in placements if len(placement.starts) == 1]
    bounds = [-1, *(placement.starts[0] for placement in found), len(file.lines)]
    are_in_order = bounds == sorted(bounds)
    for index, placement in enumerate(found):
        own = bounds[index + 1]
        room = range(bounds[index] + 1, bounds[index + 2]) if are_in_order else range(bounds[-1])
        twins = [start for start in _twins(placement.hunk, file) if start in room and start != own]
        plausible = _under_heading(placement.hunk, [own, *twins], file)
        stated = placement.stated if any(map(is_telling, placement.hunk.old)) else None
        if own not in plausible or any(
            stated is None or abs(twin - stated) < 2 * abs(own - stated) for twin in plausible[1:]
        ):
            placement.starts = []


def _twins(hunk: Hunk, file: TextFile) -> list[int]:
    old, view = [line.rstrip() for line in hunk.old], file.exact
    # A twin shares one of any two lines. Brackets only count if the hunk quotes nothing else.
    telling = [offset for offset, line in enumerate(old) if is_telling(line)]
    rarest = sorted(telling or range(len(old)), key=lambda n: len(view.positions[old[n]]))[:2]
    starts = {at - offset for offset in rarest for at in view.positions[old[offset]]}
    return [s for s in starts if sum(map(eq, old, view.lines[s : s + len(old)])) == len(old) - 1]


def _edits(placement: Placement, file: TextFile, is_as_sent: bool) -> list[Edit]:
    hunk, starts = placement.hunk, placement.starts
    if any(line[0] == "+" and has_marker(line) for line in hunk.lines):
        raise Conflict("it would write a redaction marker in place of a secret")
    if len(hunk.old) > len(hunk.new) and any(map(_ELISION.match, hunk.changes)):
        raise Conflict("it replaces code with a remark that the code is unchanged")
    if not hunk.old and len(starts) > 1:
        raise Conflict("it has no context to say where its lines go")
    if len(starts) > 1:
        lines = ", ".join(str(start + 1) for start in starts[:5])
        raise Conflict(f"it fits {len(starts)} places (lines {lines})")
    if _is_applied(hunk, starts, file, is_as_sent):
        if not starts and set(_twins(hunk, file)).difference(file.exact.find(hunk.new)):
            raise Conflict("one place has this change, and a place like it has another")
        return []
    if not starts:
        return place_loosely(hunk, file.exact)
    actual = file.lines[starts[0] : starts[0] + len(hunk.old)]
    return [run.at(starts[0] + run.offset) for run in runs(reindented(hunk, actual))]


def _is_applied(hunk: Hunk, starts: list[int], file: TextFile, is_as_sent: bool) -> bool:
    results = file.exact.find(hunk.new) if hunk.new else []
    if not results or (starts and is_as_sent):
        return False
    if not starts:
        # Where the old text fits too, as when only trailing spaces change, nothing is shown.
        is_new_text = len(results) == 1 and results[0] not in file.exact.find(hunk.old)
        return is_new_text and _is_unmistakable(hunk, file)
    # Lines added at the edge of a hunk leave its old text in place.
    grown = len(hunk.new) - len(hunk.old)
    return grown > 0 and any(0 <= starts[0] - result <= grown for result in results)


def _is_unmistakable(hunk: Hunk, file: TextFile) -> bool:
    """A hunk's result can also be in a file by chance, while the lines to change were edited."""
    above, below = hunk.margins
    added = [line for line in hunk.changes if line[0] == "+"]
    parts = hunk.new[:above], added, hunk.new[len(hunk.new) - below :]
    removed = set(filter(is_telling, hunk.old)).difference(hunk.new)
    are_gone = sum(line in file.exact for line in removed) * 2 <= len(removed)
    return are_gone and sum(any(map(is_telling, part)) for part in parts) > 1
