"""What the work and its oracle share: state, trace, notes and audit events."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from typing import Any

from oracle_tui.advisor.excerpts import KEPT_CHARACTERS, clip
from oracle_tui.advisor.loop_detector import LoopDetector
from oracle_tui.advisor.notes import Advice, Notes
from oracle_tui.advisor.steps import Edit, Step
from oracle_tui.advisor.trail import Event, EventName
from oracle_tui.tasks import Changes
from oracle_tui.text import duration, now

TRACE_LENGTH = 60
STUCK_SECONDS = (60, 600)


class Run:
    """The work records its steps here, and calls `next_step` between them.

    Args:
        state: The goal and where the work stands; a function if that changes.
        on_event: Called with each audit event, besides its being added to `events`.
        history: Earlier events, so that notes that were used or dismissed do not return.
    """

    def __init__(
        self,
        state: str | Callable[[], str] = "",
        on_event: Callable[[Event], None] | None = None,
        history: Iterable[Event] = (),
    ) -> None:
        self.state = state if callable(state) else lambda: state
        self.events = list(history)
        self.trace: deque[Step] = deque(maxlen=TRACE_LENGTH)
        self.notes = Notes(self.emit, self.events)
        self.task_number = 0
        self.has_new_activity = False
        """Whether anything has happened that the oracle has not been shown."""
        self.warning_sign: str | None = None
        """Why the next check should not wait."""
        self.stopped_by: Advice | None = None
        """The watchdog's STOP, while the work is being cancelled for it."""
        self.before_step: Callable[[], Awaitable[None]] | None = None
        self._on_event = on_event
        self._loops = LoopDetector()
        self._changes = Changes()
        self._stuck_timers: dict[Step, list[asyncio.TimerHandle]] = {}

    def record(
        self, action: str, output: str = "", *, failed: bool = False, edit: Edit | None = None
    ) -> None:
        """Add a step that has ended."""
        self.finish(self.start(action, edit=edit), output, failed=failed)

    def start(self, action: str, *, edit: Edit | None = None) -> Step:
        """Add a step that is under way. Until it is finished, it can be noticed as stuck."""
        step = Step(clip(action, KEPT_CHARACTERS), edit=edit)
        self.trace.append(step)
        loop = asyncio.get_running_loop()
        self._stuck_timers[step] = [
            loop.call_later(seconds, self._announce, f"a step running for {duration(seconds)}")
            for seconds in STUCK_SECONDS
        ]
        self._announce()
        return step

    def finish(self, step: Step, output: str = "", *, failed: bool = False) -> None:
        for timer in self._stuck_timers.pop(step, ()):
            timer.cancel()
        step.output, step.failed = clip(output, KEPT_CHARACTERS), failed
        self._announce(self._loops.observe(step))

    async def next_step(self) -> list[str]:
        """The safe point between steps. Returns the advice to follow from here on."""
        if self.before_step:
            await self.before_step()
        return [note.text for note in self.notes.take()]

    def end_task(self) -> None:
        """The task is over or has changed: advice about it, given or under way, is outdated."""
        self.task_number += 1
        self._loops = LoopDetector()
        for note in self.notes.in_state("held", "waiting"):
            self.notes.skip(note, "outdated")
        self.mark_seen()

    def abandon_steps(self) -> None:
        """Close the steps that will never finish. That does not count as new activity."""
        for step in list(self._stuck_timers):
            self.finish(step, "[interrupted]")
        self.mark_seen()

    def mark_seen(self) -> None:
        self.has_new_activity, self.warning_sign = False, None

    async def check_due(self, interval: float) -> None:
        """Return `interval` after new activity began, or at once on a warning sign."""
        while True:
            await self._changes.until(lambda: self.has_new_activity)
            with suppress(TimeoutError):
                async with asyncio.timeout(interval):
                    await self._changes.until(lambda: self.warning_sign)
            if self.has_new_activity:
                return

    def emit(self, name: EventName, **fields: Any) -> None:
        event = Event(now(), name, **fields)
        self.events.append(event)
        if name == "incorporating_advice":
            # Otherwise the oracle would blame the work for steps that came before its note.
            self.trace.append(Step("(the agent was given your latest note here)", ""))
        if self._on_event:
            self._on_event(event)

    def _announce(self, sign: str | None = None) -> None:
        self.has_new_activity = True
        self.warning_sign = sign or self.warning_sign
        self._changes.announce()
