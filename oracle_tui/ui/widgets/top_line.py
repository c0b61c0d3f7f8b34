"""The first line: the tabs, what needs the user, and the state of pi and the sign-ins."""

import asyncio
from contextlib import aclosing, suppress
from dataclasses import dataclass
from pathlib import Path

from textual.content import Content
from textual.message import Message
from textual.reactive import reactive
from textual.style import Style
from textual.widget import Widget

from oracle_tui.errors import OracleError
from oracle_tui.providers.catalog import PROVIDERS
from oracle_tui.text import one_line
from oracle_tui.ui.themes import KEY, MUTED
from oracle_tui.ui.widgets.labels import label, spread
from oracle_tui.ui.window import Window
from oracle_tui.ui.workers import background
from oracle_tui.watching import watch_folders

DROP_ORDER = (
    "branch",
    "other sites",
    "name",
    "place",
    "unread",
    "no pi",
    "other tabs",
    "pi",
    "sites",
)
"""What to leave out, in turn, until the line fits."""


class TopLine(Widget):
    ALLOW_SELECT = False
    current = reactive("")
    branch = reactive("")
    paused = reactive(0)
    unread = reactive(0)
    signed_in: reactive[dict[str, bool]] = reactive(dict)
    app: Window

    @dataclass
    class JobsCounted(Message):
        paused: int
        unread: int

    @dataclass
    class SignInsRead(Message):
        states: dict[str, bool]

    def __init__(self, tabs: list[str]) -> None:
        super().__init__()
        self._tabs = tabs
        self.auto_links = False

    def on_mount(self) -> None:
        self.app.pi.changed.subscribe(self, lambda _: self.refresh())
        self.screen.call_after_refresh(self._follow_branch)

    def render(self) -> Content:
        for dropped in range(len(DROP_ORDER) + 1):
            omitted = DROP_ORDER[:dropped]
            left, right = self._left(omitted), self._right(omitted)
            if left.cell_length + right.cell_length < self.size.width:
                break
        return spread(left, right, self.size.width)

    def _left(self, omitted: tuple[str, ...]) -> Content:
        line = label("" if "name" in omitted else " oracle ", "bold $background on $primary")
        if self.app.is_demo:
            line += label(" demo ", "bold $background on $warning")
        for name in self._tabs:
            is_current = name == self.current
            words = f"{name.title()} " if is_current or "other tabs" not in omitted else ""
            tab = label(f" {self.app.key(f'window.{name}')} ", KEY)
            tab += label(words, "bold" if is_current else MUTED)
            tab = tab.stylize_before("on $primary 22%") if is_current else tab
            line += tab.stylize(Style.from_meta({"@click": f"screen.show_tab({name!r})"}))
        return line

    def _right(self, omitted: tuple[str, ...]) -> Content:
        place = one_line(self.app.project.name, 24)
        if self.branch and "branch" not in omitted:
            place += f" · {one_line(self.branch, 24)}"
        needs = "! 1 needs you" if self.paused == 1 else f"! {self.paused} need you"
        parts = {
            "paused": label(needs if self.paused else "", "bold $text-warning"),
            "unread": label(f"● {self.unread} unread" if self.unread else "", "$text-primary"),
            "place": label(place, MUTED),
            "pi": self._pi(),
            "no pi": label("" if self._pi() else "no pi", MUTED),
            "sites": self._sites(only_main="other sites" in omitted),
        }
        shown = (part for name, part in parts.items() if part and name not in omitted)
        return Content("  " if omitted else "   ").join(shown) + " "

    def _pi(self) -> Content:
        if activity := self.app.pi.activity:
            style = "" if activity.doing == "idle" else "$text-secondary"
            return label("pi: ", MUTED) + label(one_line(activity.doing, 20), style)
        if sessions := len(self.app.pi.candidates):
            key = label(self.app.key("window.choose_pi"), KEY)
            return label(f"pi: {sessions} live ", "$text-warning") + key
        return label("")

    def _sites(self, *, only_main: bool) -> Content:
        main = self.app.config.defaults.provider
        return Content("  ").join(
            label(f"{PROVIDERS[site].name} ", MUTED)
            + (label("✓", "$text-success") if works else label("✗", "$text-error"))
            for site, works in self.signed_in.items()
            if site == main or not only_main
        )

    @background
    async def _follow_branch(self) -> None:
        from oracle_tui.pack.git import repository

        def read(*arguments: str) -> str:
            return repository(self.app.project).text(*arguments)

        def branch() -> str:
            return read("branch", "--show-current") or read("rev-parse", "--short", "HEAD")

        if not (self.app.project / ".git").exists():
            return
        with suppress(OracleError, OSError):  # Asking a question will report it.
            git_folder = Path(await asyncio.to_thread(read, "rev-parse", "--absolute-git-dir"))
            # With the reftable format, HEAD itself never changes.
            folders = [it for it in (git_folder, git_folder / "reftable") if it.is_dir()]
            async with aclosing(watch_folders(*folders)) as batches:
                async for paths in batches:
                    if not paths or {"HEAD", "tables.list"} & {path.name for path in paths}:
                        self.branch = await asyncio.to_thread(branch)
