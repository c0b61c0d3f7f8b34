"""Placing a hunk that does not match exactly, and accounting for each line that differs."""

from dataclasses import replace
from itertools import groupby, pairwise, takewhile

from oracle_tui.answers.patch import Conflict, Hunk, LineEdit, has_words, indent_of, is_ellipsis
from oracle_tui.answers.placing.aligning import Alignment, Quote
from oracle_tui.answers.placing.code_lines import is_comment, likeness, without_trailing_comment
from oracle_tui.answers.placing.indentation import reindented
from oracle_tui.answers.placing.insertion import (
    above_preface,
    cuts_block,
    is_unordered,
    place_by_structure,
)
from oracle_tui.answers.placing.placement import MAY_BE_MADE, Placement
from oracle_tui.answers.placing.text_file import Span, TextFile
from oracle_tui.answers.syntax import grammar_of
from oracle_tui.text import count, one_line

_NOT_THERE = "the lines that it changes are not in the file"
_LEAVES_OUT = "it leaves out lines that it may mean to change"
_FITS_TWICE = "part of its context is not in the file, and the rest fits twice"


def place_inexactly(hunk: Hunk, file: TextFile, region: range, *, is_as_sent: bool) -> Placement:
    """`region` lies between the hunks before and after it."""
    placer = _Placer(hunk, file, region, is_as_sent)
    if (counted := placer.with_lost_marks()) is not None:
        placer = _Placer(counted, file, region, is_as_sent)
    return placer.run()


class _Placer:
    def __init__(self, hunk: Hunk, file: TextFile, region: range, is_as_sent: bool) -> None:
        self._is_as_sent = is_as_sent
        self._hunk, self._file, self._region = hunk, file, region
        self._alignment = Alignment(hunk, file, file.whole)
        self._quotes = self._alignment.quotes
        self._placement = Placement(hunk)
        self._has_some_already = False

    def with_lost_marks(self) -> Hunk | None:
        """With a `+` for each line that the file lacks, if the header's counts show it was new."""
        lost = {quote.index for quote in self._absent()}
        lines = [f"+{line[1:]}" if n in lost else line for n, line in enumerate(self._hunk.lines)]
        hunk = replace(self._hunk, lines=lines)
        return hunk if lost and hunk.is_counted_right and self._file.exact.find(hunk.old) else None

    def run(self) -> Placement:
        marks = "".join("." if x[0] == " " and is_ellipsis(x) else x[0] for x in self._hunk.lines)
        if "-.-" in marks:
            raise Conflict(_LEAVES_OUT)
        edits, index = self._placement.edits, 0
        for is_context, group in groupby(self._hunk.lines, key=lambda line: line[0] == " "):
            run = Hunk(list(group))
            indexes = range(index, index + len(run.lines))
            if not is_context:
                removed = [quote for quote in self._quotes if quote.index in indexes]
                ends = [line for line in run.removed if line.strip()]
                if any(self._file.is_gap(x) or is_ellipsis(x) for x in ends[:1] + ends[-1:]):
                    raise Conflict(_LEAVES_OUT)
                if removed and not any(quote.at for quote in removed):
                    self._ask("the comment that it removes is not in the file")
                is_code = any(quote.at or not is_comment(quote.text) for quote in removed)
                edits += self._replace(run, removed) if is_code else self._insert(run, indexes)
            index = indexes.stop
        if not edits and not self._has_some_already:
            raise Conflict(_NOT_THERE)
        if any(a.end > b.start for a, b in pairwise(edits)):
            raise Conflict("its lines are not in this order in the file")
        self._check_misquotes()
        self._account_for_context()
        return self._placement

    def _ask(self, question: str) -> None:
        self._placement.question = self._placement.question or question

    def _absent(self) -> list[Quote]:
        return [q for q in self._quotes if q.index >= 0 and not q.is_removed and not q.at]

    def _check_misquotes(self) -> None:
        """A line of the file that is more like a new line than like its quote may be that one."""
        for quote in self._quotes:
            if quote.is_misquoted and quote.at:
                real = self._file.lines[quote.at.start]
                least = 1 if quote.is_removed else likeness(quote.text, real)
                if any(likeness(line, real) >= least for line in self._hunk.added):
                    raise Conflict(MAY_BE_MADE)

    def _account_for_context(self) -> None:
        """Context that the file lacks may be a new line that lost its `+`."""
        file, found = self._file, [q.index for q in self._quotes if q.at and q.index >= 0]
        for quote in self._absent():
            is_inside = bool(found) and found[0] < quote.index < found[-1]
            is_elsewhere = quote.places and not is_inside and not self._touches_added(quote)
            # A bracket that lost its `+` shows when the result is parsed.
            is_checked = not has_words(quote.text) and grammar_of(file.path)
            may_be_new = file.essence_of(quote.text) or (is_inside and self._touches_added(quote))
            if may_be_new and not (is_elsewhere or is_checked):
                self._ask(f"`{one_line(quote.text, 50)}` has no +, but the file lacks it here")
        differing = self._absent() + [q for q in self._quotes if q.is_misquoted]
        self._placement.unwritten = [quote.text for quote in differing if not quote.is_removed]

    def _touches_added(self, quote: Quote) -> bool:
        near = self._hunk.lines[max(0, quote.index - 1) : quote.index + 2]
        return any(line[0] == "+" for line in near)

    def _replace(self, run: Hunk, removed: list[Quote]) -> list[LineEdit]:
        file = self._file
        if any(not quote.at and file.essence_of(quote.text) for quote in removed):
            raise Conflict(_NOT_THERE)
        found = [(quote, quote.at) for quote in removed if quote.at]
        anchors = removed if any(not quote.is_misquoted for quote, _ in found) else self._quotes
        self._check_anchors(anchors)
        spans = [found[0][1]]
        for quote, span in found:
            self._check_removal(quote, span, run.added)
        for quote, span in found[1:]:
            last = spans[-1]
            skipped = file.code_between(last.end, span.start)
            if skipped and quote.follows_gap:
                self._ask(f"it would also remove {count(skipped, 'line')} that its ... stands for")
            elif skipped:
                self._ask("the file has other lines among those that it removes, which would stay")
            between = {line.strip() for line in file.lines[last.end : span.start]}
            # A comment that the answer neither removes nor gives anew stays.
            if (skipped and quote.follows_gap) or between <= {
                "",
                *(line.strip() for line in run.added),
            }:
                spans[-1] = Span(last.start, span.end)
            else:
                spans.append(span)
        before = min(_blanks(run.removed), _blanks(file.lines[: spans[0].start][::-1]))
        after = min(_blanks(run.removed[::-1]), _blanks(file.lines[spans[-1].end :]))
        spans[0] = Span(spans[0].start - before, spans[0].end)
        spans[-1] = Span(spans[-1].start, spans[-1].end + after)
        added = self._reindented(run.added, [quote for quote, _ in found])
        return [LineEdit(*spans[0], added), *(LineEdit(*span, []) for span in spans[1:])]

    def _check_removal(self, quote: Quote, span: Span, added: list[str]) -> None:
        real = self._file.lines[span.start].strip()
        kept = [quote.text, *added]
        comment = real.removeprefix(without_trailing_comment(real)).strip()
        if quote.is_misquoted or not any(comment in line for line in kept):
            self._ask(
                f"it removes `{one_line(quote.text, 40)}`, but the file has `{one_line(real, 40)}`"
            )

    def _check_anchors(self, anchors: list[Quote]) -> None:
        worded = [q for q in self._quotes if q.at and not q.is_misquoted and has_words(q.text)]
        if not worded:
            raise Conflict("too little of its context is in the file")
        if not self._alignment.is_certain(anchors) or self._alignment.has_rival(
            is_as_sent=self._is_as_sent
        ):
            raise Conflict(_FITS_TWICE)

    def _insert(self, run: Hunk, indexes: range) -> list[LineEdit]:
        file, lines = self._file, self._hunk.lines
        if not run.added and any(map(str.strip, run.removed)):
            return []
        known = [q for q in self._quotes if q.at or file.essence_of(q.text)]
        earlier = [quote for quote in known if quote.index < indexes.start]
        later = [quote for quote in known if quote.index >= indexes.stop]
        above = self._neighbour(earlier[-1:], indexes.start)
        below = self._neighbour(later[:1], indexes.stop - 1)
        # A comment that the file lacks may stand for another place, or for the comment that it has.
        passed = range(above.index if above else indexes.start, indexes.start)
        if any(quote.index in passed and not quote.at for quote in self._quotes):
            if below:
                above = None
            else:
                self._ask("the comment above its new lines is not in the file")
        added = self._reindented(run.added, [quote for quote in (above, below) if quote])
        if self._is_there_already(added):
            if not self._is_as_sent:
                raise Conflict(MAY_BE_MADE)
            self._has_some_already = True
            return []
        options = []
        if above and above.at:
            blanks = _blanks([line[1:] for line in lines[: indexes.start]][::-1])
            options.append(above.at.end + min(blanks, _blanks(file.lines[above.at.end :])))
        if below and below.at:
            start = above_preface(file, below.at.start, added)
            blanks = _blanks([line[1:] for line in lines[indexes.stop :]])
            options.append(start - min(blanks, _blanks(file.lines[:start][::-1])))
        if options:
            self._check_anchors([quote for quote in (above, below) if quote])
        if blanks := sum(not line.strip() for line in run.removed):
            start = (options[0] if above else options[0] - blanks) if options else -1
            if start < 0 or _blanks(file.lines[start : start + blanks]) < blanks:
                raise Conflict(_NOT_THERE)
            return [LineEdit(start, start + blanks, added)]
        if len(options) == 2 and not file.code_between(*options):
            return [LineEdit(min(options), min(options), added)]
        if whole := [line for line in options if not cuts_block(file, line, added)]:
            if len(whole) == 2 and not is_unordered(file, added):
                self._ask("the file has more lines between the two that it goes between")
            return [LineEdit(whole[0], whole[0], added)]
        landmarks = [quote for quote in earlier if quote.at]
        if landmarks:
            self._check_anchors(landmarks)
        limit = next((quote.at.start for quote in later if quote.at), self._region.stop)
        landmark = landmarks[-1].at if landmarks else None
        invented = earlier[earlier.index(landmarks[-1]) + 1 :] if landmarks else []
        if landmark and invented and landmarks[-1].index >= 0 and not grammar_of(file.path):
            self._ask("the lines next to its new ones are not in the file")
            return [LineEdit(landmark.end, landmark.end, added)]
        return [place_by_structure(file, added, landmark, range(self._region.start, limit))]

    def _neighbour(self, quotes: list[Quote], index: int) -> Quote | None:
        """The quote, if the file has it and the hunk leaves out nothing between it and `index`."""
        for quote in quotes:
            first, last = sorted((quote.index, index))
            between = [line[1:] for line in self._hunk.lines[first + 1 : last] if line[0] == " "]
            is_gap = any(is_ellipsis(line) or self._file.is_gap(line) for line in between)
            if quote.at and quote.index >= 0 and not is_gap:
                return quote
        return None

    def _is_there_already(self, added: list[str]) -> bool:
        """Whether the file has the new lines among those that the hunk quotes."""
        found = [q.at for q in self._quotes if q.at and q.index >= 0 and not q.is_misquoted]
        filled = [line for line in added if line.strip()]
        if not found or not any(map(has_words, filled)):
            return False
        near = range(found[0].start - len(added), found[-1].end + 2)
        starts = {*self._file.loose.find(filled)} - {span.start for span in found}
        is_there = any(start in near for start in starts)
        is_doubtful = any(quote.is_misquoted for quote in self._quotes)
        if is_there and (is_doubtful or not is_unordered(self._file, added)):
            raise Conflict(MAY_BE_MADE)  # A statement may be wanted twice.
        return is_there

    def _reindented(self, added: list[str], nearest: list[Quote]) -> list[str]:
        def indents(quotes: list[Quote]) -> list[tuple[str, str]]:
            quotes = [quote for quote in quotes if has_words(quote.text)]
            found = (
                (q.text, self._file.lines[q.at.start]) for q in quotes if q.at and q.index >= 0
            )
            return [(indent_of(quoted), indent_of(real)) for quoted, real in found]

        return reindented(added, indents(nearest), indents(self._quotes), self._hunk, self._file)


def _blanks(lines: list[str]) -> int:
    """How many blank lines come first."""
    return len(list(takewhile(lambda line: not line.strip(), lines)))
