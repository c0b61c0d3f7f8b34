"""Saved sign-ins: each site's session cookies, and whether they worked when last used.

Chromium writes cookies to its profile half a minute late, so these files are the copy that
survives a crash. Each belongs to one host: a stand-in never sees the real site's sign-in.
"""

from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from oracle_tui import locations
from oracle_tui.config import Config
from oracle_tui.files import private_dir, write_atomically
from oracle_tui.providers.contract import Account
from oracle_tui.providers.links import host, site_url

FORMAT_VERSION = 1
CHANGE_NAME = "sign-ins"
"""Touched in the folder of job changes whenever a site becomes signed in or out."""

Cookie = dict[str, Any]
"""As Playwright writes it: name, value, domain, path, expires, httpOnly, secure, sameSite."""


class SignIn(msgspec.Struct, frozen=True, rename="camel", kw_only=True):
    format_version: int = FORMAT_VERSION
    account: Account
    works: bool = True
    cookies: list[Cookie]

    def __repr__(self) -> str:
        return f"SignIn(works={self.works})"  # No traceback may show a cookie.


def load(provider: str, config: Config) -> SignIn | None:
    """The saved sign-in. A damaged one counts as none, since signing in again replaces it."""
    try:
        sign_in = msgspec.json.decode(_path(provider, config).read_bytes(), type=SignIn)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
    return sign_in if sign_in.format_version == FORMAT_VERSION else None


def is_signed_in(provider: str, config: Config) -> bool:
    """The last known state. It opens no browser."""
    sign_in = load(provider, config)
    return bool(sign_in and sign_in.works)


def save(provider: str, config: Config, sign_in: SignIn) -> None:
    previous = load(provider, config)
    if sign_in == previous:
        return
    path = _path(provider, config)
    private_dir(path.parent)
    write_atomically(path, msgspec.json.encode(sign_in))
    if not previous or (previous.works, previous.account) != (sign_in.works, sign_in.account):
        _announce()


def update(provider: str, config: Config, **changes: Any) -> None:
    """Change the saved sign-in, if there is one."""
    if sign_in := load(provider, config):
        save(provider, config, msgspec.structs.replace(sign_in, **changes))


def forget(provider: str, config: Config) -> None:
    _path(provider, config).unlink(missing_ok=True)
    _announce()


def _path(provider: str, config: Config) -> Path:
    # An attached browser's account is noted apart, so that our own profile's sign-in outlives it.
    attached = ".attached" if config.browser.attach else ""
    name = f"{provider}@{host(site_url(provider, config))}{attached}.json"
    return locations.state_dir() / "sign-ins" / name


def _announce() -> None:
    with suppress(OSError):
        (private_dir(locations.changes_dir()) / CHANGE_NAME).touch(0o600)
