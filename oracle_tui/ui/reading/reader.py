"""What reading an answer and reading a log share: scrolling, search, selection and the tail."""

import re
import sys
from abc import abstractmethod
from collections.abc import Iterator
from itertools import islice, takewhile

from textual.cache import LRUCache
from textual.content import Span
from textual.geometry import Offset, Size
from textual.scroll_view import ScrollView
from textual.selection import Selection
from textual.strip import Strip

from oracle_tui.ui.actions import Action, actions
from oracle_tui.ui.reading.lines import Line, PlacedRow
from oracle_tui.ui.reading.painting import paint
from oracle_tui.ui.window import Window
from oracle_tui.ui.workers import foreground

MATCH = "on $warning 30%"
CURRENT_MATCH = "$background on $warning"
SELECTED = "on $primary 35%"
MOST_LINES_COPIED = 100_000


class Reader(ScrollView, can_focus=True, inherit_bindings=False):
    """Subclasses supply numbered lines, and say which row of which line is where."""

    BINDINGS = [  # noqa: RUF012
        *actions(
            "reader",
            Action("next_match", "n", "Next match", "next", run="step_match(1)"),
            Action("previous_match", "N", "Previous match", "previous", run="step_match(-1)"),
            Action("copy_selection", "y", "Copy the selection", "copy selection"),
            Action("clear", "escape", "Clear the selection or the search", "clear"),
            Action("search", "slash", "Search this text", "search"),
            Action("select", "v", "Select lines from here on; move to extend"),
        ),
        *actions(
            "scroll",
            Action("down", "j,down", "A line down", run="move(1)"),
            Action("up", "k,up", "A line up", run="move(-1)"),
            Action("page_down", "space,pagedown,ctrl+d", "A page down", run="page(1)"),
            Action("page_up", "b,pageup,ctrl+u", "A page up", run="page(-1)"),
            Action("top", "g,home", "To the top"),
            Action("bottom", "G,end", "To the end, following new text"),
        ),
    ]
    app: Window

    def __init__(
        self, *, follow: bool = False, id: str | None = None, classes: str | None = None
    ) -> None:
        super().__init__(id=id, classes=classes)
        self.is_following = follow
        """Whether the view stays at the end as text arrives."""
        self.search_text = ""
        self.match: int | None = None
        """The line of the current match."""
        self._marked: tuple[int, int] | None = None
        """The lines at which a selection by keyboard starts and ends."""
        self._strips: LRUCache[tuple[int, int], Strip] = LRUCache(400)

    @abstractmethod
    def numbers_from(self, start: int, step: int) -> Iterator[int]:
        """The numbers of the lines from `start` to the end, or back to the top. They have gaps."""

    @abstractmethod
    def line(self, number: int) -> Line: ...

    @abstractmethod
    def row_at(self, y: int) -> PlacedRow | None:
        """The row at `y` on the screen."""

    @abstractmethod
    def go_to(self, number: int, context: int = 0) -> None:
        """Stop following, and scroll until a line is `context` rows below the top."""

    @abstractmethod
    async def find_line(self, text: str, start: int, step: int) -> int | None:
        """The nearest line from `start` on that holds `text`, going round at the end."""

    @property
    def text_width(self) -> int:
        return max(0, self.scrollable_content_region.width - 1)

    @property
    def top_line(self) -> int:
        return found.line_number if (found := self.row_at(0)) else 0

    @property
    def selection(self) -> Selection | None:
        if self._marked is None:
            return self.text_selection
        first, last = sorted(self._marked)
        return Selection(Offset(0, first), Offset(len(self.line(last).text), last))

    @property
    def selected_text(self) -> str:
        return self.get_selection(selection)[0] if (selection := self.selection) else ""

    def reset(self) -> None:
        """Forget the search and the selection, when other text replaces this."""
        self.workers.cancel_group(self, "action_step_match")
        self.search_text, self.match, self._marked = "", None, None
        if self.is_mounted and self.text_selection:
            self.screen.clear_selection()
        self.repaint()

    def repaint(self) -> None:
        self._strips.clear()
        self.refresh()

    def set_height(self, rows: int) -> None:
        """Like assigning `virtual_size`, which would lay out and repaint the whole screen."""
        self.set_reactive(ScrollView.virtual_size, Size(0, rows))
        self.vertical_scrollbar.window_virtual_size = rows
        self.scroll_y = min(self.scroll_y, self.max_scroll_y)

    def keep_following(self) -> None:
        if self.is_following:
            self.scroll_to(y=self.max_scroll_y, animate=False, force=True)

    def search(self, text: str, *, quietly: bool = False) -> None:
        """Mark `text` wherever it is, in any letter case, and go to its first match from here."""
        self.search_text, self.match = text, None
        self.action_step_match(1, quietly)

    def render_line(self, y: int) -> Strip:
        if not (found := self.row_at(y)):
            return Strip.blank(self.size.width, self.visual_style.rich_style)
        number, index, row = found
        if (strip := self._strips.get((number, index))) is None:
            line, style = self.line(number), self.visual_style
            strip = paint(line, number, row, self._highlights(number), style, self.text_width)
            strip = strip.adjust_cell_length(self.size.width, style.rich_style)
            self._strips[number, index] = strip
        return strip

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        first = selection.start.y if selection.start else 0
        last = selection.end.y if selection.end else sys.maxsize
        numbers = takewhile(lambda number: number <= last, self.numbers_from(first, 1))
        texts = []
        for number in islice(numbers, MOST_LINES_COPIED):
            line, (start, end) = self.line(number), selection.get_span(number) or (0, 0)
            if not line.is_caption:
                texts.append(line.text[start : None if end < 0 else end])
        return "\n".join(texts), "\n"

    def selection_updated(self, selection: Selection | None) -> None:
        self.repaint()
        self.refresh_bindings()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.clear()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if new_value < min(old_value, self.max_scroll_y):
            self.is_following = False

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "step_match":
            return bool(self.search_text)
        if action == "copy_selection":
            return self.selection is not None
        return action != "clear" or bool(self.search_text or self.selection)

    def action_move(self, rows: int) -> None:
        if self._marked is None:
            self.scroll_to(y=self.scroll_y + rows, animate=False)
            return
        passed = islice(self.numbers_from(self._marked[1], 1 if rows > 0 else -1), abs(rows) + 1)
        self._extend_selection([self._marked[1], *passed][-1])

    def action_page(self, pages: int) -> None:
        self.action_move(pages * max(1, self.size.height - 2))

    def action_top(self) -> None:
        if self._marked:
            self._extend_selection(next(self.numbers_from(0, 1), 0))
        else:
            self.go_to(0)

    def action_bottom(self) -> None:
        if self._marked:
            self._extend_selection(next(self.numbers_from(sys.maxsize, -1), 0))
        else:
            self.is_following = True
            self.keep_following()

    def action_select(self) -> None:
        if not self.row_at(0):
            return
        if self._marked:  # A second press starts afresh from the line that it had reached.
            start = self._marked[1]
        else:
            start = self.top_line if self.match is None else self.match
        self._marked = start, start
        self.selection_updated(None)

    def action_copy_selection(self) -> None:
        self.app.copy(self.selected_text, "the selection")
        self.action_clear()

    def action_clear(self) -> None:
        if self.selection:
            self._marked = None
            self.screen.clear_selection()
        else:
            self.search_text, self.match = "", None
        self.selection_updated(None)

    @foreground
    async def action_search(self) -> None:
        from oracle_tui.ui.dialogs.entry import SearchBar

        if text := await self.app.ask(SearchBar()):
            self.search(text)

    @foreground
    async def action_step_match(self, step: int, quietly: bool = False) -> None:
        start = self.top_line if self.match is None else self.match + step
        self.match = await self.find_line(self.search_text, start, step)
        if self.match is None:
            self.search_text = ""
            if not quietly:
                self.notify("No match.", severity="warning", timeout=2)
        else:
            self._reveal(self.match, context=self.size.height // 3)
        self.selection_updated(None)

    def _extend_selection(self, number: int) -> None:
        if self._marked:
            self._marked = self._marked[0], number
            self._reveal(number)

    def _reveal(self, number: int, context: int = 0) -> None:
        visible = [found.line_number for y in range(self.size.height) if (found := self.row_at(y))]
        if number not in visible[1:-1]:
            is_below = not context and number > self.top_line
            self.go_to(number, self.size.height // 2 if is_below else context)
        self.repaint()

    def _highlights(self, number: int) -> list[Span]:
        text, spans = self.line(number).text, []
        if self.search_text:
            style = CURRENT_MATCH if number == self.match else MATCH
            matches = re.finditer(re.escape(self.search_text), text, re.IGNORECASE)
            spans += [Span(*match.span(), style) for match in matches]
        if (selection := self.selection) and (span := selection.get_span(number)):
            spans.append(Span(span[0], len(text) if span[1] < 0 else span[1], SELECTED))
        return spans
