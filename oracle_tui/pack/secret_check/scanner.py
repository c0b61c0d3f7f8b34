"""Finding secrets in bytes. RE2 tries many patterns in one pass, in linear time."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import re2

from oracle_tui.pack.secret_check import credentials, kubernetes, private_keys, token_formats
from oracle_tui.pack.secret_check.context_checks import is_false_alarm
from oracle_tui.pack.secret_check.rule import FileType, Located, Rule

_CODE_ENDINGS = (
    *(".py", ".pyi", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".vue", ".svelte", ".map"),
    *(".mts", ".cts", ".astro", ".erl", ".clj", ".jl", ".nim", ".elm", ".sol"),
    *(".c", ".h", ".cc", ".cpp", ".hpp", ".m", ".rs", ".go", ".zig", ".swift", ".dart", ".cs"),
    *(".java", ".kt", ".scala", ".rb", ".php", ".pl", ".lua", ".ex", ".exs", ".hs", ".ml", ".r"),
)
_JUDGED_LENGTH = 200
_AUTOMATON_BYTES = 8 * 1024 * 1024
_UTF16_TEXT = r"(?:[!-~]\x00){8}"
_TEXT_BYTES = b"\t\r" + bytes(range(ord(" "), ord("~") + 1))
_NON_TEXT_TO_NEWLINE = bytes(byte if byte in _TEXT_BYTES else ord("\n") for byte in range(256))

# One automaton for both would have so many more states that two passes are faster.
_PASSES = ((*private_keys.RULES, *token_formats.RULES, *kubernetes.RULES), credentials.RULES)


class Finding(NamedTuple):
    start: int
    end: int
    kind: str
    anchor: int
    """Where the text that gave it away begins. The lines of one private key share it."""
    in_binary: bool = False
    in_utf16: bool = False


def find_secrets(data: bytes, path: str) -> list[Finding]:
    """In order, and never overlapping."""
    findings = list(_scan(data, path))
    if b"\0" in data and _compiled(_UTF16_TEXT).search(data):
        findings += _scan_utf16(data, path)
    merged: list[Finding] = []
    for finding in sorted(findings, key=lambda finding: finding.start):
        if merged and finding.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, finding.end))
        else:
            merged.append(finding)
    return merged


def _scan(data: bytes, path: str) -> Iterator[Finding]:
    if b"\0" in data:
        return _scan_binary(data)
    is_code = path.lower().endswith(_CODE_ENDINGS)
    return _scan_text(data, FileType.CODE if is_code else FileType.TEXT)


def _scan_binary(data: bytes) -> Iterator[Finding]:
    """Only its stretches of text count, so a name and its value must be in the same one."""
    text = data.translate(_NON_TEXT_TO_NEWLINE)
    for finding in _scan_text(text, FileType.BINARY):
        lead_in = slice(finding.anchor, finding.start)
        if finding.kind == private_keys.KIND or text[lead_in].lstrip() in data[lead_in]:
            yield finding._replace(in_binary=True)


def _scan_utf16(data: bytes, path: str) -> Iterator[Finding]:
    """In either byte order, ASCII is every other byte, with NULs between."""
    for offset in (0, 1):
        for found in _scan(data[offset::2], path):
            start, end = 2 * found.start + offset, 2 * found.end + offset - 1
            anchor = 2 * found.anchor + offset
            if not any(data[start + 1 : end : 2]):
                yield found._replace(start=start, end=end, anchor=anchor, in_utf16=True)


def _scan_text(data: bytes, file_type: FileType) -> Iterator[Finding]:
    for rules, patterns in zip(_PASSES, _pattern_sets(), strict=True):
        for index in sorted(patterns.Match(data) or ()):
            if file_type in (rule := rules[index]).files:
                located = rule.locate(data) if rule.locate else _locate(rule, data, file_type)
                yield from (Finding(start, end, rule.kind, at) for at, (start, end) in located)


def _locate(rule: Rule, data: bytes, file_type: FileType) -> Iterator[Located]:
    for match in _compiled(rule.pattern).finditer(data):
        anchor = match.start()
        group = max(number for number, text in enumerate(match.groups(), 1) if text)
        value = match[group][:_JUDGED_LENGTH].decode(errors="replace")
        if rule.accepts(value) and not is_false_alarm(rule, data, anchor, value, file_type):
            yield anchor, match.span(group)


@cache
def _options() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.max_mem = _AUTOMATON_BYTES
    return options


@cache
def _pattern_sets() -> list[Any]:
    sets = [re2.Set.SearchSet(_options()) for _ in _PASSES]
    for rules, patterns in zip(_PASSES, sets, strict=True):
        for rule in rules:
            patterns.Add((rule.prefilter or rule.pattern).encode())
        patterns.Compile()
    return sets


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode(), _options())
