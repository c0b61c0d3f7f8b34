"""Secrets with no shape of their own, found by the name or place that they are given."""

import re
from collections.abc import Callable
from itertools import pairwise

_PASSWORD = "|".join(("pass(?:word|wd|phrase)", "[_.-]pass", "[_.-]pwd"))
_KEY = (
    r"secret|token|credentials?|(?:\b|_)auth|key[_-]?base"
    r"|(?:api|access|secret|private|account|auth|app|client|master|signing|encryption|license)"
    r"[_.-]?key"
)
_QUALIFIER = r"(?:[_-]?(?:\d+|prod|dev|live|staging|value))?"
_TYPE = r"(?::[ \t]*&?[\w.\[\]]+[ \t]*=|[ \t]string[ \t]*=)"
_GETS = rf"""{_QUALIFIER}(?:\\?["'`]\]?)?[ \t]*(?:{_TYPE}|:=|=>|={{1,3}}|:)[ \t]*"""
_PAIRED = r"""(?:["'],[ \t]*|["']?\s+value[:=][ \t]*)"""
_QUOTED = r"""[bru]?(?:"([^"\r\n]{6,400})"|'([^'\r\n]{6,400})'|\\"([^"\\\r\n]{6,400})\\")"""
_BARE = r"""([^\s"'`,;&<>()\[\]{}\\]{6,400})(?:[\s;&"'`]|$)"""
_REST_OF_LINE = r"""([^\s"']\S{5,400})[ \t\r]*(?:#.*)?(?m:$)"""

_PLACEHOLDER = re.compile(
    r"REDACTED|\$\{\w|\{\{|\$\([a-z]+[ )]|%\(\w+\)s|#\{\w|\{\w*\}|^[\w/:-]*%[sdr]\b"
    r"|^[$%@]\w+%?$|^<.*>$|^[(\[].*[)\]]$|\.\.\.|\*\*\*|://|^[~.]{0,2}/[\w.-]+/[a-z./_-]*$|\\[dswx]"
    r"|(?i:xxxx|your[_-]|change[_-]?(?:me|this|it)|placeholder|^(?:example|dummy|fake)[\W_])"
)
_HARMLESS_NAME = re.compile(
    rb"(?i)(?:next|page|continuation|request|change|idempotency|public_?key)[_-]?token$"
)
_VOCABULARY = re.compile(
    r"(?i)pass|pwd|secret|token|key|auth|user|login|test|example|string|required|optional|hidden"
    r"|default|invalid|missing|unknown|undefined|value|field|input|text|name|crypt|disabled|wrong"
)


def is_harmless_name(data: bytes, position: int) -> bool:
    """Whether the `token` at `position` ends a name such as `nextPageToken`."""
    name = data[max(0, position - 20) : position + len("token")]
    return bool(_HARMLESS_NAME.search(name))


def is_password(value: str) -> bool:
    """Whether this could be a password, and is no label, template or name of something."""
    if _PLACEHOLDER.search(value) or value != value.strip():
        return False
    if " " in value or not value.isascii():
        return bool(re.search(r"[a-z]\d|\d[a-z]", value)) or _is_passphrase(value)
    if re.fullmatch(r"[A-Za-z_.:/ -]+", value):
        is_name = value.istitle() or value.isupper() or re.search(r"[_.:/]", value)
        is_label = _VOCABULARY.search(value) and "secret" not in value.lower()
        return is_random(value) or not (is_name or is_label or len(value) < 8)
    return any(map(str.isalnum, value)) and not re.fullmatch(r"[A-Za-z]+[:!?*]", value)


def _is_passphrase(value: str) -> bool:
    words = value.split()
    is_sentence = re.search(r"\b(?:the|a|an|is|to|of|for|not|be|de|la|le|el)\b", value)
    are_plain = all(re.fullmatch("[a-z]{3,}", word) for word in words)
    return len(words) >= 4 and are_plain and not is_sentence and not _VOCABULARY.search(value)


def is_random(value: str) -> bool:
    """Whether a machine made this up: it hops between digits, capitals and small letters."""
    if len(value) < 16 or " " in value or not value.isascii() or _PLACEHOLDER.search(value):
        return False
    if re.fullmatch(r"(?:0x)?[0-9a-fA-F-]+", value):
        return len(value) >= 20 and len(set(value)) > 6
    if sum(map(len, re.findall("[A-Z][a-z]{3,}", value))) > 0.7 * len(value):
        return False
    kinds = [(c.isdigit(), c.isupper()) for c in value if c.isalnum()]
    # A capital before small letters is only how a word starts.
    hops = sum(a != b and (a, b) != ((False, True), (False, False)) for a, b in pairwise(kinds))
    return hops * (6 if any(digit for digit, _ in kinds) else 4.5) >= len(value)


def _is_key(value: str) -> bool:
    is_invented = re.search(r"[A-Za-z]\d+[A-Za-z]|\d[!@#$%^&*]|[!@#$%^&*]\w*\d", value)
    is_name = re.fullmatch(r"[\w-]+(?:[.:/][\w-]+)+|[A-Z0-9_]+|[a-z0-9]+(?:_[a-z0-9]+)+", value)
    return is_random(value) or bool(
        len(value) >= 10 and is_invented and not is_name and " " not in value and is_password(value)
    )


def _is_bare_password(value: str) -> bool:
    is_reference = re.fullmatch(r"[$!*|].*|[A-Za-z_]\w*(?:\.\w+)+|[A-Z0-9]+(?:_[A-Z0-9]+)+", value)
    is_word = re.fullmatch(r"[A-Za-z]{,11}[.:]?|[A-Za-z]+[A-Z][a-z]+", value)
    return not is_reference and not is_word and is_password(value)


def _is_setting(value: str) -> bool:
    is_code = re.search(r"[,;)\]}`]$|\w\[", value)
    return not is_code and any(map(str.isdigit, value)) and _is_bare_password(value)


def _is_url_password(value: str) -> bool:
    is_word = re.fullmatch(
        r"(?i)(?:my)?(?:pass(?:word|wd)?|pwd|secret|token)|[A-Z]+_[A-Z_]+", value
    )
    return not is_word and not _PLACEHOLDER.search(value)


Credential = tuple[str, str, Callable[[str], bool]]
"""A kind, an RE2 pattern whose matching group is the value, and a test of that value."""

ANYWHERE: tuple[Credential, ...] = (
    ("url-password", r"""://[^\s:/@"'<>]*:([^\s/"'<>`]{4,200})@[\w\[$%{-]""", _is_url_password),
    ("password", rf"(?i:{_PASSWORD}){_GETS}{_QUOTED}", is_password),
    ("password", rf"(?:PASSWORD|PASSWD){_PAIRED}{_QUOTED}", is_password),
    ("password", r"(?i:password)>([^<>\s]{6,200})</", is_password),
    ("password", r"""(?:;[ ]?(?:Password|Pwd)|PASSWORD|--password)=""" + _BARE, _is_bare_password),
    ("password", r"(?:IDENTIFIED BY|WITH PASSWORD) '([^'\r\n]{6,200})'", is_password),
    ("secret", rf"(?i:{_KEY})(?:{_GETS}|{_PAIRED}){_QUOTED}", _is_key),
    ("secret", rf"(?i:{_KEY}|[?&]key|[?&]sig)={_BARE}", is_random),
    ("secret", rf"_KEY{_GETS}{_QUOTED}", lambda value: len(value) >= 32 and is_random(value)),
    ("bearer-token", r"\b(?:Bearer|bearer|Token) ([\w.~+/-]{20,}=*)", is_random),
    ("basic-auth", r"(?i:authorization)\W{1,8}Basic ([A-Za-z0-9+/]{12,}=*)", bool),
)

# In source code an unquoted value is an expression, so these are for settings and prose only.
OUTSIDE_CODE: tuple[Credential, ...] = (
    ("password", rf"(?i:{_PASSWORD})(?:{_GETS}|{_PAIRED}){_BARE}", _is_bare_password),
    ("secret", rf"(?i:{_KEY})(?:{_GETS}|{_PAIRED}){_BARE}", _is_key),
    ("password", rf"(?i:{_PASSWORD}|secret|secret_key){_GETS}{_REST_OF_LINE}", _is_setting),
)

CODE_ENDINGS = (
    *(".py", ".pyi", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".vue", ".svelte", ".map"),
    *(".mts", ".cts", ".astro", ".erl", ".clj", ".jl", ".nim", ".elm", ".sol"),
    *(".c", ".h", ".cc", ".cpp", ".hpp", ".m", ".rs", ".go", ".zig", ".swift", ".dart", ".cs"),
    *(".java", ".kt", ".scala", ".rb", ".php", ".pl", ".lua", ".ex", ".exs", ".hs", ".ml", ".r"),
)
