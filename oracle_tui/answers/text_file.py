"""A file as lines to match and to edit. Its line ends, BOM and last line stay as they were."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import chain, compress, count, pairwise
from typing import NamedTuple

from oracle_tui.answers.patch import Hunk
from oracle_tui.pack.secret_check.redaction import has_marker, redact_bytes

BOM = "\ufeff"


class Edit(NamedTuple):
    """Replaces the lines from `start` up to `end`, counted from 0."""

    start: int
    end: int
    lines: list[str]


class View:
    """The lines with some differences ignored. Only the `quoted` ones can be looked up."""

    def __init__(self, lines: list[str], key: Callable[[str], str], quoted: list[str]) -> None:
        self.key = key
        self.lines = list(map(key, lines))
        self.positions: dict[str, list[int]] = defaultdict(list)
        wanted = set(map(key, quoted))
        for position in compress(count(), map(wanted.__contains__, self.lines)):
            self.positions[self.lines[position]].append(position)

    def __contains__(self, line: str) -> bool:
        return bool(self.positions.get(self.key(line)))

    def find(self, wanted: list[str]) -> list[int]:
        """Every line at which `wanted` starts."""
        keys = [self.key(line) for line in wanted]
        if not keys:
            return list(range(len(self.lines) + 1))
        rarest = min(range(len(keys)), key=lambda index: len(self.positions[keys[index]]))
        starts = (position - rarest for position in self.positions[keys[rarest]])
        return [s for s in starts if s >= 0 and self.lines[s : s + len(keys)] == keys]

    def pairs_found(self, wanted: list[str]) -> int:
        """How many of its neighbouring lines are neighbours here too."""
        return len(self._pairs.intersection(pairwise(map(self.key, wanted))))

    @cached_property
    def _pairs(self) -> set[tuple[str, ...]]:
        starts = chain.from_iterable(self.positions.values())
        return {tuple(self.lines[start : start + 2]) for start in starts}


class TextFile:
    def __init__(self, content: bytes, path: str, hunks: list[Hunk]) -> None:
        written = [line for hunk in hunks for line in hunk.lines]
        self._quoted = written + [line[1:] for line in written]  # A prefix may be missing.
        quoted = "".join(written)
        text = content.decode(errors="surrogateescape")
        self._bom = BOM if text.startswith(BOM) and BOM not in quoted else ""
        self._is_open = not text.endswith("\n") and bool(text)
        self._crlf = text.count("\r\n") * 2 > text.count("\n") if "\n" in text else None
        self.lines = self._stored = self._split(text)
        """As the model saw them."""
        if has_marker(quoted):
            clean, _ = redact_bytes(content, path)
            self.lines = self._split(clean.decode(errors="surrogateescape"))

    @cached_property
    def exact(self) -> View:
        return View(self.lines, str.rstrip, self._quoted)

    @cached_property
    def loose(self) -> View:
        return View(self.lines, lambda line: " ".join(line.split()), self._quoted)

    def lines_starting(self, text: str) -> list[int]:
        """The first two lines, in sorted order, that begin with `text` after their indentation."""
        first = bisect_left(self._sorted, (text,))
        return [at for line, at in self._sorted[first : first + 2] if line.startswith(text)]

    @cached_property
    def _sorted(self) -> list[tuple[str, int]]:
        return sorted((line.lstrip(), at) for at, line in enumerate(self.lines))

    def edited(self, placed: Iterable[tuple[Hunk, list[Edit]]]) -> bytes:
        lines, position, is_open = [], 0, self._is_open
        stored = self._stored.copy()
        if is_open and self._crlf:
            stored[-1] += "\r"
        edits = [(edit, hunk) for hunk, edits in placed for edit in edits]
        for edit, hunk in sorted(edits, key=lambda pair: pair[0][:2]):
            neighbour = stored[max(0, edit.start - (edit.start == edit.end))] if stored else ""
            lines += [*stored[position : edit.start], *self._ended_like(neighbour, edit.lines)]
            position = edit.end
            if position == len(stored) and (hunk.old_is_open or hunk.new_is_open):
                is_open = hunk.new_is_open
        text = "\n".join([*lines, *stored[position:], ""])
        if is_open:
            text = text.removesuffix("\n").removesuffix("\r")
        return (self._bom + text).encode(errors="surrogateescape")

    def _ended_like(self, model: str, lines: list[str]) -> list[str]:
        """A file can mix line ends, so new lines take that of the line they replace or follow."""
        if self._crlf is None:
            return lines
        return [line.removesuffix("\r") + "\r" * model.endswith("\r") for line in lines]

    def _split(self, text: str) -> list[str]:
        text = text.removeprefix(self._bom)
        return text.removesuffix("\n").split("\n") if text else []
