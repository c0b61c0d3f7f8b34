"""Secrets with no shape of their own, found by the name or place that they are given."""

from oracle_tui.pack.secret_check.rule import FileType, Rule
from oracle_tui.pack.secret_check.value_checks import (
    has_random_part,
    is_generated,
    is_jumble,
    is_key,
    is_long_key,
    is_password,
    is_setting,
    is_strong_password,
    is_unquoted_password,
    is_url_password,
    is_word_free_key,
)

_NOT_CODE = FileType.TEXT | FileType.BINARY

# Names
_PASSWORD = "pass(?:word|wd|phrase|code)|pa?s?swr?d|(?:[_.-]|db|sql|user)(?:pass|pwd)"
_KEY = (
    r"secret|token|credentials?|(?:\b|_)auth|key[_-]?base|bearer"
    r"|(?:api|access|secret|private|account|auth|app|client|master|signing|encryption|license)"
    r"[ _.-]?key"
)

# Between a name and its value: `": `, ` := `, `: str = ` and the like.
_SUFFIX = r"(?:[_-]?(?:\d+|prod|dev|live|staging|value))?"
_TYPE = r"(?::[ \t]*&?[\w.\[\]]+[ \t]*=|[ \t]string[ \t]*=)"
_EQUALS = rf"""{_SUFFIX}(?:\\?["'`]\]?)?[ \t]*(?:{_TYPE}|=>|[:?!]*={{1,3}}|:)[ \t]*"""
# The two side by side, as in `getenv("NAME", "value")` or a Kubernetes `env` entry.
_PAIRED = r"""(?:["'],[ \t]*|["']?\s+value[:=][ \t]*)"""

# Values
_QUOTED = r"""[bfru@]?(?:"([^"\r\n]{6,})"|'([^'\r\n]{6,})'|\\"([^"\\\r\n]{6,})\\")"""
_UNQUOTED = r"""([^\s"'`,;&<>()\[\]{}\\]{6,})(?:[\s;&"'`]|$)"""
_REST_OF_LINE = r"""([^\s"']\S{5,})[ \t\r]*(?:#.*)?(?m:$)"""
_NOT_IN_WORD = r"""\s"'`,;<>()\[\]{}\\|"""
_WORD = rf"([^{_NOT_IN_WORD}*=:?-][^{_NOT_IN_WORD}]{{7,}})"
_PASSPHRASE = r"([a-z]+(?: [a-z]+)+)[ \t\r]*(?m:$)"
_APP_PASSWORD = r"([a-z]{4}(?: [a-z]{4}){3})[ \t\r]*(?m:$)"
_BASE64 = r"([\w+/][\w+/.~-]{15,}=*)"

# Places
_PASSWORD_IS = f"(?i:{_PASSWORD})(?:{_EQUALS}|{_PAIRED})"
_KEY_IS = f"(?i:{_KEY})(?:{_EQUALS}|{_PAIRED})"
_SETTING_IS = f"(?i:{_PASSWORD}|secret|secret_key){_EQUALS}"
_CONNECTION_STRING = "(?:; ?(?i:password|pwd)|PASSWORD|--password)="
_URL_USER = r"""://[^\s:/"'<>]*:"""
_SQL = r"(?i:identified (?:with \w+ )?by|(?:with|encrypted|login) password) "
_AUTHORIZATION = r"(?i:authorization)\W{1,8}"
_JSON_WEB_KEY_PART = r"""["'](?:d|p|q|dp|dq|qi|k)["']: ?["']"""

# The value is given to the name outright.
_ASSIGNED = (
    Rule("url-password", rf"""{_URL_USER}([^\s/"'<>`]{{4,200}})@[\w\[$%{{-]""", is_url_password),
    Rule("password", rf"""(?i:{_PASSWORD}|["']pass){_EQUALS}{_QUOTED}""", is_password),
    Rule("password", rf'(?:PASSW(?:OR)?D{_PAIRED}|Password" value=){_QUOTED}', is_password),
    Rule("password", r"<[\w:]*(?i:password|pass)(?: [^<>]*)?>([^<>\s]{6,200})</", is_password),
    Rule("password", _CONNECTION_STRING + _UNQUOTED, is_unquoted_password),
    Rule("password", rf"\bmachine \S+\s+login \S+\s+password {_UNQUOTED}", is_unquoted_password),
    Rule("password", _SQL + _QUOTED, is_password),
    Rule("password", _SQL + _WORD, is_strong_password),
    Rule("secret", _KEY_IS + _QUOTED, is_key),
    Rule("secret", rf"(?i:{_KEY}|[?&]key|[?&]sig|signature)(?:=|%3D){_UNQUOTED}", is_generated),
    Rule("bearer-token", r"\b(?:Bearer|bearer|Token) ([\w.~+/%-]{20,}=*)", is_generated),
    Rule("basic-auth", _AUTHORIZATION + r"Basic ([A-Za-z0-9+/]{12,}=*)"),
    Rule("secret", rf"{_AUTHORIZATION}[\w-]+ {_BASE64}", is_word_free_key),
    Rule("password", _PASSWORD_IS + _UNQUOTED, is_unquoted_password, _NOT_CODE),
    Rule("password", _SETTING_IS + _REST_OF_LINE, is_setting, _NOT_CODE),
    Rule("password", rf"(?i:{_PASSWORD}) ?= ?{_PASSPHRASE}", is_password, _NOT_CODE),
    Rule("password", _PASSWORD_IS + _APP_PASSWORD, is_password, _NOT_CODE),
    Rule("secret", _KEY_IS + _UNQUOTED, is_key, _NOT_CODE),
    Rule("secret", rf"(?i:salt|[_-]key){_SUFFIX}(?:{_EQUALS}|{_PAIRED}){_QUOTED}", is_jumble),
)

# The place has a form of its own.
_PLACED = (
    Rule("password", rf"""(?i:auth|credential)[=(]+["'][\w@.-]+["'], ?{_QUOTED}""", is_password),
    Rule("password", f"ConvertTo-SecureString (?:-String )?{_QUOTED}", is_password),
    # Go's MySQL driver has addresses without a scheme.
    Rule("url-password", r""":([^\s:"'/]+)@(?:tcp|unix)\(""", is_url_password),
    Rule("seed-phrase", r"(?i:mnemonic|seed.?phrase)\W{1,6}((?:[a-z]{3,8} ){11,}[a-z]{3,8})"),
    Rule("secret", r"://(?:\w+:)?([\w+/-]{24,})(?::x-oauth-basic|:)?@\w", is_word_free_key),
    # The secret that follows an AWS key's id, as in the file that the console gives out.
    Rule("secret", rf"AKIA[A-Z0-9]{{16}}\W{{1,4}}{_BASE64}", is_long_key),
    Rule("private-key", _JSON_WEB_KEY_PART + r"""([\w-]{43,})["']""", is_word_free_key),
    Rule("cookie", r"""\b[Cc]ookie[^\w,]\W{0,3}[\w.-]+=([^\r\n"'`\\]{16,})""", has_random_part),
    # A row of a Netscape cookie file.
    Rule("cookie", r"\t(?:TRUE|FALSE)\t\d+\t\S+\t(\S{16,})", has_random_part),
)

RULES = (*_ASSIGNED, *_PLACED)
