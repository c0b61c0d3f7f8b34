"""Submitting from a child process, so that the long-lived host does not keep packing's memory."""

import asyncio
import json
import signal
import sys
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE

import msgspec

from oracle_tui.errors import OracleError, explain
from oracle_tui.jobs.client import WorkerClient
from oracle_tui.jobs.job import Job
from oracle_tui.jobs.question import Question
from oracle_tui.jobs.store import JobStore
from oracle_tui.json_text import to_json
from oracle_tui.locations import PYTHON


async def submit_in_subprocess(question: Question) -> Job:
    """Like `WorkerClient.submit`: cancelling queues nothing."""
    child = await asyncio.create_subprocess_exec(*PYTHON, __name__, stdin=PIPE, stdout=PIPE)
    try:
        reply, _ = await child.communicate(to_json(question).encode())
    except asyncio.CancelledError:
        with suppress(ProcessLookupError):
            child.send_signal(signal.SIGINT)
        raise
    if not reply:
        raise OracleError(
            "packing_stopped",
            f"Packing ended with status {child.returncode}.",
            "See with /oracle-status whether the job was queued; if not, try again.",
        )
    outcome = json.loads(reply)
    if "error" in outcome:
        raise OracleError.from_json(outcome["error"])
    return JobStore().get(outcome["id"])


def _submit(request: bytes) -> dict[str, object]:
    question = msgspec.convert(json.loads(request), Question, dec_hook=lambda _, path: Path(path))
    try:
        return {"id": asyncio.run(WorkerClient().submit(question)).id}
    except Exception as error:  # noqa: BLE001 (the parent reports it)
        return {"error": explain(error).to_json()}


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        print(to_json(_submit(sys.stdin.buffer.read())))
