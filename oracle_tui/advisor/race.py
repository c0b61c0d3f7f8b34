"""The work against a watchdog, and optionally against the clock."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Literal

from oracle_tui.advisor.notes import Advice
from oracle_tui.advisor.oracle import Oracle
from oracle_tui.advisor.patterns import Result, Work
from oracle_tui.advisor.run import Run
from oracle_tui.errors import OracleError
from oracle_tui.tasks import cancel_and_wait

Decision = Literal["restart", "continue", "stop"]
OnStop = Decision | Callable[[str], Awaitable[Decision]]

LONGEST_BACK_OFF = 4
"""In intervals."""


class Stopped(OracleError):
    """The watchdog ended the work, which was not restarted."""

    def __init__(self, warning: str) -> None:
        super().__init__("advisor_stopped", f"The advisor stopped the work: {warning}")
        self.warning = warning


async def race_with_oracle(
    oracle: Oracle,
    run: Run,
    work: Work[Result],
    *,
    interval: float = 10,
    on_stop: OnStop = "restart",
    max_restarts: int = 2,
    time_limit: float | None = None,
) -> Result:
    """Do `work` until it ends or the watchdog says STOP. The loser is cancelled and awaited.

    Args:
        on_stop: What a STOP does, or a function that asks someone while the work goes on.
            After a restart, the first `run.next_step()` gives the warning.
        time_limit: Seconds for all attempts together.

    Raises:
        Stopped: The decision was `stop`, or the restarts are used up.
        TimeoutError: The time limit won.
    """
    clock = asyncio.timeout(time_limit)
    try:
        async with clock:
            return await _race(oracle, run, work, interval, on_stop, max_restarts)
    finally:
        if clock.expired():
            run.abandon_steps()
            run.emit("time_limit", text=f"The work took more than {time_limit:g} s.")


async def _race(
    oracle: Oracle, run: Run, work: Work[Result], interval: float, on_stop: OnStop, restarts: int
) -> Result:
    while True:
        working = asyncio.ensure_future(work())
        watching = asyncio.create_task(_watchdog(oracle, run, interval, on_stop))
        try:
            await asyncio.wait([working, watching], return_when=asyncio.FIRST_COMPLETED)
            if working.done():
                return working.result()
            warning, decision = watching.result()
            run.stopped_by = warning
        finally:
            try:
                await cancel_and_wait(working, watching)
            finally:
                run.stopped_by = None
        if not working.cancelled():  # It finished in spite of being cancelled.
            run.notes.skip(warning, "outdated")
            return working.result()
        run.abandon_steps()
        decision = decision if restarts else "stop"
        _log_intervention(run, warning, decision)
        if decision == "stop":
            raise Stopped(warning.text)
        restarts -= 1
        run.notes.queue(warning)


async def _watchdog(
    oracle: Oracle, run: Run, interval: float, on_stop: OnStop
) -> tuple[Advice, Decision]:
    """Returns only when the work is to be cancelled."""
    back_off = 1
    while True:
        await run.check_due(interval * back_off)
        was_suspect = run.warning_sign is not None
        note = await oracle.check(run, "watchdog check")
        # Work that keeps being found fine is looked at less often. A sign still comes at once.
        back_off = 1 if note or was_suspect else min(back_off + 1, LONGEST_BACK_OFF)
        if not note:
            continue
        if not note.is_stop:
            run.notes.queue(note)
            continue
        decision = on_stop if isinstance(on_stop, str) else await on_stop(note.text)
        if note.state != "held":  # It was sent, dismissed or outdated while `on_stop` ran.
            continue
        if decision != "continue":
            return note, decision
        _log_intervention(run, note, decision)
        run.notes.skip(note, "dismissed")


def _log_intervention(run: Run, warning: Advice, decision: Decision) -> None:
    run.emit("oracle_intervention", call=warning.call, text=warning.text, reason=decision)
