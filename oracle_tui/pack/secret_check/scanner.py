"""Finding secrets in bytes. RE2 tries many patterns in one pass, in linear time."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import re2

from oracle_tui.pack.secret_check import clues, credentials, private_keys
from oracle_tui.pack.secret_check.token_formats import TOKEN_FORMATS

# A token also starts after an escape, as in "\nghp_..." or "%3Dghp_...", or after an underscore.
_WORD_START = r"(?:\b|_|\\[nrt]|%[0-9A-F]{2})"
_JUDGED_LENGTH = 200


class Rule(NamedTuple):
    kind: str
    pattern: str
    accepts: Callable[[str], bool] = bool
    fits_code: bool = True


class Finding(NamedTuple):
    start: int
    end: int
    kind: str
    anchor: int
    """Where the text that gave it away begins. The lines of one private key share it."""
    is_wide: bool = False
    """In UTF-16."""


_PEM = Rule("private-key", private_keys.HEADER)
_WIDE_TEXT = Rule("", r"(?:[!-~]\x00){8}")
_PLAIN_RULES = (
    _PEM,
    _WIDE_TEXT,
    *(Rule(kind, f"{_WORD_START}({shape})") for kind, shape in TOKEN_FORMATS.items()),
    *(Rule(*credential) for credential in credentials.ANYWHERE),
    *(Rule(*credential, fits_code=False) for credential in credentials.OUTSIDE_CODE),
)
_CLUE_RULES = (
    *(Rule(*clue) for clue in clues.ANYWHERE),
    *(Rule(*clue, fits_code=False) for clue in clues.OUTSIDE_CODE),
)
# One automaton for both would have so many more states that two passes are faster.
_PASSES = (_PLAIN_RULES, _CLUE_RULES)


def find_secrets(data: bytes, path: str) -> list[Finding]:
    """In order, and never overlapping."""
    merged: list[Finding] = []
    for finding in sorted(_scan(data, path), key=lambda finding: finding.start):
        if merged and finding.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, finding.end))
        else:
            merged.append(finding)
    return merged


def _scan(data: bytes, path: str, *, is_narrowed: bool = False) -> Iterator[Finding]:
    for rule in _rules_that_match(data):
        if not rule.fits_code and path.lower().endswith(credentials.CODE_ENDINGS):
            continue
        if rule is not _WIDE_TEXT:
            yield from _matches(rule, data)
        elif not is_narrowed:
            yield from _scan_wide(data, path)


def _rules_that_match(data: bytes) -> Iterator[Rule]:
    for rules, patterns in zip(_PASSES, _pattern_sets(), strict=True):
        yield from (rules[index] for index in sorted(patterns.Match(data) or ()))


def _scan_wide(data: bytes, path: str) -> Iterator[Finding]:
    """In UTF-16 of either byte order, ASCII is every other byte, with NULs between."""
    for odd in (0, 1):
        for start, end, kind, anchor, _ in _scan(data[odd::2], path, is_narrowed=True):
            start, end = 2 * start + odd, 2 * end + odd - 1
            if not data[start + 1]:
                yield Finding(start, end, kind, 2 * anchor + odd, is_wide=True)


def _matches(rule: Rule, data: bytes) -> Iterator[Finding]:
    for match in _compiled(rule.pattern).finditer(data):
        anchor = match.start()
        if rule is _PEM:
            spans = list(private_keys.key_body(data, match.end()))
        elif rule.kind == "secret" and credentials.is_harmless_name(data, anchor):
            continue
        else:
            group = max(number for number, text in enumerate(match.groups(), 1) if text)
            value = match[group][:_JUDGED_LENGTH].decode(errors="replace")
            spans = [match.span(group)] if rule.accepts(value) else []
        yield from (Finding(start, end, rule.kind, anchor) for start, end in spans)


@cache
def _options() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.max_mem = 24 * 1024 * 1024
    return options


@cache
def _pattern_sets() -> list[Any]:
    sets = [re2.Set.SearchSet(_options()) for _ in _PASSES]
    for rules, patterns in zip(_PASSES, sets, strict=True):
        for rule in rules:
            patterns.Add(rule.pattern.encode())
        patterns.Compile()
    return sets


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode(), _options())
