"""Finding where each hunk belongs in one version of a file, by its context.

`patch` and `git apply` take the match nearest to the stated line. A model's numbers are too often
invented for that, so here a hunk that fits twice needs other evidence, or is refused.
"""

import re
from dataclasses import dataclass
from itertools import pairwise
from operator import eq

from oracle_tui.answers.patch import CONTEXT, Conflict, Hunk, LineEdit, has_words, indent_of
from oracle_tui.answers.placing.indentation import reindented
from oracle_tui.answers.placing.inexact import place_inexactly
from oracle_tui.answers.placing.insertion import (
    above_preface,
    cuts_block,
    is_unordered,
    place_by_structure,
)
from oracle_tui.answers.placing.placement import MAY_BE_MADE, Placement
from oracle_tui.answers.placing.repair import interpretations
from oracle_tui.answers.placing.text_file import LineIndex, Span, TextFile

PLACES_LISTED = 5
_UNCLEAR = "it is not clear which of its lines are context"


@dataclass
class Matches:
    hunk: Hunk
    """With its prefixes repaired."""
    starts: list[int]
    """Each line at which all of its old text begins."""
    is_unclear: bool = False
    """Nothing matches, and its prefixes could as well be repaired another way."""
    has_near_copy: bool = False
    """It matched, but another place may be the one that was meant."""
    is_as_sent: bool = True
    region: range = range(0)
    """The lines between the hunks before and after it."""


def match_as_sent(hunks: list[Hunk], file: TextFile) -> list[Matches]:
    """Match hunks with the very text that the model saw."""
    if all(hunk.is_derived for hunk in hunks):
        return [Matches(hunk, [hunk.stated_index or 0]) for hunk in hunks]
    matches = _match_in_order(hunks, file)
    _narrow_by_numbers(matches)
    return matches


def match_unseen(hunks: list[Hunk], file: TextFile) -> list[Matches]:
    """Match hunks with a text that may have been edited since the model saw it."""
    matches = _match_in_order(hunks, file)
    _drop_if_nearly_repeated(matches, file)
    for match in matches:
        match.is_as_sent = False
    return matches


def place(matches: Matches, file: TextFile) -> Placement:
    """At the hunk's one match or, with none, where its lines line up best."""
    hunk, starts = matches.hunk, matches.starts
    try:
        if len(starts) == 1:
            placement = place_at(hunk, starts[0], file)
        elif starts and (hunk.removed or any(map(has_words, hunk.old))):
            raise _ambiguity(starts)
        else:
            placement = _place_unmatched(matches, file)
    except Conflict as conflict:
        return Placement(hunk, conflict=str(conflict))
    is_by_brackets = starts and file.lines and not (hunk.removed or any(map(has_words, hunk.old)))
    is_proven = hunk.is_derived or hunk.is_counted_right or hunk.ends_file
    if is_by_brackets and not is_proven and not is_unordered(file, hunk.added):
        placement.question = "nothing but a bracket says where its lines go"
    if placement.edits and _is_outside_scope(hunk, placement.edits[0].start, file):
        placement.question = f"it says that it is in `{hunk.scope}`, but fits only elsewhere"
    return placement


def _place_unmatched(matches: Matches, file: TextFile) -> Placement:
    hunk = matches.hunk
    results = file.exact.find(hunk.new) if any(map(str.strip, hunk.new)) else []
    if len(results) == 1 and _is_applied(hunk, results[0], file):
        return Placement(hunk)
    if matches.has_near_copy:
        raise Conflict(
            MAY_BE_MADE if results else "another place is much like it, and may be meant"
        )
    placement = place_inexactly(hunk, file, matches.region, is_as_sent=matches.is_as_sent)
    if results and hunk.added and any(map(has_words, hunk.new)):
        raise Conflict(MAY_BE_MADE)
    if matches.is_unclear:
        raise Conflict(_UNCLEAR)
    return placement


def place_at(hunk: Hunk, start: int, file: TextFile) -> Placement:
    end = start + len(hunk.old)
    if hunk.is_derived and file.exact.lines[start:end] == list(map(str.rstrip, hunk.old)):
        return Placement(hunk, start, list(hunk.edits(start)))
    # A line such as `+++++` at the hunk's edge may be the file's next line, without its prefix.
    for line, beyond in ((hunk.lines[0], start - 1), (hunk.lines[-1], end)):
        if line[0] == "+" and file.exact.lines[beyond : beyond + 1] == [line.rstrip()]:
            raise Conflict(_UNCLEAR)
    indents = {
        line: (indent_of(quoted), indent_of(file.lines[line]))
        for line, quoted in enumerate(hunk.old, start)
        if quoted.strip()
    }
    edits, is_moved = [], False
    for edit in hunk.edits(start):
        own = [line for line in indents if edit.start <= line < edit.end]
        above = [line for line in indents if line < edit.start][-1:]
        nearest = [indents[line] for line in own or above or list(indents)[:1]]
        added = reindented(edit.lines, nearest, list(indents.values()), hunk, file)
        is_last = not any(line >= edit.start for line in indents)
        if is_last and above and not hunk.is_counted_right and cuts_block(file, edit.start, added):
            landmark = Span(above[0], above[0] + 1)
            edits.append(place_by_structure(file, added, landmark, range(len(file.lines))))
            return Placement(hunk, edits=edits)
        if not above and edit.start == edit.end and not hunk.is_counted_right:
            top = above_preface(file, edit.start, added)
            edit, is_moved = LineEdit(top, top, added), is_moved or top != edit.start
        edits.append(edit._replace(lines=added))
    return Placement(hunk, None if is_moved else start, edits)


def _is_outside_scope(hunk: Hunk, line: int, file: TextFile) -> bool:
    """Whether the function or class after its `@@` is one that does not hold its first edit."""
    if not re.match(r"[\w\s*&:<>,.()]*\w\(|(\w+ )*(class|struct|impl) \w", hunk.scope):
        return False
    if (first := file.loose.only_line_starting(hunk.scope)) is None:
        return False
    return line - hunk.margins[0] not in _scope(first, hunk, file) and line != first


def _match_in_order(hunks: list[Hunk], file: TextFile) -> list[Matches]:
    matches = [_match(hunk, file) for hunk in hunks]
    _narrow_by_order([match for match in matches if match.starts and match.hunk.old])
    _narrow_by_claims(matches)
    known = {n: match.starts[0] for n, match in enumerate(matches) if len(match.starts) == 1}
    for number, match in enumerate(matches):
        before = [start + len(matches[n].hunk.old) for n, start in known.items() if n < number]
        after = (start for n, start in known.items() if n > number)
        match.region = range(before[-1] if before else 0, next(after, len(file.lines)))
    return matches


def _narrow_by_claims(matches: list[Matches]) -> None:
    """A hunk that fits twice is not for the lines that another hunk certainly replaces."""
    if all(len(match.starts) < 2 for match in matches):
        return

    def removed(hunk: Hunk, start: int) -> set[int]:
        return {line for edit in hunk.edits(start) for line in range(edit.start, edit.end)}

    sure = (match for match in matches if len(match.starts) == 1)
    claimed = {line for match in sure for line in removed(match.hunk, match.starts[0])}
    for match in matches:
        if len(match.starts) > 1 and match.hunk.old:
            free = [start for start in match.starts if not removed(match.hunk, start) & claimed]
            match.starts = free or match.starts


def _match(written: Hunk, file: TextFile) -> Matches:
    hunks = interpretations(written, file)
    if file.lines and not hunks[0].removed and not any(map(str.strip, hunks[0].old)):
        # Blank lines are no proof of a place, unless the hunk was made by a program.
        is_exact = written.is_counted_right and hunks[0].old
        if written.ends_file:
            return Matches(hunks[0], _at_end_of_file(hunks[0], file.exact.find(hunks[0].old), file))
        if not is_exact:
            return Matches(hunks[0], [])
    if match := _first_match(hunks, file.exact) or _first_match(hunks, file.loose):
        if len(match.starts) > 1:
            starts = _under_headings(match.hunk, match.starts, file) or match.starts
            match.starts = _at_end_of_file(match.hunk, starts, file) or starts
        return match
    misfits = [_pairs_missing(hunk, file) for hunk in hunks]
    best = [hunk for hunk, misfit in zip(hunks, misfits, strict=True) if misfit == min(misfits)]
    marks = {tuple(line[0] for line in hunk.lines if line[1:].strip()) for hunk in best}
    return Matches(best[0], [], is_unclear=len(marks) > 1)


def _first_match(hunks: list[Hunk], index: LineIndex) -> Matches | None:
    return next((Matches(hunk, starts) for hunk in hunks if (starts := index.find(hunk.old))), None)


def _pairs_missing(hunk: Hunk, file: TextFile) -> int:
    """How many neighbouring lines of the old text are not neighbours in the file."""
    return sum(not file.exact.find(list(pair)) for pair in set(pairwise(hunk.old)))


def _under_headings(hunk: Hunk, starts: list[int], file: TextFile) -> list[int]:
    """The starts inside each function or class that the hunk names, if the file has it once."""
    for heading in hunk.headings:
        if (first := file.loose.only_line_starting(heading)) is not None:
            scope = _scope(first, hunk, file)
            inside = [start for start in starts if start in scope]
            later = [start for start in starts if start >= scope.start]
            starts = inside if heading == hunk.scope else inside or later
    return starts


def _scope(first: int, hunk: Hunk, file: TextFile) -> range:
    """Where the hunk may start, to be in the block that opens at line `first`."""
    lines, above = file.exact.lines, hunk.margins[0]
    depth = len(lines[first]) - len(lines[first].lstrip())
    siblings = (
        n for n in range(first + 1, len(lines)) if any(map(str.isalpha, lines[n][: depth + 1]))
    )
    # git names what comes before a hunk's full context, which may reach into the next function.
    end = next(siblings, len(lines)) + max(0, CONTEXT - above)
    return range(first - above, end + 1)


def _at_end_of_file(hunk: Hunk, starts: list[int], file: TextFile) -> list[int]:
    """The start that ends the file, if the hunk says that it does."""
    last = len(file.lines) - len(hunk.old)
    # git writes nothing after added lines only there. The line number has to agree.
    appends = hunk.margins == (len(hunk.old), 0) and len(hunk.old) >= CONTEXT
    stated = hunk.stated_index or 0
    nearest = min(starts, key=lambda start: abs(start - stated), default=None)
    ends_file = hunk.ends_file or (appends and nearest == last)
    return [last] if ends_file and last in starts else []


def _narrow_by_order(matches: list[Matches]) -> None:
    """Hunks run from the top of a file down, unless these show that they do not."""
    stated = [match.hunk.start for match in matches if match.hunk.start is not None]
    options = [match.starts for match in matches]
    for index in range(1, len(matches)):
        earliest = min(options[index - 1], default=0)
        options[index] = [start for start in options[index] if start > earliest]
    for index in reversed(range(len(matches) - 1)):
        latest = max(options[index + 1], default=0)
        options[index] = [start for start in options[index] if start < latest]
    if all(options) and stated == sorted(stated):
        for match, starts in zip(matches, options, strict=True):
            match.starts = starts


def _narrow_by_numbers(matches: list[Matches]) -> None:
    """Believe a line number only in a diff that shows every sign of being made by a program."""
    if not all(m.hunk.stated_index in m.starts and m.hunk.is_counted_right for m in matches):
        return
    is_confirmed = any(len(match.starts) == 1 and match.hunk.stated_index for match in matches)
    for match in matches:
        if is_confirmed or min(match.hunk.margins) >= CONTEXT:
            match.starts = [start for start in match.starts if start == match.hunk.stated_index]


def _drop_if_nearly_repeated(matches: list[Matches], file: TextFile) -> None:
    """A place that differs by one line may be the one that was meant, and was edited since."""
    found = [match for match in matches if len(match.starts) == 1]
    bounds = [-1, *(match.starts[0] for match in found), len(file.lines)]
    are_in_order = bounds == sorted(bounds)
    for index, match in enumerate(found):
        before, own, after = bounds[index : index + 3]
        rivals = [
            start
            for start in _near_copies(match.hunk, file)
            if start != own and (before < start < after or not are_in_order)
        ]
        if rivals and _under_headings(match.hunk, [own, *rivals], file) != [own]:
            match.starts, match.has_near_copy = [], True


def _near_copies(hunk: Hunk, file: TextFile) -> list[int]:
    """The starts at which all but one of the hunk's old lines are found."""
    index = file.exact
    old = list(map(index.key, hunk.old))
    # Of any two lines, a near copy has one. Brackets only count if the hunk quotes nothing else.
    offsets = [offset for offset, line in enumerate(old) if has_words(line)] or range(len(old))
    rarest = sorted(offsets, key=lambda offset: index.count(old[offset]))[:2]
    starts = {at - offset for offset in rarest for at in index.find([old[offset]])}
    return [s for s in starts if sum(map(eq, old, index.lines[s : s + len(old)])) == len(old) - 1]


def _ambiguity(starts: list[int]) -> Conflict:
    lines = ", ".join(str(start + 1) for start in starts[:PLACES_LISTED])
    return Conflict(f"it fits {len(starts)} places (lines {lines})")


def _is_applied(hunk: Hunk, result: int, file: TextFile) -> bool:
    """Whether the hunk's new text, which is at line `result`, is there by more than chance."""
    # The old text fits too if only trailing spaces change.
    if result in file.exact.matches(hunk.old):
        return False
    # The new text may itself be a near copy of the old, but not if it is much shorter.
    explained = {result} if len(hunk.old) <= len(hunk.new) + 1 else set()
    if set(_near_copies(hunk, file)) - explained:
        return False
    above, below = hunk.margins
    added = [line for line in hunk.changes if line[0] == "+"]
    parts = hunk.new[:above], added, hunk.new[len(hunk.new) - below :]
    removed = set(filter(has_words, hunk.old)).difference(hunk.new)
    are_mostly_gone = sum(line in file.exact for line in removed) * 2 <= len(removed)
    return are_mostly_gone and sum(any(map(has_words, part)) for part in parts) > 1
