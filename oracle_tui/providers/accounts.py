"""Signing in and out. Success always means that the site named the account."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from oracle_tui.config_files import load_config
from oracle_tui.errors import OracleError
from oracle_tui.providers import sign_ins
from oracle_tui.providers.browser.attached import AttachedBrowser
from oracle_tui.providers.browser.chromium import Chromium
from oracle_tui.providers.browser.requests import Unreadable
from oracle_tui.providers.browser.tab import BROWSER_ERRORS
from oracle_tui.providers.capture import capture
from oracle_tui.providers.catalog import PROVIDERS, SITES
from oracle_tui.providers.contract import Account, Capture, Check, Interrupted, Paused
from oracle_tui.providers.cookies import SignInFilter
from oracle_tui.providers.doctor import SiteDoctor
from oracle_tui.providers.links import origin, site_url
from oracle_tui.providers.obstacles.loading import load_page
from oracle_tui.providers.sign_ins import Cookie
from oracle_tui.providers.site import Site, site_class


class AccountManager:
    """Owns the browser. Signing in takes the site's send lock, so it never overlaps a send."""

    def __init__(self) -> None:
        self._own, self._attached = Chromium(), AttachedBrowser()
        self._send_locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    @property
    def _browser(self) -> Chromium | AttachedBrowser:
        return self._attached if load_config().browser.attach else self._own

    async def sign_in(self, provider: str, cookies: list[Cookie]) -> Account:
        """Adopt the site's own among `cookies`. If it refuses them, the previous sign-in stays."""
        if self._browser is self._attached:
            raise OracleError(
                "usage",
                "With browser.attach set, jobs use that browser's sign-in, and none is imported.",
                f"Sign in there, then run `oracle-tui auth {provider}`.",
            )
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
        """Let the user sign in or take a human check in a plain window, and adopt the result."""
        if self._browser is self._attached:
            async with self._window(provider) as site, site.tab.cookies.trial():
                return await _require_account(
                    site, f"Your browser is not signed in to {site.name}."
                )
        if not self._own.has_display:
            raise OracleError(
                "display_missing",
                "There is no display on which to open a sign-in window.",
                f"Use a desktop or `ssh -X`, or `oracle-tui auth {provider} --cookies-file FILE`.",
            )
        config = load_config()
        url = site_url(provider, config)
        if not sign_ins.is_signed_in(provider, config):
            url = origin(url) + site_class(provider).login_path
        async with self._between_sends():
            await self._own.open_plain_window(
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
        if self._browser is self._attached:
            return
        async with self._window(provider) as site:
            await site.tab.cookies.replace([])

    async def examine(self, provider: str) -> list[Check]:
        """`doctor`'s checks of one site."""
        async with self._send_locks[provider], self._window(provider) as site:
            return await SiteDoctor(site).checks()

    async def capture(self, provider: str) -> Capture:
        async with self._send_locks[provider], self._window(provider) as site:
            return await capture(site)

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
        if account := await load_page(site, site.tab.home) or await site.account():
            await site.tab.cookies.confirm(account)
    except Paused as pause:
        if pause.reason == "sign_in":
            return None
        raise _failed(site.provider, pause.message, "auth_challenge") from pause
    except (Interrupted, Unreadable) as error:
        message = f"The sign-in could not be checked: {str(error).rstrip('.')}."
        raise OracleError("provider_unreachable", message, "Try again later.") from error
    return account


async def _require_account(site: Site, refusal: str) -> Account:
    if account := await _confirm(site):
        return account
    raise _failed(site.provider, refusal)


def _failed(provider: str, message: str, code: str = "auth_failed") -> OracleError:
    if load_config().browser.attach:
        return OracleError(
            code, message, f"Open the site there, then run `oracle-tui auth {provider}`."
        )
    kept = "The previous sign-in is kept. " if sign_ins.load(provider, load_config()) else ""
    name = PROVIDERS[provider].name
    return OracleError(
        code, message, f"{kept}Sign in to {name} with `oracle-tui auth {provider} --login`."
    )
