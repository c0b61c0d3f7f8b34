"""A list of any length, drawn by the line."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Generic, TypeVar

from textual import events
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from oracle_tui.ui.actions import Action, actions

Item = TypeVar("Item")
CURSOR_MARK = Content.styled("▌", "$primary")
"""Shows the cursor where colours do not."""


class LineList(ScrollView, Generic[Item], can_focus=True, inherit_bindings=False):
    """One row per item, with a cursor that stays on its item as the list changes.

    Args:
        draw: An item's row, given the width.
        key: What identifies an item across updates.
        selectable: False for headings, which the cursor skips.
        empty: Shown when there are no items.
    """

    ALLOW_SELECT = False
    COMPONENT_CLASSES = {"line-list--cursor"}  # noqa: RUF012
    BINDINGS = actions(
        "list",
        Action("down", "j,down", "Next row", run="move(1)"),
        Action("up", "k,up", "Previous row", run="move(-1)"),
        Action("page_down", "pagedown", "A page down", run="page(1)"),
        Action("page_up", "pageup", "A page up", run="page(-1)"),
        Action("first", "g,home", "First row"),
        Action("last", "G,end", "Last row"),
        Action("open", "enter", "Open this row"),
    )

    @dataclass
    class Event(Message):
        line_list: "LineList[Any]"
        item: Any

        @property
        def control(self) -> "LineList[Any]":
            return self.line_list

    class Highlighted(Event):
        """The cursor is on another item, or on None in an empty list."""

    class Selected(Event):
        """Enter, or a click on the cursor's row."""

    def __init__(
        self,
        draw: Callable[[Item, int], Content],
        key: Callable[[Item], Hashable] = lambda item: item,
        *,
        selectable: Callable[[Item], bool] = lambda _: True,
        empty: Content | None = None,
        id: str | None = None,
        classes: str | None = None,
    ) -> None:
        super().__init__(id=id, classes=classes)
        self.items: Sequence[Item] = ()
        self.cursor = 0
        self.empty = empty or Content("")
        self._draw, self._key, self._selectable = draw, key, selectable
        self._highlighted: Hashable = None

    @property
    def current(self) -> Item | None:
        if self.items and self._selectable(item := self.items[self.cursor]):
            return item
        return None

    def set_items(self, items: Sequence[Item], select: Hashable = None) -> None:
        """Show `items`, with the cursor on the one whose key is `select`, else where it was."""
        wanted = self._highlighted if select is None else select
        found = (index for index, item in enumerate(items) if self._key(item) == wanted)
        position = next(found, self.cursor)
        self.items = items
        self.virtual_size = Size(0, len(items))
        self.refresh()
        self.move_to(position, reveal=select is not None or position != self.cursor)

    def move_to(self, position: int, *, step: int = 1, reveal: bool = True) -> None:
        """Put the cursor on the nearest selectable row, looking first in the `step` direction."""
        position = max(0, min(position, len(self.items) - 1))
        onward, back = range(position, len(self.items)), range(position, -1, -1)
        rows = chain(onward, back) if step > 0 else chain(back, onward)
        self.refresh_line(self.cursor)
        self.cursor = next((r for r in rows if self.items and self._selectable(self.items[r])), 0)
        if reveal:
            self._reveal()
        self.refresh_line(self.cursor)
        key = None if self.current is None else self._key(self.current)
        if key != self._highlighted:
            self._highlighted = key
            self.post_message(self.Highlighted(self, self.current))

    def render_line(self, y: int) -> Strip:
        width, style = self.scrollable_content_region.width, self.visual_style
        position, room = y + self.scroll_offset.y, max(1, width - 2)
        gutter = Content(" ")
        if position < len(self.items):
            row = self._draw(self.items[position], room)
            if position == self.cursor and self.current is not None:
                style += self.get_visual_style("line-list--cursor", partial=True)
                gutter = CURSOR_MARK if self.has_focus or not self.can_focus else gutter
        else:
            advice = [] if self.items else self.empty.wrap(room)
            row = advice[y] if y < len(advice) else Content("")
        row = gutter + row.truncate(room, ellipsis=True, pad=True) + " "
        return Strip(row.render_segments(style))

    def on_resize(self) -> None:
        self._reveal()

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            position = offset.y + self.scroll_offset.y
            if position == self.cursor:
                self.action_open()
            elif position < len(self.items):
                self.move_to(position)

    def action_move(self, rows: int) -> None:
        self.move_to(self.cursor + rows, step=1 if rows > 0 else -1)

    def action_page(self, pages: int) -> None:
        self.action_move(pages * max(1, self.size.height - 1))

    def action_first(self) -> None:
        self.move_to(0)

    def action_last(self) -> None:
        self.move_to(len(self.items))

    def action_open(self) -> None:
        if self.current is not None:
            self.post_message(self.Selected(self, self.current))

    def _reveal(self) -> None:
        if self.size.height:
            # With the row above, which may be the cursor's heading.
            above = min(1, self.cursor, self.size.height - 1)
            rows = Region(0, self.cursor - above, 1, above + 1)
            self.scroll_to_region(rows, animate=False, force=True, immediate=True, x_axis=False)
