"""Chooses the browser profile or file to import a sign-in from, and reads it."""

from collections import Counter
from pathlib import Path

from oracle_tui.config import Auth
from oracle_tui.config_files import load_config
from oracle_tui.errors import OracleError
from oracle_tui.providers.cookies import SignInFilter
from oracle_tui.providers.importing.cookie_file import read_cookie_file
from oracle_tui.providers.importing.profiles import (
    CONTAINER_MARK,
    SAFARI_ADVICE,
    Profile,
    browser_name,
    find_profiles,
    profile_at,
)
from oracle_tui.providers.importing.stores import read_sign_in, signed_in_jars
from oracle_tui.providers.sign_ins import Cookie


def signed_in_profiles(provider: str) -> list[Profile]:
    """The profiles that hold a sign-in for the site, for a person to choose from."""
    site = SignInFilter.of(provider, load_config())
    return [jar for profile in find_profiles() for jar in signed_in_jars(profile, site)]


def cookies_from_browser(
    provider: str, browser: str | None = None, profile: str | None = None
) -> list[Cookie]:
    """From the named profile, the configured one, or the only one that is signed in."""
    config = load_config()
    site = SignInFilter.of(provider, config)
    if browser or profile:
        source = _only(_signed_in(site, browser, profile))
    else:
        source = _configured(site, config.auth)
    if cookies := read_sign_in(source, site):
        return cookies
    raise _not_signed_in(f"{source} is not signed in to {site.host}.")


def cookies_from_file(provider: str, path: Path) -> list[Cookie]:
    site = SignInFilter.of(provider, load_config())
    if cookies := site.select(read_cookie_file(path)):
        return cookies
    raise OracleError(
        "auth_failed",
        f"{path} has no unexpired {site.names.session[0]} cookie for {site.host}.",
        "Export the cookies while you are signed in to that site, and name its provider.",
    )


def _configured(site: SignInFilter, auth: Auth) -> Profile:
    if auth.chrome_cookie_path:
        path = Path(auth.chrome_cookie_path)
        # Each browser encrypts with a key of its own, so it matters whose store this is.
        owners = (one.browser for one in find_profiles() if one.folder in path.parents)
        return Profile(next(owners, "Chrome"), path.parent, str(path), path, auth.chromium_keychain)
    candidates = _signed_in(site, None, auth.chrome_profile)
    in_chrome = [one for one in candidates if auth.chrome_profile and one.browser == "Chrome"]
    return _only(in_chrome[:1] or candidates)


def _signed_in(site: SignInFilter, browser: str | None, name: str | None) -> list[Profile]:
    """At least one profile. A sole match is always given, so that reading it gives the cause."""
    name, _, container = (name or "").partition(CONTAINER_MARK)
    known = find_profiles(browser)
    named = [profile for profile in known if not name or profile.is_called(name)]
    if not named and name and (elsewhere := profile_at(Path(name).absolute(), browser)):
        named = [elsewhere]
    if not named:
        raise _not_found(browser, name, known)
    holders = [jar for one in named for jar in _meant(signed_in_jars(one, site), container)]
    if holders or (len(named) == 1 and not container):
        return holders or named
    where = f" in a container called {container!r}" if container else ""
    raise _not_signed_in(f"None of {_listed(named)} is signed in to {site.host}{where}.")


def _meant(jars: list[Profile], container: str) -> list[Profile]:
    """The container that was named; else the ordinary tabs; else any container."""
    if container:
        return [jar for jar in jars if jar.container_name.lower() == container.strip().lower()]
    return [jar for jar in jars if not jar.container] or jars


def _only(profiles: list[Profile]) -> Profile:
    """Never a guess between accounts: a pack sent to the wrong one cannot be taken back."""
    if len(profiles) > 1:
        raise OracleError(
            "auth_profile_ambiguous",
            f"Several profiles are signed in: {_listed(profiles)}.",
            "Choose with `oracle-tui auth --browser NAME --profile NAME`, or `--profile FOLDER`.",
        )
    return profiles[0]


def _listed(profiles: list[Profile]) -> str:
    """Chrome and Chrome Beta can each have a `Default`, which only their folders tell apart."""
    uses = Counter(map(str, profiles))
    return ", ".join(
        f"{one} in {one.folder}" if uses[str(one)] > 1 else str(one) for one in profiles
    )


def _not_found(browser: str | None, name: str | None, known: list[Profile]) -> OracleError:
    browser = browser_name(browser) if browser else "browser"
    advice = f"There are: {_listed(known)}." if known else ""
    if browser == "Safari" and not known:
        advice = SAFARI_ADVICE
    what = f"{browser} profile {name!r}" if name else f"{browser} profile"
    return OracleError("auth_import_failed", f"No {what} was found.", advice)


def _not_signed_in(message: str) -> OracleError:
    advice = "Sign in there, and allow half a minute for the browser to save it."
    return OracleError("auth_import_failed", message, advice)
