"""What the main agent is in the middle of, which its conversation does not show yet."""

import time
from typing import Literal

from oracle_tui.pi.messages import Json, text_content, text_of, tool_calls, tool_result
from oracle_tui.pi.primitives import Snapshot

DESCRIPTIONS = {
    "busy": "Right now it is writing its next reply.",
    "idle": "It is idle.",
    "saved": "This is a saved session, so it is not running.",
}


class MainAgent:
    """Kept up to date from pi's events. A saved session has none."""

    EVENTS = (
        *("agent_start", "agent_settled", "turn_start"),
        *("tool_execution_start", "tool_execution_end"),
    )

    def __init__(self, state: Literal["busy", "idle", "saved"]) -> None:
        self._state = state
        self._started: dict[str, float] = {}
        self._ended: dict[str, Json] = {}

    def on_event(self, event: Json) -> None:
        match event["type"]:
            case "tool_execution_start":
                self._started[event["toolCallId"]] = time.monotonic()
            case "tool_execution_end":
                self._ended[event["toolCallId"]] = event
            case boundary:
                self._state = "idle" if boundary == "agent_settled" else "busy"
                self._started.clear()
                self._ended.clear()

    def describe(self) -> str:
        if self._started.keys() - self._ended.keys():
            return "Right now it is waiting for a tool call, marked above as still running."
        return DESCRIPTIONS[self._state]

    def missing_results(self, snapshot: Snapshot) -> list[Json]:
        """Results for its open calls, which pi would otherwise present as having failed."""
        if not snapshot.tail or any(later["role"] != "toolResult" for later in snapshot.tail[1:]):
            return []
        answered = {result["toolCallId"] for result in snapshot.tail[1:]}
        calls = tool_calls(snapshot.tail[0])
        return [
            self._result(call, snapshot.running.get(call["id"]))
            for call in calls
            if call["id"] not in answered
        ]

    def _result(self, call: Json, so_far: Json | None) -> Json:
        if end := self._ended.get(call["id"]):
            # pi records a batch of results only when the last one is in.
            texts = [block for block in end["result"]["content"] if block["type"] == "text"]
            return tool_result(call, texts or text_content("[Finished.]"), is_error=end["isError"])
        if call["id"] in self._started:
            seconds = time.monotonic() - self._started[call["id"]]
            output = text_of(so_far) if so_far else ""
            news = "Its output so far follows." if output else "There is no output yet."
            note = f"[This call is still running, after {seconds:.0f} s. {news}]\n{output}".strip()
        elif self._state == "busy":
            note = "[This call is waiting for its turn. There is no result yet.]"
        else:
            note = "[The session was saved before this call had a result.]"
        return tool_result(call, text_content(note))
