"""Finding secrets in bytes. RE2 tries many patterns in one pass, in linear time."""

from bisect import bisect_left
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from functools import cache
from itertools import chain
from operator import attrgetter
from typing import Any

import re2

from oracle_tui.pack.file_kinds import CODE_ENDINGS, ending
from oracle_tui.pack.secret_check import (
    credentials,
    private_keys,
    structures,
    token_formats,
)
from oracle_tui.pack.secret_check.context_checks import is_false_alarm
from oracle_tui.pack.secret_check.rule import (
    FileType,
    FoundSecret,
    Located,
    Rule,
    compiled,
    options,
)
from oracle_tui.pack.secret_check.statements import find_in_statements

# In these, as in a settings file, a value needs no quotes.
_SHELL_LIKE = {
    "bash",
    "bat",
    "cmake",
    "cmd",
    "fish",
    "mk",
    "ps1",
    "psm1",
    "sh",
    "tcl",
    "vim",
    "zsh",
}
_QUOTING_ENDINGS = CODE_ENDINGS - _SHELL_LIKE | {"map"}
_START = attrgetter("start")
_JUDGED_LENGTH = 200
_UTF16_TEXT = r"(?:[!-~]\x00){8}"
_TEXT_BYTES = b"\t\r" + bytes(range(ord(" "), ord("~") + 1))
_NON_TEXT_TO_NEWLINE = bytes(byte if byte in _TEXT_BYTES else ord("\n") for byte in range(256))

# One automaton for both would have so many more states that two passes are faster.
_PASSES = (
    (*private_keys.RULES, *token_formats.RULES),
    (*credentials.RULES, *structures.RULES),
)


def find_secrets(data: bytes, path: str, heading: bytes = b"") -> list[FoundSecret]:
    """In order, and never overlapping. `heading` is for a later part of a CSV file."""
    findings = [*_scan(data, path), *structures.find_in_rows(data, 0, heading)]
    if b"\0" in data and compiled(_UTF16_TEXT).search(data):
        findings += _scan_utf16(data, path)
    merged: list[FoundSecret] = []
    for finding in sorted(findings, key=_START):
        if merged and finding.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, finding.end))
        else:
            merged.append(finding)
    return merged


def _scan(data: bytes, path: str) -> Iterator[FoundSecret]:
    if b"\0" in data:
        return _scan_binary(data)
    if ending(path) in _QUOTING_ENDINGS:
        return _scan_text(data, FileType.CODE)
    return chain(_scan_text(data, FileType.TEXT), structures.find_in_file(data, path))


def _scan_binary(data: bytes) -> Iterator[FoundSecret]:
    """Only its stretches of text count, so a name and its value must be in the same one."""
    text = data.translate(_NON_TEXT_TO_NEWLINE)
    for finding in _scan_text(text, FileType.BINARY):
        lead_in = slice(finding.anchor, finding.start)
        if finding.kind == private_keys.KIND or text[lead_in].lstrip() in data[lead_in]:
            yield finding._replace(in_binary=True)


def _scan_utf16(data: bytes, path: str) -> Iterator[FoundSecret]:
    """In either byte order, ASCII is every other byte, with NULs between."""
    if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        data = b"  " + data[2:]
    for offset in (0, 1):
        for found in _scan(data[offset::2], path):
            start, end = 2 * found.start + offset, 2 * found.end + offset - 1
            anchor = 2 * found.anchor + offset
            if not any(data[start + 1 : end : 2]):
                yield found._replace(start=start, end=end, anchor=anchor, in_utf16=True)


def _scan_text(data: bytes, file_type: FileType) -> Iterator[FoundSecret]:
    """A rule knows best where its secret begins and ends, so statements only fill the gaps."""
    by_rules = sorted(_apply_rules(data, file_type), key=_START)
    yield from by_rules
    for finding in find_in_statements(data, file_type):
        before = bisect_left(by_rules, finding.end, key=_START)
        if not before or by_rules[before - 1].end <= finding.start:
            yield finding


def _apply_rules(data: bytes, file_type: FileType) -> Iterator[FoundSecret]:
    for rules, patterns in zip(_PASSES, _pattern_sets(), strict=True):
        for index in sorted(patterns.Match(data) or ()):
            if file_type in (rule := rules[index]).files:
                located = rule.locate(data) if rule.locate else _locate(rule, data, file_type)
                yield from (FoundSecret(start, end, rule.kind, at) for at, (start, end) in located)


def _locate(rule: Rule, data: bytes, file_type: FileType) -> Iterator[Located]:
    for match in compiled(rule.pattern).finditer(data):
        anchor = match.start()
        group = max(number for number, text in enumerate(match.groups(), 1) if text)
        value = match[group][:_JUDGED_LENGTH].decode(errors="replace")
        if rule.accepts(value) and not is_false_alarm(rule, data, anchor, value, file_type):
            yield anchor, match.span(group)


@cache
def _pattern_sets() -> list[Any]:
    sets = [re2.Set.SearchSet(options()) for _ in _PASSES]
    for rules, patterns in zip(_PASSES, sets, strict=True):
        for rule in rules:
            patterns.Add((rule.prefilter or rule.pattern).encode())
        patterns.Compile()
    return sets
