"""Secrets that are not plainly assigned: near a telling name, in a command, or in a cookie.

Languages, formats and sentences tie a value to its name in too many ways to list. What they share
is that only punctuation, a few small words and at most one line break come between the two.
"""

from oracle_tui.pack.secret_check.credentials import KEY, PASSWORD, QUOTED, Credential
from oracle_tui.pack.secret_check.value_checks import (
    has_random_part,
    is_bare_password,
    is_only_random,
    is_password,
    is_strong_password,
    is_url_password,
)

_SMALL_WORD = r"(?i:is|or|to|default|value|string|str|secretstr|static|const|key|none)\b"
_GLUE = rf"(?:[^\w\n,;]|{_SMALL_WORD}|&quot;)"
_GAP = rf"\w*(?:{_GLUE}|,)*?(?:\n{_GLUE}*?)?"
_ABBREVIATIONS = r"(?i:\b(?:pass|pwd?|psk)\b|requirepass)|[a-z]P(?:ass|wd)\b"
_NEAR_PASSWORD = rf"(?:(?i:{PASSWORD})|{_ABBREVIATIONS}){_GAP}"
_NEAR_KEY = rf"(?i:{KEY}|{PASSWORD}|[_-]salt){_GAP}"
_NEAR_ANY_KEY = rf"(?:(?i:[_-]key)|Key)\b{_GAP}"
_LOGIN = (
    r"""(?:curl\b.*? (?:-u|--user)[ =]?[^\s:]*:|(?:mysql\w*|sshpass| login) (?:.*? )??-p ?["']?)"""
)

_QUOTE = r"""(?:["'`]|&quot;)"""
_NO_QUOTE = r"[\s>=:-]"
_NOT_IN_WORD = r"""\s"'`,;<>()\[\]{}\\|"""
_WORD = rf"([^{_NOT_IN_WORD}*=:-][^{_NOT_IN_WORD}]{{7,}})"
_RUN = r"([\w+/][\w+/.~-]{23,}=*)"
_LONG_RUN = r"([\w+/][\w+/-]{31,}=*)"

ANYWHERE: tuple[Credential, ...] = (
    ("password", f"{_NEAR_PASSWORD}{_QUOTE}{_WORD}{_QUOTE}", is_strong_password),
    ("password", f"{_LOGIN}{_WORD}", is_bare_password),
    ("password", rf"""(?i:auth)[=(]+["'][\w@.-]+["'], ?{QUOTED}""", is_password),
    ("password", f"ConvertTo-SecureString {QUOTED}", is_password),
    ("url-password", r""":([^\s:"'/]+)@(?:tcp|unix)\(""", is_url_password),
    ("seed-phrase", r"(?i:mnemonic|seed.?phrase)\W{1,6}((?:[a-z]{3,8} ){11,}[a-z]{3,8})", bool),
    ("secret", f"{_NEAR_KEY}{_QUOTE}{_RUN}", is_only_random),
    ("secret", f"{_NEAR_ANY_KEY}{_QUOTE}{_LONG_RUN}", is_only_random),
    ("secret", r"://([\w-]{24,})@\w", is_only_random),
    ("secret", rf"AKIA[A-Z0-9]{{16}}\W{{1,4}}{_LONG_RUN}", is_only_random),
    # The private parts of a JSON Web Key.
    ("private-key", r"""["'](?:d|p|q|dp|dq|qi|k)["']: ?["']([\w-]{43,})["']""", is_only_random),
    ("cookie", r"""\b[Cc]ookie\W{1,4}[\w.-]+=([^\r\n"'\\]{16,})""", has_random_part),
    ("cookie", r"\t(?:TRUE|FALSE)\t\d+\t\S+\t(\S{16,})", has_random_part),
)

OUTSIDE_CODE: tuple[Credential, ...] = (
    ("password", f"{_NEAR_PASSWORD}{_NO_QUOTE}{_WORD}", is_strong_password),
    ("secret", f"{_NEAR_KEY}{_NO_QUOTE}{_RUN}", is_only_random),
    ("secret", f"{_NEAR_ANY_KEY}{_NO_QUOTE}{_LONG_RUN}", is_only_random),
)
