"""The side agent's tool calls: which run unasked, which wait for a key, and which never run."""

import json
from collections.abc import Awaitable, Callable
from pathlib import Path

from oracle_tui.pi.messages import Json, text_content
from oracle_tui.pi.primitives import Pi
from oracle_tui.text import spelled_out

READERS = ("read", "grep", "find", "ls")
USABLE = (*READERS, "bash")
READ_ONLY_TIMEOUT_SECONDS = 60
# `git status` would otherwise take the index's lock from under the main agent.
NO_LOCKS = "export GIT_OPTIONAL_LOCKS=0; "

Approve = Callable[[str, str], Awaitable[bool | None]]
"""Takes a command and why it is doubtful. None means that there is nobody to ask."""


async def run_call(pi: Pi, cwd: Path, call: Json, approve: Approve) -> Json:
    """The call's `content` and `isError`."""
    name, arguments = call["name"], call["arguments"]
    if name in READERS:
        return await pi.run_tool(name, arguments)
    if name != "bash":
        return refusal(f"{name} is not available: the side agent is read-only.")
    return await _run_bash(pi, cwd, arguments, approve)


async def _run_bash(pi: Pi, cwd: Path, arguments: Json, approve: Approve) -> Json:
    from oracle_tui.guard.judge import judge_command
    from oracle_tui.guard.read_only import why_not_read_only

    command = arguments.get("command")
    if not isinstance(command, str):
        return refusal("bash needs `command`, as a string.")
    if (verdict := judge_command(command, cwd)).block:
        return refusal(f"Blocked by the command guard. {verdict.reason}")
    doubt = why_not_read_only(command)
    if not doubt:
        reading = {"command": NO_LOCKS + command, "timeout": READ_ONLY_TIMEOUT_SECONDS}
        return await pi.run_tool("bash", reading)
    approved = await approve(spelled_out(command), doubt)
    if approved:
        return await pi.run_tool("bash", arguments)
    cause = "there is nobody to approve it" if approved is None else "the user declined it"
    return refusal(f"Not run: {cause}. The side agent is read-only, and {doubt}.")


def refusal(text: str) -> Json:
    return {"content": text_content(text), "isError": True}


def describe_arguments(call: Json) -> str:
    arguments = call["arguments"]
    main = [str(arguments[key]) for key in ("command", "pattern", "path") if key in arguments]
    return " ".join(main) or json.dumps(arguments, ensure_ascii=False)
