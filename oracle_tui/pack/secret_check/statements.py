"""Secrets that their statement gives away, in any syntax.

This starts from the value: a word that looks made up. `places` then tells whose value it is.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from oracle_tui.pack.secret_check.names import Meaning
from oracle_tui.pack.secret_check.places import (
    HINT,
    REACH,
    ValuePlace,
    is_literal,
    is_plain,
    place_of,
    statement_before,
)
from oracle_tui.pack.secret_check.rule import FileType, FoundSecret, compiled
from oracle_tui.pack.secret_check.value_checks import (
    is_invented,
    is_key,
    is_long_key,
    is_random_key,
    is_strong_password,
    is_technical,
)

_LONGEST_VALUE = 4096
_SHORTEST_VALUE = 7
_LONGEST_NAME = 30
_BLOB = 56
_SHORTEST_BINARY_LEAD = 8
"""A shorter name occurs in a binary file by chance."""

_ENDS_WORD = r"""\x00-\x20"'`=:,;(){}<>|\\\[\]&\x7f-\xff"""
_ANY, _NO_DIGIT = f"[^{_ENDS_WORD}]", f"[^{_ENDS_WORD}0-9]"
# A long enough word with a digit, spelled so that RE2 needs only one state for each position.
_WITH_DIGIT = "|".join(
    rf"{_NO_DIGIT}{{{lead}}}\d{_ANY}{{{_SHORTEST_VALUE - 1 - lead},}}"
    for lead in range(_SHORTEST_VALUE - 1)
)
_ODD_CAPITALS = f"{_ANY}*[a-z][A-Z]{{1,9}}[a-z]?[A-Z][a-z]{{1,2}}[A-Z]{_ANY}*"
_CANDIDATE = (
    f"(?:^|[{_ENDS_WORD}])"
    rf"(?:{_WITH_DIGIT}|{_NO_DIGIT}{{{_SHORTEST_VALUE - 1},}}\d{_ANY}*|{_ODD_CAPITALS})"
)


_BASE64_RUN = re.compile(rb"[A-Za-z0-9+/]{%d}" % _BLOB)
_IN_WORD = re.compile(_ANY.encode())
_LITERAL_START = re.compile(rb"""["'][^\s"']{0,60}\Z""")
_LITERAL_END = re.compile(rb"""[^\s"']*""")
# What may stand in one word before the value: `:-`, `-p`, `bob/`, `bob%` or `token-`.
_GLUED = re.compile(r"-p|-(?!-)|[a-z][a-z0-9]{1,15}[/%]|(?i:[a-z_.-]*(?:key|token|secret)[-_.])")
_PLAIN_FIELD = re.compile(rb"""[\s"'(,{?&]([A-Za-z_][\w.-]*+)["']? ?(?:=|: |(?<=["']):) ?["']?\Z""")
_ID_OR_PRODUCT = re.compile(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}|[a-z]{,11}\d")


def find_in_statements(data: bytes, file_type: FileType) -> Iterator[FoundSecret]:
    """Hints and candidates are sought by turns, so a text that lacks either is passed quickly."""
    hints, candidates = compiled(HINT), compiled(_CANDIDATE)
    position = unread = 0
    while hint := hints.search(data, max(unread, position - REACH)):
        unread = hint.start() + 1
        if _BASE64_RUN.search(data, max(0, hint.start() - _BLOB + 1), hint.start() + _BLOB):
            continue  # An embedded picture spells a short name on every other line.
        position = max(position, hint.start() - _LONGEST_NAME, 0)
        while word := candidates.search(data, position):
            start, end = word.span()
            if start > hint.start() + REACH:
                position = start
                break
            position = end
            start += not _IN_WORD.match(data, start)
            if finding := _judge(data, start, end, file_type):
                position = max(position, finding.end)
                yield finding
        else:
            return


def _judge(data: bytes, word_start: int, word_end: int, file_type: FileType) -> FoundSecret | None:
    if word_end - word_start > _LONGEST_VALUE or data.endswith(b"\\", 0, word_start):
        return None
    field = _PLAIN_FIELD.search(data, max(0, word_start - _LONGEST_NAME), word_start)
    if field and is_plain(field[1]):  # Most candidates end here, cheaply.
        return None
    for start, end in _readings(data, word_start, word_end):
        value = data[start:end].decode("latin-1")
        if not _could_be_secret(value) or data.startswith((b"{", b".."), end):  # A template.
            continue
        lead = statement_before(data, start)
        if file_type is FileType.CODE and not is_literal(lead):
            return None
        if file_type is FileType.BINARY and len(lead) < _SHORTEST_BINARY_LEAD:
            return None
        place = place_of(lead, data[end : end + REACH].decode("latin-1"))
        if place and _fits(value, place):
            kind = "password" if place.meaning is Meaning.PASSWORD else "secret"
            return FoundSecret(start, end, kind, start)
    return None


@lru_cache(maxsize=4096)
def _could_be_secret(value: str) -> bool:
    is_strong = is_strong_password(value) and not is_technical(value)
    return is_strong or is_invented(value) or is_random_key(value)


def _fits(value: str, place: ValuePlace) -> bool:
    """The less a place says, the more the value must look like a secret."""
    if not place.is_direct and _ID_OR_PRODUCT.fullmatch(value):
        return False
    if place.meaning is Meaning.PASSWORD:
        is_strong = place.is_direct and is_strong_password(value)
        return is_strong or is_invented(value) or is_random_key(value)
    if place.meaning is Meaning.ANY_KEY:
        return is_long_key(value) or (is_invented(value) and any(map(value.__contains__, "!@#$*")))
    return is_random_key(value) or (place.is_direct and is_invented(value) and is_key(value))


def _readings(data: bytes, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Where the value around a word may begin and end, the likeliest first."""
    word = data[start:end].decode()
    opening = _LITERAL_START.search(data, max(0, start - 61), start)
    if opening and (rest := _LITERAL_END.match(data, end, end + _LONGEST_VALUE)):
        inside = data[opening.start() + 1 : rest.end()]
        is_closed = data[rest.end() : rest.end() + 1] == opening[0][:1]
        if is_closed and not re.search(rb"\A[\w$?{./-]+[=:]\W?\w|\\", inside):
            yield opening.start() + 1, rest.end()
    if glued := _GLUED.match(word):
        yield start + glued.end(), end
    while data[end : end + 1] == b"=" and not _IN_WORD.match(data, end + 1):
        end += 1
    yield start, end - (len(word) - len(word.removesuffix("**").rstrip(".")))
