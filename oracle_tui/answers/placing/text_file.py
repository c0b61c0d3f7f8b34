"""A file as lines to search and to edit. Its line ends, BOM and final newline stay as they were."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from oracle_tui.answers.patch import Edit, Hunk
from oracle_tui.pack.secret_check.redaction import has_marker, redact_bytes

BOM = "\ufeff"
_EDGE = "\0edge"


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
    def __init__(self, content: bytes, path: str, hunks: list[Hunk]) -> None:
        """`hunks` are the ones that will be placed in it."""
        quoted = "".join(line for hunk in hunks for line in hunk.lines)
        text = content.decode(errors="surrogateescape")
        self._bom = BOM if text.startswith(BOM) and BOM not in quoted else ""
        self._lacks_newline = bool(text) and not text.endswith("\n")
        self._stored = self._split(text)
        self.lines = self._stored
        """With markers for its secrets, if the hunks quote any."""
        if has_marker(quoted):
            redacted, _ = redact_bytes(content, path)
            self.lines = self._split(redacted.decode(errors="surrogateescape"))

    @cached_property
    def exact(self) -> LineIndex:
        """Ignores only trailing spaces."""
        return LineIndex(self.lines, str.rstrip)

    @cached_property
    def loose(self) -> LineIndex:
        """Ignores indentation and the width of spaces too."""
        return LineIndex(self.lines, lambda line: " ".join(line.split()))

    def edited(self, placed: Iterable[tuple[Hunk, list[Edit]]]) -> bytes:
        stored, lacks_newline = self._stored.copy(), self._lacks_newline
        if lacks_newline and len(stored) > 1 and stored[-2].endswith("\r"):
            stored[-1] = stored[-1].removesuffix("\r") + "\r"  # In case lines are added after it.
        lines, position = [], 0
        edits = [(edit, hunk) for hunk, edits in placed for edit in edits]
        for edit, hunk in sorted(edits, key=lambda pair: pair[0][:2]):
            lines += stored[position : edit.start]
            lines += _with_line_ends(edit, hunk, stored) if stored else edit.lines
            position = edit.end
            if position == len(stored) and (hunk.old_lacks_newline or hunk.new_lacks_newline):
                lacks_newline = hunk.new_lacks_newline
        text = "\n".join([*lines, *stored[position:], ""])
        if lacks_newline:
            keeps_final_cr = position < len(stored) and self._stored[-1].endswith("\r")
            text = text.removesuffix("\n").removesuffix("" if keeps_final_cr else "\r")
        return (self._bom + text).encode(errors="surrogateescape")

    def _split(self, text: str) -> list[str]:
        text = text.removeprefix(self._bom)
        return text.removesuffix("\n").split("\n") if text else []


def _with_line_ends(edit: Edit, hunk: Hunk, stored: list[str]) -> list[str]:
    """New lines end like the line they replace or follow, unless the hunk knows how that ends."""
    neighbour = stored[edit.start if edit.end > edit.start else max(0, edit.start - 1)]
    is_crlf = neighbour.endswith("\r")
    if any(line.endswith("\r") == is_crlf for line in hunk.lines if line[0] != "+"):
        return edit.lines
    return [line.removesuffix("\r") + ("\r" if is_crlf else "") for line in edit.lines]
