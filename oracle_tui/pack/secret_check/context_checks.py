"""Matches that the text before them shows to be no secret."""

import re

from oracle_tui.pack.secret_check.names import Meaning, meaning_of
from oracle_tui.pack.secret_check.rule import FileType, Rule
from oracle_tui.pack.secret_check.value_checks import is_dense, is_mixed_case_key

_REACH = 64
# A word also starts after an escape: `\n`, `%3D` or a terminal's colour.
_WORD_START = re.compile(r"(?:^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-F]{2}|\[[\d;]+m)\Z")
_BASE64 = re.compile("[A-Za-z0-9+/=]+")
_BASE64_LEAD = 32


def is_false_alarm(rule: Rule, data: bytes, anchor: int, value: str, file_type: FileType) -> bool:
    before = data[max(0, anchor - _REACH) : anchor].decode("latin-1")
    after = data[anchor : anchor + _REACH].decode("latin-1")
    is_next_field = file_type is FileType.BINARY and not _BASE64.fullmatch(value)
    return (
        (rule.starts_word and not _starts_token(before, value, file_type))
        or (_ends_in_base64(before + after[0]) and not is_next_field)
        or (rule.kind == "secret" and _has_harmless_name(before, after))
    )


def _starts_token(before: str, value: str, file_type: FileType) -> bool:
    if _WORD_START.search(before):
        return True
    # In a database, a token may follow another field directly. `_Z` starts a compiler's symbol.
    return file_type is FileType.BINARY and "_Z" not in before and is_mixed_case_key(value)


def _ends_in_base64(text: str) -> bool:
    """An embedded image spells a short name or a token's prefix every few megabytes."""
    lead = text[-_BASE64_LEAD:]
    if len(lead) < _BASE64_LEAD or "=" in lead or not _BASE64.fullmatch(lead):
        return False
    return is_dense(lead) or "AAA" in lead  # Zero bytes, which no long name or path holds.


def _has_harmless_name(before: str, after: str) -> bool:
    """Such as `nextPageToken`, `public_key`, or the `:secret:` in an AWS resource name."""
    name = re.split(r"(?a)[^\w-]", before)[-1] + re.split(r"(?a)[^\w-]", after)[0]
    is_in_arn = before.endswith(":") and after.startswith("secret:")
    return is_in_arn or meaning_of(name) is Meaning.HARMLESS
