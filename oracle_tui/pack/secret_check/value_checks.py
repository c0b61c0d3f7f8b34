"""Telling a secret value from the labels, templates and names that stand in the same places."""

import re
from itertools import pairwise

_PLACEHOLDER = re.compile(
    r"""REDACTED
    | \$\{\w | \{\{ | \$\([a-z]+[ )] | %\(\w+\)s | \#\{\w | \{\w*\} | ^[\w/:-]*%[sdr]\b  # templates
    | ^[$%@]\w+%?$                                                   # variables
    | :// | ^[~.]{0,2}/[\w.-]+/[a-z./_-]*$ | \\[dswx]                # addresses, paths, patterns
    | ^<.*>$ | ^[(\[].*[)\]]$ | \.\.\. | \*\*\*                      # blanks to fill in
    | (?i: xxxx | your[_-] | change[_-]?(me|this|it) | placeholder | ^(example|dummy|fake)[\W_] )
    """,
    re.VERBOSE,
)
_LABEL_WORD = re.compile(
    r"(?i)pass|pwd|token|key|auth|user|login|test|example|string|required|optional|hidden|wrong"
    r"|default|invalid|missing|unknown|undefined|value|field|input|text|name|crypt|disabled"
)
_LONGEST_MEAN_RUN = 7
_SENTENCE_WORD = re.compile(r"\b(?:the|a|an|is|to|of|for|not|be|de|la|le|el)\b")


def is_password(value: str) -> bool:
    if _PLACEHOLDER.search(value) or value != value.strip():
        return False
    if " " in value or not value.isascii():
        return bool(re.search(r"[a-z]\d|\d[a-z]", value)) or _is_passphrase(value)
    if re.fullmatch(r"[A-Za-z_.:/-]+", value):
        is_name = value.istitle() or value.isupper() or re.search(r"[_.:/]", value)
        is_label = _LABEL_WORD.search(value) and "secret" not in value.lower()
        return is_random(value) or not (is_name or is_label or len(value) < 8)
    is_prompt = re.fullmatch(r"[A-Za-z]+[:!?*]", value)
    return any(map(str.isalnum, value)) and not is_prompt


def _is_passphrase(value: str) -> bool:
    is_word_list = re.fullmatch("[a-z]{3,}( [a-z]{3,}){3,}", value)
    return bool(is_word_list) and not (_SENTENCE_WORD.search(value) or _LABEL_WORD.search(value))


def is_bare_password(value: str) -> bool:
    """Without quotes, it could also name a variable or be a word of prose."""
    is_reference = re.fullmatch(r"[$!*|].*|[A-Za-z_]\w*(?:\.\w+)+|[A-Z0-9]+(?:_[A-Z0-9]+)+", value)
    is_word = re.fullmatch(r"[A-Za-z]{,11}[.:]?|[A-Za-z]+[A-Z][a-z]+", value)
    return not is_reference and not is_word and is_password(value)


def is_strong_password(value: str) -> bool:
    """Merely near the word `password`, it has to look like nothing else."""
    is_mixed = re.search("[a-z]", value) and re.search(r"[A-Z!@#$%^&*]", value)
    has_number = re.search(
        r"\d", re.sub(r"(?i)base64|sha\d+|md5|utf8|kdf2|argon2|auth2", "", value)
    )
    is_name = re.fullmatch(r"\w+(?:[._/:=-]+\w+)+\.?", value)
    # A few megabytes of an image or an archive hold the letters `pw` by chance.
    is_noise = len(re.findall(r"[\x00-\x1f\ufffd]", value[:8])) > 2
    return bool(is_mixed and has_number) and not (is_name or is_noise) and is_bare_password(value)


def is_setting(value: str) -> bool:
    """The rest of a line, which may hold any punctuation."""
    is_code = re.search(r"[,;)\]}`]$|\w\[", value)
    return not is_code and any(map(str.isdigit, value)) and is_bare_password(value)


def is_url_password(value: str) -> bool:
    is_word = re.fullmatch(r"(?i)(my)?(pass(word|wd)?|pwd|secret|token)|[A-Z]+_[A-Z_]+", value)
    return not is_word and not _PLACEHOLDER.search(value)


def is_key(value: str) -> bool:
    """`token` and `key` name many other things, so this asks for more than `is_password`."""
    is_invented = re.search(r"[A-Za-z]\d+[A-Za-z]|\d[!@#$%^&*]|[!@#$%^&*]\w*\d", value)
    is_name = re.fullmatch(r"[\w-]+(?:[.:/][\w-]+)+|[A-Z0-9_]+|[a-z0-9]+(?:_[a-z0-9]+)+", value)
    if len(value) >= 10 and is_invented and not is_name and " " not in value:
        return is_password(value)
    return is_random(value)


def is_random(value: str) -> bool:
    """Whether a machine made this up: it hops between digits, capitals and small letters."""
    if len(value) < 16 or " " in value or not value.isascii() or _PLACEHOLDER.search(value):
        return False
    if re.fullmatch(r"(?:0x)?[0-9a-fA-F-]+", value):
        return len(value) >= 20 and len(set(value)) > 6
    if sum(map(len, re.findall("[A-Z][a-z]{3,}", value))) > 0.7 * len(value):
        return False
    kinds = ["0" if c.isdigit() else "A" if c.isupper() else "a" for c in value if c.isalnum()]
    # A capital before small letters is only how a word starts.
    hops = sum(one != other and (one, other) != ("A", "a") for one, other in pairwise(kinds))
    is_mixed = "0" in kinds or kinds.count("A") * 4 > len(kinds)
    return is_mixed and hops * _LONGEST_MEAN_RUN >= len(value)


def is_only_random(value: str) -> bool:
    """Merely near a telling name, it must not be a path, a checksum or words with numbers."""
    words = re.findall(r"(?<![^\W_])(?:[A-Z]?[a-z]{3,}|[A-Z]{3,})(?![^\W_])|[A-Z][a-z]{4,}", value)
    is_other = re.match(r"sha\d+[-=]|\w+\.[a-z]+(?:[A-Z][a-z]+)+$", value)
    return is_random(value) and sum(map(len, words)) * 3 < len(value) and not is_other


def has_random_part(value: str) -> bool:
    return any(map(is_random, re.split(r"[;= ]", value)))
