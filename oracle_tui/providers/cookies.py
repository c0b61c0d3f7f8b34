"""Picks a site's sign-in out of any cookies, in a form that Chromium accepts."""

import time
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Any, NamedTuple, Self

from oracle_tui.config import Config
from oracle_tui.providers import site_data
from oracle_tui.providers.links import host, site_url
from oracle_tui.providers.sign_ins import Cookie
from oracle_tui.providers.site_data import CookieNames

NO_EXPIRY = -1
LATEST_EXPIRY = 253_402_300_799  # The end of the year 9999, past which Playwright refuses.


class SignInFilter(NamedTuple):
    """Which cookies make up one site's sign-in."""

    url: str
    names: CookieNames

    @classmethod
    def of(cls, provider: str, config: Config) -> Self:
        return cls(site_url(provider, config), site_data.built_in(provider).cookies)

    @property
    def host(self) -> str:
        return host(self.url)

    def select(self, cookies: Iterable[Mapping[str, Any]]) -> list[Cookie]:
        return sign_in_cookies(cookies, self.url, self.names)


def sign_in_cookies(
    cookies: Iterable[Mapping[str, Any]], url: str, names: CookieNames
) -> list[Cookie]:
    """The live cookies that sign `url` in; none, unless a session cookie is among them."""
    wanted = [
        _normalised(cookie, host(url))
        for cookie in cookies
        if is_named(cookie, names.session + names.optional)
        and belongs_to(cookie, url)
        and not 0 < _expiry(cookie) < time.time()
    ]
    if not any(is_named(cookie, names.session) and cookie["value"] for cookie in wanted):
        return []
    return sorted(wanted, key=lambda cookie: (cookie["name"], cookie["domain"]))


def belongs_to(cookie: Mapping[str, Any], url: str) -> bool:
    """Whether a browser would send the cookie to this host. A substring is not enough."""
    domain: str = cookie["domain"].lower()
    return domain == host(url) or (domain.startswith(".") and f".{host(url)}".endswith(domain))


def is_named(cookie: Mapping[str, Any], patterns: list[str]) -> bool:
    return any(fnmatchcase(cookie["name"], pattern) for pattern in patterns)


def _normalised(cookie: Mapping[str, Any], site: str) -> Cookie:
    """One bad field would make Playwright reject all the cookies, or drop this one."""
    secure = bool(cookie.get("secure")) or cookie["name"].startswith("__Secure-")
    same_site = str(cookie.get("sameSite") or "").title()
    if not (same_site == "Strict" or (same_site == "None" and secure)):
        same_site = "Lax"
    has_subdomains = "." in site and not site.replace(".", "").isdigit()
    return {
        "name": cookie["name"],
        "value": cookie["value"],
        "domain": cookie["domain"].lower() if has_subdomains else site,
        "path": cookie.get("path") or "/",
        "expires": _expiry(cookie),
        "httpOnly": bool(cookie.get("httpOnly")),
        "secure": secure,
        "sameSite": same_site,
    }


def _expiry(cookie: Mapping[str, Any]) -> float:
    """In seconds. Firefox 142 and later, and some cookie extensions, count milliseconds."""
    expires: float = cookie.get("expires") or NO_EXPIRY
    if expires > LATEST_EXPIRY:
        expires /= 1000
    return min(expires, LATEST_EXPIRY) if expires > 0 else NO_EXPIRY
