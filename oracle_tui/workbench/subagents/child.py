"""One subagent's pi process, from its prompt to its report."""

import asyncio
import json
import os
import signal
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE

from oracle_tui.pi.primitives import Json, text_of
from oracle_tui.rpc import LONGEST_LINE
from oracle_tui.text import one_line, printable
from oracle_tui.workbench.subagents.runs import Run

INSIDE_SUBAGENT = "ORACLE_TUI_SUBAGENT"
EXIT_WAIT_SECONDS = 5
TERMINATED = (128 + signal.SIGTERM, -signal.SIGTERM)


async def run_child(
    command: Sequence[str], prompt: str, project: Path, run: Run, on_change: Callable[[], None]
) -> None:
    """Run pi and record its events in `run`. The process never outlives this call."""
    process = await asyncio.create_subprocess_exec(
        *command,
        cwd=project,
        env=os.environ | {INSIDE_SUBAGENT: run.agent},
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
            if (
                line.startswith(b"{")
                and line.endswith(b"\n")
                and _apply_event(run, json.loads(line))
            ):
                on_change()
        status = await process.wait()
        if status in TERMINATED:
            run.status, run.error = "cancelled", "It was stopped by the user."
            return
        if status:
            cause = one_line((await errors).decode(errors="replace")[-500:], 500)
            run.error = f"pi exited with status {status}. {cause}".strip()
        elif not (run.report or run.error):
            run.error = "It gave no report."
        run.status = "failed" if run.error else "done"
    finally:
        await _end(process)
        errors.cancel()


def add_usage(total: Json, usage: Json) -> Json:
    """Two of pi's usage records, added."""
    return total | {
        key: add_usage(total.get(key, {}), value)
        if isinstance(value, dict)
        else total.get(key, 0) + value
        for key, value in usage.items()
        if isinstance(value, dict | int | float)
    }


def _apply_event(run: Run, event: Json) -> bool:
    """Whether the event changed the run. pi exits 0 even when its model call failed."""
    match event:
        case {"type": "tool_execution_start", "toolName": name, "args": dict(arguments)}:
            subject = next((value for value in arguments.values() if isinstance(value, str)), "")
            run.steps.append(one_line(f"{name} {subject}", 120))
        case {"type": "auto_retry_start", "errorMessage": cause}:
            run.steps.append(one_line(f"retrying after {cause}", 120))
        case {"type": "message_end", "message": {"role": "assistant"} as message}:
            run.usage = add_usage(run.usage, message["usage"])
            run.model = f"{message['provider']}/{message['model']}"
            text, reason = printable(text_of(message)).strip(), message["stopReason"]
            run.report = text if reason == "stop" else text or run.report
            run.error = {
                "error": one_line(message.get("errorMessage") or "The model call failed.", 500),
                "aborted": "The model call was aborted.",
                "length": "The report was cut off at the model's output limit.",
            }.get(reason, "")
        case _:
            return False
    return True


async def _end(process: asyncio.subprocess.Process) -> None:
    """On SIGTERM pi also ends the command that it is running."""
    if process.returncode is not None:
        return
    # macOS refuses to signal a group in which only zombies are left.
    with suppress(ProcessLookupError, PermissionError):
        process.terminate()
        try:
            await asyncio.wait_for(process.wait(), EXIT_WAIT_SECONDS)
        except TimeoutError:
            os.killpg(process.pid, signal.SIGKILL)
            await process.wait()
