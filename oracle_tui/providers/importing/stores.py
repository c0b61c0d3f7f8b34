"""Reads one site's sign-in from a browser's cookie store, and changes nothing there."""

import os
import shutil
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from http.cookiejar import CookieJar
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import browser_cookie3

from oracle_tui.config import Keychain
from oracle_tui.errors import OracleError
from oracle_tui.providers.cookies import sign_in_cookies
from oracle_tui.providers.importing.profiles import Profile
from oracle_tui.providers.sign_ins import Cookie
from oracle_tui.providers.site_data import CookieNames

SAME_SITE = {0: "None", 2: "Strict"}
# What browser-cookie3 raises for a locked, foreign or undecryptable store.
FAULTS = (
    *(browser_cookie3.BrowserCookieError, sqlite3.Error, struct.error),
    *(OSError, AssertionError, AttributeError, KeyError),
)


class Wanted(NamedTuple):
    url: str
    names: CookieNames

    def among(self, cookies: list[Cookie]) -> list[Cookie]:
        return sign_in_cookies(cookies, self.url, self.names)


def holds_sign_in(profile: Profile, wanted: Wanted) -> bool:
    """Decrypts nothing, so the keychain asks about no browser but the chosen one."""
    try:
        if profile.browser == "Safari":
            return bool(read_sign_in(profile, wanted))
        with _excerpt(profile, wanted) as (_, rows):
            return bool(rows)
    except (OracleError, *FAULTS):
        return False


def read_sign_in(
    profile: Profile, wanted: Wanted, keychain: Keychain | None = None
) -> list[Cookie]:
    """The site's sign-in cookies; none if the profile is not signed in."""
    try:
        if profile.browser == "Safari":
            return wanted.among(_listed(browser_cookie3.safari(str(profile.cookie_file))))
        with _excerpt(profile, wanted) as (copy, rows):
            cookies = _listed(_decrypted(profile.browser, copy, keychain)) if rows else []
    except FAULTS as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not a cookie store"
        if isinstance(error, browser_cookie3.BrowserCookieError):
            cause = "its cookies cannot be decrypted with the key that the system gave"
        raise _unreadable(profile, str(cause)) from error
    # browser-cookie3 drops SameSite, and hands back nothing for a cipher that it does not know.
    same_site = {(row["domain"], row["name"]): row["sameSite"] for row in rows}
    own = wanted.among([c | {"sameSite": same_site.get((c["domain"], c["name"]))} for c in cookies])
    if rows and not own:
        raise _unreadable(profile, "its cookies are encrypted so that only it can read them")
    return own


@contextmanager
def _excerpt(profile: Profile, wanted: Wanted) -> Iterator[tuple[Path, list[Cookie]]]:
    """A private copy of the store with the sign-in's rows alone, and those rows less their values.

    The copy includes the write-ahead log, where a fresh login may be all that there is of it.
    """
    with TemporaryDirectory(prefix="oracle-cookies-") as folder:
        copy = Path(folder, "cookies")
        shutil.copyfile(profile.cookie_file, copy)
        for suffix in ("-wal", "-journal"):
            if (side_file := Path(f"{profile.cookie_file}{suffix}")).exists():
                shutil.copyfile(side_file, f"{copy}{suffix}")
        with closing(sqlite3.connect(copy, isolation_level=None)) as database:
            database.row_factory = sqlite3.Row
            database.text_factory = lambda text: text.decode(errors="replace")
            table = "moz_cookies" if profile.browser == "Firefox" else "cookies"
            rows = {
                row["row"]: _described(dict(row))
                for row in database.execute(f"SELECT rowid AS row, * FROM {table}")
            }
            rows = {number: row for number, row in rows.items() if not row["partition"]}
            kept = wanted.among(list(rows.values()))
            keys = {(row["domain"], row["name"]) for row in kept}
            numbers = [str(n) for n, row in rows.items() if (row["domain"], row["name"]) in keys]
            database.execute(f"DELETE FROM {table} WHERE rowid NOT IN ({','.join(numbers)})")
        yield copy, kept


def _described(row: dict[str, Any]) -> Cookie:
    """A row of Chromium's table or of Firefox's."""
    chromium_expiry = row.get("expires_utc") and row["expires_utc"] / 1e6 - 11_644_473_600
    return {
        "domain": row.get("host_key") or row.get("host", ""),
        "name": row["name"],
        "value": "sealed" if row["value"] or row.get("encrypted_value") else "",
        "secure": True,
        "expires": chromium_expiry or row.get("expiry"),
        "sameSite": SAME_SITE.get(row.get("samesite", row.get("sameSite", 1))),
        "partition": row.get("top_frame_site_key") or row.get("originAttributes"),
    }


def _decrypted(browser: str, copy: Path, keychain: Keychain | None) -> Any:
    # Without this variable, as over SSH, browser-cookie3 crashes instead of skipping the keyring.
    bus = Path(os.environ.get("XDG_RUNTIME_DIR", "/nonexistent"), "bus")
    os.environ.setdefault(
        "DBUS_SESSION_BUS_ADDRESS", f"unix:path={bus}" if bus.exists() else "none:bus=0"
    )
    if not keychain:
        return getattr(browser_cookie3, browser)(cookie_file=str(copy)).load()
    reader = partial(
        browser_cookie3.ChromiumBased,
        keychain.account,
        cookie_file=str(copy),
        os_crypt_name=keychain.account.lower(),
        osx_key_user=keychain.account,
    )
    for service in keychain.services[:-1]:
        with suppress(browser_cookie3.BrowserCookieError):
            return reader(osx_key_service=service).load()
    return reader(osx_key_service=keychain.services[-1]).load()


def _listed(jar: CookieJar) -> list[Cookie]:
    return [
        {
            "name": cookie.name,
            "value": cookie.value,
            "domain": cookie.domain,
            "path": cookie.path,
            "expires": cookie.expires,
            "secure": cookie.secure,
            "httpOnly": cookie.has_nonstandard_attr("HTTPOnly"),
        }
        for cookie in jar
    ]


def _unreadable(profile: Profile, cause: str) -> OracleError:
    return OracleError("auth_import_failed", f"{profile} cannot be imported from: {cause}.")
