"""Signing in and out."""

import asyncio
from typing import TYPE_CHECKING, NamedTuple

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from oracle_tui.errors import OracleError, explain
from oracle_tui.jobs import signing_in
from oracle_tui.jobs.client import WorkerClient
from oracle_tui.providers import sign_ins
from oracle_tui.providers.browser.flags import has_display
from oracle_tui.providers.catalog import PROVIDERS, SITES
from oracle_tui.providers.contract import Account
from oracle_tui.text import one_line
from oracle_tui.ui.actions import Action, actions, background
from oracle_tui.ui.dialogs.dialog import Dialog
from oracle_tui.ui.dialogs.entry import Entry, typed_path
from oracle_tui.ui.dialogs.picker import Choice
from oracle_tui.ui.themes import MUTED
from oracle_tui.ui.widgets.labels import label, spread
from oracle_tui.ui.widgets.line_list import LineList

if TYPE_CHECKING:
    from oracle_tui.ui.jobs.tab import JobsTab

WAYS = {
    "demo": ("Sign in to the stand-in site", "The demo has an account of its own."),
    "window": (
        "Sign in through a browser window",
        "Opens a plain window on oracle-tui's own profile. Your everyday browser is left alone.",
    ),
    "browser": (
        "Import from a browser on this machine",
        "Copies the site's session cookies. Sharing a session can sign that browser out.",
    ),
    "file": (
        "Import a cookies file",
        "cookies.txt or JSON, exported from a browser. This is the way over SSH.",
    ),
    "out": ("Sign out", "Forgets the sign-in here. The site and your browser keep theirs."),
}


class Way(NamedTuple):
    site: str
    name: str


async def sign_in(tab: "JobsTab") -> None:
    job = tab.job_list.current
    site = job.selection.provider if job and job.needs else tab.app.config.defaults.provider
    await tab.app.ask(SignInDialog(tab.client, site))


class SignInDialog(Dialog[None]):
    SHEET = "sign_in"
    BINDINGS = actions("sign_in", Action("close", "q", "Close"))

    def __init__(self, client: WorkerClient, site: str) -> None:
        super().__init__("Sign in")
        self._client, self._site = client, site
        self._ways: LineList[Way | Content] = LineList(
            _row, lambda row: isinstance(row, Way) and row, selectable=lambda r: isinstance(r, Way)
        )
        self._advice = Static(classes="prose")
        self._is_busy = False

    def body(self) -> ComposeResult:
        yield from (self._ways, self._advice)

    def on_mount(self) -> None:
        rows: list[Way | Content] = []
        ways = ["demo", "window"] if self.app.is_demo else ["window", "browser", "file"]
        for site in SITES:
            saved = sign_ins.load(site, self.app.config)
            state = label("signed out" if not saved else "sign-in expired", "$text-error")
            if saved and saved.works:
                state = label(f"✓ {one_line(saved.account.name)}", "$text-success")
            rows += [Content(""), label(f"{PROVIDERS[site].name}  ", "bold") + state]
            rows += [Way(site, name) for name in ways + ["out"] * bool(saved)]
        self._ways.set_items(rows, Way(self._site, ways[0]))

    def on_line_list_highlighted(self, event: LineList.Highlighted) -> None:
        if event.item and not self._is_busy:
            self._advice.update(label(WAYS[event.item.name][1], MUTED))

    @background
    async def on_line_list_selected(self, event: LineList.Selected) -> None:
        if self._is_busy:
            return
        self._is_busy = True
        try:
            outcome = await self._take(event.item)
        except (OracleError, OSError) as error:
            self._advice.update(label(str(explain(error)), "$text-error"))
            return
        finally:
            self._is_busy = False
        if outcome:
            self.notify(outcome)
            self.dismiss(None)

    async def _take(self, way: Way) -> str | None:
        """What came of it; nothing if the user backed out."""
        name, account = PROVIDERS[way.site].name, None
        if way.name == "out":
            if await self.app.confirm(f"Sign out of {name}?", WAYS["out"][1], "sign out"):
                await self._client.logout(way.site)
                return f"Signed out of {name}."
        elif way.name == "demo":
            from oracle_tui.cli.demo import demo_cookies

            self._say("Signing in…")
            account = await self._client.sign_in(way.site, demo_cookies(way.site))
        elif way.name == "window":
            self._say("Sign in through the browser window that opens, then close it.")
            account = await self._client.login(way.site)
        elif way.name == "browser":
            account = await self._from_browser(way.site)
        elif typed := await self.app.ask(Entry("Cookies file", "The path of the exported file.")):
            self._say(f"Asking {name} to confirm the sign-in…")
            path = typed_path(typed, self.app.project)
            account = await signing_in.import_cookie_file(way.site, path)
        return f"Signed in to {name} as {account.name}." if account else None

    async def _from_browser(self, site: str) -> Account | None:
        source: tuple[str, str] | tuple[()] | None = ()
        auth = self.app.config.auth
        if not (auth.chrome_cookie_path or auth.chrome_profile):
            profiles = await asyncio.to_thread(signing_in.signed_in_profiles, site)
            choices = [Choice(str(one), (one.browser, one.folder)) for one in profiles]
            source = await self.app.choose("Import from which profile?", choices) if choices else ()
        if source is None:
            return None
        self._say("Importing. Your keychain may ask for permission…")
        return await signing_in.import_sign_in(site, *source)

    def _say(self, progress: str) -> None:
        self._advice.update(label(progress, "$text-secondary"))


def _row(row: Way | Content, width: int) -> Content:
    if isinstance(row, Content):
        return row
    best = "window" if has_display() else "file"
    note = label("recommended" if row.name == best else "", "$text-success")
    return spread(label(f"  {WAYS[row.name][0]}"), note, width)
