"""The side agent's tool calls: which run unasked, which wait for a key, and which never run."""

import json
from collections.abc import Awaitable, Callable
from pathlib import Path

from oracle_tui.pi.messages import Json, tool_failure
from oracle_tui.pi.primitives import SEARCH_TOOLS, Pi
from oracle_tui.text import spelled_out

READERS = ("read", *SEARCH_TOOLS)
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
        return tool_failure(f"{name} is not available: the side agent is read-only.")
    return await run_read_only_bash(pi, cwd, arguments, approve)


async def run_read_only_bash(pi: Pi, cwd: Path, arguments: Json, approve: Approve) -> Json:
    """Run a command that only reads, or one that a person approves."""
    from oracle_tui.guard.judge import judge_command
    from oracle_tui.guard.read_only import why_not_read_only

    command = arguments.get("command")
    if not isinstance(command, str):
        return tool_failure("bash needs `command`, as a string.")
    if (verdict := judge_command(command, cwd)).block:
        return tool_failure(f"Blocked by the command guard. {verdict.reason}")
    doubt = why_not_read_only(command)
    if not doubt:
        reading = {"command": command, "timeout": READ_ONLY_TIMEOUT_SECONDS}
        return await pi.run_tool("bash", reading, command_prefix=NO_LOCKS)
    approved = await approve(spelled_out(command), doubt)
    if approved:
        return await pi.run_tool("bash", arguments)
    cause = "there is nobody to approve it" if approved is None else "the user declined it"
    return tool_failure(f"Not run: {cause}. This agent is read-only, and {doubt}.")


def describe_arguments(call: Json) -> str:
    arguments = call["arguments"]
    main = [str(arguments[key]) for key in ("command", "pattern", "path") if key in arguments]
    return " ".join(main) or json.dumps(arguments, ensure_ascii=False)
