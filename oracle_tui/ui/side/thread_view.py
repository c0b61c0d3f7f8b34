"""A side thread in the shared Markdown view, with thinking and tool calls folded or open."""

from oracle_tui.side.transcript import Kind, TranscriptEvent
from oracle_tui.text import one_line
from oracle_tui.ui.reading.markdown_view import QuietView
from oracle_tui.ui.themes import MUTED

DETAILS = ("thinking", "tool", "failure")
NARROWEST = 50
MARK_WIDTH = 4


class ThreadView(QuietView):
    def __init__(self) -> None:
        super().__init__(follow=True)
        self.is_folded = True
        self._last: Kind | None = None

    def redraw(self, events: list[TranscriptEvent]) -> None:
        self.clear()
        self._last = None
        for event in events:
            self.extend(event)

    def extend(self, event: TranscriptEvent) -> None:
        if event.kind in ("usage", "approval") or (event.kind == "result" and self.is_folded):
            return
        if self.is_folded and self._last in DETAILS and event.kind not in DETAILS:
            self.note("", gap=False)
        self._draw(event, is_continued=event.kind == self._last)
        self._last = event.kind

    def _draw(self, event: TranscriptEvent, *, is_continued: bool) -> None:
        match event.kind:
            case "question":
                self.note(event.text, "bold", bar="$accent", heading=1)
            case "text" if is_continued:
                self.append(event.text)
            case "text":
                self.add(event.text)
            case "thinking":
                self._thinking(event.text, is_continued=is_continued)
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

    def _thinking(self, text: str, *, is_continued: bool) -> None:
        if not is_continued:
            self._detail("thinking")
        if not self.is_folded:
            quoted = text.replace("\n", "\n> ")
            self.append(quoted if is_continued else f"> {quoted}")

    def _detail(self, text: str, mark: str = "", style: str = MUTED) -> None:
        if self.is_folded:
            width = max(self.text_width, NARROWEST) - MARK_WIDTH
            self.note(f"{mark or '▸'} {one_line(text, width)}", style, gap=False)
        else:
            self.note(f"{mark or '▾'} {text.rstrip()}", style)
