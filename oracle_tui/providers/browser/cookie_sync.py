"""Keeps a site's cookies in the browser and its saved sign-in the same."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any, cast

from playwright.async_api import BrowserContext, Error, Response

from oracle_tui.config import Config
from oracle_tui.providers import sign_ins, site_data
from oracle_tui.providers.catalog import SITES
from oracle_tui.providers.contract import Account
from oracle_tui.providers.cookies import belongs_to, is_named, sign_in_cookies
from oracle_tui.providers.links import origin, site_url
from oracle_tui.providers.sign_ins import Cookie, SignIn
from oracle_tui.providers.site_data import CookieNames

# These record a passed human check, which a new sign-in should not have to repeat.
CLOUDFLARE_COOKIES = ["cf_*", "__cf*", "_cf*"]


class CookieSync:
    def __init__(
        self, context: BrowserContext, provider: str, config: Config, names: CookieNames
    ) -> None:
        self._context = context
        self._provider = provider
        self._config = config
        self._names = names
        self._url = site_url(provider, config)
        self._swaps = 0
        self._synced: list[Cookie] | None = None
        """The saved cookies as we last left them. If the file differs, it is the newer."""
        self._is_stale = False
        self._saving: asyncio.Task[None] | None = None
        self._follow_rotation()

    async def current(self) -> list[Cookie]:
        return sign_in_cookies(await self._context.cookies(), self._url, self._names)

    async def replace(self, cookies: list[Cookie]) -> None:
        """Swap the site's cookies. Old chunks of a token, and any clutter, go first."""
        # Two sites on loopback can share a host, and so their cookies.
        others = (site_data.built_in(site).cookies for site in SITES if site != self._provider)
        kept = [*CLOUDFLARE_COOKIES, *(name for it in others for name in it.session + it.optional)]
        for old in await self._context.cookies():
            if belongs_to(old, self._url) and not is_named(old, kept):
                await self._context.clear_cookies(name=old["name"], domain=old["domain"])
        for cookie in cookies:
            with suppress(Error):  # One at a time: a bad one would spoil a batch.
                await self._context.add_cookies([cast(Any, cookie)])

    async def restore(self) -> None:
        """Put the saved sign-in in place, if the browser has none or an older one."""
        is_lacking = not await self.current() or self._saved() != self._synced
        if is_lacking and not self._is_swapping:
            with self._swapping():
                await self._put_back()

    async def save(self) -> None:
        """Keep a rotated token. If the site has cleared the cookies, the saved ones stay."""
        was_swapping, cookies = self._is_swapping, await self.current()
        if cookies and not (was_swapping or self._is_swapping) and self._saved() == self._synced:
            sign_ins.update(self._provider, self._config, cookies=cookies)
            self._synced = self._saved()

    async def confirm(self, account: Account) -> None:
        """The site has named the account, so the browser's cookies are the sign-in."""
        if cookies := await self.current():
            sign_ins.save(self._provider, self._config, SignIn(account=account, cookies=cookies))
            self._synced = self._saved()

    def mark_rejected(self) -> None:
        if not self._is_swapping:
            sign_ins.update(self._provider, self._config, works=False)

    @asynccontextmanager
    async def trial(self) -> AsyncIterator[None]:
        """Try other cookies. Unless they are confirmed, the previous sign-in returns."""
        with self._swapping():
            try:
                yield
            except BaseException:
                await self._put_back()
                raise
        await self.save()

    @property
    def _is_swapping(self) -> bool:
        """Meanwhile the browser's cookies must not be saved."""
        return self._swaps > 0

    def _saved(self) -> list[Cookie]:
        sign_in = sign_ins.load(self._provider, self._config)
        return sign_in.cookies if sign_in else []

    async def _put_back(self) -> None:
        self._synced = self._saved()
        cookies = sign_in_cookies(self._synced, self._url, self._names)
        present = await self._context.cookies()
        is_cluttered = any(is_named(cookie, self._names.clutter) for cookie in present)
        if is_cluttered or cookies != sign_in_cookies(present, self._url, self._names):
            await self.replace(cookies)

    @contextmanager
    def _swapping(self) -> Iterator[None]:
        self._swaps += 1
        try:
            yield
        finally:
            self._swaps -= 1

    def _follow_rotation(self) -> None:
        self._context.on("response", self._after_response)

    def _after_response(self, response: Response) -> None:
        if response.url.startswith(f"{origin(self._url)}/"):
            self._is_stale = True
            if not self._saving or self._saving.done():
                self._saving = asyncio.create_task(self._save_while_stale())

    async def _save_while_stale(self) -> None:
        with suppress(Error, OSError):
            while self._is_stale:
                self._is_stale = False
                await self.save()
