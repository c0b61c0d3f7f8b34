"""The footer: as many of the keys that work right now as fit."""

from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from oracle_tui.ui.actions import LiveAction, live_actions
from oracle_tui.ui.widgets.labels import key_hint

GAP = "  "
LAST = (
    *("reader.search", "reader.outline", "reader.copy_code", "reader.links"),
    *("window.side_agent", "window.help", "window.quit", "dialog.close"),
)
"""These work in many places, so a screen's own keys come before them."""
ALWAYS_SHOWN = ("ask.send", "window.help", "dialog.close")


class KeyHints(Widget):
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._actions: list[LiveAction] = []
        self.auto_links = False

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self._update())
        self._update()

    def render(self) -> Content:
        hints = {action.id: self._hint(action) for action in self._actions}
        optional = [action_id for action_id in hints if action_id not in ALWAYS_SHOWN]
        while optional and Content(GAP).join(hints.values()).cell_length > self.size.width:
            del hints[optional.pop()]
        return Content(GAP).join(hints.values())

    async def action_run(self, action_id: str) -> None:
        await next(action for action in self._actions if action.id == action_id).run()

    def _update(self) -> None:
        shown = [
            action
            for action in live_actions(self.screen)
            if action.active.binding.show and action.keys
        ]
        shown.sort(key=lambda action: LAST.index(action.id) if action.id in LAST else -1)
        # While the user is in another pane, nothing has the focus: keep what was there.
        if shown != self._actions and (self.app.app_focus or not self._actions):
            self._actions = shown
            self.refresh()

    def _hint(self, action: LiveAction) -> Content:
        words = key_hint(action.keys[0], action.active.binding.description)
        return words.stylize(Style.from_meta({"@click": f"run({action.id!r})"}))
