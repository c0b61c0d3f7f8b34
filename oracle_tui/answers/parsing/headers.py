"""Rewriting the odd file headers and end markers in models' diffs as the usual ones."""

import re
from itertools import pairwise

from oracle_tui.answers.patch import indent_of

PATH = r"[\w./@+()\[\]-]+"

_NAME = rf"(?=\S*[./]\w|[A-Z]\w*file\b)({PATH})(?:\t.*| \(.*\))?\s*"
_STARS = re.compile(rf"\*\*\* {_NAME}")
_ONE_SIDE = re.compile(rf"(?:---|\+\+\+) {_NAME}")
_TITLE = re.compile(rf"(?i)(?:#|//) (?:file: )?((?=\S*/){PATH}\.[a-z]\w*)\s*")
_MARKER = re.compile(
    r"(?i)(?P<mark>[-+ ]?)(?://|#)? *\*{2,} ?(?:(?P<edge>begin|end)(?: of)? patch[ *]*"
    r"|(?P<last>end of file)[ *]*"
    r"|(?P<verb>add|new|create|update|edit|modify|delete|remove) file: *(?P<name>.+?)[ *]*)\r?"
)
_VERBS = {"new": "add", "create": "add", "edit": "update", "modify": "update", "remove": "delete"}


def with_usual_headers(lines: list[str]) -> list[str]:
    lines, result, position = _with_usual_markers(_without_stray_pluses(_dedented(lines))), [], 0
    while position < len(lines):
        header, length = _header([*lines[position : position + 3], "", ""])
        is_second_half = position > 0 and lines[position - 1].startswith("--- ")
        result += lines[position : position + length] if is_second_half else header
        position += length
    return result


def _dedented(lines: list[str]) -> list[str]:
    """If every hunk's header is indented, so is the rest, and each `+` would pass for context."""
    headers = [line for line in lines if line.lstrip().startswith("@@")]
    margin = min(map(indent_of, headers), key=len, default="")
    is_marked = any(line.startswith((f"{margin}+", f"{margin}-")) for line in lines)
    is_quoted = any(re.match(r"[-+](?!-- |\+\+ )", line) for line in lines)
    return [line.removeprefix(margin) for line in lines] if is_marked and not is_quoted else lines


def _without_stray_pluses(lines: list[str]) -> list[str]:
    """After a long run of new lines, a model may go on to mark the diff's own lines too."""
    fences = [index for index, line in enumerate(lines) if line[1:].startswith("```")]
    if (
        len(fences) == 1
        and lines[fences[0] :] == ["+```"]
        and not any(".md" in x for x in lines[:4])
    ):
        lines = lines[:-1]
    return [
        line[1:]
        if (line.startswith("+\\ No newline") and not after.startswith("+"))
        or (line.startswith("+diff --git ") and after.startswith(("--- ", "index ", "new file")))
        else line
        for line, after in pairwise([*lines, ""])
    ]


def _header(lines: list[str]) -> tuple[list[str], int]:
    """What to read in place of the first of some lines, and for how many of them it stands."""
    first, second, third = lines[:3]
    if first.startswith("+--- ") and second.startswith("++++ ") and third.startswith("@@"):
        return [first[1:], second[1:]], 2
    if stars := _STARS.fullmatch(first):
        if second.startswith("--- ") and third.startswith("+++ "):
            return [f"--- {stars[1]}" if stars[1] == "/dev/null" else second, third], 3
        if other := _ONE_SIDE.fullmatch(second):
            return [f"--- {stars[1]}", f"+++ {other[1]}"], 2
    # Only a hunk's header shows that these are no lines of the hunk before.
    alone = second.startswith("@@") and (_ONE_SIDE.fullmatch(first) or _TITLE.fullmatch(first))
    if named := stars or alone:
        name = re.sub("^[ab]/", "", named[1])
        return [f"--- a/{name}", f"+++ b/{name}"], 1
    return [first], 1


def _with_usual_markers(lines: list[str]) -> list[str]:
    """A marker may be a comment, or have a `+`. Inside a patch that the file quotes, it is text."""
    result = lines.copy()
    last = max((index for index, line in enumerate(lines) if line.strip("+ \r")), default=0)
    is_in_envelope = is_quoted = False
    for index, line in enumerate(lines):
        if "**" not in line[:8] or not (marker := _MARKER.fullmatch(line)):
            continue
        edge = (marker["edge"] or "").title()
        if marker["mark"] and index > 0:
            was_quoted = is_quoted
            is_quoted = edge != "End" and (is_quoted or edge == "Begin")
            if was_quoted or is_quoted or not (is_in_envelope or (edge and index == last)):
                continue
        is_in_envelope = True
        if edge:
            result[index] = f"*** {edge} Patch"
        elif marker["last"]:
            result[index] = "*** End of File"
        else:
            verb = marker["verb"].lower()
            result[index] = f"*** {_VERBS.get(verb, verb).title()} File: {marker['name']}"
        if index == last:
            return result[: index + 1]
    return result
