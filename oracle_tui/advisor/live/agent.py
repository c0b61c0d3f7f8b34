"""pi's agent as work that the patterns can await, cancel, restart and hand notes to."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Literal

from oracle_tui.advisor.notes import Advice
from oracle_tui.advisor.patterns import Work
from oracle_tui.advisor.run import Run
from oracle_tui.errors import OracleError
from oracle_tui.locations import prompt_text
from oracle_tui.pi.messages import Card, Json, custom_message
from oracle_tui.pi.primitives import Pi
from oracle_tui.tasks import Changes

START_TIMEOUT = 180  # pi may compact the conversation first.


class Agent:
    def __init__(self, pi: Pi, run: Run, *, busy: bool) -> None:
        self.outbox: list[Advice] = []
        """Notes that someone asked for. Unlike a check's, they are worth another turn."""
        self.on_interrupt: Callable[[], object] = lambda: None
        self._pi, self._run = pi, run
        # `halted` lies between the watchdog's abort and its restart: the task has not ended.
        self._phase: Literal["idle", "starting", "working", "halting", "halted"] = "idle"
        self._has_failed = False
        self._times_settled = 0
        self._changes = Changes()
        if busy:
            self.started()

    @property
    def is_busy(self) -> bool:
        return self._phase != "idle"

    def started(self) -> None:
        if self._phase != "halting":
            self._phase = "working"
        self._changes.announce()

    def on_message(self, message: Json) -> None:
        if message["role"] == "assistant":
            self._has_failed = message["stopReason"] == "error"

    def settled(self, *, aborted: bool) -> None:
        self._times_settled += 1
        if self._phase == "halting":
            self._phase = "halted"
            self._changes.announce()
        else:
            self._end_task(is_interrupted=aborted or self._has_failed)

    async def wait_until_idle(self) -> None:
        """Wait until the task has ended, through any restarts."""
        await self._changes.until(lambda: not self.is_busy and not self.outbox)

    async def prompt(self, text: str) -> None:
        await self._start(self._pi.send_user_message(text))

    async def tell(self, note: Advice) -> None:
        """Give the agent a note at its next step, or wake it with that."""
        self.outbox.append(note)
        await self.flush()

    async def flush(self) -> None:
        """Wake an idle agent with the outbox. pi's own queue is not used: Esc empties it."""
        if not self.is_busy and (notes := self.take_outbox()):
            await self._start(self._pi.send_message(advisor_message(notes), trigger_turn=True))

    def take_outbox(self) -> list[str]:
        notes, self.outbox = [note for note in self.outbox if note.state != "dismissed"], []
        for note in notes:
            if note.state != "used":
                self._run.notes.use(note)
        self._changes.announce()
        return [note.text for note in notes]

    async def race_next_task(self, race: Callable[[Work[None]], Awaitable[None]]) -> None:
        await self._changes.until(lambda: self._phase == "working")
        try:
            await race(self._work)
        finally:
            if self._phase == "halted":
                self._end_task(is_interrupted=True)
            elif self._phase == "halting":
                self._phase = "working"

    async def _work(self) -> None:
        times_settled = self._times_settled

        def has_settled() -> bool:
            return self._times_settled > times_settled or self._phase == "idle"

        try:
            if self._phase == "halted":
                warning = advisor_message(await self._run.next_step(), "restart")
                await self._start(self._pi.send_message(warning, trigger_turn=True))
            await self._changes.until(has_settled)
        except asyncio.CancelledError:
            if not self._run.stopped_by:
                raise
            if has_settled():
                return
            self._phase = "halting"
            is_ours = await self._pi.abort()
            # pi ignores a restart that comes before it has settled.
            await self._changes.until(has_settled)
            # If the user got there first, the work simply ends, and so is never restarted.
            if is_ours:
                raise

    async def _start(self, sending: Awaitable[object]) -> None:
        self._phase = "starting"
        try:
            async with asyncio.timeout(START_TIMEOUT):
                await sending
                await self._changes.until(lambda: self._phase != "starting")
        except TimeoutError:
            raise OracleError(
                "agent_not_started", "pi did not start the agent.", "Check its model and sign-in."
            ) from None
        finally:
            if self._phase == "starting":
                self._end_task(is_interrupted=False)

    def _end_task(self, *, is_interrupted: bool) -> None:
        self._phase = "idle"
        self._run.abandon_steps()
        self._run.end_task()
        if is_interrupted:
            for note in self.outbox:
                if note.state == "chosen":
                    self._run.notes.skip(note, "outdated")
            self.outbox.clear()
            self.on_interrupt()
        self._changes.announce()


def advisor_message(notes: list[str], wording: str = "note") -> Json:
    advice = "\n\n".join(notes)
    text = prompt_text(f"advisor/{wording}", text=advice)
    title = "The advisor interrupted the agent" if wording == "restart" else "Note from the advisor"
    return custom_message("oracle-advisor", text, card=Card(title=title, markdown=advice))
