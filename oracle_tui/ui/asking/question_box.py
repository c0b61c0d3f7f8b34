"""The question's text, in which `@` and a few letters offer the project's paths."""

import asyncio
import re
from collections.abc import Callable, Sequence

from textual.content import Content
from textual.widgets import TextArea

from oracle_tui.text import one_line
from oracle_tui.ui.actions import Action, actions
from oracle_tui.ui.asking.path_search import find_paths
from oracle_tui.ui.themes import MUTED
from oracle_tui.ui.widgets.labels import label
from oracle_tui.ui.widgets.line_list import LineList
from oracle_tui.ui.workers import background, foreground

MOST_OFFERS = 5
_MENTION = re.compile(r"(?:^|[\s(`'\"])@([^\s@]{0,200})$")


class QuestionBox(TextArea):
    """`offers` is the list of completions, for the dialog to place beneath it."""

    BINDINGS = actions(
        "mention",
        Action("complete", "tab", "Write this path, and tick its file", "complete", priority=True),
        Action("next", "down", "Next path", run="offer(1)", priority=True),
        Action("previous", "up", "Previous path", run="offer(-1)", priority=True),
        Action("hide", "escape", "Hide the paths", run="hide_offers", priority=True),
    )

    def __init__(
        self, text: str, paths: Callable[[], Sequence[str]], on_mention: Callable[[str], None]
    ) -> None:
        placeholder = "What do you want to know? @ names a file."
        super().__init__(text, placeholder=placeholder, highlight_cursor_line=False, classes="pane")
        self.cursor_blink = False
        self.offers: LineList[str] = LineList(path_label, id="offers")
        self.offers.can_focus = self.offers.display = False
        self._paths, self._on_mention = paths, on_mention
        self._offered_for: str | None = None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "complete":  # Tab may come before the search has ended.
            return self.offers.display or self._typed() not in (None, self._offered_for)
        if action in ("offer", "hide_offers"):
            return self.offers.display
        return super().check_action(action, parameters)

    def on_text_area_selection_changed(self) -> None:
        self.update_offers()

    def on_blur(self) -> None:
        self._show([])

    @background
    async def update_offers(self) -> None:
        await self._search()

    def action_offer(self, rows: int) -> None:
        self.offers.action_move(rows)

    def action_hide_offers(self) -> None:
        self._show([])

    @foreground
    async def action_complete(self) -> None:
        if self._typed() != self._offered_for:
            await self._search()
        path, typed = self.offers.current, self._typed()
        if path is None or typed is None:
            self.screen.focus_next()
            return
        row, column = self.cursor_location
        written = f"{one_line(path, 4096)} "
        self.replace(
            written, (row, column - len(typed)), (row, column), maintain_selection_offset=False
        )
        self._show([])
        self._on_mention(path)

    async def _search(self) -> None:
        typed = self._typed()
        found = [] if typed is None else await asyncio.to_thread(find_paths, typed, self._paths())
        if typed == self._typed():
            self._offered_for = typed
            self._show(found[:MOST_OFFERS] if self.has_focus else [])

    def _typed(self) -> str | None:
        """The letters between an `@` and the cursor."""
        row, column = self.cursor_location
        mention = _MENTION.search(self.document.get_line(row)[max(0, column - 202) : column])
        return mention[1] if mention and not self.read_only else None

    def _show(self, paths: list[str]) -> None:
        if paths or self.offers.display:
            self.offers.display = bool(paths)
            self.screen.set_class(bool(paths), "-offering")
            self.offers.styles.height = len(paths)
            self.offers.set_items(paths, next(iter(paths), None))
            self.refresh_bindings()


def path_label(path: str, width: int, style: str = "") -> Content:
    """A path with its folders dimmed. They give way before the name does."""
    folder, slash, name = one_line(path, 4096).rpartition("/")
    room = max(1, width - len(name) - 1)
    folder = folder if len(folder) <= room else f"…{folder[len(folder) - room + 1 :]}"
    return label(folder + slash, MUTED) + label(name, style)
