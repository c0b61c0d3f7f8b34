"""The patterns that advise and never interrupt."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from oracle_tui.advisor.oracle import Oracle
from oracle_tui.advisor.run import Run

Result = TypeVar("Result")
Work = Callable[[], Awaitable[Result]]


async def consult_oracle(oracle: Oracle, run: Run, question: str) -> str:
    """The oracle's answer to `question`, given the run's state and trace.

    Raises:
        OracleError: A cap is reached, or the model failed or took too long.
    """
    return (await oracle.consult(run, question, "consultation")).text


async def with_oracle(
    oracle: Oracle, run: Run, work: Work[Result], *, interval: float = 30
) -> Result:
    """Do `work` while the oracle checks on it. Notes come out of `run.next_step()`."""

    async def advise_periodically() -> None:
        while True:
            await run.check_due(interval)
            await _advise(oracle, run, "periodic check")

    advising = asyncio.create_task(advise_periodically())
    try:
        return await work()
    finally:
        await cancel_and_wait(advising)


async def with_oracle_checkpoints(
    oracle: Oracle, run: Run, work: Work[Result], *, every: int = 5, patience: float = 15
) -> Result:
    """Do `work`, pausing for the oracle in one `run.next_step()` out of `every`.

    The pause lasts at most `patience` seconds. A later note is picked up at a later step.
    """
    steps = 0
    checks: set[asyncio.Task[None]] = set()

    async def checkpoint() -> None:
        nonlocal steps
        steps += 1
        if checks or not run.has_news or (steps < every and not run.sign):
            return
        steps = 0
        check = asyncio.create_task(_advise(oracle, run, "checkpoint"))
        checks.add(check)
        check.add_done_callback(checks.discard)
        await asyncio.wait([check], timeout=patience)

    outer, run.before_step = run.before_step, checkpoint
    try:
        return await work()
    finally:
        run.before_step = outer
        await cancel_and_wait(*checks)


async def cancel_and_wait(*tasks: asyncio.Future[Any]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


async def _advise(oracle: Oracle, run: Run, reason: str) -> None:
    if note := await oracle.check(run, reason):
        run.notes.queue(note)
