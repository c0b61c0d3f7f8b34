"""The footer: as many of the keys that work right now as fit."""

from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from oracle_tui.ui.actions import Offer, offers
from oracle_tui.ui.themes import KEY, MUTED

GAP = "  "
LAST = ("window.help", "window.quit", "dialog.close")
ALWAYS_SHOWN = ("ask.send", "window.help", "dialog.close")


class KeyHints(Widget):
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._offers: list[Offer] = []
        self.auto_links = False

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self._update())
        self._update()

    def render(self) -> Content:
        hints = {offer.id: self._hint(offer) for offer in self._offers}
        optional = [action_id for action_id in hints if action_id not in ALWAYS_SHOWN]
        while optional and Content(GAP).join(hints.values()).cell_length > self.size.width:
            del hints[optional.pop()]
        return Content(GAP).join(hints.values())

    async def action_run(self, action_id: str) -> None:
        await next(offer for offer in self._offers if offer.id == action_id).run()

    def _update(self) -> None:
        shown = [offer for offer in offers(self.screen) if offer.active.binding.show and offer.keys]
        shown.sort(key=lambda offer: LAST.index(offer.id) if offer.id in LAST else -1)
        # While the user is in another pane, nothing has the focus: keep what was there.
        if shown != self._offers and (self.app.app_focus or not self._offers):
            self._offers = shown
            self.refresh()

    def _hint(self, offer: Offer) -> Content:
        words = (offer.keys[0], KEY), " ", (offer.active.binding.description, MUTED)
        return Content.assemble(*words).stylize(Style.from_meta({"@click": f"run({offer.id!r})"}))
