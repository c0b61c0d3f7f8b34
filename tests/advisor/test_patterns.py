"""The five patterns, on a scripted model and a virtual clock."""

import asyncio
import subprocess

import pytest

from oracle_tui.advisor import (
    Run,
    Stopped,
    coder_with_oracle,
    consult_oracle,
    race_with_oracle,
    with_oracle,
    with_oracle_checkpoints,
)
from oracle_tui.advisor.timeline import timeline
from oracle_tui.errors import OracleError
from oracle_tui.locations import PYTHON
from tests.support.advisor import Script
from tests.support.virtual_time import in_virtual_time


def names(run):
    return [event.event for event in run.events]


def outcomes(run):
    return [(entry.status, entry.outcome) for entry in timeline(run.events)]


class Worker:
    """Takes a step each second, and notes the advice that it had at each."""

    def __init__(self, run, steps):
        self.run, self.steps = run, steps
        self.advice, self.attempts, self.cleaned_up = {}, 0, 0

    async def __call__(self):
        self.attempts += 1
        try:
            for number in range(1, self.steps + 1):
                if notes := await self.run.next_step():
                    self.advice[self.attempts, number] = notes
                await asyncio.sleep(1)
                self.run.record(f"step {self.attempts}.{number}")
        except asyncio.CancelledError:
            await asyncio.sleep(2)
            self.cleaned_up += 1
            raise
        return "done"


@in_virtual_time
async def test_a_consultation_shows_the_model_the_state_and_trace_and_is_recorded():
    script, run = Script("Use a queue.", cost=0.25), Run("Ship the importer")
    run.record("pytest", "2 failed", failed=True)

    assert await consult_oracle(script.oracle(), run, "Lock or queue?") == "Use a queue."

    [prompt] = script.prompts
    assert all(part in prompt.text for part in ("Ship the importer", "2 failed", "Lock or queue?"))
    asked, answered = run.events
    assert (asked.event, asked.text) == ("oracle_consultation", "Lock or queue?")
    assert prompt.text.startswith(asked.evidence) and "2 failed" in asked.evidence
    assert (answered.event, answered.call) == ("oracle_response", asked.call)
    assert answered.cost_usd == 0.25


@pytest.mark.parametrize(
    ("script", "code"),
    [
        (Script(ConnectionError()), "unexpected_error"),
        (Script(" \n"), "advisor_failed"),
        (Script("late", delay=1000), "advisor_timeout"),
    ],
)
@in_virtual_time
async def test_a_failed_consultation_says_why(script, code):
    run = Run()
    with pytest.raises(OracleError) as failure:
        await consult_oracle(script.oracle(), run, "Why?")
    assert failure.value.code == code
    assert names(run) == ["oracle_consultation", "oracle_error"]


@in_virtual_time
async def test_periodic_advice_reaches_the_next_step_without_pausing_the_work():
    script, run = Script("ADVICE\nCache the lookup.", "OK", delay=2.5), Run()
    worker = Worker(run, 20)

    assert await with_oracle(script.oracle(), run, worker, interval=5) == "done"

    assert worker.advice == {(1, 10): ["Cache the lookup."]}
    assert asyncio.get_running_loop().time() == 20
    assert names(run)[:4] == [
        *("oracle_consultation", "oracle_response", "oracle_advice", "incorporating_advice")
    ]
    assert "Cache the lookup." in script.prompts[1].text
    assert asyncio.all_tasks() == {asyncio.current_task()}


@in_virtual_time
async def test_checkpoints_hold_every_nth_step_for_the_note():
    script, run = Script("ADVICE: Add an index.", "STOP\nWrong table.", "OK"), Run()
    worker = Worker(run, 10)

    await with_oracle_checkpoints(script.oracle(), run, worker, every=3)

    assert worker.advice == {(1, 3): ["Add an index."], (1, 6): ["Wrong table."]}
    assert len(script.prompts) == 3


@in_virtual_time
async def test_a_slow_checkpoint_lets_the_work_go_on_and_arrives_later():
    script, run = Script("ADVICE\nAdd an index.", delay=20.5), Run()
    worker = Worker(run, 8)

    await with_oracle_checkpoints(script.oracle(), run, worker, every=2, patience=15)

    assert worker.advice == {(1, 8): ["Add an index."]}
    assert len(script.prompts) == 2 and script.most_at_once == 1


@in_virtual_time
async def test_when_the_work_wins_the_watchdog_is_cancelled():
    script, run = Script("STOP\nToo late.", delay=60), Run()

    assert await race_with_oracle(script.oracle(), run, Worker(run, 15)) == "done"

    assert script.cancelled == 1
    assert outcomes(run) == [("cancelled", "outdated")]
    assert asyncio.all_tasks() == {asyncio.current_task()}


@in_virtual_time
async def test_when_the_watchdog_wins_the_work_is_cancelled_awaited_and_restarted():
    script, run = Script("STOP\nWrong branch.", "OK"), Run()
    worker = Worker(run, 30)

    async def attempt():
        assert worker.cleaned_up == worker.attempts
        return await worker()

    assert await race_with_oracle(script.oracle(), run, attempt) == "done"

    assert (worker.attempts, worker.cleaned_up) == (2, 1)
    assert worker.advice == {(2, 1): ["Wrong branch."]}
    assert "oracle_intervention" in names(run)
    assert outcomes(run)[0] == ("STOP", "restarted")


@in_virtual_time
async def test_restarts_are_bounded():
    run = Run()
    worker = Worker(run, 100)
    with pytest.raises(Stopped, match="No"):
        await race_with_oracle(Script("STOP\nNo.").oracle(), run, worker, max_restarts=2)
    assert worker.attempts == worker.cleaned_up == 3
    assert [outcome for _, outcome in outcomes(run)] == ["restarted", "restarted", "stopped"]


@in_virtual_time
async def test_the_work_goes_on_while_someone_is_asked_and_a_refused_stop_stays_refused():
    run, asked = Run(), []
    worker = Worker(run, 60)

    async def ask(warning):
        asked.append(warning)
        await asyncio.sleep(5)
        return "continue"

    oracle = Script("STOP\nWrong branch.", "STOP\nwrong branch!").oracle()
    assert await race_with_oracle(oracle, run, worker, on_stop=ask) == "done"

    assert (asked, worker.attempts, worker.advice) == (["Wrong branch."], 1, {})
    assert outcomes(run)[:2] == [("STOP", "dismissed")] * 2


@in_virtual_time
async def test_work_that_finishes_instead_of_being_cancelled_keeps_its_result():
    run = Run()

    async def work():
        run.record("commit")
        try:
            await asyncio.sleep(100)
        except asyncio.CancelledError:
            return "committed"

    assert await race_with_oracle(Script("STOP\nNo.").oracle(), run, work) == "committed"
    assert outcomes(run) == [("STOP", "outdated")]


@in_virtual_time
async def test_the_time_limit_joins_the_race():
    script, run = Script("OK", delay=60), Run()
    worker = Worker(run, 100)
    with pytest.raises(TimeoutError):
        await race_with_oracle(script.oracle(), run, worker, time_limit=20)
    assert (worker.cleaned_up, script.cancelled, names(run)[-1]) == (1, 1, "time_limit")


@in_virtual_time
async def test_the_works_own_error_and_the_callers_cancellation_pass_through():
    async def fail():
        raise TimeoutError("the database")

    run = Run()
    with pytest.raises(TimeoutError, match="database"):
        await race_with_oracle(Script("OK").oracle(), run, fail, time_limit=20)

    worker = Worker(run, 100)
    racing = asyncio.create_task(race_with_oracle(Script("OK").oracle(), run, worker))
    await asyncio.sleep(3)
    racing.cancel()
    await asyncio.wait([racing])
    assert racing.cancelled() and worker.cleaned_up == 1 and run.events == []


@pytest.mark.parametrize("pattern", [with_oracle, with_oracle_checkpoints, race_with_oracle])
@pytest.mark.parametrize("reply", [OSError("down"), "Stop is not needed here.", "ADVICE"])
@in_virtual_time
async def test_a_broken_advisor_never_stops_the_work(pattern, reply):
    oracle, run = Script(reply, delay=0).oracle(), Run()
    worker = Worker(run, 40)

    assert await pattern(oracle, run, worker) == "done"

    assert (worker.attempts, worker.advice) == (1, {})
    assert oracle.fault and set(outcomes(run)) == {("broken", "")}


@in_virtual_time
async def test_the_coder_plans_takes_errors_back_and_verifies():
    script, run, given = Script("Use csv.", "Open it with newline=''."), Run(), []

    async def work(guidance):
        given.append(guidance)
        if "newline" not in guidance:
            raise ValueError("stray carriage return")

    async def verify():
        return names(run)[-1]

    result = await coder_with_oracle(script.oracle(), run, "Parse the export", work, verify)

    assert (result, given) == ("checkpoint", ["Use csv.", "Open it with newline=''."])
    assert "Parse the export" in script.prompts[0].text
    assert "stray carriage return" in script.prompts[1].text
    checkpoints = [event.text for event in run.events if event.event == "checkpoint"]
    assert checkpoints == ["after-planning", "work-complete"]


@in_virtual_time
async def test_the_coder_gives_up_after_its_retries():
    script = Script("Try again.")

    async def work(guidance):
        raise KeyError

    with pytest.raises(KeyError):
        await coder_with_oracle(script.oracle(), Run(), "Task", work, None, max_retries=2)
    assert len(script.prompts) == 3


def test_the_example_runs_every_pattern():
    command = [*PYTHON, "oracle_tui.advisor.example"]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert output.count("listening on 8080") == 4
    assert "oracle_intervention" in output
