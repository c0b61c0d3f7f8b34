import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracle_tui.errors import OracleError
from oracle_tui.jobs.job import (
    MOVES,
    STATES,
    AnyJob,
    EndedJob,
    ModelReport,
    Need,
    PackSummary,
)
from oracle_tui.jobs.queue import needs_worker, next_to_start, thread_leaders
from oracle_tui.providers.catalog import Selection, decode_selection
from oracle_tui.providers.contract import Delivery
from oracle_tui.text import now

OWN_DATA = {
    "paused": {"needs": Need(reason="sign_in", message="m")},
    "failed": {"error": "m", "error_code": "c"},
}
statuses = st.sampled_from(list(MOVES))
deliveries = st.sampled_from(["not_sent", "attempted", "accepted"]).map(Delivery)


def new_job(name="a", thread=None, status="queued", **changes):
    ended = {"completed_at": now()} if issubclass(STATES[status], EndedJob) else {}
    return STATES[status](
        format_version=1,
        id=name,
        title=name,
        project_id="/shop",
        selection=Selection("chatgpt", preset="instant"),
        paths=["."],
        pack=PackSummary(name="p.zip", sha256="", bytes=1, initial_bytes=1, files=1),
        fingerprint=name,
        thread_id=thread or name,
        created_at=now(),
        queued_at=now(),
        model=ModelReport(requested="instant"),
        **OWN_DATA.get(status, {}) | ended | changes,
    )


@given(st.lists(statuses | deliveries, max_size=90))
def test_any_history_leaves_a_consistent_record(steps):
    job, endings = new_job(), []
    for step in steps:
        before = job
        try:
            if isinstance(step, Delivery):
                job = job.delivered(step)
            else:
                job = job.moved(step, "m", **OWN_DATA.get(step, {}))
                endings += [job.attempt] * job.has_ended
        except OracleError as refusal:
            assert refusal.code == "job_state_conflict"
        assert job.status == "complete" or before.status != "complete"
        assert job.delivery.state == "accepted" or before.delivery.state != "accepted"
        assert (job.completed_at is not None) == job.has_ended
        assert (job.needs is not None) == (job.status == "paused")
    assert len(endings) == len(set(endings)), "each ending wakes pi under its own attempt"
    assert (
        msgspec.json.decode(msgspec.json.encode(job), type=AnyJob, dec_hook=decode_selection) == job
    )


@given(st.lists(st.tuples(statuses, st.sampled_from("xyz"), deliveries), max_size=12))
def test_each_open_thread_has_one_leader_and_a_running_job_keeps_its_turn(specs):
    jobs = [
        new_job(str(number), thread, status=status, delivery=delivery)
        for number, (status, thread, delivery) in enumerate(specs)
    ]
    leaders = thread_leaders(jobs)
    open_threads = {job.thread_id for job in jobs if not job.has_ended}
    assert sorted(job.thread_id for job in leaders) == sorted(open_threads)
    running = {job.thread_id for job in jobs if job.status == "waiting"}
    assert {job.thread_id for job in leaders if job.status == "waiting"} == running


def test_a_second_grok_job_waits_without_taking_a_slot():
    grok = Selection("grok", mode="heavy")
    jobs = [new_job("a").changed(selection=grok), new_job("b").changed(selection=grok)]
    jobs += [new_job("c"), new_job("d")]

    def started(running, held=()):
        return "".join(job.id for job in next_to_start(jobs, running, held, slots=2))

    assert (started(""), started("a"), started("ac"), started("c", held="a")) == (
        "ac",
        "c",
        "",
        "b",
    )


def test_a_pi_model_takes_no_browser_slot():
    to_model = new_job("m").changed(selection=Selection("model", model="a/b"))
    jobs = [new_job("a"), new_job("b"), to_model]
    assert next_to_start(jobs, {"a"}, (), slots=1) == [to_model]
    assert next_to_start(jobs, {"m"}, (), slots=1) == [jobs[0]]


@pytest.mark.parametrize(("wake_at", "wanted"), [(None, False), (now(), True)])
def test_a_paused_thread_wants_a_worker_only_if_it_has_a_time_to_wake(wake_at, wanted):
    need = Need(reason="usage_limit", message="m", wake_at=wake_at)
    assert needs_worker([new_job("a", status="paused", needs=need), new_job("b", "a")]) is wanted
