"""Putting back the marks that a model drops from the start of a hunk's lines, going by the file."""

from collections.abc import Callable
from dataclasses import replace
from itertools import groupby

from oracle_tui.answers.patch import Conflict, Hunk, has_words, indent_of
from oracle_tui.answers.placing.text_file import TextFile

_PREFIXES = (" ", "+", "-")


def interpretations(hunk: Hunk, file: TextFile) -> list[Hunk]:
    """What the hunk may have meant, likeliest first. Every line of each has a prefix."""

    def with_context(is_context: Callable[[str], bool]) -> list[str]:
        return [
            f" {line}" if not line.startswith(_PREFIXES) or is_context(line) else line
            for line in hunk.lines
        ]

    as_written = with_context(lambda _: False)
    options = [as_written]
    if _lacks_context_prefixes(hunk, file):
        # Then `- item` and `-----` may be context. If the file fits both senses, try each.
        known = file.exact
        options = [
            with_context(lambda line: line in known and (line[0] == "+" or line[1:] not in known)),
            with_context(lambda line: line in known and line.rstrip() != "-"),
            with_context(lambda line: line in known and line[0] == "-" and line[1:] not in known),
        ]
    options.append(_with_empty_lines_joined(hunk.lines, options[0]))
    if _removes_words(options[0]) and not file.exact.find(Hunk(options[0]).new):
        # Models put a space after the mark, or let the mark take the place of a space.
        options += [_with_changes_shifted(options[0], spaces) for spaces in ("", "  ")]
    hunks = (replace(hunk, lines=list(lines)) for lines in dict.fromkeys(map(tuple, options)))
    return [option for option in hunks if option.changes] or [replace(hunk, lines=as_written)]


def _lacks_context_prefixes(hunk: Hunk, file: TextFile) -> bool:
    def is_whole(line: str) -> bool:
        return line in file.exact and line[1:] not in file.exact

    context = [line for line in hunk.lines if line.strip() and line[0] not in "+-"]
    if not context:
        # It may all be items of a list. Then a changed item shows two marks.
        return any(
            line.startswith(("+-", "--", "++", "-+")) or (line[0] == "-" and is_whole(line))
            for line in hunk.changes
        )
    return any(line[0] != " " or is_whole(line) for line in context)


def _with_empty_lines_joined(written: list[str], prefixed: list[str]) -> list[str]:
    """An empty line between two added lines may be one of them, and likewise for removed ones."""
    lines, start = prefixed.copy(), 0
    for is_empty, group in groupby(written, key=lambda line: not line):
        end = start + len(list(group))
        if is_empty and start > 0 and end < len(lines) and lines[start - 1][0] == lines[end][0]:
            lines[start:end] = [lines[end][0]] * (end - start)
        start = end
    return lines


def _removes_words(lines: list[str]) -> bool:
    return any(line.startswith("-") and has_words(line) for line in lines)


def _with_changes_shifted(lines: list[str], spaces: str) -> list[str]:
    """With `spaces` in place of the space that follows a `+` or `-`."""
    return [
        line[0] + spaces + line[2:] if line.startswith(("+ ", "- ")) else line for line in lines
    ]


def has_doubtful_indentation(hunk: Hunk, file: TextFile) -> bool:
    """Whether added lines seem one column off, with no removed line to show if they are."""
    if _removes_words(hunk.lines) or not _lacks_context_prefixes(hunk, file):
        return False
    added = {indent_of(line[1:]) for line in hunk.changes if line[1:].strip()}
    are_odd = bool(added) and all(indent.count(" ") % 2 for indent in added)
    return are_odd and added.isdisjoint(map(indent_of, file.lines))


def new_file_lines(hunks: list[Hunk]) -> list[str]:
    lines = [line for hunk in hunks for line in hunk.lines]
    if not any(line.startswith("+") for line in lines):
        return lines
    if any(line.strip() and not line.startswith("+") for line in lines):
        raise Conflict("some lines of this new file lack their +")
    return [line[1:] for line in lines]
