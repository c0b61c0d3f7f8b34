"""Reads one site's sign-in from a browser's cookie store, and changes nothing there."""

import os
import re
import shutil
import sqlite3
import struct
from collections import defaultdict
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


def signed_in_jars(profile: Profile, site: SignInFilter) -> list[Profile]:
    """The profile if its ordinary tabs are signed in, then each of its containers that is.

    Decrypts nothing, so the keychain asks about no browser but the chosen one.
    """
    try:
        if profile.browser == "Safari":
            return [profile] if _read_safari(profile, site) else []
        with _private_copy(profile) as (_, database):
            jars = _rows_by_container(database, profile)
        return [
            profile._replace(container=n) for n in sorted(jars) if site.select(jars[n].values())
        ]
    except READ_ERRORS:
        return []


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
    with _private_copy(profile) as (copy, database):
        if not (rows := _keep_only_sign_in(database, profile, site)):
            return []
        database.close()
        cookies = _from_jar(_decrypt(profile, copy))
    # browser-cookie3 drops SameSite, and hands back nothing for a cipher that it does not know.
    same_site = {_key(row): row["sameSite"] for row in rows}
    if own := site.select(cookie | {"sameSite": same_site.get(_key(cookie))} for cookie in cookies):
        return own
    raise _unreadable(profile, "its cookies are encrypted so that only it can read them")


@contextmanager
def _private_copy(profile: Profile) -> Iterator[tuple[Path, sqlite3.Connection]]:
    """A copy of the store with its write-ahead log, which may be all there is of a fresh login."""
    with temporary_folder() as folder:
        copy = folder / "cookies"
        shutil.copyfile(profile.cookie_file, copy)
        for suffix in ("-wal", "-journal"):
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{profile.cookie_file}{suffix}", f"{copy}{suffix}")
        with closing(sqlite3.connect(copy, isolation_level=None)) as database:
            database.row_factory = sqlite3.Row
            database.text_factory = lambda text: text.decode(errors="replace")
            yield copy, database


def _keep_only_sign_in(
    database: sqlite3.Connection, profile: Profile, site: SignInFilter
) -> list[Cookie]:
    """Gives the rows that stay. One foreign row that cannot be decrypted would fail them all."""
    rows = _rows_by_container(database, profile)[profile.container]
    kept = site.select(rows.values())
    keys = set(map(_key, kept))
    numbers = ",".join(str(number) for number, row in rows.items() if _key(row) in keys)
    database.execute(f"DELETE FROM {_table(profile)} WHERE rowid NOT IN ({numbers})")
    return kept


def _rows_by_container(
    database: sqlite3.Connection, profile: Profile
) -> dict[int, dict[int, Cookie]]:
    """Each container's rows by their number, without those of frames embedded in other sites."""
    jars: dict[int, dict[int, Cookie]] = defaultdict(dict)
    for row in map(dict, database.execute(f"SELECT rowid AS number, * FROM {_table(profile)}")):
        origin = dict(re.findall(r"(\w+)=([^&]*)", row.get("originAttributes") or ""))
        first_party = origin.get("firstPartyDomain", "")
        is_embedded = row.get("top_frame_site_key") or "partitionKey" in origin
        if not is_embedded and row.get("host", "").endswith(first_party):
            jars[int(origin.get("userContextId", 0))][row["number"]] = _from_row(row)
    return jars


def _table(profile: Profile) -> str:
    return "moz_cookies" if profile.browser == "Firefox" else "cookies"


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
