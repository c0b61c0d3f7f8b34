"""A timeline entry as a row and in full, and the dialog that rewords its note."""

import re

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import TextArea

from oracle_tui.advisor.timeline import TimelineEntry
from oracle_tui.text import dollars, now, one_line
from oracle_tui.ui.actions import Action, actions
from oracle_tui.ui.dialogs.dialog import Dialog
from oracle_tui.ui.reading.markdown_view import MarkdownView
from oracle_tui.ui.themes import MUTED
from oracle_tui.ui.widgets.labels import dotted, label, spread
from oracle_tui.ui.workers import foreground

STATUSES = {
    "asking": ("◐ asking", "$text-primary"),
    "OK": ("✓ OK", "$text-success"),
    "ADVICE": ("▲ ADVICE", "$text-warning"),
    "STOP": ("■ STOP", "bold $text-error"),
    "answered": ("● answer", "$text-secondary"),
    "broken": ("✗ broken", "$text-error"),
    "cancelled": ("○ ended", MUTED),
    "cap_reached": ("! cap", "$text-warning"),
}
OUTCOMES = {
    "waiting": "The agent gets this at its next step.",
    "used": "The agent was given this.",
    "restarted": "The agent was stopped, and restarted with this.",
    "stopped": "The agent was stopped, with no restarts left.",
    "outdated": "Not used: the work had moved on.",
    "repeated": "Not used: the agent has had this note before.",
    "dismissed": "Not used: you dismissed it.",
}
TAKEN = ("used", "restarted", "stopped")


def row(entry: TimelineEntry, width: int) -> Content:
    at = entry.at.astimezone()
    when = f"{at:%H:%M}" if at.date() == now().astimezone().date() else f"{at:%m-%d}"
    word, style = STATUSES.get(entry.status, ("·", MUTED))
    is_quiet = entry.status in ("OK", "cancelled") or not entry.call
    summary = label(
        one_line(re.sub(r"`|\*\*", "", entry.summary), width), MUTED if is_quiet else ""
    )
    left = label(f"{when} ", MUTED) + label(f"{word:<9}", style) + summary
    return spread(left, label(entry.outcome, _outcome_style(entry)), width)


def title(entry: TimelineEntry) -> Content:
    cost = dollars(entry.cost_usd) if entry.call and entry.status != "asking" else None
    return dotted(f"{entry.at.astimezone():%H:%M:%S}", entry.model, cost)


def show(entry: TimelineEntry, view: MarkdownView) -> None:
    """The reply and what became of it come first; the long evidence last."""

    def heading(text: str) -> None:
        view.note(text, "bold $text-primary", heading=1)

    view.clear()
    if not entry.call:
        view.note(entry.summary)
        return
    if outcome := OUTCOMES.get(entry.outcome):
        view.note(outcome, _outcome_style(entry))
    if entry.problem:
        view.note(entry.problem, bar="$error")
    if entry.note or entry.reply:
        heading("Reply" if entry.note in entry.reply else "Your version")
        view.add(entry.note or entry.reply)
    if entry.note not in entry.reply:
        heading("Before your edit")
        view.add(entry.reply)
    heading(f"Asked: {entry.reason}")
    view.note(entry.question, bar="$accent")
    if entry.evidence:
        heading("Evidence")
        view.note(entry.evidence, MUTED)


def _outcome_style(entry: TimelineEntry) -> str:
    if entry.outcome == "waiting":
        return "$text-warning"
    return "$text-success" if entry.outcome in TAKEN else MUTED


class NoteEditor(Dialog[str]):
    SHEET = "advisor"
    BINDINGS = actions("note", Action("send", "ctrl+s", "Send this note to the agent", "send"))

    def __init__(self, text: str) -> None:
        super().__init__("Edit the note")
        self._original = text
        self._field = TextArea(text, compact=True, highlight_cursor_line=False)

    def body(self) -> ComposeResult:
        yield self._field

    def on_mount(self) -> None:
        self._field.move_cursor(self._field.document.end)

    def action_send(self) -> None:
        if text := self._field.text.strip():
            self.dismiss(text)

    @foreground
    async def action_close(self) -> None:
        is_unchanged = self._field.text == self._original
        if is_unchanged or await self.app.confirm("Discard your changes?", yes="discard them"):
            self.dismiss(None)
