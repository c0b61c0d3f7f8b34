"""All that a job has observed of its turn. It is plain data, so a saved one can be judged again.

Times are seconds since the job began to wait.
"""

from typing import Literal

from msgspec import Struct, field

from oracle_tui.providers.site import Streamed, Turn

NEVER = -1e9


class PageTurn(Struct, frozen=True, rename="camel"):
    """The job's turn as the page draws it."""

    found: bool = False
    is_latest: bool = True
    length: int = 0
    tail: str = ""
    has_actions: bool = False
    is_comparison: bool = False
    has_retry: bool = False
    alert: str = ""
    surroundings: str = ""
    """The turn's text, less what the user and the model wrote."""
    activity: str = ""
    """The last lines ahead of the answer, such as `Thinking`."""
    answer_id: str | None = None
    conversation_id: str | None = None
    model: str | None = None


class Notice(Struct, frozen=True):
    """What the page itself says has gone wrong with the turn."""

    text: str
    is_error: bool
    """False for unknown words, which may only report a delay."""


class Copied(Struct, frozen=True):
    turn: Turn
    source: Literal["copy", "dom"]


class PageSeen(Struct):
    turn: PageTurn = PageTurn()
    is_busy: bool = False
    """It shows Stop for this turn."""
    was_ever_busy: bool = False
    says_running: bool = False
    notice: Notice | None = None
    changed_at: float = 0
    reloads: int = 0
    reloaded_at: float = NEVER
    """When the last reload began."""
    is_fresh: bool = False
    """Nothing has changed since that reload."""
    copied: Copied | None = None
    """The text that it shows now, once that was taken."""

    @property
    def has_ending(self) -> bool:
        return self.turn.has_actions or self.turn.is_comparison

    @property
    def looks_running(self) -> bool:
        return self.is_busy or self.says_running

    @property
    def looks_finished(self) -> bool:
        return self.has_ending and self.turn.length > 0 and not (self.is_busy or self.notice)

    @property
    def shows_error(self) -> bool:
        return bool(self.notice and self.notice.is_error)


class RecordSeen(Struct):
    turn: Turn | None = None
    fault: str = ""
    """Why the last read failed, if it did."""
    fault_status: int = 0
    failures: int = 0
    """In a row."""
    read_at: float = NEVER
    changed_at: float = 0
    """Since when it has given this turn, or has been unreadable."""
    allowed_at: float = 0
    """The site refuses any read before this."""
    spare_at: float = 0
    """From then on the account has a read to spare."""


class StatusSeen(Struct):
    """The site's word on whether the conversation is generating. Asking for it costs no read."""

    is_generating: bool | None = None
    asked_at: float = NEVER
    changed_at: float = 0


class Observation(Struct):
    deadline: float
    poll_seconds: float
    silent_seconds: float | None = None
    """After this an idle turn is dead, on a site whose record lists all work under way."""
    wants_report: bool = False
    """The question asks for a research, so what the page shows is no answer."""
    has_conversation: bool = False
    was_stopped: bool = False
    """Someone has pressed Stop in the job's own window."""
    page: PageSeen = field(default_factory=PageSeen)
    record: RecordSeen = field(default_factory=RecordSeen)
    status: StatusSeen = field(default_factory=StatusSeen)
    stream: Streamed = Streamed()
    cue_at: float = 0
    """When a sign of the turn's end last came or went."""
    cues: int = 0
    """How many of them have led to a read."""
    signs: tuple[bool, ...] = ()

    def note_signs(self, now: float) -> None:
        """Call this after each change."""
        page, stream = self.page, self.stream
        is_stalled = page.turn.length > 0 and now - page.changed_at >= self.poll_seconds / 2
        signs = (
            page.is_busy,
            page.is_busy and is_stalled,
            page.has_ending,
            bool(page.notice),
            stream.has_ended,
            bool(stream.failure),
            self.has_conversation,
            self.status.is_generating is False,
        )
        if signs != self.signs:
            self.cues += self.record.read_at >= self.cue_at
            self.signs, self.cue_at = signs, now
