"""Signing in from a local browser or a cookie file, for every front end."""

import asyncio
import sys
from pathlib import Path

from oracle_tui.errors import OracleError
from oracle_tui.jobs.client import WorkerClient
from oracle_tui.providers.contract import Account
from oracle_tui.providers.importing.sources import cookies_from_browser, cookies_from_file

# On macOS a browser runs on after its last window has closed.
LOGIN_INSTRUCTION = "Sign in through the browser window that opens, then " + (
    "quit that browser with ⌘Q." if sys.platform == "darwin" else "close it."
)


async def import_sign_in(
    provider: str, browser: str | None = None, profile: str | None = None
) -> Account:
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
