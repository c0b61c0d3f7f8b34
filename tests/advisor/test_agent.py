"""Whenever the user's Esc lands against the watchdog's STOP, the user wins."""

import asyncio
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from oracle_tui import config
from oracle_tui.advisor import Run
from oracle_tui.advisor.live.agent import Agent
from oracle_tui.advisor.live.watchdog import watch
from tests.support.advisor import Script
from tests.support.virtual_time import run_in_virtual_time


class SlowPi:
    """pi's side of the protocol, with a tool that takes a while to die."""

    def __init__(self, run, seconds_to_die):
        self.agent = Agent(self, run, busy=False)
        self.log = []
        self._run, self._seconds_to_die, self._is_running = run, seconds_to_die, False

    def start(self):
        self._is_running = True
        self.agent.started()
        self._run.start("sleep 600")

    def stop(self, who):
        was_running, self._is_running = self._is_running, False
        if was_running:
            self.log.append(who)
            clock = asyncio.get_running_loop()
            clock.call_later(self._seconds_to_die, lambda: self.agent.settled(aborted=True))
        return was_running

    async def abort(self):
        return self.stop("advisor")

    async def send_message(self, message, trigger_turn):
        self.log.append("restart")
        asyncio.get_running_loop().call_soon(self.start)

    def notify(self, text, level):
        pass


@given(st.integers(0, 80), st.integers(0, 15), st.integers(0, 3))
def test_no_restart_follows_an_esc_and_the_agent_always_comes_to_rest(esc_at, dying, restarts):
    async def session():
        run = Run()
        pi = SlowPi(run, dying)
        host = SimpleNamespace(pi=pi, session=SimpleNamespace(is_attended=True))
        settings = config.Advisor(max_restarts=restarts)
        watching = asyncio.create_task(
            watch(Script("STOP\nNo.").oracle(), run, pi.agent, host, settings)
        )
        pi.start()
        asyncio.get_running_loop().call_later(esc_at, pi.stop, "user")
        await asyncio.sleep(3600)
        assert not watching.done() and not pi.agent.is_busy
        return pi.log

    *restarted, last = run_in_virtual_time(session())
    assert restarted == ["advisor", "restart"] * (len(restarted) // 2)
    assert len(restarted) <= 2 * restarts
    assert last == "user" or len(restarted) == 2 * restarts
