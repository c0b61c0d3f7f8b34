"""Taking one job from the queue to an end or a pause, through whatever faults pass."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable

from oracle_tui.errors import OracleError, explain
from oracle_tui.jobs.handle import StoredJobHandle
from oracle_tui.jobs.job import RunningJob
from oracle_tui.jobs.question import continuing
from oracle_tui.pack.bans import uploadable_config
from oracle_tui.providers.contract import Artifact, Interrupted, JobHandle, Paused
from oracle_tui.text import duration

# Seconds to wait after each fault in a row. The first is usually a dead browser: no wait.
BACK_OFF = (0, 1, 3, 10, 30, 60, 120, 300, 300, 300)
STEADY_SECONDS = 60  # A run this long starts the count afresh, unless it only uploaded.
LONGEST_WAIT_FOR_FILES = 10  # Their answer is saved, and someone is waiting to hear of it.
MOST_RECOVERIES = 8
FIRST_STEPS = {"disk_full": "Free some space. ", "oracle_config_invalid": "Fix that file. "}

Ask = Callable[[JobHandle], Awaitable[list[Artifact]]]

logger = logging.getLogger(__name__)


async def run_job(handle: StoredJobHandle, ask: Ask) -> Paused | None:
    """Leave the job complete, failed or paused. `OSError` means that none could be saved."""
    artifacts: list[Artifact] = []
    try:
        source = handle.job.source
        if not source or (handle.job.is_on_site and source != "manual"):  # Files may follow.
            _begin(handle)
            artifacts = await _ask_with_back_off(handle, ask)
    except Exception as error:
        if not isinstance(error, OracleError | OSError | Paused):
            logger.exception("job %s", handle.id)
        if handle.job.source:
            handle.warn(f"The answer is whole, but its files were not fetched: {error}")
        elif isinstance(error, Paused):
            handle.pause(error)
            return error
        else:
            handle.fail(_with_next_step(error, handle))
            return None
    handle.complete(artifacts)
    return None


def _begin(handle: StoredJobHandle) -> None:
    job = handle.job
    if not isinstance(job, RunningJob):
        handle.move("waiting", "Started", phase="submitted")
    elif job.recoveries < MOST_RECOVERIES:
        message = "The worker had stopped; taking the job up again"
        handle.move("waiting", message, phase="submitted", recoveries=job.recoveries + 1)
    else:
        raise OracleError("worker_failed", "The worker keeps dying on this job.")
    if job.may_be_sent:
        handle.load_config_for_collecting()
        return
    handle.config = uploadable_config(job.project)
    handle.pause_if_exported()
    for upload in handle.uploads:
        if not upload.is_file():
            raise OracleError("pack_missing", f"{upload} is gone.", "Ask the question again.")
    if job.follow_up_to_job_id and job.is_on_site and not job.delivery.conversation_id:
        handle.record(continuing(handle.store.get(job.follow_up_to_job_id)))


async def _ask_with_back_off(handle: StoredJobHandle, ask: Ask) -> list[Artifact]:
    waits = iter(BACK_OFF)
    while True:
        started = time.monotonic()
        try:
            return await ask(handle)
        except Interrupted as fault:
            cause = str(fault).rstrip(".")
            awaits_answer = handle.job.may_be_sent and not handle.job.source
            if awaits_answer and time.monotonic() - started > STEADY_SECONDS:
                waits = iter(BACK_OFF)
            wait = next(waits, None)
            if wait is None or (handle.job.source and wait > LONGEST_WAIT_FOR_FILES):
                raise OracleError("provider_unreachable", f"{cause}, again and again.") from fault
            seconds = max(wait, fault.wait_seconds)
            when = f"in {duration(seconds)}" if seconds >= 1 else "now"
            handle.move("waiting", f"{cause}; trying again {when}", phase="backing_off")
            await asyncio.sleep(seconds)


def _with_next_step(error: Exception, handle: StoredJobHandle) -> OracleError:
    failure, job = explain(error), handle.job
    first = FIRST_STEPS.get(failure.code, "")
    if isinstance(error, OracleError) and error.next_step and not first:
        return failure
    action = "collects the answer without sending again" if job.may_be_sent else "tries again"
    step = f"{first}`oracle-tui retry {job.short_id}` {action}; the log is {handle.files.log}."
    return OracleError(failure.code, failure.message, step)
