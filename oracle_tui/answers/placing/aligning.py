"""Lining up the lines that a hunk quotes with a file that does not have them just so.

Models skip lines, drop comments, wrap lines anew and misremember. Each quoted line is looked up by
its essence, and the best chain of such places, in order and close together, is where the hunk is.
"""

from bisect import bisect_right
from dataclasses import dataclass, field
from typing import NamedTuple

from oracle_tui.answers.patch import Hunk, has_words, indent_of, is_ellipsis
from oracle_tui.answers.placing.code_lines import SIMILAR, is_comment, is_remark, likeness
from oracle_tui.answers.placing.text_file import Span, TextFile

LOOK_BACK = 8
"""How many quoted lines in a row a chain may pass over."""
LONGEST_WRAP = 12
MOST_PLACES = 2000
FARTHEST_SKIP = 400
MARGIN = 1.5
"""By how much the best chain must beat a rival. A worded line counts 2."""
OTHER_BLOCK = 3
"""The cost of going from the head of one block into the body of another."""


@dataclass
class Quote:
    """A line that a hunk says the file has. Lines that the file has as one are one quote."""

    text: str
    index: int
    """Among the hunk's lines; -1 for a heading."""
    is_removed: bool = False
    follows_gap: bool = False
    """The hunk says that it leaves out lines before this one."""
    places: list[Span] = field(default_factory=list)
    at: Span | None = None
    is_misquoted: bool = False
    """`at` has only something like it."""

    @property
    def weight(self) -> float:
        if not has_words(self.text):
            return 0.5
        return 1.5 if self.index < 0 else 3 if self.is_removed else 2


class Chain(NamedTuple):
    score: float
    places: dict[int, Span]
    """By the quote's number."""


class Alignment:
    def __init__(self, hunk: Hunk, file: TextFile, within: Span) -> None:
        self._file = file
        self.quotes = _quotes(hunk, file)
        for quote in self.quotes:
            quote.places = [
                span for span in quote.places if within.start <= span.start < within.end
            ]
        self._best = self._chain([quote.places for quote in self.quotes])
        for number, span in self._best.places.items():
            self.quotes[number].at = span
        self._fill_in(self.quotes, step=1)
        self._fill_in(self.quotes[::-1], step=-1)

    def is_certain(self, anchors: list[Quote]) -> bool:
        """Whether these quotes, which fix an edit's place, fit nowhere else nearly as well."""
        found = [quote for quote in anchors if quote.at and not quote.is_misquoted]
        key = min(found, key=lambda quote: len(quote.places), default=None)
        if not key or len(key.places) == 1:
            return bool(key)
        places = [quote.places for quote in self.quotes]
        number = next(n for n, quote in enumerate(self.quotes) if quote is key)
        places[number] = [span for span in key.places if span != key.at]
        return self._chain(places, required=number).score <= self._best.score - MARGIN

    def has_rival(self, *, is_as_sent: bool) -> bool:
        """Whether the context alone fits as well elsewhere, as if the lines to change were gone."""
        own = [quote.at for quote in self.quotes if quote.at and quote.index >= 0]
        if not own:
            return False
        context = [[] if quote.is_removed else quote.places for quote in self.quotes]
        first, last = own[0].start, own[-1].end
        outside = [[s for s in spans if not first <= s.start < last] for spans in context]
        counted = (q for q in self.quotes if q.at and (is_as_sent or not q.is_removed))
        here = sum(quote.weight for quote in counted if not quote.is_misquoted)
        rival = self._chain(outside)
        quoted = (self.quotes[number] for number in rival.places)
        return rival.score >= max(here, 2) and any(quote.index >= 0 for quote in quoted)

    def _chain(self, places: list[list[Span]], required: int | None = None) -> Chain:
        bonus = 1e6
        numbers = [number for number, spans in enumerate(places) if spans]
        ends = {number: [span.end for span in places[number]] for number in numbers}
        scores: dict[tuple[int, int], float] = {}
        links: dict[tuple[int, int], tuple[int, int] | None] = {}
        for rank, number in enumerate(numbers):
            quote = self.quotes[number]
            for choice, span in enumerate(places[number]):
                best, link = 0.0, None
                for earlier in reversed(numbers[max(0, rank - LOOK_BACK) : rank]):
                    nearest = bisect_right(ends[earlier], span.start)
                    for other in reversed(range(max(0, nearest - 3), nearest)):
                        cost = self._cost(earlier, places[earlier][other], number, span)
                        if (score := scores[earlier, other] - cost) > best:
                            best, link = score, (earlier, other)
                best += 0.1 * (indent_of(quote.text) == indent_of(self._file.lines[span.start]))
                scores[number, choice] = best + quote.weight + (bonus if number == required else 0)
                links[number, choice] = link
        if not scores:
            return Chain(0, {})
        step: tuple[int, int] | None = max(scores, key=scores.__getitem__)
        chain = Chain(max(scores.values()) - (0 if required is None else bonus), {})
        while step:
            chain.places[step[0]] = places[step[0]][step[1]]
            step = links[step]
        return chain

    def _cost(self, earlier: int, above: Span, number: int, span: Span) -> float:
        """Of passing over the file's code between two quotes."""
        skipped = self._file.code_between(above.end, span.start)
        if not skipped:
            return 0
        if self._file.is_in_another_block(span.start, above.start):
            return OTHER_BLOCK
        if any(quote.follows_gap for quote in self.quotes[earlier + 1 : number + 1]):
            return min(0.1 + skipped / 500, 1)
        is_misremembered = skipped < number - earlier
        if is_misremembered or self._file.is_in_block(span.start, above.start):
            return 0.3
        return 1 + min(skipped / 30, 1.6) if skipped <= FARTHEST_SKIP else 1e9

    def _fill_in(self, quotes: list[Quote], step: int) -> None:
        """Pair a quote that is not there with the line next to its neighbour, if they are alike."""
        file, neighbour = self._file, None
        taken = {line for quote in quotes if quote.at for line in range(*quote.at)}
        for quote in quotes:
            if not quote.at and neighbour and quote.index >= 0 and file.essence_of(quote.text):
                line = file.next_code(neighbour.end if step > 0 else neighbour.start - 1, step)
                is_free = line is not None and line not in taken
                if line is not None and is_free and _is_alike(quote.text, file.lines[line]):
                    quote.at, quote.is_misquoted = Span(line, line + 1), True
                    taken.add(line)
            if quote.at or file.essence_of(quote.text):
                neighbour = quote.at


def _is_alike(quoted: str, real: str) -> bool:
    return likeness(quoted, real) >= SIMILAR


def _quotes(hunk: Hunk, file: TextFile) -> list[Quote]:
    quotes = [Quote(heading, -1, follows_gap=True) for heading in hunk.headings]
    for quote in quotes:
        first = file.loose.only_line_starting(quote.text)
        quote.places = file.spans_of(quote.text) or (
            [] if first is None else [Span(first, first + 1)]
        )
    follows_gap, index = True, 0
    while index < len(hunk.lines):
        line, length = hunk.lines[index], 1
        mark, text = line[0], line[1:]
        if mark != "+" and text.strip():
            places = file.spans_of(text)
            if is_ellipsis(text) or (is_remark(text) and not places):
                follows_gap = True
            else:
                if not places and not is_comment(text, file.path):
                    text, length = _unwrapped(hunk.lines[index : index + LONGEST_WRAP], file)
                    places = file.spans_of(text)
                quotes.append(Quote(text, index, mark == "-", follows_gap, places))
                follows_gap = False
        index += length
    rarest = min((quote.places for quote in quotes if quote.places), key=len, default=[])
    for quote in quotes:
        if len(quote.places) > MOST_PLACES:
            quote.places = _near(quote.places, rarest) if len(rarest) <= LOOK_BACK else []
    return quotes


def _near(places: list[Span], others: list[Span]) -> list[Span]:
    return [a for a in places if any(abs(a.start - b.start) <= FARTHEST_SKIP for b in others)]


def _unwrapped(lines: list[str], file: TextFile) -> tuple[str, int]:
    """The first few lines as one, if the file has them so, and how many they are."""
    text = lines[0][1:]
    for length, line in enumerate(lines[1:], 2):
        if line[0] != lines[0][0]:
            break
        text += line[1:].strip()
        if file.spans_of(text):
            return text, length
    return lines[0][1:], 1
