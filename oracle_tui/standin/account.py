"""The one account of a site: its session token, and the cookies that carry it."""

import os
import time
from collections.abc import Mapping
from typing import Any

EMAIL = "demo@example.com"
SESSION_COOKIES = {"chatgpt": ("__Secure-next-auth.session-token",), "grok": ("sso", "sso-rw")}
COOKIE_SECONDS = 365 * 24 * 3600
GRACE_SECONDS = 2  # For requests that were already on their way when the token was replaced.

Header = tuple[str, str]


def new_token() -> str:
    return os.urandom(24).hex()


class StandInAccount:
    def __init__(self, site: str, token: str = "", host: str = "") -> None:
        # Cookies ignore ports, so each site has a name. Chromium resolves *.localhost by itself.
        self.host = host or f"{site}.localhost"
        self.token = token or new_token()
        self.bearer = self.token[::-1]
        self._names = SESSION_COOKIES[site]
        self._replaced_at: dict[str, float] = {}

    def cookies(self, chunked: bool = False) -> list[dict[str, Any]]:
        """As Playwright spells them. `chunked` splits the token in two, as a long one is."""
        values = dict.fromkeys(self._names, self.token)
        if chunked:
            name = self._names[0]
            values = {f"{name}.0": self.token[:24], f"{name}.1": self.token[24:]}
        scope = {
            "domain": f".{self.host}",
            "path": "/",
            "expires": int(time.time()) + COOKIE_SECONDS,
        }
        flags = {"httpOnly": True, "secure": True, "sameSite": "Lax"}
        return [{"name": name, "value": value, **scope, **flags} for name, value in values.items()]

    def accepts(self, cookies: Mapping[str, str]) -> bool:
        token = self._token_in(cookies)
        in_grace = time.time() < self._replaced_at.get(token, 0) + GRACE_SECONDS
        return token == self.token or in_grace

    def issue(self, cookies: Mapping[str, str]) -> list[Header]:
        """The headers that put the current token in place of whichever `cookies` hold."""
        stale = [self._set_cookie(name, "", 0) for name in self._chunks_in(cookies)]
        return stale + [self._set_cookie(name, self.token, COOKIE_SECONDS) for name in self._names]

    def rotate(self, cookies: Mapping[str, str]) -> list[Header]:
        """Replace the token, if `cookies` hold the current one."""
        if self._token_in(cookies) != self.token:
            return []
        self._replaced_at[self.token] = time.time()
        self.token = new_token()
        return self.issue(cookies)

    def _chunks_in(self, cookies: Mapping[str, str]) -> list[str]:
        return sorted(name for name in cookies if name.startswith(f"{self._names[0]}."))

    def _token_in(self, cookies: Mapping[str, str]) -> str:
        """A stale chunk beside a whole token spoils it."""
        return "".join(
            cookies.get(name, "") for name in (self._names[0], *self._chunks_in(cookies))
        )

    def _set_cookie(self, name: str, value: str, seconds: int) -> Header:
        scope = f"Domain=.{self.host}; Path=/; Max-Age={seconds}"
        return "Set-Cookie", f"{name}={value}; {scope}; Secure; HttpOnly; SameSite=Lax"
