"""Turns pi's messages into a run's goal and trace."""

import json
from collections import deque

from oracle_tui.advisor.excerpts import KEPT_CHARACTERS, clip, excerpt
from oracle_tui.advisor.run import Run
from oracle_tui.advisor.steps import Edit, Step
from oracle_tui.pi.messages import Json, text_of
from oracle_tui.pi.primitives import Pi

RECENT_ENTRIES = 200
RECENT_REQUESTS = 3


class ConversationTrace:
    def __init__(self, run: Run) -> None:
        self.is_followed = False
        """Until the advisor is first used, nothing is kept."""
        self._run = run
        self._requests: deque[str] = deque(maxlen=RECENT_REQUESTS)
        self._background = ""
        self._running: dict[str, Step] = {}

    def goal(self, work: str) -> str:
        """Each part has a share of its own, so that no long one crowds out the rest."""
        *earlier, latest = self._requests or [""]
        parts = [
            ("Earlier in the session", excerpt(self._background, 1000)),
            *(("The user asked before", excerpt(request, 500)) for request in earlier),
            ("The current work", excerpt(work, 2800)),
            ("The user's latest request", excerpt(latest, 2800)),
        ]
        return "\n\n".join(f"{title}:\n{text}" for title, text in parts if text)

    async def follow(self, pi: Pi) -> None:
        """Start afresh from the session's current branch."""
        entries = await _recent_entries(pi)
        self._run.abandon_steps()
        for kept in (self._run.trace, self._requests, self._running):
            kept.clear()
        self.is_followed, self._background = True, ""
        for entry in entries:
            if entry["type"] == "message":
                self.add(entry["message"])
            elif entry["type"] == "compaction":
                self._background = entry["summary"]

    def add(self, message: Json) -> None:
        if not self.is_followed:
            return
        match message["role"]:
            case "user":
                self._add_request(clip(text_of(message), KEPT_CHARACTERS))
            case "assistant" if message["stopReason"] not in ("aborted", "error"):
                if said := text_of(message).strip():
                    self._run.trace.append(Step("(the agent said)", clip(said, KEPT_CHARACTERS)))
                for block in message["content"]:
                    if block["type"] == "toolCall":
                        action, edit = _describe_call(block["name"], block["arguments"])
                        self._running[block["id"]] = self._run.start(action, edit=edit)
            case "toolResult":
                self.finish_call(message["toolCallId"], message, failed=message["isError"])

    def finish_call(self, call_id: str, result: Json, *, failed: bool) -> None:
        step = self._running.pop(call_id, None)
        if step and step.output is None:
            # pi reports the watchdog's own abort as the tool's error.
            self._run.finish(step, text_of(result), failed=failed and not self._run.stopped_by)

    def _add_request(self, text: str) -> None:
        if len(self._requests) == RECENT_REQUESTS:
            self._background = self._background or self._requests[0]
        self._requests.append(text)
        self._run.end_task()
        self._run.record("(the user made a request)")


async def _recent_entries(pi: Pi) -> list[Json]:
    """The end of the session's branch, at least as far back as the latest request."""
    wanted = RECENT_ENTRIES
    while True:
        entries = await pi.branch(wanted)
        has_request = any(entry.get("message", {}).get("role") == "user" for entry in entries)
        if has_request or len(entries) != wanted:
            return entries
        wanted *= 4


def _describe_call(tool: str, arguments: Json) -> tuple[str, Edit | None]:
    """The model wrote `arguments`, so they can have any shape."""
    match tool, arguments:
        case "bash", {"command": str(command)}:
            return f"bash {command}", None
        case "write", {"path": str(path), "content": str(content)}:
            return f"write {path}\n{content}", Edit(path, None, content)
        case "edit", {"path": str(path)}:
            listed = arguments.get("edits")
            edits = listed if isinstance(listed, list) else [arguments]
            before, after = (
                "\n".join(str(edit.get(side, "")) for edit in edits if isinstance(edit, dict))
                for side in ("oldText", "newText")
            )
            return f"edit {path}\nfrom:\n{before}\nto:\n{after}", Edit(path, before, after)
    values = (f"{name}: {_plain(value)}" for name, value in arguments.items())
    return f"{tool} {', '.join(values)}", None


def _plain(value: object) -> str:
    # JSON's escapes would hide a key from the scanner.
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
