"""The top line, the tabs and the footer."""

from importlib import import_module
from typing import TYPE_CHECKING

from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.containers import Container
from textual.screen import Screen

from oracle_tui import rpc
from oracle_tui.config_files import save_user_setting
from oracle_tui.ui.actions import EVERYWHERE, Action, actions
from oracle_tui.ui.dialogs.picker import Choice
from oracle_tui.ui.tab import Tab
from oracle_tui.ui.widgets.key_hints import KeyHints
from oracle_tui.ui.widgets.top_line import TopLine
from oracle_tui.ui.workers import foreground

if TYPE_CHECKING:
    from oracle_tui.ui.app import OracleApp


# Each tab, with the feature that it needs. The tab `name` is `NameTab` in `ui/name/tab.py`.
TABS = {"jobs": "oracle", "workbench": "workbench", "advisor": "advisor"}


class MainScreen(Screen[None]):
    AUTO_FOCUS = ""
    BINDINGS = [  # noqa: RUF012
        *actions(
            "window",
            Action("jobs", "1", "Go to the jobs", run="show_tab('jobs')"),
            Action("workbench", "2", "Go to the workbench", run="show_tab('workbench')"),
            Action("advisor", "3", "Go to the advisor", run="show_tab('advisor')"),
            Action("side_agent", "o", "Ask the side agent about pi's conversation", "ooc"),
            Action("choose_pi", "P", "Choose the pi session to attach to"),
            Action("theme", "T", "Choose a theme"),
            Action("quit", "q", "Quit; running jobs carry on", "quit", run="app.quit"),
        ),
        *EVERYWHERE,
    ]
    app: "OracleApp"

    def __init__(self, classes: str) -> None:
        super().__init__(classes=classes)
        self._tabs: dict[str, Tab] = {}
        features = self.app.config.features
        self._enabled = [name for name, feature in TABS.items() if getattr(features, feature)]

    def compose(self) -> ComposeResult:
        yield TopLine(self._enabled)
        yield Container(id="tabs")
        yield KeyHints()

    async def on_mount(self) -> None:
        self.app.pi.handlers["side.open"] = self._open_side_agent
        self.watch(self.app, "app_focus", self._regain_focus, init=False)
        if self._enabled:
            await self.action_show_tab(self._enabled[0])

    def on_screen_resume(self) -> None:
        if self.focused is None:
            self._regain_focus()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "show_tab":
            return parameters[0] in self._enabled
        return action != "side_agent" or self.app.config.features.ooc

    async def action_show_tab(self, name: str) -> None:
        if name not in self._tabs:
            module = import_module(f"oracle_tui.ui.{name}.tab")
            self._tabs[name] = getattr(module, f"{name.title()}Tab")()
            await self.query_one("#tabs").mount(self._tabs[name])
        self.set_focus(None)
        for other, tab in self._tabs.items():
            tab.display = other == name
        self.query_one(TopLine).current = name
        self._tabs[name].enter()

    def action_side_agent(self, thread_id: str | None = None) -> None:
        from oracle_tui.ui.side.overlay import open_overlay

        open_overlay(self.app, thread_id)

    @foreground
    async def action_choose_pi(self) -> None:
        await self.app.pi.choose()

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
            save_user_setting("window", "theme", name)

    def _regain_focus(self) -> None:
        """What had the focus may have been hidden while the user was in another pane."""
        is_lost = not (self.focused and self.focused.region)
        tab = self._tabs.get(self.query_one(TopLine).current)
        if self.app.app_focus and self.is_active and is_lost and tab:
            tab.enter()

    async def _open_side_agent(self, request: rpc.Request) -> None:
        self.action_side_agent(request.params["thread"])
