"""The real worker, on jobs that need no site: nobody is signed in, so each one pauses."""

import asyncio
import json
import os
import signal

import psutil
import pytest

from oracle_tui.jobs import connection, launcher
from oracle_tui.jobs.store import JobStore
from tests.support.cli import cli, cli_json
from tests.support.repos import write_files
from tests.support.stored_jobs import queued_job
from tests.support.waiting import wait_for


def test_a_paused_job_can_be_sent_by_hand(repo, tmp_path):
    job = cli_json("ask", "-", "src", "--wait", stdin='Is "total"\nright?', status=3)
    assert (job["status"], job["needs"]["reason"]) == ("paused", "sign_in")
    assert cli_json("read", status=3)["error"]["code"] == "job_paused"

    exported = cli_json("export", job["id"][:6], tmp_path / "out")
    assert (tmp_path / "out" / "prompt.md").read_text().startswith('Is "total"\nright?\n\n')
    assert os.path.getsize(exported["archivePath"]) == job["archiveBytes"]  # noqa: PTH202

    write_files(tmp_path, {"answer.md": "\ufeff# Yes\r\n\x1b[2JIt is.\r\n"})
    finished = cli_json("finish", job["id"], "--file", tmp_path / "answer.md")
    assert (finished["status"], finished["source"], finished["unread"]) == (
        "complete",
        "manual",
        True,
    )
    assert cli("read").stdout == "# Yes\nIt is.\n"
    assert not list(JobStore().folder(job["id"]).path.glob("context-*"))

    again = cli_json("finish", job["id"], "--file", "-", stdin="No", status=1)
    assert "already has its answer" in again["error"]["message"]
    assert [(listed["id"], listed["unread"]) for listed in cli_json("status")] == [
        (job["id"], False)
    ]


def test_an_exported_job_sends_nothing_unasked(repo, tmp_path):
    job = queued_job(repo)
    cli("export", job.id, tmp_path / "out")
    assert cli_json("wait", job.id, status=3)["needs"]["reason"] == "unsure_if_sent"
    cli("retry", job.id)
    assert cli_json("wait", job.id, status=3)["needs"]["reason"] == "sign_in"


def test_a_follow_up_waits_for_its_parent_and_fails_without_it(repo):
    parent = cli_json("ask", "First", "--wait", status=3)
    child = cli_json("ask", "Second", "--follow-up", parent["id"])
    assert (child["status"], child["queue"]["position"]) == ("queued", 1)
    assert f"behind: job {parent['id'][:8]}, which is paused" in cli("status", child["id"]).stdout
    assert cli_json("cancel", parent["id"])["status"] == "cancelled"
    assert cli_json("wait", child["id"], status=1)["errorCode"] == "follow_up_job_not_complete"


def test_a_stopped_worker_stays_stopped_until_a_retry(repo):
    first = queued_job(repo)
    cli("status")
    wait_for(lambda: JobStore().get(first.id).status == "paused")
    worker = cli_json("worker", "status")
    assert os.getsid(worker["pid"]) == worker["pid"]

    assert cli_json("worker", "stop") == {"running": False, "pid": None}
    second, third = queued_job(repo), queued_job(repo)
    assert "worker: stopped" in cli("status", second.id).stdout
    assert cli_json("cancel", third.id)["status"] == "cancelled"
    assert JobStore().get(second.id).status == "queued"

    cli("retry", second.id)
    cli("wait", second.id, status=3)


def test_a_worker_that_cannot_start_fails_the_job_with_the_reason(repo, tmp_path, monkeypatch):
    sabotage = (
        "import os, sys\n"
        "if 'oracle_tui.jobs.worker' in sys.orig_argv:\n"
        f"    open({str(tmp_path / 'starts')!r}, 'a').write('x')\n"
        "    os.write(2, b'no such library')\n"
        "    os._exit(1)\n"
    )
    write_files(tmp_path, {"broken/sitecustomize.py": sabotage})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "broken"))
    job = cli_json("wait", queued_job(repo).id, status=1)
    assert "no such library" in job["error"]
    assert (tmp_path / "starts").read_text() == "xxx"
    assert cli_json("ask", "Again", status=1)["error"]["code"] == "worker_failed"
    assert [job.status for job in JobStore().jobs()] == ["failed", "failed"]


def test_a_newer_client_replaces_the_worker(repo, monkeypatch):
    asyncio.run(connection.request(JobStore(), "wake"))
    old = psutil.Process(cli_json("worker", "status")["pid"])
    monkeypatch.setattr(connection, "VERSION", "999.0rc1")
    # The replacement is of this version too; what counts is that the old one made way.
    monkeypatch.setattr(launcher, "spawn", downgrading(launcher.spawn, monkeypatch))
    asyncio.run(connection.request(JobStore(), "wake"))
    assert cli_json("worker", "status")["pid"] not in (None, old.pid)


def downgrading(spawn, monkeypatch):
    def spawn_once(store):
        monkeypatch.setattr(connection, "VERSION", "0")
        return spawn(store)

    return spawn_once


def test_a_killed_worker_leaves_nothing_in_the_next_ones_way(repo):
    cli("ask", "First", "--wait", status=3)
    os.kill(cli_json("worker", "status")["pid"], signal.SIGKILL)
    wait_for(lambda: not launcher.is_running())
    assert cli_json("worker", "status") == {"running": False, "pid": None}
    cli("ask", "Second", "--wait", status=3)


@pytest.mark.parametrize(
    ("words", "prompt"),
    [(["--json", "--", "-h", "src"], "-h"), (["Why?", "--json", "--", "src"], "Why?")],
)
def test_two_dashes_end_the_options(repo, words, prompt):
    dry_run = json.loads(cli("ask", "--dry-run", *words).stdout)
    assert (dry_run["prompt"], dry_run["files"]) == (prompt, ["src/app.py"])


def test_wrong_usage_is_told_apart_from_failure(repo):
    assert cli_json("ask", status=2)["error"]["code"] == "usage"
    assert "no command 'aks'" in cli("aks", status=2).stderr
    assert cli_json("status", "ffff", status=1)["error"]["code"] == "job_not_found"
