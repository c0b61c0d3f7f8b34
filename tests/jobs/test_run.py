"""What becomes of a job for each way in which its provider can come back."""

import errno
from unittest.mock import AsyncMock

import pytest

from oracle_tui.jobs import run
from oracle_tui.jobs.handle import StoredJobHandle
from oracle_tui.jobs.store import JobStore
from oracle_tui.providers.contract import Answer, Delivery, Interrupted, Paused
from tests.support.repos import write_files
from tests.support.stored_jobs import queued_job


@pytest.fixture
def handle(repo):
    return StoredJobHandle(JobStore(), queued_job(repo))


async def outcome(handle, ask):
    await run.run_job(handle, ask)
    return handle.store.get(handle.id)


async def test_an_error_without_words_gets_its_step_kind_log_and_next_step(handle):
    async def ask(handle):
        handle.enter("uploading_archive")
        raise TimeoutError

    job = await outcome(handle, ask)
    for part in ("Uploading the pack", "TimeoutError", str(handle.files.log), "oracle-tui retry"):
        assert part in job.error


async def test_an_answer_that_cannot_be_written_stays_collectable(handle):
    async def ask(handle):
        handle.record(Delivery("accepted", "conversation"))
        raise OSError(errno.ENOSPC, "No space left on device")

    job = await outcome(handle, ask)
    assert (job.status, job.error_code, job.delivery.state) == ("failed", "disk_full", "accepted")
    assert "without sending again" in job.error


def test_the_log_takes_back_a_step_that_could_not_be_recorded(handle, monkeypatch):
    def save(job):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(handle.store, "save", save)
    with pytest.raises(OSError):
        handle.move("cancelled", "Cancelled")
    assert "does not count" in handle.files.log.read_text().splitlines()[-1]


async def test_nothing_that_happens_after_the_answer_can_cost_it(handle):
    async def ask(handle):
        handle.keep(Answer("Whole.", "json"))
        raise Paused("sign_in", "Signed out.")

    job = await outcome(handle, ask)
    assert (job.status, handle.files.read_response()) == ("complete", "Whole.")
    assert "Signed out." in job.warnings[0]


async def test_passing_faults_are_retried_but_not_for_ever(handle, monkeypatch):
    monkeypatch.setattr(run, "BACK_OFF", (0, 0))
    calls = []

    async def ask(handle):
        calls.append(handle.id)
        raise Interrupted("The site is down.")

    job = await outcome(handle, ask)
    assert (len(calls), job.error_code) == (3, "provider_unreachable")


@pytest.mark.parametrize(("state", "status"), [("not_sent", "failed"), ("accepted", "complete")])
async def test_only_a_sent_job_is_forgiven_faults_that_are_far_apart(
    handle, monkeypatch, state, status
):
    monkeypatch.setattr(run, "BACK_OFF", (0,))
    monkeypatch.setattr(run, "STEADY_SECONDS", -1)
    handle.record(Delivery(state))
    ask = AsyncMock(side_effect=[*[Interrupted("The site is down.")] * 3, []])
    assert (await outcome(handle, ask)).status == status


async def test_files_that_stay_out_of_reach_do_not_hold_up_their_answer(handle, monkeypatch):
    monkeypatch.setattr(run, "BACK_OFF", (0, 300))

    async def ask(handle):
        handle.keep(Answer("Whole.", "json"))
        raise Interrupted("The browser was lost.")

    job = await outcome(handle, ask)
    assert job.status == "complete" and "files were not fetched" in job.warnings[0]


async def test_a_job_that_keeps_killing_the_worker_is_given_up(handle):
    async def die(handle):
        raise SystemExit

    for _ in range(run.MOST_RECOVERIES + 1):
        with pytest.raises(SystemExit):
            await run.run_job(handle, die)
    assert (await outcome(handle, die)).error_code == "worker_failed"


async def test_a_broken_project_config_holds_back_a_question_but_not_an_answer(handle, repo):
    async def collect(handle):
        handle.keep(Answer("Whole.", "json"))
        return []

    write_files(repo, {".pi/extensions/oracle.json": "<<<<<<< HEAD"})
    assert "Fix that file. `oracle-tui retry" in (await outcome(handle, collect)).error
    handle.move("queued", "Retrying", delivery=Delivery("accepted", "conversation"))
    assert (await outcome(handle, collect)).status == "complete"


async def test_a_project_that_forbids_uploads_meanwhile_is_not_sent(handle, repo):
    write_files(repo, {".pi/extensions/oracle.json": '{"features": {"oracle": false}}'})
    assert (await outcome(handle, ask=None)).error_code == "oracle_disabled"
