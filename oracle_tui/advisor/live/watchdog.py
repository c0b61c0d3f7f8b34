"""Watchdog mode: each of the agent's tasks is one race."""

from functools import partial

from oracle_tui import config
from oracle_tui.advisor.live.agent import Agent
from oracle_tui.advisor.live.host import HostProcess
from oracle_tui.advisor.oracle import Oracle
from oracle_tui.advisor.race import Decision, OnStop, Stopped, race_with_oracle
from oracle_tui.advisor.run import Run
from oracle_tui.text import one_line


async def watch(
    oracle: Oracle, run: Run, agent: Agent, host: HostProcess, settings: config.Advisor
) -> None:
    while True:
        race = partial(
            race_with_oracle,
            oracle,
            run,
            interval=settings.watchdog_seconds,
            on_stop=_policy(run, host, settings),
            max_restarts=settings.max_restarts,
        )
        try:
            await agent.race_next_task(race)
        except Stopped as stopped:
            news = "The advisor stopped the agent, which has no restarts left and waits for you."
            host.pi.notify(f"{news}\n{stopped.warning}", "warning")


def _policy(run: Run, host: HostProcess, settings: config.Advisor) -> OnStop:
    warnings = 0

    async def ask(warning: str) -> Decision:
        is_wanted = await host.confirm(
            "Stop the agent, as the advisor says?", one_line(warning, 600)
        )
        return "restart" if is_wanted else "continue"

    async def warn_first(warning: str) -> Decision:
        """`pi --print` exits on an abort, so a note takes the place of each restart."""
        nonlocal warnings
        warnings += 1
        if warnings > settings.max_restarts and settings.on_stop != "ask":
            return "stop"
        for note in run.notes.in_state("held"):
            run.notes.queue(note)
        return "continue"

    if not host.session.is_attended:
        return warn_first
    return ask if settings.on_stop == "ask" else "restart"
