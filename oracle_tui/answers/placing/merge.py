"""Placing a patch in a file that may have changed since it was sent.

Each hunk is placed in the version that the model saw, and its lines are then followed into the
file as it is now. Without that version, or for a hunk that builds on an earlier patch, the hunk is
placed in the current file, where anything resembling a second place makes it a conflict.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from oracle_tui.answers.patch import CONTEXT, Conflict, Hunk, LineEdit, has_words
from oracle_tui.answers.placing.following import Found, follow
from oracle_tui.answers.placing.matching import (
    Matches,
    match_as_sent,
    match_unseen,
    place,
    place_at,
)
from oracle_tui.answers.placing.placement import MAY_BE_MADE, Placement
from oracle_tui.answers.placing.text_file import LineIndex, TextFile

MOST_GROWTH = 10
"""How many times its own length a hunk's edits may have been spread over since."""


def place_hunks(
    hunks: list[Hunk], sent: TextFile | None, now: TextFile, *, has_own_edits_only: bool = False
) -> Iterator[Placement]:
    """`sent` is `now` itself for an unchanged file, and nothing if that version is unknown.

    With `has_own_edits_only`, the two differ just by the answer's earlier patches.
    """
    if sent is now:
        yield from (place(matches, now) for matches in match_as_sent(hunks, now))
    elif not sent:
        yield from (_place_unseen(matches, now) for matches in match_unseen(hunks, now))
    else:
        match_now = match_as_sent if has_own_edits_only else match_unseen
        for then, present in zip(match_as_sent(hunks, sent), match_now(hunks, now), strict=True):
            is_settled = has_own_edits_only and len(present.starts) == 1 < len(then.starts)
            if is_settled or (present.starts and not then.starts):
                yield _place_unseen(present, now)
                continue
            merged = _merge(place(then, sent), sent, now)
            if merged.conflict and has_own_edits_only and not then.starts:
                merged = place(present, now)  # It may build on an earlier patch.
            yield merged


def place_unsent(hunks: list[Hunk], now: TextFile) -> Iterator[Placement]:
    """For an answer from elsewhere, which is taken to be for the file as it is."""
    return (_place_unseen(matches, now) for matches in match_as_sent(hunks, now))


def _place_unseen(matches: Matches, now: TextFile) -> Placement:
    """If the hunk's new text is there as well as its old text, either may be what was meant."""
    hunk, starts = matches.hunk, matches.starts
    results = now.exact.find(hunk.new) if hunk.new and len(starts) == 1 else []
    nested = [result for result in results if _are_nested(hunk, starts[0], result)]
    if nested and len(hunk.new) > len(hunk.old):
        is_clear = any(map(has_words, hunk.changes))
        return Placement(hunk, conflict=None if is_clear else MAY_BE_MADE)
    return place(matches, now) if results == nested else Placement(hunk, conflict=MAY_BE_MADE)


def _are_nested(hunk: Hunk, old_start: int, new_start: int) -> bool:
    """Lines added at a hunk's edge leave its old text in place; lines removed there, its new."""
    growth = len(hunk.new) - len(hunk.old)
    return min(0, growth) <= old_start - new_start <= max(0, growth)


def _merge(placed: Placement, sent: TextFile, now: TextFile) -> Placement:
    """Carry a placement in `sent` over to `now`."""
    if not placed.edits:
        return placed
    hunk, start = placed.hunk, placed.start
    if start is None:
        ((start, quoted),) = placed.excerpts(sent.lines, CONTEXT, is_joined=True)
        hunk = replace(hunk, lines=quoted, is_derived=True)
    lines = range(start, start + len(hunk.old))
    old = follow(lines, sent.exact, now.exact) or follow(lines, sent.loose, now.loose)
    new = follow(lines, sent.exact, now.exact, replaced_by=_result(placed, lines, sent))
    try:
        if new and _is_made(hunk, old, new):
            return Placement(hunk)
        if old:
            edits = place_at(hunk, old.start, now).edits
        else:
            edits = [_follow_edit(edit, sent.exact, now.exact) for edit in placed.edits]
            is_spread = edits[-1].end - edits[0].start > MOST_GROWTH * len(hunk.old)
            if is_spread or any(a.end > b.start for a, b in pairwise(edits)):
                raise Conflict("its lines are no longer together")
        return replace(placed, start=None, edits=edits)
    except Conflict as conflict:
        return Placement(hunk, conflict=str(conflict))


def _is_made(hunk: Hunk, old: Found | None, new: Found) -> bool:
    """Whether the hunk's new text, which the file has gained, stands in the old text's place."""
    if old and not _are_nested(hunk, old.start, new.start):
        raise Conflict(MAY_BE_MADE)
    if old and sum(old.shared) > sum(new.shared):
        return False
    # With no context on a side, only the next line shows that nothing old is left there.
    if any(not quoted and not same for quoted, same in zip(hunk.margins, new.shared, strict=True)):
        raise Conflict(MAY_BE_MADE)
    return True


def _result(placed: Placement, lines: range, sent: TextFile) -> list[str]:
    """What a placement turns its lines into."""
    result = sent.lines[lines.start : lines.stop]
    for edit in reversed(placed.edits):
        result[edit.start - lines.start : edit.end - lines.start] = edit.lines
    return result


def _follow_edit(edit: LineEdit, sent: LineIndex, now: LineIndex) -> LineEdit:
    """An edit needs its own lines intact, or an insertion its neighbours."""
    if lines := range(edit.start, edit.end):
        parts = [lines]
    else:
        lines = range(max(0, edit.start - 1), min(edit.start + 1, len(sent.lines)))
        parts = [range(line, line + 1) for line in lines]
    text = sent.lines[lines.start : lines.stop]
    moves = {found.start - part.start for part in parts if (found := follow(part, sent, now))}
    if len(moves) != 1 or lines.start + min(moves) not in now.matches(text):
        raise Conflict("its lines were changed or copied by a later edit or an earlier patch")
    if any(map(has_words, edit.lines)) and len(now.find(edit.lines)) > len(sent.find(edit.lines)):
        raise Conflict(MAY_BE_MADE)
    return edit.moved(moves.pop())
