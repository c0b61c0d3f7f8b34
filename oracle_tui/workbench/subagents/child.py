"""One subagent's pi process, from its prompt to its report."""

import asyncio
import json
import signal
from collections.abc import Callable, Sequence
from pathlib import Path
from subprocess import PIPE

from oracle_tui.pi.helper import end_helper
from oracle_tui.pi.messages import Json, text_of
from oracle_tui.rpc import LONGEST_LINE, Peer
from oracle_tui.text import one_line, printable
from oracle_tui.workbench.subagents.runs import SubagentRun

STEP_WIDTH = 120
ERROR_WIDTH = 500
TERMINATED = (128 + signal.SIGTERM, -signal.SIGTERM)


async def run_child(
    command: Sequence[str],
    link: asyncio.Future[Peer],
    prompt: str,
    project: Path,
    run: SubagentRun,
    on_change: Callable[[], None],
) -> None:
    """Run pi and record its events in `run`. The process never outlives this call."""
    process = await asyncio.create_subprocess_exec(
        *command,
        cwd=project,
        stdin=PIPE,
        stdout=PIPE,
        stderr=PIPE,
        limit=LONGEST_LINE,
        start_new_session=True,
    )
    assert process.stdin and process.stdout and process.stderr
    errors = asyncio.create_task(process.stderr.read())
    try:
        run.status, run.pid, run.error = "running", process.pid, ""
        on_change()
        process.stdin.write(prompt.encode(errors="replace"))
        process.stdin.close()
        async for line in process.stdout:
            is_event = line.startswith(b"{") and line.endswith(b"\n")
            if is_event and _apply_event(run, json.loads(line)):
                on_change()
        status = await process.wait()
        if status in TERMINATED:
            run.status, run.error = "cancelled", "It was stopped by the user."
            return
        if status:
            cause = one_line((await errors).decode(errors="replace")[-ERROR_WIDTH:], ERROR_WIDTH)
            run.error = f"pi exited with status {status}. {cause}".strip()
        elif not (run.report or run.error):
            run.error = "It gave no report."
        run.status = "failed" if run.error else "done"
    finally:
        await end_helper(process, link)
        errors.cancel()


def add_usage(total: Json, usage: Json) -> Json:
    """Two of pi's usage records, added."""
    added = dict(total)
    for key, value in usage.items():
        if isinstance(value, dict):
            added[key] = add_usage(total.get(key, {}), value)
        elif isinstance(value, int | float):
            added[key] = total.get(key, 0) + value
    return added


def _apply_event(run: SubagentRun, event: Json) -> bool:
    """Whether the event changed the run."""
    match event:
        case {"type": "tool_execution_start", "toolName": name, "args": dict(arguments)}:
            subject = next((value for value in arguments.values() if isinstance(value, str)), "")
            run.steps.append(one_line(f"{name} {subject}", STEP_WIDTH))
        case {"type": "auto_retry_start", "errorMessage": cause}:
            run.steps.append(one_line(f"retrying after {cause}", STEP_WIDTH))
        case {"type": "message_end", "message": {"role": "assistant"} as message}:
            _apply_reply(run, message)
        case _:
            return False
    return True


def _apply_reply(run: SubagentRun, message: Json) -> None:
    """pi exits 0 even when its model call failed, so only the reply tells of that."""
    run.usage = add_usage(run.usage, message["usage"])
    run.model = f"{message['provider']}/{message['model']}"
    text, reason = printable(text_of(message)).strip(), message["stopReason"]
    if text or reason == "stop":
        run.report = text
    run.error = {
        "error": one_line(message.get("errorMessage") or "The model call failed.", ERROR_WIDTH),
        "aborted": "The model call was aborted.",
        "length": "The report was cut off at the model's output limit.",
    }.get(reason, "")
