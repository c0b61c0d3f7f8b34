"""The audit events as a person reads them: one entry for each call, with what became of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from oracle_tui.advisor.trail import Event

INTERVENTIONS = {"restart": "restarted", "stop": "stopped", "continue": "overruled"}
MILESTONES = {"mode_changed": "Mode: ", "checkpoint": "Checkpoint: "}


@dataclass
class TimelineEntry:
    at: datetime
    session: str
    call: str
    """Empty for a milestone, such as a change of mode."""
    reason: str
    status: str = ""
    """`asking`, `answered`, `broken`, `cancelled`, the verdict, or a milestone's event."""
    outcome: str = ""
    question: str = ""
    evidence: str = ""
    model: str = ""
    reply: str = ""
    note: str = ""
    """What the agent was given, or would be."""
    problem: str = ""
    cost_usd: float = 0

    @property
    def summary(self) -> str:
        if self.status in ("OK", "cancelled"):
            return self.reason
        return self.problem or self.note or self.question


def timeline(events: Iterable[Event]) -> list[TimelineEntry]:
    entries: list[TimelineEntry] = []
    calls: dict[str, TimelineEntry] = {}
    for event in events:
        if not (entry := calls.get(event.call)):
            entry = TimelineEntry(event.at, event.session, event.call, event.reason)
            entries.append(entry)
            if event.call:
                calls[event.call] = entry
        _apply(entry, event)
    return entries


def _apply(entry: TimelineEntry, event: Event) -> None:
    entry.cost_usd += event.cost_usd
    match event.event:
        case "oracle_consultation":
            entry.status, entry.model = "asking", event.model
            entry.question, entry.evidence = event.text, event.evidence
        case "oracle_response":
            entry.status, entry.reply = event.verdict or "answered", event.text
            entry.note = "" if event.verdict else event.text
        case "oracle_error":
            entry.status, entry.problem, entry.note = "broken", event.text, ""
        case "oracle_cancelled":
            entry.status = "cancelled"
            entry.outcome = event.reason.partition(" ")[0]
        case "oracle_advice":
            entry.note, entry.outcome = event.text, "waiting"
        case "oracle_intervention":
            entry.outcome = INTERVENTIONS.get(event.reason, event.reason)
        case "incorporating_advice":
            entry.note = event.text
            if entry.outcome != "restarted":
                entry.outcome = "used"
        case "advice_skipped":
            if (entry.outcome, event.reason) != ("stopped", "outdated"):
                entry.outcome = event.reason
        case _:
            entry.status = event.event
            entry.question = MILESTONES.get(event.event, "") + event.text
