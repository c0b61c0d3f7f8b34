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
from oracle_tui.providers.estimate import Estimate


async def submit(question: Question) -> tuple[Job, list[Estimate]]:
    """Queue a question. What a pi model could not take is refused first, with nothing queued."""
    from oracle_tui.jobs.estimate import estimate_question

    estimates = await estimate_question(question)
    return await WorkerClient().submit(question), estimates


async def submit_in_subprocess(question: Question) -> tuple[Job, list[Estimate]]:
    """Like `submit`: cancelling queues nothing."""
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
    return JobStore().get(outcome["id"]), msgspec.convert(outcome["estimates"], list[Estimate])


def _submit(request: bytes) -> dict[str, object]:
    question = msgspec.convert(json.loads(request), Question, dec_hook=lambda _, path: Path(path))
    try:
        job, estimates = asyncio.run(submit(question))
        return {"id": job.id, "estimates": estimates}
    except Exception as error:  # noqa: BLE001 (the parent reports it)
        return {"error": explain(error).to_json()}


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        print(to_json(_submit(sys.stdin.buffer.read())))
