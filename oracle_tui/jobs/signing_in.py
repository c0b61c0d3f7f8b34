"""Signing in from a local browser or a cookie file, for every front end."""

import asyncio
import sys
from pathlib import Path

from oracle_tui.config_files import load_config
from oracle_tui.errors import OracleError
from oracle_tui.jobs.client import WorkerClient
from oracle_tui.providers import sign_ins
from oracle_tui.providers.contract import Account
from oracle_tui.providers.importing.sources import cookies_from_browser, cookies_from_file

TERMS = (
    "The terms of both OpenAI and xAI forbid automated use of their chat sites. By signing in "
    "here you put that account at risk: it can be restricted or closed."
)


def terms_notice(provider: str) -> str:
    """What to say ahead of a site's first sign-in, and after that nothing."""
    return "" if sign_ins.load(provider, load_config()) else TERMS


def login_instruction() -> str:
    if load_config().browser.attach:
        return "Asking your own browser who is signed in. Press Allow if it asks."
    # On macOS a browser runs on after its last window has closed.
    ending = "quit that browser with ⌘Q" if sys.platform == "darwin" else "close it"
    return f"Sign in, or take the human check, in the browser window that opens. Then {ending}."


async def import_sign_in(
    provider: str, browser: str | None = None, profile: str | None = None
) -> Account:
    """Copy the sign-in from a local browser. An attached browser is only asked for its account."""
    if load_config().browser.attach and not (browser or profile):
        return await WorkerClient().login(provider)
    try:
        cookies = await asyncio.to_thread(cookies_from_browser, provider, browser, profile)
    except OracleError as error:
        direct = f"sign in directly: `oracle-tui auth {provider} --login`."
        error.next_step = (
            f"{error.next_step} Or {direct}" if error.next_step else f"Instead, {direct}"
        )
        raise
    return await WorkerClient().sign_in(provider, cookies)


async def import_cookie_file(provider: str, path: Path) -> Account:
    cookies = await asyncio.to_thread(cookies_from_file, provider, path)
    return await WorkerClient().sign_in(provider, cookies)
