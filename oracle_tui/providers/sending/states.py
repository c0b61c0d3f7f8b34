"""The state machine of one send. Whatever is on disk of a delivery follows from its state.

    Composing ──press──▶ Pressed ──request──▶ Left ──▶ Accepted
      │  ▲  ▲───no request──┘                  ├─────▶ Refused ──not stored──▶ Composing
      ▼  │                                     └─────▶ Withheld ─────────────▶ Composing
      Stuck ──────────the user's request─────▶ Left

The job's own moves raise `IllegalMove` where they could send a question twice. What the page does
can come at any time, and is ignored where it says nothing new.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, structs

from oracle_tui.errors import OracleError
from oracle_tui.providers.browser.requests import SiteReply
from oracle_tui.providers.contract import Delivery

SendStep = Literal["load", "thread", "model", "attach", "write", "tool", "send"]


class Draft(Struct, frozen=True):
    """What is to be sent, and how much of it is in the page."""

    text: str = ""
    files: tuple[Path, ...] = ()
    is_attached: bool = False
    picked: str | None = None
    """The model picker's name for what was chosen."""
    is_doubtful: bool = False
    """That name is unknown, so only a request that plainly names the right model may leave."""
    parent_id: str | None = None
    project_id: str | None = None


class Fault(Struct, frozen=True):
    """Why a request must not leave, and the step that went wrong."""

    step: SendStep
    words: str


class SendRequest(Struct, frozen=True, eq=False):
    """A request or a socket's frame in which the page asks the question."""

    path: str = ""
    message_id: str | None = None
    model: str | None = None
    effort: str | None = None
    fault: Fault | None = None


class Composing(Struct, frozen=True):
    draft: Draft
    step: SendStep = "load"


class Stuck(Struct, frozen=True):
    """The page did not allow the step, and was left as it stood for the user."""

    draft: Draft
    step: SendStep


class Pressed(Struct, frozen=True):
    """The question may have left, though no request has been seen."""

    draft: Draft


class Left(Struct, frozen=True):
    draft: Draft
    request: SendRequest


class Withheld(Struct, frozen=True):
    """The request was stopped inside the browser."""

    draft: Draft
    request: SendRequest
    fault: Fault


class Refused(Struct, frozen=True):
    """The site replied with an error. It may have stored the question all the same."""

    draft: Draft
    request: SendRequest
    reply: SiteReply
    is_in_stream: bool = False


class Accepted(Struct, frozen=True):
    draft: Draft
    request: SendRequest | None = None
    conversation_id: str | None = None
    message_id: str | None = None
    stream_ended: bool = False
    failure: str = ""
    """Why the answer broke off, where the stream said that it did."""


SendState = Composing | Stuck | Pressed | Left | Withheld | Refused | Accepted
Unsent = Composing | Stuck | Withheld


class IllegalMove(Exception):
    pass


class Sending:
    def __init__(self, on_change: Callable[[], None] = lambda: None) -> None:
        self.state: SendState = Composing(Draft())
        self.store: Callable[[SendState], None] = lambda _: None
        """Puts a state on disk."""
        self._on_change = on_change
        self._is_stored = True

    @property
    def draft(self) -> Draft:
        return self.state.draft

    @property
    def is_unsent(self) -> bool:
        return isinstance(self.state, Unsent)

    @property
    def step(self) -> SendStep | None:
        return self.state.step if isinstance(self.state, Composing | Stuck) else None

    @property
    def request(self) -> SendRequest | None:
        """The request that has left this window."""
        return self.state.request if isinstance(self.state, Left | Refused | Accepted) else None

    @property
    def refusal(self) -> SiteReply | None:
        return self.state.reply if isinstance(self.state, Refused) else None

    @property
    def failure(self) -> str:
        """What the answer's stream gave as its reason for breaking off."""
        if isinstance(self.state, Refused) and self.state.is_in_stream:
            return self.state.reply.text
        return self.state.failure if isinstance(self.state, Accepted) else ""

    @property
    def stream_ended(self) -> bool:
        return bool(self.failure) or (isinstance(self.state, Accepted) and self.state.stream_ended)

    def save(self) -> None:
        """Store a state that the page brought about at a time when it could not be stored."""
        if not self._is_stored:
            self.store(self.state)
            self._is_stored = True

    # The job's own moves. Each is on disk before it counts.

    def start(self, draft: Draft, delivery: Delivery) -> None:
        """Begin on a page that is about to be loaded, from what is on disk."""
        if not self._is_stored:
            raise IllegalMove("the last state is not on disk")
        kinds: dict[str, Callable[[Draft], SendState]]
        kinds = {"not_sent": Composing, "attempted": Pressed, "accepted": Accepted}
        self.state = kinds[delivery.state](draft)

    def reach(self, step: SendStep, **changes: Any) -> None:
        """Go on to a step, with changes to the draft. Nothing happens if the user has sent it."""
        if isinstance(self.state, Composing | Stuck):
            self.state = Composing(structs.replace(self.draft, **changes), step)

    def get_stuck(self) -> None:
        if isinstance(self.state, Composing):
            self.state = Stuck(self.draft, self.state.step)

    def press(self) -> None:
        self._move(Composing, Pressed(self.draft))

    def press_did_nothing(self) -> None:
        self._move(Pressed, Composing(self.draft, "send"))

    def refusal_stored_nothing(self) -> None:
        self._move(Refused, Composing(self.draft, "send"))

    # What the page and the site do.

    def leave(self, request: SendRequest) -> None:
        if not isinstance(self.state, Accepted):
            self._observe(Left(self.draft, request))

    def withhold(self, request: SendRequest, fault: Fault) -> None:
        """Only for a request that has been aborted, when no other has left."""
        if isinstance(self.state, Left) and self.state.request is request:
            self._observe(Withheld(self.draft, request, fault))

    def refuse(self, reply: SiteReply, *, is_in_stream: bool = False) -> None:
        if isinstance(self.state, Left | Refused):
            self._observe(Refused(self.draft, self.state.request, reply, is_in_stream))

    def accept(self, **facts: Any) -> None:
        """Note that the site has the question, with any further fields of `Accepted`."""
        if not self.is_unsent:
            known = self.state
            accepted = known if isinstance(known, Accepted) else Accepted(self.draft, self.request)
            self._observe(structs.replace(accepted, **{k: v for k, v in facts.items() if v}))

    def _move(self, source: type, target: SendState) -> None:
        if not isinstance(self.state, source):
            raise IllegalMove(f"from {type(self.state).__name__} to {type(target).__name__}")
        self.store(target)
        self.state, self._is_stored = target, True

    def _observe(self, state: SendState) -> None:
        self.state, self._is_stored = state, False
        with suppress(OSError, OracleError):  # The job calls `save` before it goes on.
            self.save()
        self._on_change()


def delivery_in(state: SendState, before: Delivery) -> Delivery:
    """The delivery that a state amounts to. What the site's record has proven stays."""
    if isinstance(state, Unsent):
        if before.state == "accepted":
            return before
        return structs.replace(
            before, state="not_sent", message_id=None, sent_model=None, sent_effort=None
        )
    request = None if isinstance(state, Pressed) else state.request
    accepted = state if isinstance(state, Accepted) else Accepted(state.draft)
    was_accepted = before.state == "accepted"
    message_id = (request and request.message_id) or accepted.message_id
    return structs.replace(
        before,
        state="accepted" if was_accepted or isinstance(state, Accepted) else "attempted",
        conversation_id=before.conversation_id or accepted.conversation_id,
        message_id=(was_accepted and before.message_id) or message_id or before.message_id,
        parent_id=state.draft.parent_id or before.parent_id,
        project_id=state.draft.project_id or before.project_id,
        picked=state.draft.picked or before.picked,
        sent_model=request.model if request else before.sent_model,
        sent_effort=request.effort if request else before.sent_effort,
    )
