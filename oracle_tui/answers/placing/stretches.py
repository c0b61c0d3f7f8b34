"""Placing a listing by the unchanged lines that begin and end each stretch of it."""

from itertools import groupby, pairwise
from typing import NamedTuple

from oracle_tui.answers.patch import Conflict, Hunk, LineEdit, has_words, indent_of
from oracle_tui.answers.placing.aligning import Alignment, Quote
from oracle_tui.answers.placing.indentation import reindented
from oracle_tui.answers.placing.text_file import Span, TextFile
from oracle_tui.text import count


class Rewrite(NamedTuple):
    edits: list[LineEdit]
    question: str | None = None


def with_stretches(lines: list[str], file: TextFile, within: Span) -> Rewrite | None:
    """Remarks such as `// ...` part the stretches. Nothing if one has no certain place."""
    hunk = Hunk([f" {line}" for line in lines])
    alignment = Alignment(hunk, file, within)
    rewrite, start = Rewrite([]), 0
    for is_gap, group in groupby(lines, file.is_gap):
        indexes = range(start, start + len(list(group)))
        quotes = [quote for quote in alignment.quotes if quote.index in indexes]
        start = indexes.stop
        if is_gap or not quotes:
            continue
        found = [quote for quote in quotes if quote.at and not quote.is_misquoted]
        if not any(has_words(quote.text) for quote in found) or not alignment.is_certain(found):
            return None
        try:
            edit, question = _edit(lines, quotes, found, hunk, file)
        except Conflict:
            return None
        rewrite = Rewrite([*rewrite.edits, edit], rewrite.question or question)
    is_in_order = all(a.end <= b.start for a, b in pairwise(rewrite.edits))
    return rewrite if rewrite.edits and is_in_order else None


def _edit(
    lines: list[str], quotes: list[Quote], found: list[Quote], hunk: Hunk, file: TextFile
) -> tuple[LineEdit, str | None]:
    spans = [quote.at for quote in quotes if quote.at]
    start, end = spans[0].start, spans[-1].end
    indents = [(indent_of(q.text), indent_of(file.lines[q.at.start])) for q in found if q.at]
    new = reindented(
        lines[quotes[0].index : quotes[-1].index + 1], indents[:1], indents, hunk, file
    )
    dropped = file.code_between(start, end) - sum(file.code_between(*span) for span in spans)
    question = None
    if quotes[0] is not found[0] or quotes[-1] is not found[-1]:
        question = "it does not begin and end with lines of the file, so its extent is a guess"
    elif dropped > sum(not quote.at for quote in quotes):
        question = f"it would drop {count(dropped, 'line')} that it may only leave out"
    return LineEdit(start, end, new), question
