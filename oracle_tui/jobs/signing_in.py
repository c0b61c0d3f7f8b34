"""Signing in from a local browser or a cookie file, for every front end."""

import asyncio
from pathlib import Path

from oracle_tui.config import Config
from oracle_tui.config_files import load_config
from oracle_tui.errors import OracleError
from oracle_tui.jobs.client import WorkerClient
from oracle_tui.providers import sign_ins, site_data
from oracle_tui.providers.contract import Account
from oracle_tui.providers.importing.cookie_file import read_cookie_file
from oracle_tui.providers.importing.profiles import Profile, find_profiles
from oracle_tui.providers.importing.stores import Wanted, holds_sign_in, read_sign_in
from oracle_tui.providers.links import host, site_url


def signed_in_profiles(provider: str) -> list[Profile]:
    """The profiles that hold a sign-in for the site, for a person to choose from."""
    wanted = _wanted(provider, load_config())
    return [profile for profile in find_profiles() if holds_sign_in(profile, wanted)]


async def import_sign_in(
    provider: str, browser: str | None = None, profile: str | None = None
) -> Account:
    """Copy the sign-in from the named profile, the configured one, or the only one that has it."""
    try:
        cookies = await asyncio.to_thread(_read, provider, load_config(), browser, profile)
    except OracleError as error:
        direct = f"sign in directly: `oracle-tui auth {provider} --login`."
        error.next_step = (
            f"{error.next_step} Or {direct}" if error.next_step else f"Instead, {direct}"
        )
        raise
    return await WorkerClient().sign_in(provider, cookies)


async def import_cookie_file(provider: str, path: Path) -> Account:
    cookies = await asyncio.to_thread(read_cookie_file, path)
    wanted = _wanted(provider, load_config())
    if not (own := wanted.among(cookies)):
        raise OracleError(
            "auth_failed",
            f"{path} has no unexpired {wanted.names.session[0]} cookie for {host(wanted.url)}.",
            "Export the cookies while you are signed in to that site, and name its provider.",
        )
    return await WorkerClient().sign_in(provider, own)


def _read(
    provider: str, config: Config, browser: str | None, name: str | None
) -> list[sign_ins.Cookie]:
    wanted, auth, keychain = _wanted(provider, config), config.auth, None
    if auth.chrome_cookie_path and not (browser or name):
        keychain = auth.chromium_keychain
        source = Profile("Chrome", "", auth.chrome_cookie_path, Path(auth.chrome_cookie_path))
    else:
        configured = None if browser else auth.chrome_profile
        source = _choose(
            wanted, browser, name or configured, take_first=not name and bool(configured)
        )
    if cookies := read_sign_in(source, wanted, keychain):
        return cookies
    raise _not_signed_in(f"{source} is not signed in to {host(wanted.url)}.")


def _choose(wanted: Wanted, browser: str | None, name: str | None, *, take_first: bool) -> Profile:
    """Never a guess between accounts: a pack sent to the wrong one cannot be taken back."""
    known = find_profiles(browser)
    named = [profile for profile in known if not name or profile.is_called(name)]
    if not named:
        advice = f"There are: {', '.join(map(str, known))}." if known else ""
        what = " ".join(filter(None, [browser or "browser", "profile", name and repr(name)]))
        raise OracleError("auth_import_failed", f"No {what} was found.", advice)
    holders = named if len(named) == 1 else [one for one in named if holds_sign_in(one, wanted)]
    if not holders:
        places = ", ".join(map(str, named))
        raise _not_signed_in(f"None of {places} is signed in to {host(wanted.url)}.")
    if len(holders) > 1 and not take_first:
        raise OracleError(
            "auth_profile_ambiguous",
            f"Several profiles are signed in: {', '.join(map(str, holders))}.",
            "Choose with `oracle-tui auth --browser NAME --profile NAME`.",
        )
    return holders[0]


def _wanted(provider: str, config: Config) -> Wanted:
    return Wanted(site_url(provider, config), site_data.built_in(provider).cookies)


def _not_signed_in(message: str) -> OracleError:
    advice = "Sign in there, and allow half a minute for the browser to save it."
    return OracleError("auth_import_failed", message, advice)
