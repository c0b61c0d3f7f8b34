"""Cookie files: Netscape text, or JSON as Playwright and cookie extensions write it."""

import json
import math
from collections.abc import Iterator
from pathlib import Path

import msgspec

from oracle_tui.config_files import fold_key
from oracle_tui.errors import OracleError
from oracle_tui.providers.cookies import NO_EXPIRY
from oracle_tui.providers.links import host
from oracle_tui.providers.sign_ins import Cookie
from oracle_tui.text import ENCODING, size

LARGEST_FILE = 20 * 1024 * 1024
HTTP_ONLY = "#HttpOnly_"


class Entry(msgspec.Struct):
    """Keys are folded, so `httpOnly` and `http_only` both fit."""

    name: str
    value: str
    domain: str | None = None
    url: str | None = None
    path: str | None = None
    secure: bool = False
    httponly: bool = False
    hostonly: bool | None = None
    samesite: str | None = None
    expires: float | str | None = None
    expirationdate: float | str | None = None


def read_cookie_file(path: Path) -> list[Cookie]:
    with path.open(encoding=ENCODING, errors="replace") as file:
        text = file.read(LARGEST_FILE + 1)
    try:
        if len(text) > LARGEST_FILE:
            raise ValueError(f"it is larger than {size(LARGEST_FILE)}")
        return parse_cookies(text)
    except (
        ValueError,
        RecursionError,
        msgspec.ValidationError,
    ) as error:  # No message here quotes a value.
        raise OracleError(
            "cookies_file_invalid",
            f"{path} is not a cookie file: {error}.",
            "Export the site's cookies again, as cookies.txt or as JSON, in UTF-8.",
        ) from None


def parse_cookies(text: str) -> list[Cookie]:
    entries = _from_json(text) if text.lstrip().startswith(("[", "{")) else _from_netscape(text)
    return [_cookie(entry) for entry in entries]


def _from_json(text: str) -> list[Entry]:
    document = json.loads(
        text, object_hook=lambda entry: {fold_key(key): value for key, value in entry.items()}
    )
    entries = document.get("cookies", [document]) if isinstance(document, dict) else document
    return msgspec.convert(entries, list[Entry], strict=False)


def _from_netscape(text: str) -> Iterator[Entry]:
    # Not http.cookiejar: it insists on the header line, and quotes a bad line in its error.
    for number, line in enumerate(text.split("\n"), 1):
        row = line.strip().removeprefix(HTTP_ONLY)
        if not row or row.startswith("#"):
            continue
        fields = row.split("\t") if "\t" in row else row.split(None, 6)
        if len(fields) not in (6, 7):  # An empty value leaves six.
            raise ValueError(f"line {number} does not have the seven fields of cookies.txt")
        domain, subdomains, path, secure, expires, name, *value = map(str.strip, fields)
        yield Entry(
            name=name,
            value="".join(value),
            domain=domain,
            path=path,
            secure=secure.lower() == "true",
            httponly=line.lstrip().startswith(HTTP_ONLY),
            hostonly=subdomains.lower() != "true",
            expires=expires,
        )


def _cookie(entry: Entry) -> Cookie:
    if not (domain := entry.domain or host(entry.url or "")):
        raise ValueError("a cookie has neither `domain` nor `url`")
    if entry.hostonly is False and not domain.startswith("."):
        domain = f".{domain}"
    return {
        "name": entry.name,
        "value": entry.value,
        "domain": domain,
        "path": entry.path,
        "secure": entry.secure,
        "httpOnly": entry.httponly,
        "sameSite": "None" if entry.samesite == "no_restriction" else entry.samesite,
        "expires": _expiry(entry.expirationdate or entry.expires),
    }


def _expiry(value: float | str | None) -> float:
    """A date in words counts as no expiry: the site is the judge of whether the cookie lives."""
    try:
        number = float(value or NO_EXPIRY)
    except ValueError:
        return NO_EXPIRY
    return number if math.isfinite(number) else NO_EXPIRY
