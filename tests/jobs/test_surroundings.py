"""Folders, clocks, pipes and installations that change under a job. Nobody is signed in."""

import asyncio
import os
import shutil
import subprocess
import sys
from contextlib import aclosing
from datetime import timedelta

import pytest

from oracle_tui import locations
from oracle_tui.jobs import launcher, submit
from oracle_tui.jobs.handle import StoredJobHandle
from oracle_tui.jobs.queue import thread_leaders
from oracle_tui.jobs.store import JobStore
from oracle_tui.jobs.watch import changes
from oracle_tui.providers.contract import Paused
from oracle_tui.text import now
from tests.support.cli import ORACLE_TUI, cli, cli_json
from tests.support.repos import make_repo, write_files
from tests.support.stored_jobs import answered_job, queued_job
from tests.support.waiting import PATIENCE


@pytest.mark.parametrize("remove", [shutil.rmtree, lambda path: path.rename(f"{path}.old")])
async def test_changes_are_heard_after_the_state_folder_has_gone(remove):
    store = JobStore()
    async with aclosing(changes(store)) as batches, asyncio.timeout(PATIENCE):
        await anext(batches)
        remove(locations.state_dir())
        assert await anext(batches) == set()
        store.announce("job")
        assert await anext(batches) == {"job"}


def test_a_worker_whose_socket_is_removed_can_be_reached_again(repo):
    handle = StoredJobHandle(JobStore(), queued_job(repo))
    handle.enter("verifying_auth")
    handle.pause(Paused("usage_limit", "This keeps the worker.", wake_at=now() + timedelta(days=1)))
    cli("ask", "Another")
    locations.socket_path("worker").unlink()
    assert cli_json("cancel", handle.id)["status"] == "cancelled"


def test_a_worker_makes_way_when_the_same_version_is_installed_again(repo, tmp_path, monkeypatch):
    package = shutil.copytree(locations.PACKAGE, tmp_path / "installed" / "oracle_tui")
    monkeypatch.setenv("PYTHONPATH", str(package.parent))
    cli("ask", "First")
    old = launcher.pid_path().readlink()
    shutil.rmtree(package)
    shutil.copytree(locations.PACKAGE, package, copy_function=shutil.copy)
    cli("ask", "Second")
    assert launcher.pid_path().readlink() != old


def test_the_worker_reads_the_config_that_a_relative_path_names(repo, monkeypatch):
    job = queued_job(repo)
    write_files(repo, {"agent/extensions/oracle.json": '{"features": {"oracle": false}}'})
    monkeypatch.setenv("PI_CODING_AGENT_DIR", "agent")
    assert cli_json("wait", job.id, status=1)["errorCode"] == "oracle_disabled"


def test_a_follow_up_stays_behind_its_parent_when_the_clock_is_set_back(repo, monkeypatch):
    parent = queued_job(repo)
    monkeypatch.setattr(submit, "now", lambda: parent.created_at - timedelta(hours=1))
    assert thread_leaders([queued_job(repo, follow_up=parent.id), parent]) == [parent]


def test_a_job_can_be_read_from_a_project_that_was_deleted(repo):
    job = answered_job(repo)
    shutil.rmtree(repo)
    assert cli("read", job.short_id).stdout == "The answer.\n"
    assert len(cli_json("status", "--all")) == 1
    assert cli_json("status", status=1)["error"]["code"] == "working_folder_missing"


def test_waiting_needs_neither_the_log_nor_a_reader_of_progress(repo):
    job = queued_job(repo)
    shutil.rmtree((log := JobStore().folder(job.id).log).parent)
    reader, writer = os.pipe()
    os.close(reader)
    waited = subprocess.run([*ORACLE_TUI, "wait", job.id], stderr=writer, timeout=PATIENCE)
    os.close(writer)
    assert waited.returncode == 3
    assert "Paused" in log.read_text()


@pytest.mark.skipif(sys.platform == "darwin", reason="its file names are always UTF-8")
def test_a_project_whose_name_is_not_utf8_is_refused_plainly(tmp_path):
    project = make_repo(tmp_path / os.fsdecode(b"caf\xe9"), {"a": "a"})
    assert cli_json("ask", "Why?", cwd=project, status=1)["error"]["code"] == "name_not_utf8"
