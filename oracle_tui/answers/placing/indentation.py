"""Indenting an answer's new lines as the file does."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise

from oracle_tui.answers.patch import Conflict, Hunk, indent_of
from oracle_tui.answers.placing.text_file import TextFile

INDENTATION_DIFFERS = "its indentation differs from the file's"
TAB_WIDTHS = (4, 2, 8)
LINES_SAMPLED = 2000

Indents = list[tuple[str, str]]
"""For each of some lines, its indentation as quoted and as it is in the file."""
_Conversion = Callable[[str], str | None]


def reindented(
    added: list[str], nearest: Indents, everywhere: Indents, hunk: Hunk, file: TextFile
) -> list[str]:
    """By a rule that fits the lines `nearest` to the edit, and as many others as can be."""
    filled = [line for line in added if line.strip()]
    is_foreign = _indents_with_tabs(file.lines) and any(line[0] == " " for line in filled)
    has_proof = any(quoted for quoted, _ in everywhere)
    if not filled or (all(q == r for q, r in everywhere) and (has_proof or not is_foreign)):
        return added
    best, most = None, -1
    for convert in _conversions(nearest or everywhere, hunk, file):
        fits = sum(convert(quoted) == real for quoted, real in everywhere)
        is_possible = all(convert(indent_of(line)) is not None for line in filled)
        if is_possible and fits > most and all(convert(q) == real for q, real in nearest):
            best, most = convert, fits
    if not best or (not hunk.removed and most * 3 < len(everywhere) * 2):
        raise Conflict(INDENTATION_DIFFERS)
    return [f"{best(indent_of(line))}{line.lstrip()}" if line.strip() else line for line in added]


def moved_to(lines: list[str], indent: str, file: TextFile) -> list[str]:
    """Whole statements, with the first of them at `indent`."""
    first = indent_of(next(filter(str.strip, lines), ""))
    pairs = [(first, indent)]
    if _step(lines) in ("", _step(file.lines)) and first == indent:
        return lines
    convert = next(_conversions(pairs, Hunk([f" {line}" for line in lines]), file))
    # A line that is less deep than the first is inside a string.
    indents = ((convert(indent_of(line)), line) for line in lines)
    return [
        line if new is None or not line.strip() else new + line.lstrip() for new, line in indents
    ]


def _conversions(pairs: Indents, hunk: Hunk, file: TextFile) -> Iterator[_Conversion]:
    """Likeliest first. Each changes the size of a level, then moves all lines alike."""
    own, wanted = _step(hunk.new) or _step(hunk.old), _step(file.lines)
    steps = [(own, wanted)] if own and wanted else []
    if wanted == "\t" or any("\t" in real for _, real in pairs):
        steps += [(" " * width, "\t") for width in TAB_WIDTHS]
    quoted, real = pairs[0] if pairs else ("", "")
    for old, new in [*steps, ("\t", "\t"), ("\t", wanted), ("  ", "    "), ("    ", "  ")]:
        yield _conversion(old, new, quoted, real)


def _conversion(old_step: str, new_step: str, quoted: str, real: str) -> _Conversion:
    """Resizes the levels, then moves as far as from `quoted` to `real` if there is room for it."""
    quoted = quoted.replace(old_step, new_step)
    while quoted and real and quoted[-1] == real[-1]:
        quoted, real = quoted[:-1], real[:-1]

    def convert(indent: str) -> str | None:
        resized = indent.replace(old_step, new_step)
        return real + resized.removeprefix(quoted) if resized.startswith(quoted) else None

    return convert


def _step(lines: list[str]) -> str:
    """The usual size of a level. Empty if no line is deeper than the one before."""
    indents = [indent_of(line) for line in lines[:LINES_SAMPLED] if line.strip()]
    steps = Counter(b.removeprefix(a) for a, b in pairwise(indents) if b != a and b.startswith(a))
    del steps[" "]  # As in a comment between /* and */.
    return min(steps, key=lambda step: (-steps[step], len(step)), default="")


def _indents_with_tabs(lines: list[str]) -> bool:
    return _step(lines) == "\t"
