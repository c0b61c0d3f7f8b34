"""Secrets with no shape of their own, found by the name or place that they are given."""

from oracle_tui.pack.secret_check.rule import FileType, Rule
from oracle_tui.pack.secret_check.value_checks import (
    has_random_part,
    is_generated,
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
_SHORT_PASSWORD = r"(?i:\b(?:pass|pwd?|psk)\b|_pw\b|requirepass)|[a-z]P(?:ass|wd)\b"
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
# Any syntax, or a sentence: only punctuation, a few small words and at most one line break.
_SMALL_WORD = r"(?i:is|or|to|default|value|string|str|secretstr|static|const|key|none)\b"
_FILLER = rf"(?:[^\w\n,;]|{_SMALL_WORD}|&quot;| \d:)"
_GAP = rf"\w*(?:{_FILLER}|,)*?(?:\n{_FILLER}*?)?"
_QUOTE = r"""(?:["'`]|&quot;)"""
_NO_QUOTE = r"(?:[\s>=:]|:-)"

# Values
_QUOTED = r"""[bfru@]?(?:"([^"\r\n]{6,})"|'([^'\r\n]{6,})'|\\"([^"\\\r\n]{6,})\\")"""
_UNQUOTED = r"""([^\s"'`,;&<>()\[\]{}\\]{6,})(?:[\s;&"'`]|$)"""
_REST_OF_LINE = r"""([^\s"']\S{5,})[ \t\r]*(?:#.*)?(?m:$)"""
_NOT_IN_WORD = r"""\s"'`,;<>()\[\]{}\\|"""
_WORD = rf"([^{_NOT_IN_WORD}*=:?-][^{_NOT_IN_WORD}]{{7,}})"
_BASE64 = r"([\w+/][\w+/.~-]{15,}=*)"

# Places
_PASSWORD_IS = f"(?i:{_PASSWORD})(?:{_EQUALS}|{_PAIRED})"
_KEY_IS = f"(?i:{_KEY})(?:{_EQUALS}|{_PAIRED})"
_SETTING_IS = f"(?i:{_PASSWORD}|secret|secret_key){_EQUALS}"
_NEAR_PASSWORD = f"(?i:{_PASSWORD}){_GAP}"
_NEAR_SHORT_PASSWORD = f"(?:{_SHORT_PASSWORD}){_GAP}"
_NEAR_ANY_PASSWORD = f"(?:(?i:{_PASSWORD})|{_SHORT_PASSWORD}){_GAP}"
_NEAR_KEY = rf"(?i:{_KEY}|{_PASSWORD}|[_-]salt|_pat\b|sonar.?login){_GAP}"
_NEAR_ANY_KEY = rf"(?:(?i:[_-]key)|Key)\b{_GAP}"
_CONNECTION_STRING = "(?:; ?(?i:password|pwd)|PASSWORD|--password)="
_URL_USER = r"""://[^\s:/"'<>]*:"""
_SQL = r"(?i:identified (?:with \w+ )?by|(?:with|encrypted|login) password) "
_CURL_USER = r"""(?:curl\b.*? |\\\r?\n[ \t]*)(?:-u|--user)[ =]*["']?[^\s:]*:["']?"""
_PASSWORD_OPTION = r"""(?:mysql\w*|sshpass| login) (?:.*? )??-p ?["']?"""
_LOGIN_CALL = r"(?i:auth|authenticate|credentials?|login|connect|getconnection)[=(]+"
_ARGUMENT = r"""(?:"[^"\n]+"|'[^'\n]+'|[\w$.]+), ?"""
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
    Rule("secret", rf"(?i:\bkey){_EQUALS}b?{_QUOTE}([A-Za-z0-9+/]{{16,}}=*){_QUOTE}", is_long_key),
    Rule("bearer-token", r"\b(?:Bearer|bearer|Token) ([\w.~+/%-]{20,}=*)", is_generated),
    Rule("basic-auth", _AUTHORIZATION + r"Basic ([A-Za-z0-9+/]{12,}=*)"),
    Rule("secret", rf"{_AUTHORIZATION}[\w-]+ {_BASE64}", is_word_free_key),
    Rule("password", _PASSWORD_IS + _UNQUOTED, is_unquoted_password, _NOT_CODE),
    Rule("password", _SETTING_IS + _REST_OF_LINE, is_setting, _NOT_CODE),
    Rule("secret", _KEY_IS + _UNQUOTED, is_key, _NOT_CODE),
)

# The value only stands near the name, or in a place that is typical for one.
_NEARBY = (
    Rule("password", _NEAR_ANY_PASSWORD + _QUOTE + _WORD + _QUOTE, is_strong_password),
    Rule("password", _CURL_USER + _WORD, is_unquoted_password),
    Rule("password", _PASSWORD_OPTION + _WORD, is_unquoted_password),
    Rule("password", rf"""(?i:auth|credential)[=(]+["'][\w@.-]+["'], ?{_QUOTED}""", is_password),
    Rule("password", f"{_LOGIN_CALL}(?:{_ARGUMENT}){{1,2}}{_QUOTED}", is_strong_password),
    Rule("password", f"ConvertTo-SecureString (?:-String )?{_QUOTED}", is_password),
    # Go's MySQL driver has addresses without a scheme.
    Rule("url-password", r""":([^\s:"'/]+)@(?:tcp|unix)\(""", is_url_password),
    Rule("seed-phrase", r"(?i:mnemonic|seed.?phrase)\W{1,6}((?:[a-z]{3,8} ){11,}[a-z]{3,8})"),
    Rule("secret", _NEAR_KEY + _QUOTE + _BASE64, is_word_free_key),
    Rule("secret", _NEAR_ANY_KEY + _QUOTE + _BASE64, is_long_key),
    Rule("secret", r"://(?:\w+:)?([\w+/-]{24,})(?::x-oauth-basic|:)?@\w", is_word_free_key),
    # The secret that follows an AWS key's id, as in the file that the console gives out.
    Rule("secret", rf"AKIA[A-Z0-9]{{16}}\W{{1,4}}{_BASE64}", is_long_key),
    Rule("private-key", _JSON_WEB_KEY_PART + r"""([\w-]{43,})["']""", is_word_free_key),
    Rule("cookie", r"""\b[Cc]ookie[^\w,]\W{0,3}[\w.-]+=([^\r\n"'`\\]{16,})""", has_random_part),
    # A row of a Netscape cookie file.
    Rule("cookie", r"\t(?:TRUE|FALSE)\t\d+\t\S+\t(\S{16,})", has_random_part),
    Rule("password", _NEAR_PASSWORD + _NO_QUOTE + _WORD, is_strong_password, _NOT_CODE),
    Rule("password", _NEAR_SHORT_PASSWORD + _NO_QUOTE + _WORD, is_strong_password, FileType.TEXT),
    Rule("secret", _NEAR_KEY + _NO_QUOTE + _BASE64, is_word_free_key, _NOT_CODE),
    Rule("secret", _NEAR_ANY_KEY + _NO_QUOTE + _BASE64, is_long_key, _NOT_CODE),
)

RULES = (*_ASSIGNED, *_NEARBY)
