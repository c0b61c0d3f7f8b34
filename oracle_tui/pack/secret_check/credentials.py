"""Secrets with no shape of their own, found by the name or place that they are given."""

import re
from collections.abc import Callable

from oracle_tui.pack.secret_check.value_checks import (
    is_bare_password,
    is_key,
    is_password,
    is_random,
    is_setting,
    is_url_password,
)

PASSWORD = "|".join(("pass(?:word|wd|phrase)", "[_.-]pass", "[_.-]pwd"))
KEY = (
    r"secret|token|credentials?|(?:\b|_)auth|key[_-]?base"
    r"|(?:api|access|secret|private|account|auth|app|client|master|signing|encryption|license)"
    r"[ _.-]?key"
)
_QUALIFIER = r"(?:[_-]?(?:\d+|prod|dev|live|staging|value))?"
_TYPE = r"(?::[ \t]*&?[\w.\[\]]+[ \t]*=|[ \t]string[ \t]*=)"
# What comes between a name and its value: `": `, ` := `, `: str = ` and the like.
_GETS = rf"""{_QUALIFIER}(?:\\?["'`]\]?)?[ \t]*(?:{_TYPE}|:=|=>|={{1,3}}|:)[ \t]*"""
# The two side by side, as in `getenv("NAME", "value")` or a Kubernetes `env` entry.
_PAIRED = r"""(?:["'],[ \t]*|["']?\s+value[:=][ \t]*)"""
QUOTED = r"""[bfru@]?(?:"([^"\r\n]{6,})"|'([^'\r\n]{6,})'|\\"([^"\\\r\n]{6,})\\")"""
_BARE = r"""([^\s"'`,;&<>()\[\]{}\\]{6,})(?:[\s;&"'`]|$)"""
_REST_OF_LINE = r"""([^\s"']\S{5,})[ \t\r]*(?:#.*)?(?m:$)"""
_HARMLESS_NAME = re.compile(
    rb"""(?ix) (?:next|page|continuation|request|change|idempotency|public_?key) [_-]?token$
    | (?:pub|public|publishable|cache|idempotency|object|partition|primary|row|site) [_-]?key$
    | (?:(?-i:Id)|[_-]id|address|checksum|digest|fingerprint|hash|sha\d*) s?$
    | ^author(?!iz) | ^tokeniz
    """
)

Credential = tuple[str, str, Callable[[str], bool]]
"""A kind, an RE2 pattern whose matching group is the value, and a test of that value."""

ANYWHERE: tuple[Credential, ...] = (
    ("url-password", r"""://[^\s:/@"'<>]*:([^\s/"'<>`]{4,200})@[\w\[$%{-]""", is_url_password),
    ("password", rf"(?i:{PASSWORD}){_GETS}{QUOTED}", is_password),
    ("password", rf"(?:PASSWORD|PASSWD){_PAIRED}{QUOTED}", is_password),
    ("password", r"(?i:password)>([^<>\s]{6,200})</", is_password),
    ("password", r"""(?:;[ ]?(?:Password|Pwd)|PASSWORD|--password)=""" + _BARE, is_bare_password),
    ("password", r"(?:IDENTIFIED BY|WITH PASSWORD) '([^'\r\n]{6,200})'", is_password),
    ("secret", rf"(?i:{KEY})(?:{_GETS}|{_PAIRED}){QUOTED}", is_key),
    ("secret", rf"(?i:{KEY}|[?&]key|[?&]sig)={_BARE}", is_random),
    ("bearer-token", r"\b(?:Bearer|bearer|Token) ([\w.~+/-]{20,}=*)", is_random),
    ("basic-auth", r"(?i:authorization)\W{1,8}Basic ([A-Za-z0-9+/]{12,}=*)", bool),
)

# In source code an unquoted value is an expression, so these are for settings and prose only.
OUTSIDE_CODE: tuple[Credential, ...] = (
    ("password", rf"(?i:{PASSWORD})(?:{_GETS}|{_PAIRED}){_BARE}", is_bare_password),
    ("secret", rf"(?i:{KEY})(?:{_GETS}|{_PAIRED}){_BARE}", is_key),
    ("password", rf"(?i:{PASSWORD}|secret|secret_key){_GETS}{_REST_OF_LINE}", is_setting),
)

CODE_ENDINGS = (
    *(".py", ".pyi", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".vue", ".svelte", ".map"),
    *(".mts", ".cts", ".astro", ".erl", ".clj", ".jl", ".nim", ".elm", ".sol"),
    *(".c", ".h", ".cc", ".cpp", ".hpp", ".m", ".rs", ".go", ".zig", ".swift", ".dart", ".cs"),
    *(".java", ".kt", ".scala", ".rb", ".php", ".pl", ".lua", ".ex", ".exs", ".hs", ".ml", ".r"),
)


def is_harmless_name(data: bytes, position: int) -> bool:
    """Whether the name around `position` is one such as `nextPageToken` or `public_key`."""
    before = re.split(rb"[^\w-]", data[max(0, position - 30) : position])[-1]
    after = re.split(rb"[^\w-]", data[position : position + 40])[0]
    return bool(_HARMLESS_NAME.search(before + after))
