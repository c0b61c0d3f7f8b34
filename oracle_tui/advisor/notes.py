"""The oracle's notes, from their arrival until they are used or set aside."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from oracle_tui.advisor.trail import Event

Skip = Literal["outdated", "repeated", "dismissed"]
State = Literal["held", "waiting", "chosen", "used"] | Skip

REPEAT_SIMILARITY = 0.9
COMPARED_WORDS = 300


@dataclass(eq=False)
class Advice:
    call: str
    text: str
    is_stop: bool = False
    state: State = "held"
    """`held`: not yet decided on. `waiting`: for the next step. `chosen`: sent by the user."""


class Notes:
    def __init__(self, emit: Callable[..., None], history: Iterable[Event] = ()) -> None:
        self._emit = emit
        self._notes: dict[str, Advice] = {}
        for event in history:
            if event.event == "incorporating_advice":
                self._notes[event.call] = Advice(event.call, event.text, state="used")
            elif event.event == "advice_skipped" and event.reason == "dismissed":
                self._notes[event.call] = Advice(event.call, event.text, state="dismissed")

    def in_state(self, *states: State) -> list[Advice]:
        return [note for note in self._notes.values() if note.state in states]

    def admit(self, note: Advice, *, is_outdated: bool) -> bool:
        """Log a new note, and tell whether it is worth acting on."""
        verdict = "STOP" if note.is_stop else "ADVICE"
        self._emit("oracle_advice", call=note.call, text=note.text, verdict=verdict)
        if is_outdated:
            self.skip(note, "outdated")
        elif _is_among(note, self.in_state("dismissed")):
            self.skip(note, "dismissed")
        # Work that ignored a warning still has to be stopped; the restart limit bounds that.
        elif not note.is_stop and _is_among(note, self.in_state("waiting", "used")):
            self.skip(note, "repeated")
        self._notes[note.call] = note
        return note.state == "held"

    def choose(self, call: str, text: str) -> Advice:
        """Take the note of `call` out of the queue, with the user's own `text`."""
        note = self._notes.setdefault(call, Advice(call, text))
        note.text, note.state = text, "chosen"
        return note

    def queue(self, note: Advice) -> None:
        self._set(note, "waiting")

    def take(self) -> list[Advice]:
        waiting = self.in_state("waiting")
        for note in waiting:
            self.use(note)
        return waiting

    def use(self, note: Advice) -> None:
        self._set(note, "used")
        self._emit("incorporating_advice", call=note.call, text=note.text)

    def skip(self, note: Advice, reason: Skip) -> None:
        self._set(note, reason)
        self._emit("advice_skipped", call=note.call, text=note.text, reason=reason)

    def _set(self, note: Advice, state: State) -> None:
        note.state = state
        self._notes[note.call] = note


def _is_among(note: Advice, others: list[Advice]) -> bool:
    words = _words(note.text)
    return any(
        SequenceMatcher(a=_words(other.text), b=words, autojunk=False).ratio() >= REPEAT_SIMILARITY
        for other in others
    )


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())[:COMPARED_WORDS]
