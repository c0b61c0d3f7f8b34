"""When the model is called, what it may cost, and which notes get through."""

import asyncio
import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracle_tui.advisor import (
    Budget,
    Edit,
    Price,
    Run,
    Step,
    Stopped,
    consult_oracle,
    race_with_oracle,
    with_oracle,
)
from oracle_tui.advisor.loop_detector import LoopDetector
from oracle_tui.advisor.notes import Advice
from oracle_tui.advisor.timeline import timeline
from oracle_tui.errors import OracleError
from tests.support.advisor import LOOPS, Script, watch_ten_minutes
from tests.support.virtual_time import in_virtual_time


def busy(run, seconds):
    async def work():
        advice = []
        for second in range(seconds):
            advice += await run.next_step()
            run.record(f"step {second}")
            await asyncio.sleep(1)
        return advice

    return work


def counting_stops():
    numbers = itertools.count()
    return Script(lambda _: f"STOP\nReason {next(numbers)}")


@pytest.mark.parametrize("pattern", [with_oracle, race_with_oracle])
@in_virtual_time
async def test_an_idle_worker_costs_nothing_and_advice_is_not_activity(pattern):
    script, run = counting_stops(), Run()

    async def idle():
        for _ in range(3600):
            await run.next_step()
            await asyncio.sleep(1)

    await pattern(script.oracle(), run, idle)
    assert script.prompts == []

    run.record("one step")
    await pattern(script.oracle(), run, idle)
    assert len(script.prompts) == 1


@in_virtual_time
async def test_one_cap_covers_stops_advice_and_consultations():
    script, run = counting_stops(), Run()
    oracle = script.oracle(max_calls=4)
    await consult_oracle(oracle, run, "First?")
    with pytest.raises(Stopped):
        await race_with_oracle(oracle, run, busy(run, 600), max_restarts=1)
    await with_oracle(oracle, run, busy(run, 600))

    with pytest.raises(OracleError, match="maxCalls"):
        await consult_oracle(oracle, run, "Last?")
    assert len(script.prompts) == 4
    assert [event.event for event in run.events].count("cap_reached") == 1


@given(st.floats(0, 1), st.lists(st.integers(0, 30_000), max_size=40))
def test_replies_of_the_greatest_allowed_length_never_pass_the_cost_cap(cap, prompt_sizes):
    budget, price = Budget(max_calls=100, max_cost_usd=cap), Price(15, 75)
    for prompt in ("x" * size for size in prompt_sizes):
        try:
            tokens = budget.admit(prompt, price, 4000)
        except OracleError:
            continue
        budget.cost_usd += price.to_read(prompt) + tokens * price.output / 1e6
        assert budget.cost_usd <= cap + 1e-9


@in_virtual_time
async def test_reported_costs_and_abandoned_calls_count_against_the_cap():
    oracle, run = Script("Fine.", cost=3).oracle(max_cost_usd=5), Run()
    for _ in range(2):
        await consult_oracle(oracle, run, "Well?")
    with pytest.raises(OracleError, match="maxCostUsd"):
        await consult_oracle(oracle, run, "Well?")

    oracle = Script("OK", delay=100).oracle(Price(15, 75))
    await race_with_oracle(oracle, run, busy(run, 15))
    assert oracle.budget.cost_usd == run.events[-1].cost_usd > 0


@in_virtual_time
async def test_calls_go_one_at_a_time():
    script, run = Script("OK", delay=7), Run()
    oracle = script.oracle()
    consultations = [consult_oracle(oracle, run, f"Question {n}") for n in range(3)]
    await asyncio.gather(with_oracle(oracle, run, busy(run, 60), interval=1), *consultations)
    assert len(script.prompts) > 3 and script.most_at_once == 1


@in_virtual_time
async def test_a_note_about_an_earlier_task_is_logged_as_outdated():
    run = Run()

    async def two_tasks():
        first = await busy(run, 35)()
        run.end_task()
        return first + await busy(run, 20)()

    oracle = Script("ADVICE\nRename it.", delay=10).oracle()
    assert await with_oracle(oracle, run, two_tasks) == []
    assert [entry.outcome for entry in timeline(run.events)] == ["outdated"]


@in_virtual_time
async def test_repeated_and_dismissed_notes_stay_out_even_after_a_resume():
    before = Run()
    before.notes.skip(Advice("earlier", "Rewrite it in Rust."), "dismissed")
    run = Run(history=before.events)
    script = Script(
        "ADVICE\nAdd a test.", "ADVICE\n**add a test**", "ADVICE\nRewrite it in Rust!", "OK"
    )

    assert await with_oracle(script.oracle(), run, busy(run, 100)) == ["Add a test."]
    assert [entry.outcome for entry in timeline(run.events)[1:]] == [
        *("used", "repeated", "dismissed")
    ]


def failure(action, output):
    return Step(action, output, failed=True)


def edit(before, after, path="a.py"):
    return Step(f"edit {path}", "", edit=Edit(path, before, after))


TRACEBACK = "Traceback, in total of cart.py line {}: KeyError: 'price' while adding up the items"


@pytest.mark.parametrize(
    ("steps", "sign"),
    [
        ([failure("make", f"Error after 0.{n}s") for n in range(3)], "same failure"),
        ([failure(f"pytest -k {n}", TRACEBACK.format(n)) for n in range(3)], "same failure"),
        ([failure("make", "no"), edit("a", "b")] * 2 + [failure("make", "no")], "same failure"),
        ([edit("a", "b"), edit("b", "a"), edit("a", "b")], "back and forth"),
        ([edit(None, text) for text in "abab"], "back and forth"),
        ([Step("curl health", "pending")] * 5, "same result"),
        ([failure(f"grep {word}", "exit code 1") for word in "abcde"], None),
        ([edit("a", "b"), edit("b", "a"), edit("c", "d")], None),
        ([edit("a", "b", path) for path in "vwxyz"], None),
    ],
)
def test_loops_are_noticed_without_a_model_call(steps, sign):
    detector = LoopDetector()
    *earlier, last = [detector.observe(step) for step in steps]
    assert not any(earlier)
    assert sign in last if sign else last is None


@in_virtual_time
async def test_a_sign_or_a_stuck_step_brings_the_check_forward():
    run = Run()

    async def work():
        for _ in range(3):
            run.record("make", "missing header", failed=True)
        await asyncio.sleep(5)
        run.start("npm run dev")
        await asyncio.sleep(100)

    await with_oracle(Script("OK").oracle(), run, work, interval=3600)
    reasons = [entry.reason for entry in timeline(run.events)]
    assert reasons == ["the same failure 3 times", "a step running for 1m"]


@pytest.mark.parametrize("seed", range(3))
@in_virtual_time
async def test_ten_minutes_take_half_the_calls_of_a_fixed_loop_and_catch_every_loop(seed):
    calls, caught = await watch_ten_minutes(seed)
    assert calls <= 600 / (10 + 3) / 2
    assert tuple(caught) == LOOPS
