"""The audit events. Those about one model call share its `call` id."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

EventName = Literal[
    "oracle_consultation",
    "oracle_response",
    "oracle_error",
    "oracle_cancelled",
    "oracle_advice",
    "incorporating_advice",
    "advice_skipped",
    "oracle_intervention",
    "cap_reached",
    "time_limit",
    "checkpoint",
    "mode_changed",
]


class Event(Struct, frozen=True, rename="camel", omit_defaults=True):
    at: datetime
    event: EventName
    call: str = ""
    text: str = ""
    """The question, reply, note, error, checkpoint or mode."""
    reason: str = ""
    """Why a call was made or a note skipped, or what an intervention did."""
    model: str = ""
    evidence: str = ""
    """All that the model was shown besides the question."""
    verdict: str = ""
    cost_usd: float = 0
    session: str = ""
