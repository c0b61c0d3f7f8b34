"""A side thread in the shared Markdown view, with thinking and tool calls folded or open."""

from oracle_tui.side.transcript import Event, Kind
from oracle_tui.text import one_line
from oracle_tui.ui.reading.quiet_view import QuietView
from oracle_tui.ui.themes import MUTED

DETAILS = ("thinking", "tool", "failure")
NARROWEST = 50


class ThreadView(QuietView):
    def __init__(self) -> None:
        super().__init__(follow=True)
        self.is_folded = True
        self._last: Kind | None = None

    def redraw(self, events: list[Event]) -> None:
        self.clear()
        self._last = None
        for event in events:
            self.extend(event)

    def extend(self, event: Event) -> None:
        is_new = event.kind != self._last
        if event.kind in ("usage", "approval") or (event.kind == "result" and self.is_folded):
            return
        if self.is_folded and self._last in DETAILS and event.kind not in DETAILS:
            self.note("", gap=False)
        match event.kind:
            case "question":
                self.note(event.text, "bold", bar="$accent", heading=1)
            case "text":
                (self.add if is_new else self.append)(event.text)
            case "thinking":
                if is_new:
                    self._detail("thinking")
                if not self.is_folded:
                    self.append("> " * is_new + event.text.replace("\n", "\n> "))
            case "tool":
                self._detail(f"{event.text} {event.detail}")
            case "result":
                self.note(event.text.rstrip() or "(no text)", MUTED, bar=MUTED)
            case "failure":
                self._detail(event.text, "  ✗", "$text-warning")
            case "retry" | "notice":
                self.note(event.text, "$text-warning")
            case "error":
                self.note(f"{event.text}\n{event.detail}".strip(), "$text-error", bar="$error")
        self._last = event.kind

    def _detail(self, text: str, mark: str = "", style: str = MUTED) -> None:
        if self.is_folded:
            width = max(self.text_width, NARROWEST) - 4
            self.note(f"{mark or '▸'} {one_line(text, width)}", style, gap=False)
        else:
            self.note(f"{mark or '▾'} {text.rstrip()}", style)
