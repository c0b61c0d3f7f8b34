"""The advisor of one live pi session: it runs the library's patterns on pi's agent."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from oracle_tui.advisor.live.agent import Agent, advisor_message
from oracle_tui.advisor.live.coding import PROGRESS, Coding
from oracle_tui.advisor.live.host import HostProcess
from oracle_tui.advisor.live.models import how_to_choose
from oracle_tui.advisor.live.session import AdvisedSession
from oracle_tui.advisor.live.status import CONDITIONS, MODES, Status
from oracle_tui.advisor.live.watchdog import watch
from oracle_tui.advisor.oracle import Oracle
from oracle_tui.advisor.patterns import with_oracle, with_oracle_checkpoints
from oracle_tui.advisor.trail import Event
from oracle_tui.config import AdvisorMode
from oracle_tui.config_files import load_config, save_user_setting
from oracle_tui.errors import OracleError
from oracle_tui.pi.messages import Json
from oracle_tui.pi.models import find_model
from oracle_tui.tasks import cancel_and_wait


class LiveAdvisor:
    def __init__(self, host: HostProcess) -> None:
        self._host, self._pi = host, host.pi
        self._session = AdvisedSession(host.project, host.session.session_id, self._on_event)
        self._run = self._session.run
        self.conversation = self._session.conversation
        self.agent = Agent(host.pi, self._run, busy=host.busy)
        self._mode: AdvisorMode = "off"
        self._switching = asyncio.Lock()
        self._supervision: asyncio.Task[None] | None = None
        self._coding: Coding | None = None
        self._start_fault: OracleError | None = None
        self._footer: str | None = None
        self._holds_turns = self._has_warned = False

    def status(self) -> Status:
        oracle = self._session.oracle
        fault = self._start_fault or (oracle.fault if oracle else None)
        return Status(
            self._mode,
            oracle.model.name if oracle else None,
            self._session.budget,
            str(fault or ""),
            CONDITIONS.get(fault.code, "broken") if fault else "",
            is_coding=self._coding is not None,
        )

    async def resume(self) -> None:
        """Take up the mode that this session was last in, else the configured one."""
        chosen = [event.text for event in self._run.events if event.event == "mode_changed"]
        try:
            wanted = chosen[-1] if chosen else load_config(self._host.project).advisor.mode
        except OracleError:
            return  # Whatever the person asks for next reports the broken config.
        if wanted in MODES and wanted != "off":
            self._mode = wanted
            await self.refresh()
            if self._start_fault:
                self._pi.notify(f"The advisor is broken. {self._start_fault}", "warning")

    async def refresh(self) -> Status:
        """The status, under the settings as they are now."""
        async with self._switching:
            try:
                oracle = await self._load_oracle()
                if not self._supervision:
                    self._supervise(oracle)
            except OracleError as error:
                self._start_fault = error
        self._update_pi()
        return self.status()

    async def set_mode(self, mode: AdvisorMode) -> None:
        async with self._switching:
            oracle = None if mode == "off" else await self._load_oracle()
            if self._supervision:
                await cancel_and_wait(self._supervision)
            self._mode, self._supervision = mode, None
            if oracle:
                self._supervise(oracle)
            else:
                self.agent.on_interrupt()
                self._run.end_task()
            self._run.emit("mode_changed", text=mode)

    async def set_model(self, name: str) -> None:
        model = await find_model(self._pi, name, how_to_choose())
        save_user_setting("advisor", "model", model.name)

    async def consult(self, question: str) -> str:
        """The agent asks, and gets the answer as its tool's result."""
        oracle = await self._load_oracle()
        answer = await oracle.consult(self._run, question, "the agent's question")
        self._run.notes.use(answer)
        return answer.text

    async def consult_aside(self, question: str) -> None:
        """The person asks. The agent hears nothing unless the answer is then sent."""
        oracle = await self._load_oracle()
        await oracle.consult(self._run, question, "your question")

    async def send(self, call: str, text: str) -> None:
        note = self._run.notes.choose(call, text)
        if note not in self.agent.outbox:
            await self.agent.tell(note)
        self._update_pi()

    def dismiss(self, call: str, text: str) -> None:
        self._run.notes.skip(self._run.notes.choose(call, text), "dismissed")

    async def code(self, task: str) -> None:
        """Start the coder pattern. A pi that would exit meanwhile is kept waiting."""
        oracle = await self._load_oracle()
        if self._coding:
            raise OracleError(
                "advisor_busy",
                "An /oracle-code task is under way.",
                "Let it finish, or end it with Esc or `/oracle-advisor off`.",
            )
        self._coding = Coding(oracle, self._run, self.agent, self._host.project, task)
        coding = self._host.spawn(self._coding.run())
        coding.add_done_callback(self._on_coding_done)
        self.agent.on_interrupt = coding.cancel
        if self._host.session.mode == "tui":
            # While the strong model plans or reviews, the agent is idle and pi ignores Esc.
            escape = self._host.spawn(self._pi.wait_for_escape("Esc ends /oracle-code."))
            escape.add_done_callback(lambda _: coding.cancel())
            coding.add_done_callback(lambda _: escape.cancel())
        elif not self._host.session.is_attended:
            await asyncio.wait([coding])

    async def change_branch(self) -> None:
        self._run.end_task()
        self.agent.on_interrupt()
        self.conversation.is_followed = False
        if self._supervision:
            await self._load_oracle()

    async def _load_oracle(self) -> Oracle:
        oracle = await self._session.load_oracle(self._pi)
        self._start_fault = None
        if not self.conversation.is_followed:
            await self.conversation.follow(self._pi)
            if not self.agent.is_busy:
                self._run.abandon_steps()
        return oracle

    def _supervise(self, oracle: Oracle) -> None:
        settings, run = load_config(self._host.project).advisor, self._run
        session = asyncio.Event().wait  # The work is the whole session: it ends with the mode.
        pattern: Coroutine[Any, Any, Any]
        match self._mode:
            case "periodic":
                pattern = with_oracle(oracle, run, session, interval=settings.interval_seconds)
            case "checkpoints":
                pattern = with_oracle_checkpoints(oracle, run, session, every=settings.every_turns)
            case "watchdog":
                pattern = watch(oracle, run, self.agent, self._host, settings)
            case "off":
                return
        self._supervision = self._host.spawn(pattern)

    async def _between_turns(self, turn: Json) -> Json | None:
        """pi waits for this, and adds the returned entries to its next request."""
        if turn["outcome"] != "completed" or not turn["toolResults"]:
            return None
        if self._coding:
            await self._coding.hold_turn()
        if notes := await self._run.next_step() + self.agent.take_outbox():
            return {"entries": [{"type": "custom_message", **advisor_message(notes)}]}
        return None

    def _on_coding_done(self, coding: asyncio.Task[str]) -> None:
        self._coding = None
        if coding.cancelled():
            self._pi.notify("/oracle-code ended early, without a review.")
        elif not coding.exception():
            self._pi.notify(coding.result())
        self._update_pi()

    def _on_event(self, event: Event) -> None:
        if event.event == "oracle_consultation" and event.reason in PROGRESS:
            self._pi.notify(f"{event.model} is {PROGRESS[event.reason]}…")
        is_failure = event.event in ("oracle_error", "cap_reached")
        if is_failure and self._supervision and not self._has_warned:
            fault = self.status().fault
            self._pi.notify(f"The agent goes on without the advisor. {fault}", "warning")
        # Warn once, and again only after a check has succeeded in between.
        self._has_warned = is_failure or (self._has_warned and not event.verdict)
        self._update_pi()

    def _update_pi(self) -> None:
        if (footer := self.status().footer()) != self._footer:
            self._footer = footer
            self._pi.set_status("oracle-advisor", footer)
        is_needed = bool(footer or self.agent.outbox)
        if is_needed != self._holds_turns:
            self._holds_turns = is_needed
            self._host.hook("turn_end", self._between_turns if is_needed else None)
