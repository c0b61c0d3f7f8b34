"""What a name says of the value beside it."""

import re
from enum import Enum, auto
from functools import lru_cache


class Meaning(Enum):
    PASSWORD = auto()
    KEY = auto()
    ANY_KEY = auto()
    """A name that as often holds something else, such as a plain `key` or `secret_name`."""
    LOGIN = auto()
    """Something that takes a user and then a password."""
    CRYPTO = auto()
    """Something that takes a key."""
    CLIENT = auto()
    """Something that may take a key, or as well an id."""
    HARMLESS = auto()
    """Such as `nextPageToken`, `public_key` or `session_id`."""


SECRET_MEANINGS = (Meaning.PASSWORD, Meaning.KEY, Meaning.ANY_KEY)

_PASSWORD = "pa?s?swo?r?d|passphrase|passcode|secret|credential|creds|pepper"
# Too short to look for inside other words.
_SHORT_PASSWORD = "pass|pwd?|psk|auth|salt"
_KEY = "token|bearer|authorization|(?:api|access|private|account|app|master|license).?key"
_LOGIN = (
    r"log.?[io]n|conn|authent|superuser"
    "|mysql|pdo|redis|ftp|smtp|imap|ldap|ssh|wi.?fi|key.?store"
)
_CRYPTO = "hmac|jwt|cipher|crypt|fernet|cookie|oauth"

# For RE2. Other names that are common in ordinary code count only as a command or a function.
NAME_HINT = (
    rf"(?i:{_SHORT_PASSWORD}|tokens?|keys?|bearer|authorization|log.?in|[^a-z]pat)[^a-z]"
    rf"|(?i:{_PASSWORD})|(?i:{_LOGIN}|{_CRYPTO}|client)[\w.-]*[(\x20]"
)

_FILE_NAME = re.compile(r"\.(?:json|ya?ml|md|html|js|ts|py)$")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_HARMLESS = re.compile(
    r"""(?:next|next_?page|(?<![a-z])page|pagination|continuation|^change|request|idempotency
      |cancellation)_?token$
    | (?:pub|public|publishable|cache|idempotency|object|partition|row|site|foreign|socket
        |resource|sort|group|routing|storage)
      _?key(?:_?token)?$
    | (?:^|_)(?:ids?|uid|guid|uuid|address|checksum|digest|fingerprint|hash|sha|commit|version)$
    | _(?:chars|characters|charset|alphabet|pattern|regex)$
    | ^author(?!iz) | ^tokeniz
    """,
    re.VERBOSE,
)
_ABOUT_A_SECRET = re.compile(
    r"_(?:name|ref|url|uri|file|path|type|label|field|method|mode|user)s?$"
)
_MEANINGS = {
    Meaning.PASSWORD: re.compile(
        rf"(?:{_PASSWORD})s?(?:_|$)|(?<!com)(?<!by)(?<!_o_)(?<!^o)(?:{_SHORT_PASSWORD})$"
    ),
    Meaning.KEY: re.compile(rf"(?:{_KEY})s?(?:_|$)|(?:^|_)pat$|\w\wkey$"),
    Meaning.ANY_KEY: re.compile("keys?$"),
    Meaning.LOGIN: re.compile(_LOGIN),
    Meaning.CRYPTO: re.compile(_CRYPTO),
    Meaning.CLIENT: re.compile("client$"),
}


@lru_cache(maxsize=4096)
def meaning_of(name: str) -> Meaning | None:
    """The same for `dbPassword`, `DB_PASSWORD` and `db.password`. A file's name means nothing."""
    if "/" in name.rstrip("/") or _FILE_NAME.search(name):
        return None
    words = "_".join(_PART.findall(name)).lower()
    if _HARMLESS.search(words):
        return Meaning.HARMLESS
    meaning = next((each for each, shape in _MEANINGS.items() if shape.search(words)), None)
    is_about = meaning in (Meaning.PASSWORD, Meaning.KEY) and _ABOUT_A_SECRET.search(words)
    return Meaning.ANY_KEY if is_about else meaning
