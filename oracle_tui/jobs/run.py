"""Taking one job from the queue to an end or a pause, through whatever faults pass."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from itertools import takewhile

from oracle_tui.config_files import load_config
from oracle_tui.errors import OracleError, explain
from oracle_tui.jobs.errand import JobErrand
from oracle_tui.jobs.question import continuing, uploadable_config
from oracle_tui.providers.contract import Artifact, Errand, Interrupted, Paused
from oracle_tui.text import duration

# Seconds to wait after each fault in a row. The first is usually a dead browser: no wait.
BACK_OFF = (0, 1, 3, 10, 30, 60, 120, 300, 300, 300)
STEADY_SECONDS = 60  # A run this long starts the count afresh.
LONGEST_WAIT_FOR_FILES = 10  # Their answer is saved, and someone is waiting to hear of it.
MOST_RECOVERIES = 8
RECOVERED = "The worker had stopped; taking the job up again"

Ask = Callable[[Errand], Awaitable[list[Artifact]]]

logger = logging.getLogger(__name__)


async def run_job(errand: JobErrand, ask: Ask) -> Paused | None:
    """Leave the job complete, failed or paused. `OSError` means that none could be saved."""
    artifacts: list[Artifact] = []
    try:
        if errand.job.source not in ("manual", "model"):  # Saved, and with no files to follow.
            _begin(errand)
            artifacts = await _ask_patiently(errand, ask)
    except Exception as error:
        if not isinstance(error, OracleError | OSError | Paused):
            logger.exception("job %s", errand.id)
        if errand.job.source:
            errand.warn(f"The answer is whole, but its files were not fetched: {error}")
        elif isinstance(error, Paused):
            errand.pause(error)
            return error
        else:
            errand.fail(_with_next_step(error, errand))
            return None
    errand.complete(artifacts)
    return None


def _begin(errand: JobErrand) -> None:
    job = errand.job
    this_run = takewhile(lambda event: event.status == "waiting", reversed(job.lifecycle_events))
    if sum(event.message == RECOVERED for event in this_run) >= MOST_RECOVERIES:
        raise OracleError("worker_failed", "The worker keeps dying on this job.")
    errand.move("waiting", RECOVERED if job.status == "waiting" else "Started", phase="submitted")
    if job.may_be_sent:
        errand.config = load_config(job.project)
        return
    errand.config = uploadable_config(job.project)
    if errand.files.exported.exists():
        raise Paused(
            "unsure_if_sent",
            f"You exported this job, so you may have sent it yourself. Give it the result with "
            f"`oracle-tui finish {job.short_id}`, or have it sent with "
            f"`oracle-tui retry {job.short_id}`.",
        )
    if not errand.archive.is_file():
        raise OracleError("pack_missing", f"{errand.archive} is gone.", "Ask the question again.")
    needs_parent = not job.delivery.conversation_id and job.selection.provider != "model"
    if job.follow_up_to_job_id and needs_parent:
        errand.record(continuing(errand.store.get(job.follow_up_to_job_id)))


async def _ask_patiently(errand: JobErrand, ask: Ask) -> list[Artifact]:
    waits = iter(BACK_OFF)
    while True:
        started = time.monotonic()
        try:
            return await ask(errand)
        except Interrupted as fault:
            cause = str(fault).rstrip(".")
            if time.monotonic() - started > STEADY_SECONDS and not errand.job.source:
                waits = iter(BACK_OFF)
            wait = next(waits, None)
            if wait is None or (errand.job.source and wait > LONGEST_WAIT_FOR_FILES):
                raise OracleError("provider_unreachable", f"{cause}, again and again.") from fault
            seconds = max(wait, fault.wait_seconds)
            when = f"in {duration(seconds)}" if seconds >= 1 else "now"
            errand.move("waiting", f"{cause}; trying again {when}", phase="backing_off")
            await asyncio.sleep(seconds)


def _with_next_step(error: Exception, errand: JobErrand) -> OracleError:
    failure, job = explain(error), errand.job
    if isinstance(error, OracleError) and error.next_step:
        return failure
    action = "collects the answer without sending again" if job.may_be_sent else "tries again"
    first = "Free some space. " if failure.code == "disk_full" else ""
    step = f"{first}`oracle-tui retry {job.short_id}` {action}; the log is {errand.files.log}."
    return OracleError(failure.code, failure.message, step)
