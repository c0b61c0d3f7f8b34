"""Picks a site's sign-in out of any cookies, in a form that Chromium accepts."""

import time
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Any

from oracle_tui.providers.links import host
from oracle_tui.providers.sign_ins import Cookie
from oracle_tui.providers.site_data import CookieNames

LATEST_EXPIRY = 253_402_300_799  # The end of the year 9999, past which Playwright refuses.


def sign_in_cookies(
    cookies: Iterable[Mapping[str, Any]], url: str, names: CookieNames
) -> list[Cookie]:
    """The live cookies that sign `url` in; none, unless a session cookie is among them."""
    wanted = [
        _acceptable(cookie, host(url))
        for cookie in cookies
        if belongs_to(cookie, url)
        and is_named(cookie, names.session + names.optional)
        and not 0 < (cookie.get("expires") or -1) < time.time()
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


def _acceptable(cookie: Mapping[str, Any], site: str) -> Cookie:
    """One bad field would make Playwright reject all the cookies, or drop this one."""
    same_site = str(cookie.get("sameSite")).title() if cookie.get("sameSite") else "Lax"
    secure = bool(cookie.get("secure")) or cookie["name"].startswith("__Secure-")
    expires = cookie.get("expires") or -1
    has_subdomains = "." in site and not site.replace(".", "").isdigit()
    return {
        "name": cookie["name"],
        "value": cookie["value"],
        "domain": cookie["domain"].lower() if has_subdomains else site,
        "path": cookie.get("path") or "/",
        "expires": min(expires, LATEST_EXPIRY) if expires > 0 else -1,
        "httpOnly": bool(cookie.get("httpOnly")),
        "secure": secure,
        "sameSite": same_site
        if same_site == "Strict" or (same_site == "None" and secure)
        else "Lax",
    }
