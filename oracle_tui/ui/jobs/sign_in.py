"""Signing in and out."""

import asyncio
from collections.abc import Awaitable
from typing import NamedTuple

from textual import on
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
from oracle_tui.providers.importing.sources import signed_in_profiles
from oracle_tui.text import one_line
from oracle_tui.ui.actions import GO_AHEAD, Action, actions
from oracle_tui.ui.dialogs.dialog import Dialog
from oracle_tui.ui.dialogs.entry import LineEntry, typed_path
from oracle_tui.ui.themes import MUTED
from oracle_tui.ui.widgets.labels import heading, label, spread
from oracle_tui.ui.widgets.line_list import LineList
from oracle_tui.ui.window import Choice
from oracle_tui.ui.workers import background, foreground


class Method(NamedTuple):
    title: str
    advice: str


DEMO = Method("Sign in to the stand-in site", "The demo has an account of its own.")
WINDOW = Method(
    "Sign in through a browser window",
    "Opens a plain window of our own, also for a human check. Your browser is left alone.",
)
BROWSER = Method(
    "Import from a browser on this machine",
    "Copies the site's session cookies. Sharing a session can sign that browser out.",
)
ATTACHED = Method(
    "Use the sign-in of your own browser", "browser.attach is set. Sign in there first."
)
FILE = Method(
    "Import a cookies file", "A browser's exported cookies.txt or JSON. This also works over SSH."
)
SIGN_OUT = Method("Sign out", "Forgets the sign-in here. The site and your browser keep theirs.")


class Row(NamedTuple):
    site: str
    method: Method | None
    """None for the site's heading."""
    note: Content = Content("")


class SignInDialog(Dialog[None]):
    SHEET = "sign_in"
    BINDINGS = actions(
        "sign_in",
        Action("choose", f"enter,{GO_AHEAD}", "Use this method", "choose", priority=True),
        Action("close", "q", "Close"),
    )

    def __init__(self, client: WorkerClient, site: str) -> None:
        super().__init__("Sign in")
        self._client, self._site = client, site
        self._list = LineList[Row](
            _draw, lambda row: (row.site, row.method), selectable=lambda row: bool(row.method)
        )
        self._advice = Static(classes="prose")
        self._is_busy = False

    def body(self) -> ComposeResult:
        yield from (self._list, self._advice)
        if not self.app.is_demo and any(map(signing_in.terms_notice, SITES)):
            yield Static(label(signing_in.TERMS, "$text-warning"), classes="prose")

    def on_mount(self) -> None:
        methods, best = [WINDOW, BROWSER, FILE], WINDOW if has_display() else FILE
        if self.app.is_demo:
            methods, best = [DEMO], DEMO
        elif self.app.config.browser.attach:
            methods, best = [ATTACHED], ATTACHED
        recommended = label("recommended", "$text-success")
        rows = []
        for site in SITES:
            saved = sign_ins.load(site, self.app.config)
            state = label("sign-in expired" if saved else "signed out", "$text-error")
            if saved and saved.works:
                state = label(f"✓ {one_line(saved.account.name)}", "$text-success")
            rows.append(Row(site, None, state))
            rows += [Row(site, m, recommended) if m is best else Row(site, m) for m in methods]
            if saved:
                rows.append(Row(site, SIGN_OUT))
        self._list.set_items(rows, (self._site, best))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (action == "choose" and self._is_busy)

    def on_line_list_highlighted(self, event: LineList.Highlighted) -> None:
        if event.item and not self._is_busy:
            self._advice.update(label(event.item.method.advice, MUTED))

    @on(LineList.Selected)
    @foreground
    async def action_choose(self) -> None:
        if self._is_busy or not ((row := self._list.current) and row.method):
            return
        site, name = row.site, PROVIDERS[row.site].name
        if row.method is SIGN_OUT:
            if await self.app.confirm(f"Sign out of {name}?", SIGN_OUT.advice, "sign out"):
                self._wait_for(self._client.logout(site), name, "Signing out…")
        elif row.method is FILE:
            entry = LineEntry("Cookies file", "The path of the exported file.", effect="import it")
            if typed := await self.app.ask(entry):
                request = signing_in.import_cookie_file(site, typed_path(typed, self.app.project))
                self._wait_for(request, name, f"Asking {name} to confirm the sign-in…")
        # A sign-in sends the jobs that have been waiting for it.
        elif not await self.app.confirm_if_typed(
            f"{row.method.title}?", row.method.advice, "sign in"
        ):
            return
        elif row.method is DEMO:
            from oracle_tui.cli.demo import demo_cookies

            self._wait_for(self._client.sign_in(site, demo_cookies(site)), name, "Signing in…")
        elif row.method in (WINDOW, ATTACHED):
            self._wait_for(self._client.login(site), name, signing_in.login_instruction())
        else:
            await self._import_from_browser(site, name)

    async def _import_from_browser(self, site: str, name: str) -> None:
        progress = "Importing. Your keychain may ask for permission…"
        auth = self.app.config.auth
        is_configured = auth.chrome_cookie_path or auth.chrome_profile
        profiles = [] if is_configured else await asyncio.to_thread(signed_in_profiles, site)
        choices = [Choice(str(found), found, found.folder.parent.name) for found in profiles]
        if not choices:
            self._wait_for(signing_in.import_sign_in(site), name, progress)
        elif profile := await self.app.choose("Import from which profile?", choices, "import it"):
            request = signing_in.import_sign_in(site, profile.browser, profile.full_name)
            self._wait_for(request, name, progress)

    @background
    async def _wait_for(self, request: Awaitable[Account | None], name: str, progress: str) -> None:
        self._is_busy = True
        self._advice.update(label(progress, "$text-secondary"))
        try:
            account = await request
        except (OracleError, OSError) as error:
            self._advice.update(label(str(explain(error)), "$text-error"))
            return
        finally:
            self._is_busy = False
        self.notify(
            f"Signed in to {name} as {account.name}." if account else f"Signed out of {name}."
        )
        self.dismiss(None)


def _draw(row: Row, width: int) -> Content:
    if row.method is None:
        return heading(PROVIDERS[row.site].name, row.note, width)
    return spread(label(f"  {row.method.title}"), row.note, width)
