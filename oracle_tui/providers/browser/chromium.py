"""The one browser, on the one profile. It starts on demand, and again after a crash."""

import asyncio
import os
import re
import tempfile
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

from playwright.async_api import BrowserContext, CDPSession, Page, Playwright

from oracle_tui import environment
from oracle_tui.config import Config, is_loopback
from oracle_tui.config_files import load_config
from oracle_tui.errors import OracleError
from oracle_tui.providers import site_data
from oracle_tui.providers.browser import desktop, flags
from oracle_tui.providers.browser.cookie_sync import CookieSync
from oracle_tui.providers.browser.driver import start_driver
from oracle_tui.providers.browser.tab import BROWSER_ERRORS, Tab
from oracle_tui.providers.executable import require_browser, sandbox_advice
from oracle_tui.providers.links import site_url
from oracle_tui.temporary import temporary_folder
from oracle_tui.text import one_line

LAUNCH_TRIES = 3
CLOSE_SECONDS = 10
LONGEST_TMPDIR = 30  # Chromium puts a socket far below it, and a socket's path is short.


@dataclass
class Running:
    context: BrowserContext
    session: CDPSession
    headed: bool
    sandboxed: bool
    spare: Page | None = None
    cookie_syncs: dict[str, CookieSync] = field(default_factory=dict)


class Chromium:
    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._playwright: Playwright | None = None
        self._running: Running | None = None
        self._cleanup = ExitStack()
        self._signed_in_by_hand: str | None = None
        """The site whose cookies in the profile are newer than its saved sign-in."""

    @property
    def has_display(self) -> bool:
        return flags.has_display()

    @property
    def is_headed(self) -> bool:
        return bool(self._running and self._running.headed)

    async def warm_up(self) -> None:
        async with self._lock:
            if not self._running:
                running = await self._launch()
                running.spare = await _new_window(running)

    async def open(self, provider: str) -> Tab:
        """A blank window for one site. Shielded, since half a launch would hold the profile."""
        opening = asyncio.ensure_future(self._open(provider))
        try:
            return await asyncio.shield(opening)
        except asyncio.CancelledError:
            with suppress(*BROWSER_ERRORS, OracleError):
                await (await opening).close()
            raise

    async def become_headed(self) -> None:
        async with self._lock:
            await self._quit()
            await self._launch(headed=True)

    async def open_plain_window(self, provider: str, url: str, seconds: float) -> None:
        """Let the user have the profile in a plain window, until they close it."""
        config = load_config()
        async with self._lock:
            sandbox = not (self._running and not self._running.sandboxed and is_loopback(url))
            await self._quit()
            self._signed_in_by_hand = provider
            quiet = asyncio.subprocess.DEVNULL
            process = await asyncio.create_subprocess_exec(
                require_browser(config),
                *flags.plain_flags(config, sandbox=sandbox),
                url,
                env=environment.variables(),
                stdin=quiet,
                stdout=quiet,
                stderr=quiet,
            )
            try:
                with suppress(TimeoutError):
                    await asyncio.wait_for(process.wait(), seconds)
            finally:
                await _end(process)

    async def close(self) -> None:
        async with self._lock:
            await self._quit()

    async def _open(self, provider: str) -> Tab:
        config, data = load_config(), site_data.load(provider)
        url = site_url(provider, config)
        async with self._lock:
            running, page = await self._window()
            if not running.sandboxed and not is_loopback(url):
                await page.close()
                raise OracleError(
                    "browser_sandbox_unavailable",
                    "This system does not let the browser use its sandbox.",
                    sandbox_advice(),
                )
            if url not in running.cookie_syncs:
                sync = CookieSync(running.context, provider, config, data.cookies)
                running.cookie_syncs[url] = sync
            cookies = running.cookie_syncs[url]
            if provider == self._signed_in_by_hand:
                self._signed_in_by_hand = None
            else:
                await cookies.restore()
        tab = Tab(page, url, data, cookies)
        tab.before_close = self._keep_a_window
        return tab

    async def _keep_a_window(self) -> None:
        """Chromium drops its session cookies with its last window. The next job gets this one."""
        running = self._running
        if running and len(running.context.pages) == 1 and not self._lock.locked():
            async with self._lock:
                running.spare = await _new_window(running)

    async def _window(self) -> tuple[Running, Page]:
        if self._running:
            with suppress(*BROWSER_ERRORS):
                return self._running, await _new_window(self._running)
            await self._quit()
        running = await self._launch()
        return running, await _new_window(running)

    async def _launch(self, *, headed: bool = False) -> Running:
        config = load_config()
        executable = require_browser(config)
        mode = config.browser.run_mode
        if mode == "headed" and not self.has_display:
            raise OracleError(
                "display_missing",
                "browser.runMode is headed, but there is no display.",
                "Set it to auto in oracle.json.",
            )
        headed = headed or (mode != "headless" and self.has_display)
        sandbox, failure = True, ""
        _drop_foreign_lock()
        for attempt in range(LAUNCH_TRIES):
            try:
                return await self._start(executable, config, headed=headed, sandbox=sandbox)
            except BROWSER_ERRORS as error:
                failure = _browser_output(str(error))
                if sandbox and "sandbox" in failure.lower():
                    sandbox = False  # Good for loopback sites only: see `_open`.
                elif headed and mode == "auto" and re.search("X server|Wayland", failure):
                    headed = False  # A display that has gone, as after an SSH session.
                else:
                    await self._quit()  # It may be Playwright's own process that died.
                    await asyncio.sleep(attempt + 0.5)  # A killed worker's browser may be exiting.
        await self._quit()
        raise OracleError(
            "browser_launch_failed",
            f"{executable} did not start: {one_line(failure, 300)}",
            "Check browser.executablePath and browser.args, then run `oracle-tui doctor`.",
        )

    async def _start(
        self, executable: Path, config: Config, *, headed: bool, sandbox: bool
    ) -> Running:
        parent = "/tmp" if len(tempfile.gettempdir()) > LONGEST_TMPDIR else None
        scratch = self._cleanup.enter_context(temporary_folder(parent))
        self._playwright = self._playwright or await start_driver()
        context = await self._playwright.chromium.launch_persistent_context(
            flags.profile_dir(),
            executable_path=executable,
            ignore_default_args=True,
            args=flags.driven_flags(config, headed=headed, sandbox=sandbox),
            headless=not headed,
            env={
                **environment.variables(),
                "TMPDIR": str(scratch),
                "MAC_CHROMIUM_TMPDIR": str(scratch),
            },
            artifacts_dir=scratch,
            no_viewport=True,
            reduced_motion="reduce",
        )
        assert context.browser
        session = await context.browser.new_browser_cdp_session()
        if desktop.CATCHES_LINKS:
            await desktop.pass_on_stray_links(session, executable)
        self._running = Running(context, session, headed, sandbox)
        return self._running

    async def _quit(self) -> None:
        running, playwright = self._running, self._playwright
        self._running = self._playwright = None
        with suppress(*BROWSER_ERRORS):
            async with asyncio.timeout(CLOSE_SECONDS):
                if running:
                    for cookies in running.cookie_syncs.values():
                        await cookies.save()
                    await running.context.close()
        with suppress(*BROWSER_ERRORS):
            if playwright:
                await asyncio.wait_for(playwright.stop(), CLOSE_SECONDS)
        self._cleanup.close()


async def _new_window(running: Running) -> Page:
    spare, running.spare = running.spare, None
    if spare and not spare.is_closed():
        return spare
    context, session = running.context, running.session
    return (await desktop.open_window(context, session, "about:blank", running.headed))[0]


async def _end(process: asyncio.subprocess.Process) -> None:
    """Politely first, so that the browser writes its cookies."""
    with suppress(ProcessLookupError, TimeoutError):
        process.terminate()
        await asyncio.wait_for(process.wait(), CLOSE_SECONDS)
    if process.returncode is None:
        process.kill()
        await process.wait()


def _drop_foreign_lock() -> None:
    """Chromium refuses a profile that a crash left locked under another host name."""
    lock = flags.profile_dir() / "SingletonLock"
    if lock.is_symlink() and not lock.readlink().name.startswith(f"{os.uname().nodename}-"):
        lock.unlink()


def _browser_output(report: str) -> str:
    """What the browser itself said, out of Playwright's long report."""
    said = [line.partition("[err] ")[2] for line in report.splitlines() if "[err] " in line]
    relevant = dict.fromkeys(line for line in said if "dbus" not in line)
    return " ".join(relevant) or report.partition("\n")[0]
