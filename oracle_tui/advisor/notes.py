"""The oracle's notes, from their arrival until they are used or set aside."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from oracle_tui.advisor.events import Event

Skip = Literal["outdated", "repeated", "dismissed"]
Fate = Literal["held", "waiting", "chosen", "used"] | Skip

ALIKE = 0.9
COMPARED_WORDS = 300


@dataclass(eq=False)
class Note:
    call: str
    text: str
    is_stop: bool = False
    fate: Fate = "held"
    """A held note awaits a decision; a waiting one, the next step. A person has a chosen one."""


class Notes:
    def __init__(self, emit: Callable[..., None], history: Iterable[Event] = ()) -> None:
        self._emit = emit
        self._notes: dict[str, Note] = {}
        for event in history:
            if event.event == "incorporating_advice":
                self._notes[event.call] = Note(event.call, event.text, fate="used")
            elif event.event == "advice_skipped" and event.reason == "dismissed":
                self._notes[event.call] = Note(event.call, event.text, fate="dismissed")

    def having(self, *fates: Fate) -> list[Note]:
        return [note for note in self._notes.values() if note.fate in fates]

    def admit(self, note: Note, *, is_outdated: bool) -> bool:
        """Log a new note, and tell whether it is worth acting on."""
        verdict = "STOP" if note.is_stop else "ADVICE"
        self._emit("oracle_advice", call=note.call, text=note.text, verdict=verdict)
        if is_outdated:
            self.skip(note, "outdated")
        elif _is_among(note, self.having("dismissed")):
            self.skip(note, "dismissed")
        # Work that ignored a warning still has to be stopped; the restart limit bounds that.
        elif not note.is_stop and _is_among(note, self.having("waiting", "used")):
            self.skip(note, "repeated")
        self._notes[note.call] = note
        return note.fate == "held"

    def choose(self, call: str, text: str) -> Note:
        """The reply to `call`, in a person's words, taken out of the queue for them to place."""
        note = self._notes.setdefault(call, Note(call, text))
        note.text, note.fate = text, "chosen"
        return note

    def queue(self, note: Note) -> None:
        self._set(note, "waiting")

    def take(self) -> list[Note]:
        waiting = self.having("waiting")
        for note in waiting:
            self.use(note)
        return waiting

    def use(self, note: Note) -> None:
        self._set(note, "used")
        self._emit("incorporating_advice", call=note.call, text=note.text)

    def skip(self, note: Note, reason: Skip) -> None:
        self._set(note, reason)
        self._emit("advice_skipped", call=note.call, text=note.text, reason=reason)

    def _set(self, note: Note, fate: Fate) -> None:
        note.fate = fate
        self._notes[note.call] = note


def _is_among(note: Note, others: list[Note]) -> bool:
    words = _words(note.text)
    return any(
        SequenceMatcher(a=_words(other.text), b=words, autojunk=False).ratio() >= ALIKE
        for other in others
    )


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())[:COMPARED_WORDS]
