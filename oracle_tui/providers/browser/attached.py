"""The user's own running browser, when `browser.attach` names one. Only our tabs are touched.

Chrome asks for consent at each connection and stacks its prompts, so there is one attempt at a
time, and none is repeated unasked.
"""

import asyncio
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from playwright.async_api import Browser, BrowserContext, CDPSession, Page, Playwright

from oracle_tui import locations
from oracle_tui.config import Config
from oracle_tui.config_files import load_config
from oracle_tui.errors import OracleError
from oracle_tui.files import private_dir
from oracle_tui.providers import sign_ins, site_data
from oracle_tui.providers.browser.chromium import CLOSE_SECONDS
from oracle_tui.providers.browser.cookie_sync import CookieSync
from oracle_tui.providers.browser.desktop import open_window
from oracle_tui.providers.browser.driver import start_driver
from oracle_tui.providers.browser.tab import BROWSER_ERRORS, Tab
from oracle_tui.providers.contract import Account, JobHandle, Paused
from oracle_tui.providers.importing.profiles import browser_name, data_folders
from oracle_tui.providers.links import site_url
from oracle_tui.providers.sign_ins import Cookie, SignIn
from oracle_tui.text import size

CONSENT_SECONDS = 3.0
"""A connection that takes longer is waiting for the user."""
LARGEST_REMOTE_UPLOAD = 50 * 1024 * 1024  # Playwright's limit, without a shared disk.
PORT_FILE = "DevToolsActivePort"
SWITCH_ADVICE = (
    "Start it, switch on remote debugging at chrome://inspect/#remote-debugging (Chrome 144 or "
    "later), and press Allow when it asks."
)


@dataclass
class BrowserLink:
    playwright: Playwright
    browser: Browser
    session: CDPSession
    headed: bool
    own_tab: str
    """The address at which our tabs open. The driver hides all others from us."""

    @property
    def context(self) -> BrowserContext:
        return self.browser.contexts[0]


class AttachedBrowser:
    has_display = is_headed = True  # It is wherever the user sees it.

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._attaching: asyncio.Task[BrowserLink] | None = None

    async def prepare_for(self, handle: JobHandle) -> None:
        """Connect, or pause the job until the user has allowed that."""
        _check_uploads(handle)
        attaching = self._attach()
        if not (await asyncio.wait([attaching], timeout=CONSENT_SECONDS))[0]:

            async def is_allowed() -> bool:
                await asyncio.wait([attaching])
                return _is_alive(attaching)

            message = "Your browser asks whether to allow remote debugging. Press Allow there."
            raise Paused("sign_in", f"{message} If it has stopped asking, retry.", until=is_allowed)
        if isinstance(error := attaching.exception(), OracleError):
            raise Paused("sign_in", f"{error} Then retry the job.")

    async def open(self, provider: str) -> Tab:
        """A blank window of our own for one site."""
        config, data = load_config(), site_data.load(provider)
        link = await asyncio.shield(self._attach())
        page = await asyncio.shield(self._new_window(link))
        cookies = UsersCookies(link.context, provider, config, data.cookies)
        return Tab(page, site_url(provider, config), data, cookies)

    async def close(self) -> None:
        """Close our tabs and disconnect. The browser runs on."""
        attaching, self._attaching = self._attaching, None
        if attaching and _is_alive(attaching):
            with suppress(*BROWSER_ERRORS):
                await asyncio.wait_for(_close_own_tabs(attaching.result().session), CLOSE_SECONDS)
        await _discard(attaching)

    def _attach(self) -> asyncio.Task[BrowserLink]:
        last = self._attaching
        if not last or (last.done() and not _is_alive(last)):
            last = self._attaching = asyncio.create_task(_connect(load_config(), last))
        return last

    async def _new_window(self, link: BrowserLink) -> Page:
        async with self._lock:
            page, target_id = await open_window(
                link.context, link.session, link.own_tab, link.headed
            )
        with suppress(OSError):
            (_own_tabs_folder() / target_id).touch()
        return page


class UsersCookies(CookieSync):
    """The cookies of the user's own browser, which are never saved, changed or put back."""

    _may_change_account = False

    def _follow_rotation(self) -> None:
        pass

    async def replace(self, cookies: list[Cookie]) -> None:
        pass

    async def restore(self) -> None:
        pass

    async def save(self) -> None:
        pass

    async def confirm(self, account: Account) -> None:
        """Remember the account. A job never goes to another than the one that `auth` named."""
        known = sign_ins.load(self._provider, self._config)
        if known and known.account.name != account.name and not self._may_change_account:
            raise Paused(
                "sign_in",
                "Your browser is now signed in to another account. Switch back and retry, or"
                f" accept it with `oracle-tui auth {self._provider}`.",
            )
        sign_ins.save(self._provider, self._config, SignIn(account=account, cookies=[]))

    @asynccontextmanager
    async def trial(self) -> AsyncIterator[None]:
        self._may_change_account = True
        yield


async def _connect(config: Config, previous: asyncio.Task[BrowserLink] | None) -> BrowserLink:
    await _discard(previous)
    target, own_tab = config.browser.attach or "", f"about:blank#{uuid.uuid4()}"
    address = target if config.browser.attaches_by_url else _switch_address(target)
    playwright = await start_driver(ORACLE_TUI_OWN_TAB=own_tab)
    try:
        browser = await playwright.chromium.connect_over_cdp(
            address,
            no_defaults=True,
            is_local=not config.browser.attaches_by_url,
            timeout=config.auth.bootstrap_timeout_ms,
        )
        session = await browser.new_browser_cdp_session()
        await _close_own_tabs(session)
        agent = (await session.send("Browser.getVersion"))["userAgent"]
    except BaseException as error:
        await playwright.stop()
        if isinstance(error, BROWSER_ERRORS):
            raise _unreachable(config) from error
        raise
    return BrowserLink(playwright, browser, session, "Headless" not in agent, own_tab)


def _switch_address(target: str) -> str:
    """Playwright's address for a browser's own switch, by its name or its data folder."""
    folders = [Path(target)] if target.startswith("/") else data_folders(browser_name(target))
    files = [file for folder in folders if (file := folder / PORT_FILE).is_file()]
    if not files:
        message = f"The browser {target} does not offer remote debugging."
        raise OracleError("browser_attach_failed", message, SWITCH_ADVICE)
    newest = max(files, key=lambda file: file.stat().st_mtime)  # The file outlives the browser.
    return f"remote-debugging://chrome?userDataDir={quote(str(newest.parent), safe='')}"


def _unreachable(config: Config) -> OracleError:
    if config.browser.attaches_by_url:
        message = f"No browser answers at {config.browser.attach}."
        return OracleError("browser_attach_failed", message, "Check the browser and the tunnel.")
    message = f"The browser {config.browser.attach} is not running, or refused the connection."
    return OracleError("browser_attach_failed", message, SWITCH_ADVICE)


def _check_uploads(handle: JobHandle) -> None:
    if handle.config.browser.attaches_by_url and handle.delivery.state == "not_sent":
        total = sum(upload.stat().st_size for upload in handle.uploads)
        if total >= LARGEST_REMOTE_UPLOAD:
            raise OracleError(
                "archive_too_large",
                f"A browser at an address takes less than 50 MiB, and this is {size(total)}.",
                "Ask again with fewer files.",
            )


def _is_alive(attaching: asyncio.Task[BrowserLink]) -> bool:
    has_attached = attaching.done() and not attaching.cancelled() and not attaching.exception()
    return has_attached and attaching.result().browser.is_connected()


async def _discard(attaching: asyncio.Task[BrowserLink] | None) -> None:
    if attaching:
        attaching.cancel()
        await asyncio.wait([attaching])
        if not attaching.cancelled() and not attaching.exception():
            with suppress(*BROWSER_ERRORS):
                await asyncio.wait_for(attaching.result().playwright.stop(), CLOSE_SECONDS)


def _own_tabs_folder() -> Path:
    """An empty file for each tab that we opened, so that a killed worker's can be closed."""
    return private_dir(locations.state_dir() / "attached-tabs")


async def _close_own_tabs(session: CDPSession) -> None:
    for note in _own_tabs_folder().iterdir():
        with suppress(*BROWSER_ERRORS):
            await session.send("Target.closeTarget", {"targetId": note.name})
        note.unlink(missing_ok=True)
