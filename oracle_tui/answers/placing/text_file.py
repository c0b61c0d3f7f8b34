"""A file as lines to search and to edit. Its line ends, BOM and final newline stay as they were."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from oracle_tui.answers.patch import Hunk, LineEdit, indent_of
from oracle_tui.answers.placing.code_lines import PROSE_ENDINGS, essence, is_remark
from oracle_tui.line_endings import SavedText
from oracle_tui.pack.secret_check.redaction import has_marker, redact_bytes
from oracle_tui.text import BOM

_EDGE = "\0edge"


class Span(NamedTuple):
    """The lines from `start` up to `end`, counted from 0."""

    start: int
    end: int


class LineIndex:
    """Finds lines in a file, comparing them by `key`."""

    def __init__(self, lines: list[str], key: Callable[[str], str]) -> None:
        self.key = key
        self.lines = list(map(key, lines))
        # A fraction of the memory that a list of positions for each line would take.
        self._positions = sorted(range(len(lines)), key=self.lines.__getitem__)
        self._sorted = [self.lines[position] for position in self._positions]

    def __contains__(self, line: str) -> bool:
        return self.count(line) > 0

    def count(self, line: str) -> int:
        first, end = self._bounds(line)
        return end - first

    def find(self, wanted: list[str]) -> list[int]:
        """Every line at which `wanted` starts."""
        return list(self.matches(wanted))

    def matches(self, wanted: list[str]) -> Iterator[int]:
        if not wanted:
            return iter(range(len(self.lines) + 1))
        keys = list(map(self.key, wanted))
        rarest = min(keys, key=self.count)
        offset = keys.index(rarest)
        starts = (self._positions[rank] - offset for rank in range(*self._bounds(rarest)))
        return (s for s in starts if s >= 0 and self.lines[s : s + len(keys)] == keys)

    @cached_property
    def with_edges(self) -> "LineIndex":
        """With a line before the first and one after the last, so that they can be matched too."""
        return LineIndex([_EDGE, *self.lines, _EDGE], self.key)

    def only_line_starting(self, text: str) -> int | None:
        """The line that begins with `text`, if there is just one."""
        first, _ = self._bounds(text)
        found = [
            line for line in self._sorted[first : first + 2] if line.startswith(self.key(text))
        ]
        return self._positions[first] if len(found) == 1 else None

    def _bounds(self, line: str) -> tuple[int, int]:
        key = self.key(line)
        return bisect_left(self._sorted, key), bisect_right(self._sorted, key)


class TextFile:
    def __init__(
        self, content: bytes, path: str, quoted: str = "", *, is_redacted: bool = False
    ) -> None:
        """`quoted` is the text of the patch that will be placed in it."""
        self.path = path
        self._saved = SavedText(content.decode(errors="surrogateescape"))
        if self._saved.bom and self._saved.lines and BOM in quoted:
            self._saved.bom, self._saved.lines[0] = "", BOM + self._saved.lines[0]
        self.stored = self._saved.lines
        self.lines = self.stored
        """With markers for its secrets, if the model saw it so."""
        if is_redacted or has_marker(quoted):
            redacted, found = redact_bytes(content, path)
            self.lines = (
                SavedText(redacted.decode(errors="surrogateescape")).lines if found else self.stored
            )

    @cached_property
    def exact(self) -> LineIndex:
        """Ignores only trailing spaces."""
        return LineIndex(self.lines, str.rstrip)

    @cached_property
    def loose(self) -> LineIndex:
        """Ignores indentation and the width of spaces too."""
        return LineIndex(self.lines, lambda line: " ".join(line.split()))

    @property
    def is_prose(self) -> bool:
        return self.path.endswith(PROSE_ENDINGS) or "." not in self.path

    @property
    def whole(self) -> Span:
        return Span(0, len(self.lines))

    def essence_of(self, line: str) -> str:
        return essence(line, self.path)

    def is_gap(self, line: str) -> bool:
        """Whether a quoted line is a remark that stands for some of the file's."""
        return is_remark(line) and line not in self.loose

    def spans_of(self, line: str) -> list[Span]:
        """Each place that has the line, however it is spaced or wrapped there."""
        if not (wanted := self.essence_of(line)):
            return [Span(start, start + 1) for start in self.loose.find([line])]
        if starts := self._essences.find([wanted]):
            return [Span(start, start + 1) for start in starts]
        text, offsets = self._all_essence
        spans, at = [], text.find(wanted)
        while at >= 0:
            start, end = bisect_right(offsets, at) - 1, bisect_left(offsets, at + len(wanted))
            if (offsets[start], offsets[end]) == (at, at + len(wanted)):
                spans.append(Span(start, end))
            at = text.find(wanted, offsets[start + 1])
        return spans

    def code_between(self, start: int, end: int) -> int:
        """How many of these lines are neither blank nor comments."""
        return max(0, self._code_before[end] - self._code_before[start])

    def is_in_another_block(self, line: int, head: int) -> bool:
        """Whether it is deeper than the earlier line `head`, yet past the end of its block."""
        return self._depths[head] < self._depths[line] and line >= self._block_ends.get(
            head, line + 1
        )

    def is_in_block(self, line: int, head: int) -> bool:
        return line < self._block_ends.get(head, 0)

    @cached_property
    def _depths(self) -> list[int]:
        """With one more, for the end of the file."""
        return [*(len(indent_of(line)) for line in self.lines), 0]

    @cached_property
    def _block_ends(self) -> dict[int, int]:
        """For each line that opens a block, the next statement that is no deeper."""
        ends = {}
        unended: list[int] = []
        statements = (n for n, code in enumerate(self._essences.lines) if code[:1] not in ")]}{")
        for number in (*statements, len(self.lines)):
            while unended and self._depths[unended[-1]] >= self._depths[number]:
                head = unended.pop()
                if any(self._depths[head] < self._depths[n] for n in range(head + 1, number)):
                    ends[head] = number
            unended.append(number)
        return ends

    def next_code(self, line: int, step: int) -> int | None:
        """The first such line from `line` on, going down or, with a `step` of -1, up."""
        lines = range(line, len(self.lines) if step > 0 else -1, step)
        return next((number for number in lines if self._essences.lines[number]), None)

    @cached_property
    def _essences(self) -> LineIndex:
        return LineIndex(list(map(self.essence_of, self.lines)), str)

    @cached_property
    def _all_essence(self) -> tuple[str, list[int]]:
        """The whole file's, and where each line starts in it."""
        lines = self._essences.lines
        return "".join(lines), list(accumulate(map(len, lines), initial=0))

    @cached_property
    def _code_before(self) -> list[int]:
        return list(accumulate(map(bool, self._essences.lines), initial=0))

    def edited(self, placed: Iterable[tuple[Hunk, list[LineEdit]]]) -> bytes:
        edits, last_newline = [], self._saved.ends_with_newline
        for hunk, own in placed:
            for edit in own:
                edits.append(edit._replace(lines=self._with_line_ends(edit, hunk)))
                says_how_it_ends = hunk.old_lacks_newline or hunk.new_lacks_newline
                if edit.end == len(self.stored) and says_how_it_ends:
                    last_newline = not hunk.new_lacks_newline
        edits.sort(key=lambda edit: edit[:2])
        return self._saved.edited(edits, last_newline=last_newline).encode(errors="surrogateescape")

    def _with_line_ends(self, edit: LineEdit, hunk: Hunk) -> list[str]:
        """A hunk that quotes the file's line ends rightly decides those of its new lines."""
        is_crlf = self._saved.ending_at(edit.start, edit.end) == "\r\n"
        if not self.stored or any(line.endswith("\r") == is_crlf for line in hunk.old):
            return [f"{line}\n" for line in edit.lines]
        return [line.removesuffix("\r") for line in edit.lines]
