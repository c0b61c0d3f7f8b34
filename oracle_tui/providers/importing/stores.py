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
from typing import Any

import browser_cookie3
from browser_cookie3 import BrowserCookieError

from oracle_tui.errors import OracleError
from oracle_tui.providers.cookies import SignInFilter
from oracle_tui.providers.importing.profiles import SAFARI_ADVICE, Profile
from oracle_tui.providers.sign_ins import Cookie
from oracle_tui.temporary import temporary_folder

SAME_SITE = {0: "None", 2: "Strict"}
SECONDS_FROM_1601_TO_1970 = 11_644_473_600
# What browser-cookie3 and sqlite raise for a locked, foreign, damaged or undecryptable store.
READ_ERRORS = (
    *(BrowserCookieError, sqlite3.Error, struct.error, OSError),
    *(AssertionError, AttributeError, KeyError, OverflowError, ValueError),
)


def holds_sign_in(profile: Profile, site: SignInFilter) -> bool:
    """Decrypts nothing, so the keychain asks about no browser but the chosen one."""
    try:
        if profile.browser == "Safari":
            return bool(_read_safari(profile, site))
        with _sign_in_rows(profile, site) as (_, rows):
            return bool(rows)
    except READ_ERRORS:
        return False


def read_sign_in(profile: Profile, site: SignInFilter) -> list[Cookie]:
    """The site's sign-in cookies; none if the profile is not signed in."""
    read = _read_safari if profile.browser == "Safari" else _read_database
    try:
        return read(profile, site)
    except OSError as error:
        is_hidden = profile.browser == "Safari" and isinstance(error, PermissionError)
        raise _unreadable(
            profile, str(error.strerror), SAFARI_ADVICE if is_hidden else ""
        ) from error
    except BrowserCookieError as error:
        cause = "its cookies cannot be decrypted with the key that the system gave"
        raise _unreadable(profile, cause, "Unlock the keychain, and allow the request.") from error
    except READ_ERRORS as error:
        raise _unreadable(profile, "it is damaged, or not a cookie store") from error


def _read_safari(profile: Profile, site: SignInFilter) -> list[Cookie]:
    return site.select(_from_jar(browser_cookie3.safari(str(profile.cookie_file))))


def _read_database(profile: Profile, site: SignInFilter) -> list[Cookie]:
    with _sign_in_rows(profile, site) as (copy, rows):
        if not rows:
            return []
        cookies = _from_jar(_decrypt(profile, copy))
    # browser-cookie3 drops SameSite, and hands back nothing for a cipher that it does not know.
    same_site = {_key(row): row["sameSite"] for row in rows}
    if own := site.select(cookie | {"sameSite": same_site.get(_key(cookie))} for cookie in cookies):
        return own
    raise _unreadable(profile, "its cookies are encrypted so that only it can read them")


@contextmanager
def _sign_in_rows(profile: Profile, site: SignInFilter) -> Iterator[tuple[Path, list[Cookie]]]:
    """A private copy of the store with only the sign-in's rows, and those rows less their values.

    The copy includes the write-ahead log, where a fresh login may be all that there is of it.
    """
    with temporary_folder() as folder:
        copy = folder / "cookies"
        shutil.copyfile(profile.cookie_file, copy)
        for suffix in ("-wal", "-journal"):
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{profile.cookie_file}{suffix}", f"{copy}{suffix}")
        table = "moz_cookies" if profile.browser == "Firefox" else "cookies"
        yield copy, _delete_other_rows(copy, table, site)


def _delete_other_rows(store: Path, table: str, site: SignInFilter) -> list[Cookie]:
    """Gives the rows that stay. One foreign row that cannot be decrypted would fail them all."""
    with closing(sqlite3.connect(store, isolation_level=None)) as database:
        database.row_factory = sqlite3.Row
        database.text_factory = lambda text: text.decode(errors="replace")
        everything = map(dict, database.execute(f"SELECT rowid AS number, * FROM {table}"))
        rows = {row["number"]: _from_row(row) for row in everything if not _is_partitioned(row)}
        kept = site.select(rows.values())
        keys = set(map(_key, kept))
        numbers = ",".join(str(number) for number, row in rows.items() if _key(row) in keys)
        database.execute(f"DELETE FROM {table} WHERE rowid NOT IN ({numbers})")
    return kept


def _is_partitioned(row: dict[str, Any]) -> bool:
    """Whether the cookie is for an embedded frame or a Firefox container, not an ordinary tab."""
    return bool(row.get("top_frame_site_key") or row.get("originAttributes"))


def _from_row(row: dict[str, Any]) -> Cookie:
    """A row of Chromium's table or of Firefox's, with a placeholder for its value."""
    microseconds = row.get("expires_utc")
    return {
        "domain": row.get("host_key") or row.get("host", ""),
        "name": row["name"],
        "value": "hidden" if row["value"] or row.get("encrypted_value") else "",
        "secure": True,
        "expires": microseconds / 1e6 - SECONDS_FROM_1601_TO_1970
        if microseconds
        else row.get("expiry"),
        "sameSite": SAME_SITE.get(row.get("samesite", row.get("sameSite", 1))),
    }


def _decrypt(profile: Profile, copy: Path) -> Any:
    # Without this variable, as over SSH, browser-cookie3 crashes instead of skipping the keyring.
    bus = Path(os.environ.get("XDG_RUNTIME_DIR", "/nonexistent"), "bus")
    os.environ.setdefault(
        "DBUS_SESSION_BUS_ADDRESS", f"unix:path={bus}" if bus.exists() else "none:bus=0"
    )
    if not (keychain := profile.keychain):
        return getattr(browser_cookie3, profile.browser)(cookie_file=str(copy)).load()
    reader = partial(
        browser_cookie3.ChromiumBased,
        keychain.account,
        cookie_file=str(copy),
        os_crypt_name=keychain.account.lower(),
        osx_key_user=keychain.account,
    )
    for service in keychain.services[:-1]:
        with suppress(BrowserCookieError):
            return reader(osx_key_service=service).load()
    return reader(osx_key_service=keychain.services[-1]).load()


def _from_jar(jar: CookieJar) -> list[Cookie]:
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


def _key(cookie: Cookie) -> tuple[str, str]:
    """Without the leading dot, which a loopback address loses when its cookie is normalised."""
    return cookie["domain"].lstrip("."), cookie["name"]


def _unreadable(profile: Profile, cause: str, advice: str = "") -> OracleError:
    return OracleError("auth_import_failed", f"Cannot import from {profile}: {cause}.", advice)
