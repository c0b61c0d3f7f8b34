"""The side agent's overlay: one thread at a time, streamed."""

from contextlib import suppress

from textual import events
from textual.app import ComposeResult
from textual.widgets import Input, Static

from oracle_tui.errors import OracleError
from oracle_tui.locations import prompt_text
from oracle_tui.side.client import SideClient
from oracle_tui.side.transcript import STREAMED, Transcript, TranscriptEvent
from oracle_tui.text import printable, time_since
from oracle_tui.ui.actions import GO_AHEAD, Action, actions
from oracle_tui.ui.dialogs.confirm import Confirm
from oracle_tui.ui.dialogs.dialog import Dialog
from oracle_tui.ui.side.connection import connect
from oracle_tui.ui.side.thread_view import ThreadView
from oracle_tui.ui.themes import MUTED
from oracle_tui.ui.widgets.labels import dotted, hint, label
from oracle_tui.ui.window import Choice, Window
from oracle_tui.ui.workers import background, foreground

WELCOME = (
    "Ask a read-only copy of pi's agent. It knows the whole conversation, answers even while pi "
    "is busy, and leaves no trace in the session.\n\n"
    "For example:\n"
    "  What are you doing?\n  What have we assumed so far?\n  Challenge the current plan."
)
ACTIVITIES = {
    "thinking": "thinking…",
    "text": "answering…",
    "tool": "in a tool…",
    "approval": "in a tool…",
}
WAITING = "waiting for the model…"


def show_for_ooc(app: Window, thread_id: str | None, *, opened_window: bool) -> None:
    """Show a thread that `/ooc` has started, or ask for a question. A busy overlay stays below."""
    if isinstance(app.screen, SideOverlay) and not app.screen.is_answering:
        overlay = app.screen
        overlay.open(thread_id)
    else:
        app.push_screen(overlay := SideOverlay(thread_id))
    overlay.returns_to_pi, overlay.awaits_question = True, thread_id is None
    overlay.closes_window |= opened_window


class SideOverlay(Dialog[None]):
    SHEET = "side"
    AUTO_FOCUS = ""
    BINDINGS = actions(
        "side",
        Action("stop", "x", "Stop the answer, and stay here", "stop"),
        Action("retry", "r", "Ask the last question again", "retry"),
        Action("follow_up", "f,enter", "Ask a follow-up in this thread", "follow up"),
        Action("new", "n", "Start a thread on the conversation as it is now", "new"),
        Action("copy", "y", "Copy the answer", "copy"),
        Action("to_pi", "p", "Put the answer into pi's editor, unsent", "to pi"),
        Action("fold", "z", "Show or hide thinking and tool calls", "details"),
        Action("threads", "h,ctrl+r", "Open an earlier side thread", "history"),
        Action("to_oracle", "O", "Pass the question on to an oracle job", "oracle"),
        Action("quit", "q", "Close", run="close"),
    )

    def __init__(self, thread_id: str | None = None) -> None:
        super().__init__("", large=True)
        self.is_answering = False
        self.returns_to_pi = self.closes_window = False
        """What closing does, to put things back as they were before `/ooc`."""
        self.awaits_question = False
        """After a bare `/ooc`, the first words that are typed are surely meant for this agent."""
        self._doing = self._source = ""
        self._first_thread = thread_id
        self._client: SideClient | None = None
        self._thread: Transcript | None = None
        self._view = ThreadView()
        self._field = QuestionField()
        self._status = Static(id="status")

    def body(self) -> ComposeResult:
        yield from (self._view, self._field, self._status)

    def on_mount(self) -> None:
        self.app.pi.changed.subscribe(self, lambda _: self.refresh_bindings())
        self.open(self._first_thread)

    def open(self, thread_id: str | None) -> None:
        if thread_id:
            self._follow(thread_id, None)
        else:
            self.action_new()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        thread, is_idle = self._thread, not self.is_answering
        has_answer = bool(thread and thread.answer)
        can_go_on = is_idle and bool(self._client and self._client.peer.is_open)
        return {
            "stop": self.is_answering,
            "retry": can_go_on and bool(thread and thread.events[-1].kind in ("error", "notice")),
            "follow_up": (can_go_on or not thread) and not self._field.has_focus,
            "new": is_idle and bool(thread),
            "threads": is_idle,
            "copy": is_idle and has_answer,
            "to_pi": is_idle and has_answer and bool(self.app.pi.peer),
            "fold": bool(thread),
            "to_oracle": bool(thread) and self.app.config.features.oracle,
        }.get(action, True)

    def on_input_submitted(self) -> None:
        if question := self._field.value.strip():
            self._ask(question)

    def on_descendant_focus(self) -> None:
        self._field.display = self._field.has_focus or not self._thread

    @foreground
    async def action_close(self) -> None:
        if self._field.has_focus and self._thread:
            self._view.focus()
        elif not self.is_answering or await self.app.ask(StopPrompt()):
            if self.returns_to_pi:
                await self.app.back_to_pi(closing=self.closes_window)
            self.dismiss(None)  # That cancels `_follow`, and with it the request.

    def action_new(self) -> None:
        self._thread = None
        self._view.redraw([])
        self._view.note(WELCOME, MUTED)
        self._show_state()
        self.action_follow_up()
        self._warm_up()

    def action_follow_up(self) -> None:
        self._field.placeholder = "Ask a follow-up…" if self._thread else "Ask on the side…"
        self._field.display = True
        self.set_focus(self._field)

    def action_retry(self) -> None:
        if self._thread:
            self._ask(self._thread.questions[-1])

    def action_stop(self) -> None:
        if self._client and self._thread:
            self._client.stop(self._thread.id)

    def action_fold(self) -> None:
        self._view.is_folded = not self._view.is_folded
        self._view.redraw(self._thread.events if self._thread else [])

    def action_copy(self) -> None:
        if self._thread:
            self.app.copy(self._thread.answer, "the answer")

    def action_to_pi(self) -> None:
        if self._thread and self.app.pi.peer:
            self.app.put_into_pi(self._thread.answer, "The answer", self.returns_to_pi)

    @foreground
    async def action_to_oracle(self) -> None:
        from oracle_tui.jobs.client import WorkerClient
        from oracle_tui.jobs.question import Question
        from oracle_tui.ui.asking.dialog import AskDialog

        if not (thread := self._thread):
            return
        prompt = "\n\n".join(dict.fromkeys(thread.questions))
        if thread.answer:
            prompt = prompt_text("side/oracle", question=prompt, answer=thread.answer)
        question = Question(project=self.app.project, prompt=prompt)
        dialog = AskDialog("Ask the oracle", f"side-{thread.id}", question, WorkerClient())
        if await self.app.ask(dialog):
            self.notify("The job is queued; it is on the Jobs tab.")

    @foreground
    async def action_threads(self) -> None:
        client, shown = await connect(self.app), self._thread and self._thread.id
        choices = [
            Choice(question, key, f"{time_since(at)} ago", key == shown)
            for key, at, question in await client.threads()
        ]
        if not choices:
            self.notify("This session has no earlier side threads.", timeout=3)
        elif thread_id := await self.app.choose("Side threads", choices):
            self.open(thread_id)

    @foreground
    async def _ask(self, question: str) -> None:
        is_wanted, self.awaits_question = self.awaits_question, False
        if not is_wanted:
            is_wanted = await self.app.confirm_if_typed("Ask the side agent?", question, "ask it")
        if is_wanted and not self.is_answering:
            self.is_answering = True  # At once, so that a second Enter does not ask again.
            self._follow(self._thread.id if self._thread else None, question)

    @background
    async def _warm_up(self) -> None:
        """A saved session takes a moment to open, so that happens while the question is typed."""
        with suppress(OracleError):
            await connect(self.app)

    @background
    async def _follow(self, thread_id: str | None, question: str | None) -> None:
        self.is_answering = True
        self._show_state("asking…")
        try:
            # A follow-up stays with the pi that holds its thread.
            if not (question and thread_id and self._client):
                self._client = await connect(self.app)
                self._source = "" if self.app.pi.peer else "saved session"
            await self._client.follow(
                thread_id, question, self._on_start, self._on_event, can_approve=True
            )
        except Exception as error:  # noqa: BLE001 (whatever it is, the person is told)
            # The question is not lost: it is still in the field, or else in the thread.
            self._view.extend(TranscriptEvent.from_error(error))
        self.is_answering = False
        self._show_state()

    def _on_start(self, thread: Transcript) -> None:
        if self._field.value.strip() == thread.questions[-1]:
            self._field.clear()
        self._thread = thread
        self._view.redraw(thread.events)
        self.set_focus(self._view)
        self._field.display = False
        self._show_state(ACTIVITIES.get(thread.events[-1].kind, WAITING))

    def _on_event(self, event: TranscriptEvent) -> None:
        assert self._thread
        if event.kind == "retry":
            self._view.redraw(self._thread.events)  # Without the reply that broke off.
        else:
            self._view.extend(event)
        if event.kind == "approval":
            self._approve(event)
        doing = ACTIVITIES.get(event.kind, WAITING)
        if event.kind not in STREAMED or doing != self._doing:
            self._show_state(doing)

    @background
    async def _approve(self, request: TranscriptEvent) -> None:
        text = f"{request.text}\n\nThis may change things: {request.detail}."
        # `/ooc` takes the focus from pi, so the person may still be typing for pi.
        dialog = Confirm("Let the side agent run this?", text, "run it", unasked=True)
        approved = bool(await self.app.ask(dialog))
        if self._client and self._thread:
            self._client.approve(self._thread.id, approved)

    def _show_state(self, doing: str = "") -> None:
        self._doing = doing
        self.frame.border_title = dotted("Side agent", self._source, doing)
        summary = self._thread.summary if self._thread else []
        self._status.update(label(" · ".join(summary), MUTED))
        self.refresh_bindings()


class QuestionField(Input):
    """The line on which a side question is typed."""

    BINDINGS = actions(
        "side", Action("ask", f"{GO_AHEAD},enter", "Ask the question", "ask", run="submit")
    )

    def __init__(self) -> None:
        super().__init__(compact=True, select_on_focus=False)
        self.cursor_blink = False

    def on_paste(self, event: events.Paste) -> None:
        """Keep every line of a pasted traceback, where `Input` would keep only the first."""
        event.prevent_default()
        event.stop()
        self.replace(printable(" ".join(event.text.splitlines())), *self.selection)


class StopPrompt(Dialog[bool]):
    """What closing the overlay asks while an answer is on its way."""

    def __init__(self) -> None:
        super().__init__("The side agent is still running")

    def compose(self) -> ComposeResult:
        with self.frame:
            advice = "`esc` or `q` again aborts it and closes.\nAny other key carries on."
            yield Static(hint(advice, ""), classes="prose")

    def on_key(self, event: events.Key) -> None:
        event.stop()
        event.prevent_default()
        if self.is_active:
            self.dismiss(event.key in ("escape", "q"))
