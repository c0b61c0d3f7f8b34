"""The top line, the tabs and the footer."""

from contextlib import closing, suppress

from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.containers import Container
from textual.screen import Screen

from oracle_tui import rpc
from oracle_tui.config_files import save_user_setting
from oracle_tui.errors import OracleError
from oracle_tui.pi import hosts
from oracle_tui.text import time_since
from oracle_tui.ui.actions import EVERYWHERE, Action, actions
from oracle_tui.ui.dialogs.confirm import Confirm
from oracle_tui.ui.widgets.key_hints import KeyHints
from oracle_tui.ui.widgets.top_line import TopLine
from oracle_tui.ui.window import Choice, MainTab, Window
from oracle_tui.ui.workers import background, foreground

TABS = {"jobs": "oracle", "workbench": "workbench", "advisor": "advisor"}
"""Each tab, with the feature that it needs."""


class MainScreen(Screen[None]):
    AUTO_FOCUS = ""
    BINDINGS = [  # noqa: RUF012
        *actions(
            "window",
            Action("jobs", "1", "Go to the jobs", run="show_tab('jobs')"),
            Action("workbench", "2", "Go to the workbench", run="show_tab('workbench')"),
            Action("advisor", "3", "Go to the advisor", run="show_tab('advisor')"),
            Action("side_agent", "o", "Ask the side agent about pi's conversation", "side agent"),
            Action("choose_pi", "P", "Choose the pi session to attach to"),
            Action("theme", "T", "Choose a theme"),
            Action("quit", "q", "Quit; running jobs carry on", "quit", run="app.quit"),
        ),
        *EVERYWHERE,
    ]
    app: Window

    def __init__(self, classes: str) -> None:
        super().__init__(classes=classes)
        self._tabs: dict[str, MainTab] = {}
        features = self.app.config.features
        self._enabled = [name for name, feature in TABS.items() if getattr(features, feature)]
        self._top_line = TopLine(self._enabled)

    def compose(self) -> ComposeResult:
        yield self._top_line
        yield Container(id="tabs")
        yield KeyHints()

    async def on_mount(self) -> None:
        self.app.pi.handlers |= {"side.open": self._on_ooc, "confirm": self._on_pi_asks}
        for toasts in self.query("ToastRack"):
            self.move_child(toasts, before=self.query_one(KeyHints))
        self.app.pi.changed.subscribe(self, lambda _: self.refresh_bindings())
        self.watch(self.app, "app_focus", self._regain_focus, init=False)
        if self._enabled:
            await self.action_show_tab(self._enabled[0])
        self.call_after_refresh(self._stay_attached)

    def on_top_line_jobs_counted(self, event: TopLine.JobsCounted) -> None:
        self._top_line.paused, self._top_line.unread = event.paused, event.unread

    def on_top_line_sign_ins_read(self, event: TopLine.SignInsRead) -> None:
        self._top_line.signed_in = event.states

    def on_screen_resume(self) -> None:
        if self.focused is None:
            self._regain_focus()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "show_tab":
            return parameters[0] in self._enabled
        if action == "choose_pi":
            return bool(self.app.pi.peer or self.app.pi.candidates)
        return action != "side_agent" or self.app.config.features.ooc

    async def action_show_tab(self, name: str) -> None:
        if name not in self._tabs:
            self._tabs[name] = _new_tab(name)
            await self.query_one("#tabs").mount(self._tabs[name])
        self.set_focus(None)
        for other, tab in self._tabs.items():
            tab.display = other == name
        self._top_line.current = name
        self._tabs[name].enter()

    def action_side_agent(self) -> None:
        from oracle_tui.ui.side.overlay import SideOverlay

        self.app.push_screen(SideOverlay())

    @foreground
    async def action_choose_pi(self) -> None:
        from oracle_tui.pi.primitives import Pi

        link, choices = self.app.pi, []
        for host in hosts.live_hosts(self.app.project):
            with suppress(OracleError):
                with closing(await host.connect()) as peer:
                    state = await Pi(peer).state()
                name = (
                    f"{state.name or 'Unnamed session'}, opened {time_since(host.started_at)} ago"
                )
                detail = f"{state.model or ''}  pid {host.pid}"
                choices.append(Choice(name, host.pid, detail, host.pid == link.pid))
        if not choices:
            raise OracleError("pi_not_running", "No pi is running here.", "Start `pi` first.")
        if (pid := await self.app.choose("Attach to which pi?", choices)) and pid != link.pid:
            link.pid = pid
            self.workers.cancel_group(self, "_stay_attached")
            self._stay_attached()

    def action_copy_text(self) -> None:
        if not (text := self.get_selected_text()):
            raise SkipAction
        self.app.copy(text, "the selection")

    @foreground
    async def action_theme(self) -> None:
        themes = sorted(self.app.available_themes.values(), key=lambda t: "oracle" not in t.name)
        choices = [
            Choice(t.name, t.name, "dark" if t.dark else "light", t.name == self.app.theme)
            for t in themes
        ]
        if name := await self.app.choose("Theme", choices):
            self.app.theme = name
            if await self.app.confirm_if_typed("Keep this theme from now on?", name, "keep it"):
                save_user_setting("window", "theme", name)

    def _regain_focus(self) -> None:
        """What had the focus may have been hidden while the user was in another pane."""
        is_lost = not (self.focused and self.focused.region)
        tab = self._tabs.get(self._top_line.current)
        if self.app.app_focus and self.is_active and is_lost and tab:
            tab.enter()

    @background
    async def _stay_attached(self) -> None:
        await self.app.pi.stay_attached()

    async def _on_ooc(self, request: rpc.Request) -> None:
        from oracle_tui.ui.side.overlay import show_for_ooc

        show_for_ooc(self.app, request.params["thread"], opened_window=request.params["opened"])

    async def _on_pi_asks(self, request: rpc.Request) -> bool:
        title, message = request.params["title"], request.params["message"]
        return bool(await self.app.ask(Confirm(title, message, "yes", unasked=True)))


def _new_tab(name: str) -> MainTab:
    """Each tab is imported when it is first shown, to keep start-up short."""
    if name == "workbench":
        from oracle_tui.ui.workbench.tab import WorkbenchTab

        return WorkbenchTab()
    if name == "advisor":
        from oracle_tui.ui.advisor.tab import AdvisorTab

        return AdvisorTab()
    from oracle_tui.ui.jobs.tab import JobsTab

    return JobsTab()
