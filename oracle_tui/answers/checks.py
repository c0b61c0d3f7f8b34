"""What an edit would lose or break, wherever it fits: a secret, code, an encoding, the syntax."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import pairwise

from oracle_tui.answers.patch import Conflict, LineEdit, has_words, is_ellipsis
from oracle_tui.answers.placing.code_lines import (
    SIMILAR,
    is_code,
    is_remark,
    likeness,
    without_trailing_comment,
)
from oracle_tui.answers.placing.text_file import TextFile
from oracle_tui.answers.syntax import all_parts, breaks, outline
from oracle_tui.pack.secret_check.redaction import MARKER, has_marker
from oracle_tui.text import count, decoded, one_line

MOST_PAIRS_COMPARED = 2500
MOST_WORDS_IN_A_REMARK = 9
LOSES_SECRET = "it would remove a secret whose value the model never saw"

_WRITES_MARKER = "it would write a redaction marker in place of a secret"
_UNDECODED = re.compile("[\udc80-\udcff]")
_OTHER_ASCII = re.compile("[^\0-\x7f\udc80-\udcff]")


def checked(edits: list[LineEdit], file: TextFile) -> tuple[list[LineEdit], str | None]:
    """The edits as they are to be written, and why they need a yes if they do."""
    restored = [_with_secrets(edit, file) for edit in edits]
    added = "\n".join(line for edit in restored for line in edit.lines)
    _check_encoding(added, file)
    secrets = (
        s for edit in edits for n in range(edit.start, edit.end) for s in secrets_on(file, n)
    )
    if any(secret not in added for secret in secrets):
        return restored, LOSES_SECRET
    if "REDACTED" in added and not any("REDACTED" in line for line in file.stored):
        return restored, "it writes what looks like a stand-in for a secret"
    return restored, next((found for edit in edits for found in _lost_code(edit, file)), None)


def secrets_on(file: TextFile, line: int) -> list[str]:
    """The values that the model saw as markers on this line."""
    shown, real = file.lines[line], file.stored[line]
    if shown == real:
        return []
    found = re.fullmatch("(.*)".join(map(re.escape, MARKER.split(shown)[::2])), real, re.DOTALL)
    return list(found.groups()) if found and found.groups() else [real]


def _with_secrets(edit: LineEdit, file: TextFile) -> LineEdit:
    """A marker gets its value back only where the line before it is as it was."""

    def up_to_last_marker(line: str) -> list[str]:
        return MARKER.split(line.lstrip())[:-1]

    lines, free = [], [n for n in range(edit.start, edit.end) if file.lines[n] != file.stored[n]]
    for line in edit.lines:
        if has_marker(line):
            same = [n for n in free if up_to_last_marker(file.lines[n]) == up_to_last_marker(line)]
            if len(same) != 1:
                raise Conflict(_WRITES_MARKER)
            texts = MARKER.split(line)[::2]
            values = [*secrets_on(file, same[0]), ""]
            if len(values) != len(texts):
                raise Conflict(_WRITES_MARKER)
            free.remove(same[0])
            line = "".join(text + value for text, value in zip(texts, values, strict=True))
        lines.append(line)
    return edit._replace(lines=lines)


def _check_encoding(added: str, file: TextFile) -> None:
    if file.stored and "\0" in file.stored[0][:200]:
        raise Conflict("the file is not UTF-8 text")
    for new, old in ((_OTHER_ASCII, _UNDECODED), (_UNDECODED, _OTHER_ASCII)):
        if new.search(added) and any(map(old.search, file.stored)):
            raise Conflict("its new lines and the file are in different encodings")


def _lost_code(edit: LineEdit, file: TextFile) -> Iterator[str]:
    """Wherever old code has no counterpart but a comment, the model may only have left it out."""
    old, path = file.lines[edit.start : edit.end], file.path
    known = {line.strip() for line in old}
    edit = edit._replace(lines=[part for line in edit.lines for part in _remark_apart(line, known)])
    asides = {
        line
        for line in edit.lines
        if line.strip() not in known
        and (has_words(line) or is_ellipsis(line))
        and not is_code(line, path)
    }
    for removed, added in _unpaired(old, edit.lines) if asides else ():
        lost = sum(is_code(line, path) for line in removed)
        own = [line for line in added if line in asides]
        remarks = [line for line in own if is_remark(line)]
        if lost and own and (remarks or not any(is_code(line, path) for line in added)):
            aside = one_line((remarks or own)[0], 50)
            yield f"it puts `{aside}` in place of {count(lost, 'line')} of code"
    for above, line in pairwise([*file.lines[: edit.start][-1:], *edit.lines]):
        is_stub = line.strip() == "..." and above.rstrip().endswith((":", '"""'))
        is_sentence = len(line.split()) > MOST_WORDS_IN_A_REMARK
        if line in asides and is_ellipsis(line) and not (is_stub or is_sentence or file.is_prose):
            yield f"it would write `{one_line(line, 50)}`, which seems to stand for other code"


def _remark_apart(line: str, known: set[str]) -> list[str]:
    """A new line's code, and any remark after it as a line of its own."""
    code = without_trailing_comment(line)
    comment = line.removeprefix(code)
    return [code, comment] if is_remark(comment) and line.strip() not in known else [line]


def _unpaired(old: list[str], new: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """The stretches of each side between the lines that are the same, or alike."""
    matcher = SequenceMatcher(None, [x.strip() for x in old], [x.strip() for x in new], False)
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if tag == "replace":
            removed, added = old[old_start:old_end], new[new_start:new_end]
            pairs = [(-1, -1), *_alike(removed, added), (len(removed), len(added))]
            for (a, b), (next_a, next_b) in pairwise(pairs):
                yield removed[a + 1 : next_a], added[b + 1 : next_b]


def _alike(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """The positions of lines of code that are versions of each other, in order."""
    start = 0
    for position, line in enumerate(new if len(old) * len(new) <= MOST_PAIRS_COMPARED else ()):
        if is_code(line):
            scores = {n: likeness(old[n], line) for n in range(start, len(old))}
            if scores and scores[best := max(scores, key=scores.__getitem__)] >= SIMILAR:
                yield best, position
                start = best + 1


def damage(path: str, before: bytes, after: bytes) -> str | None:
    """What is wrong with a file as patched that was not wrong before."""
    if error := breaks(path, before, after):
        return f"the file would no longer parse ({error})"
    doubled = [name for name, times in _definitions(path, after).items() if times > 1]
    had = _definitions(path, before) if doubled else Counter()
    name = next((name for name in doubled if had[name] < 2), None)
    return name and f"the file would define `{name.partition('(')[0]}` twice"


def _definitions(path: str, content: bytes) -> Counter[str]:
    """Without decorated ones, which may be overloads, and what a language lets one repeat."""
    lines = decoded(content).split("\n")
    return Counter(
        f"{name}({part.parameters}"
        for name, part in all_parts(outline(path, lines) or [])
        if part.is_definition
        and not any(re.match(r"\s*(@|#\[)", line) for line in lines[part.start : part.head])
        and not re.match(
            r"\s*(export )?(impl|interface|namespace|func init|[gs]et)\b|.*;$", lines[part.head]
        )
    )
