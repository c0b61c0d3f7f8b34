"""Signing in and out. Success always means that the site named the account."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from oracle_tui.config_files import load_config
from oracle_tui.errors import OracleError
from oracle_tui.providers import sign_ins
from oracle_tui.providers.browser.chromium import Chromium
from oracle_tui.providers.browser.requests import Unreadable
from oracle_tui.providers.browser.tab import BROWSER_ERRORS
from oracle_tui.providers.catalog import PROVIDERS, SITES
from oracle_tui.providers.contract import Account, Check, Interrupted, Paused
from oracle_tui.providers.cookies import SignInFilter
from oracle_tui.providers.flow.doctor import SiteDoctor
from oracle_tui.providers.flow.loading import load_page
from oracle_tui.providers.links import origin, site_url
from oracle_tui.providers.sign_ins import Cookie
from oracle_tui.providers.site import Site, site_class


class AccountManager:
    """Owns the browser. Signing in takes the site's send lock, so it never overlaps a send."""

    def __init__(self) -> None:
        self._browser = Chromium()
        self._send_locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def sign_in(self, provider: str, cookies: list[Cookie]) -> Account:
        """Adopt the site's own among `cookies`. If it refuses them, the previous sign-in stays."""
        wanted = SignInFilter.of(provider, load_config())
        if not (own := wanted.select(cookies)):
            raise _failed(provider, f"These cookies hold no live sign-in for {wanted.host}.")
        async with (
            self._send_locks[provider],
            self._window(provider) as site,
            site.tab.cookies.trial(),
        ):
            await site.tab.cookies.replace(own)
            return await _require_account(site, f"{site.name} does not accept these cookies.")

    async def login(self, provider: str) -> Account:
        """Open a plain window on the profile, and adopt the sign-in that the user makes there."""
        if not self._browser.has_display:
            raise OracleError(
                "display_missing",
                "There is no display on which to open a sign-in window.",
                f"Use a desktop or `ssh -X`, or `oracle-tui auth {provider} --cookies-file FILE`.",
            )
        config = load_config()
        url = origin(site_url(provider, config)) + site_class(provider).login_path
        async with self._between_sends():
            await self._browser.open_plain_window(
                provider, url, config.auth.bootstrap_timeout_ms / 1000
            )
            async with self._window(provider) as site, site.tab.cookies.trial():
                refusal = f"The window closed without a sign-in to {site.name}."
                return await _require_account(site, refusal)

    async def check(self, provider: str) -> Account | None:
        """Who is signed in now."""
        if not sign_ins.load(provider, load_config()):
            return None
        async with self._send_locks[provider], self._window(provider) as site:
            return await _confirm(site)

    async def logout(self, provider: str) -> None:
        """Forget the sign-in here. The site is not told: the user's own browser may share it."""
        sign_ins.forget(provider, load_config())
        async with self._window(provider) as site:
            await site.tab.cookies.replace([])

    async def examine(self, provider: str) -> list[Check]:
        """`doctor`'s checks of one site."""
        async with self._send_locks[provider], self._window(provider) as site:
            return await SiteDoctor(site).checks()

    async def _open(self, provider: str) -> Site:
        return site_class(provider)(await self._browser.open(provider))

    @asynccontextmanager
    async def _window(self, provider: str) -> AsyncIterator[Site]:
        try:
            site = await self._open(provider)
            try:
                yield site
            finally:
                await site.close()
        except BROWSER_ERRORS as error:
            raise OracleError(
                "browser_lost", "The browser closed or hung.", "Try again."
            ) from error

    @asynccontextmanager
    async def _between_sends(self) -> AsyncIterator[None]:
        """Holds every send lock, so the browser can close without leaving a question in doubt."""
        async with AsyncExitStack() as locks:
            for provider in SITES:
                await locks.enter_async_context(self._send_locks[provider])
            yield


async def _confirm(site: Site) -> Account | None:
    try:
        account = await load_page(site, site.tab.home) or await site.account()
    except Paused as pause:
        if pause.reason == "sign_in":
            return None
        raise _failed(site.provider, pause.message, "auth_challenge") from pause
    except (Interrupted, Unreadable) as error:
        message = f"The sign-in could not be checked: {str(error).rstrip('.')}."
        raise OracleError("provider_unreachable", message, "Try again later.") from error
    if account:
        await site.tab.cookies.confirm(account)
    return account


async def _require_account(site: Site, refusal: str) -> Account:
    if account := await _confirm(site):
        return account
    raise _failed(site.provider, refusal)


def _failed(provider: str, message: str, code: str = "auth_failed") -> OracleError:
    kept = "The previous sign-in is kept. " if sign_ins.load(provider, load_config()) else ""
    name = PROVIDERS[provider].name
    return OracleError(
        code, message, f"{kept}Sign in to {name} with `oracle-tui auth {provider} --login`."
    )
