"""What becomes of a job for each way in which its provider can come back."""

import errno

import pytest

from oracle_tui.jobs import run
from oracle_tui.jobs.errand import JobErrand
from oracle_tui.jobs.store import JobStore
from oracle_tui.providers.contract import Answer, Delivery, Interrupted, Paused
from tests.support.repos import write_files
from tests.support.stored_jobs import queued_job


@pytest.fixture
def errand(repo):
    return JobErrand(JobStore(), queued_job(repo))


async def outcome(errand, ask):
    await run.run_job(errand, ask)
    return errand.store.get(errand.id)


async def test_an_error_without_words_gets_its_step_kind_log_and_next_step(errand):
    async def ask(errand):
        errand.enter("uploading_archive")
        raise TimeoutError

    job = await outcome(errand, ask)
    for part in ("Uploading the pack", "TimeoutError", str(errand.files.log), "oracle-tui retry"):
        assert part in job.error


async def test_an_answer_that_cannot_be_written_stays_collectable(errand):
    async def ask(errand):
        errand.record(Delivery("accepted", "conversation"))
        raise OSError(errno.ENOSPC, "No space left on device")

    job = await outcome(errand, ask)
    assert (job.status, job.error_code, job.delivery.state) == ("failed", "disk_full", "accepted")
    assert "without sending again" in job.error


async def test_nothing_that_happens_after_the_answer_can_cost_it(errand):
    async def ask(errand):
        errand.keep(Answer("Whole.", "json"))
        raise Paused("sign_in", "Signed out.")

    job = await outcome(errand, ask)
    assert (job.status, errand.files.read_response()) == ("complete", "Whole.")
    assert "Signed out." in job.warnings[0]


async def test_passing_faults_are_retried_but_not_for_ever(errand, monkeypatch):
    monkeypatch.setattr(run, "BACK_OFF", (0, 0))
    calls = []

    async def ask(errand):
        calls.append(errand.id)
        raise Interrupted("The site is down.")

    job = await outcome(errand, ask)
    assert (len(calls), job.error_code) == (3, "provider_unreachable")


async def test_files_that_stay_out_of_reach_do_not_hold_up_their_answer(errand, monkeypatch):
    monkeypatch.setattr(run, "BACK_OFF", (0, 300))

    async def ask(errand):
        errand.keep(Answer("Whole.", "json"))
        raise Interrupted("The browser was lost.")

    job = await outcome(errand, ask)
    assert job.status == "complete" and "files were not fetched" in job.warnings[0]


async def test_a_job_that_keeps_killing_the_worker_is_given_up(errand):
    async def die(errand):
        raise SystemExit

    for _ in range(run.MOST_RECOVERIES + 1):
        with pytest.raises(SystemExit):
            await run.run_job(errand, die)
    assert (await outcome(errand, die)).error_code == "worker_failed"


async def test_a_project_that_forbids_uploads_meanwhile_is_not_sent(errand, repo):
    write_files(repo, {".pi/extensions/oracle.json": '{"features": {"oracle": false}}'})
    assert (await outcome(errand, ask=None)).error_code == "oracle_disabled"
