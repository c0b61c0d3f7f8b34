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
from tests.support.waiting import PATIENCE, wait_for


@pytest.mark.parametrize("remove", [shutil.rmtree, lambda path: path.rename(f"{path}.old")])
async def test_changes_are_heard_after_the_state_folder_has_gone(remove):
    store = JobStore()
    async with aclosing(changes(store)) as batches, asyncio.timeout(PATIENCE):
        await anext(batches)
        remove(locations.state_dir())
        assert await anext(batches) == set()
        store.announce("job")
        assert await anext(batches) == {"job"}


@pytest.fixture
def waiting_for_tomorrow(repo):
    """A paused job, for which a worker stays."""
    handle = StoredJobHandle(JobStore(), queued_job(repo))
    handle.enter("verifying_auth")
    handle.pause(Paused("usage_limit", "Not today.", wake_at=now() + timedelta(days=1)))
    return handle.job


def test_a_worker_whose_socket_is_removed_can_be_reached_again(waiting_for_tomorrow):
    cli("ask", "Another")
    locations.socket_path("worker").unlink()
    assert cli_json("cancel", waiting_for_tomorrow.id)["status"] == "cancelled"


@pytest.mark.usefixtures("waiting_for_tomorrow")
def test_a_worker_takes_up_a_new_installation_of_the_same_version(tmp_path, monkeypatch):
    package = shutil.copytree(locations.PACKAGE, tmp_path / "installed" / "oracle_tui")
    shutil.copytree(locations.resource_dir("prompts"), package / "prompts")
    monkeypatch.setenv("PYTHONPATH", str(package.parent))
    cli("ask", "Another")
    write_files(tmp_path, {"new.py": "print('the new worker')"})
    (tmp_path / "new.py").replace(package / "jobs" / "worker.py")
    wait_for(lambda: "the new worker" in launcher.log_path().read_text())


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
