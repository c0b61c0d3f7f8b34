"""The command line, the detached worker and real Chromium, judged by the site's own record."""

import os
import signal
import time

import psutil
import pytest

from oracle_tui.jobs import launcher
from oracle_tui.jobs.store import JobStore
from tests.support.cli import cli, cli_json, configure
from tests.support.repos import write_files
from tests.support.standin import chatgpt_site, cookies_file
from tests.support.waiting import wait_for


@pytest.fixture
def site():
    with chatgpt_site() as site:
        cli("auth", "--cookies-file", cookies_file(site))
        yield site


def worker():
    return psutil.Process(cli_json("worker", "status")["pid"])


def accepted(job):
    return wait_for(lambda: JobStore().get(job["id"]).delivery.state == "accepted")


def answer_to(site, job):
    """What the site answered to the question that came with this job's pack."""
    [question] = [q for q in site.questions if job["id"] in q.attachments[0].name]
    assert question.attachments[0].sha256 == job["archiveSha256"]
    return question.answer.markdown


def test_the_demo_runs_one_job_without_a_terminal(repo, home):
    write_files(repo, {"src/cart.py": "# TODO: round the total\n"})
    printed = cli("--demo").stdout
    for part in ("Uploading the pack", "No model wrote this", "src/cart.py:1"):
        assert part in printed
    assert (len(cli_json("status", "--demo")), cli_json("status")) == (1, [])


def test_two_run_at_once_a_thread_takes_turns_and_cancel_stops_the_site(repo, site):
    with site.gates.midway:
        first, second = cli_json("ask", "First"), cli_json("ask", "Second")
        follow_up = cli_json("ask", "And then?", "--follow-up", first["id"])
        third = cli_json("ask", "Third", "--preset", "Thinking - Heavy")
        accepted(first), accepted(second)
        assert cli_json("ask", "First")["id"] == first["id"]
        assert [job["status"] for job in cli_json("status")][:2] == ["queued", "queued"]

        assert cli_json("cancel", second["id"])["status"] == "cancelled"
        accepted(third)
        assert [q.text.split()[0] for q in site.questions if q.stopped] == ["Second"]
        assert cli_json("status", follow_up["id"])["status"] == "queued"

    done = [cli_json("wait", job["id"]) for job in (first, follow_up, third)]
    assert done[0]["chatUrl"] == done[1]["chatUrl"] != done[2]["chatUrl"]
    for job in done:
        assert job["model"]["verified"]
        assert JobStore().folder(job["id"]).read_response() == answer_to(site, job)
    assert len(site.questions) == 4


@pytest.mark.parametrize("gate", ["upload", "accept", "midway"])
def test_a_killed_worker_is_replaced_and_the_question_goes_once(repo, site, gate):
    with getattr(site.gates, gate):
        job = cli_json("ask", "Why?")
        getattr(site.gates, gate).wait_for_arrival()
        os.killpg(worker().pid, signal.SIGKILL)
        wait_for(lambda: not launcher.is_running())
    assert cli_json("wait", job["id"])["status"] == "complete"
    assert cli("read").stdout.strip() == answer_to(site, job).strip()
    assert len(site.questions) == 1


def test_a_job_that_is_exported_during_its_upload_is_not_sent(repo, site, tmp_path):
    with site.gates.upload:
        job = cli_json("ask", "Why?")
        site.gates.upload.wait_for_arrival()
        cli("export", job["id"], tmp_path / "out")
    assert cli_json("wait", job["id"], status=3)["needs"]["reason"] == "unsure_if_sent"
    assert not site.questions
    cli("retry", job["id"])
    assert (cli_json("wait", job["id"])["status"], len(site.questions)) == ("complete", 1)


def test_a_sleep_past_the_deadline_costs_no_answer(repo, site):
    configure(worker={"completionTimeoutMs": 4000})
    with site.gates.midway:
        accepted(job := cli_json("ask", "Why?"))
        (sleeper := worker()).suspend()
        asleep = time.monotonic()
    wait_for(lambda: time.monotonic() - asleep > 4 and not site.questions[0].running)
    sleeper.resume()
    assert cli_json("wait", job["id"])["status"] == "complete"
    assert len(site.questions) == 1


def test_a_job_past_its_deadline_fails_and_retry_collects_it(repo, site):
    configure(worker={"completionTimeoutMs": 1000})
    with site.gates.midway:
        job = cli_json("ask", "Why?", "--wait", status=1)
        assert (job["status"], job["responseAvailable"]) == ("failed", False)
    cli("retry", job["id"])
    assert cli_json("wait", job["id"])["attempt"] == 2
    assert JobStore().folder(job["id"]).read_response() == answer_to(site, job)
    assert len(site.questions) == 1
