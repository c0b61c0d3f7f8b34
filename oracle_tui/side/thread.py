"""One side conversation: a frozen copy of the main agent's context, and what was asked of it."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from oracle_tui.locations import prompt_text
from oracle_tui.pi.messages import (
    Json,
    text_of,
    tool_calls,
    tool_failure,
    tool_result,
    user_message,
)
from oracle_tui.pi.primitives import ModelReply, Pi, Snapshot
from oracle_tui.rpc import Disconnected
from oracle_tui.side import toolbox
from oracle_tui.side.failures import explain_provider_error
from oracle_tui.side.main_agent import MainAgent
from oracle_tui.side.transcript import Transcript, TranscriptEvent
from oracle_tui.text import now

MOST_TOOL_ROUNDS = 12
RETRY_SECONDS = (1, 3, 8)
LONGEST_SHOWN_RESULT = 4000


class Thread:
    def __init__(self, pi: Pi, cwd: Path, snapshot: Snapshot, main: MainAgent) -> None:
        self.snapshot = snapshot
        self.transcript = Transcript(
            snapshot.id, now(), snapshot.model or "no model", snapshot.thinking_level
        )
        self.listener: Callable[[TranscriptEvent], None] | None = None
        self._pi, self._cwd = pi, cwd
        self._activity = main.describe()
        self._messages = main.missing_results(snapshot)

    def add_question(self, question: str) -> None:
        """The instructions follow the question, so all before it is the main agent's request."""
        has_tools = any(name in self.snapshot.tools for name in toolbox.USABLE)
        tools = prompt_text("side/tools") if has_tools else "Call no tools."
        text = prompt_text("side/question", question=question, activity=self._activity, tools=tools)
        self._messages.append(user_message(text))
        self.emit(TranscriptEvent("question", question))

    async def answer(self, approve: toolbox.Approve) -> None:
        """However it ends, the transcript says so, unless pi has quit."""
        try:
            await self._converse(approve)
        except asyncio.CancelledError:
            self.emit(TranscriptEvent("notice", "Stopped."))
            raise
        except Disconnected:
            raise
        except Exception as error:  # noqa: BLE001 (whatever it is, the person is told)
            self.emit(TranscriptEvent.from_error(error))

    def emit(self, event: TranscriptEvent) -> None:
        self.transcript.apply(event)
        if self.listener:
            self.listener(event)

    async def _converse(self, approve: toolbox.Approve) -> None:
        # The round after the last has its calls refused, and one more reply can then answer.
        for rounds in range(MOST_TOOL_ROUNDS + 2):
            reply = await self._reply_with_retries()
            if reply.error:
                self.emit(TranscriptEvent("error", *explain_provider_error(reply)))
                return
            is_cut_off = reply.message["stopReason"] == "length"
            calls = tool_calls(reply.message)
            may_run = rounds < MOST_TOOL_ROUNDS and not is_cut_off
            results = [await self._run(call, approve, may_run) for call in calls]
            self._messages += [reply.message, *results]
            if is_cut_off:
                self.emit(
                    TranscriptEvent("notice", "The answer was cut off at the model's output limit.")
                )
                return
            if not calls:
                if not reply.text:
                    self.emit(
                        TranscriptEvent("error", "The model's reply was empty.", "Try again.")
                    )
                return
        cause = f"There was no answer after {MOST_TOOL_ROUNDS} rounds of tool calls."
        self.emit(TranscriptEvent("error", cause, "Ask a follow-up to let it go on."))

    async def _reply_with_retries(self) -> ModelReply:
        for seconds in RETRY_SECONDS:
            reply = await self._reply()
            if not (reply.error and reply.retryable):
                return reply
            cause, _ = explain_provider_error(reply)
            self.emit(TranscriptEvent("retry", f"{cause} Trying again in {seconds} s."))
            await asyncio.sleep(seconds)
        return await self._reply()

    async def _reply(self) -> ModelReply:
        reply = await self._pi.continue_from(self.snapshot, self._messages, self._on_delta)
        self.emit(
            TranscriptEvent("usage", usage=self.transcript.usage.plus(reply.message["usage"]))
        )
        return reply

    def _on_delta(self, kind: str, text: str) -> None:
        if text and kind != "toolcall":
            self.emit(TranscriptEvent("thinking" if kind == "thinking" else "text", text))

    async def _run(self, call: Json, approve: toolbox.Approve, may_run: bool) -> Json:
        self.emit(TranscriptEvent("tool", call["name"], toolbox.describe_arguments(call)))
        if may_run:
            result = await toolbox.run_call(self._pi, self._cwd, call, approve)
        else:
            result = tool_failure("Not run: no tool calls are left. Answer with what you have.")
        shown = text_of(result)[:LONGEST_SHOWN_RESULT]
        self.emit(TranscriptEvent("failure" if result["isError"] else "result", shown))
        return tool_result(call, result["content"], is_error=result["isError"])
