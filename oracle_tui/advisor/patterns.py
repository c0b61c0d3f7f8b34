"""The patterns that advise the work. The one that can stop it is in `race`."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from oracle_tui.advisor.oracle import Oracle
from oracle_tui.advisor.run import Run
from oracle_tui.locations import prompt_text
from oracle_tui.tasks import cancel_and_wait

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
        if checks or not run.has_new_activity or (steps < every and not run.warning_sign):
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


async def coder_with_oracle(
    oracle: Oracle,
    run: Run,
    task: str,
    work: Callable[[str], Awaitable[object]],
    verify: Work[Result],
    *,
    max_retries: int = 3,
    retry_on: type[Exception] = Exception,
) -> Result:
    """Consult on the approach, do `work` with it, consult on each error, then `verify`.

    `work` is given the plan, and after it raises `retry_on`, the advice on that error.
    The error that follows the last retry is raised.
    """
    guidance = await oracle.consult(run, prompt_text("advisor/plan", task=task), "plan")
    run.emit("checkpoint", text="after-planning")
    while True:
        run.notes.use(guidance)
        try:
            await work(guidance.text)
            break
        except retry_on as error:
            if not max_retries:
                raise
            max_retries -= 1
            question = prompt_text("advisor/error", task=task, error=str(error) or repr(error))
        guidance = await oracle.consult(run, question, "error")
    run.emit("checkpoint", text="work-complete")
    return await verify()


async def _advise(oracle: Oracle, run: Run, reason: str) -> None:
    if note := await oracle.check(run, reason):
        run.notes.queue(note)
