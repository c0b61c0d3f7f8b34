"""Requests, workers and clients that get in each other's way, each held at the worst moment."""

import asyncio
import errno
import fcntl
import shutil
import sys

import psutil
import pytest

from oracle_tui.errors import OracleError
from oracle_tui.jobs import client, connection, launcher
from oracle_tui.jobs.handle import StoredJobHandle
from oracle_tui.jobs.question import Question
from oracle_tui.jobs.run import run_job
from oracle_tui.jobs.scheduler import Scheduler
from oracle_tui.jobs.service import Service
from oracle_tui.jobs.store import JobStore
from oracle_tui.providers.catalog import PROVIDERS
from oracle_tui.providers.contract import Answer, Delivery
from tests.support.stored_jobs import queued_job
from tests.support.waiting import until

SENT = Delivery("accepted", "thread", "https://chatgpt.com/c/thread")


class SlowRunner:
    """Sends at once and never gets an answer. Stopping and closing a page wait for `go`."""

    def __init__(self):
        self.steps = []
        self.go = asyncio.Event()

    async def ask(self, handle):
        self.steps.append(("ask", handle.id, handle.delivery.conversation_id))
        handle.record(SENT)
        await asyncio.Event().wait()

    async def stop(self, handle):
        self.steps.append(("stop", handle.id))
        await self.go.wait()

    async def release(self, job_id):
        self.steps.append(("release", job_id))
        await self.go.wait()

    async def close(self):
        pass


@pytest.fixture
async def start_worker():
    """Gives a worker's scheduler, service and runner, at work on the jobs that exist by then."""
    schedulers = []

    def start():
        schedulers.append(scheduler := Scheduler(lambda: None))
        runner = scheduler._runners[PROVIDERS["chatgpt"].runner] = SlowRunner()
        scheduler.adopt(JobStore())
        scheduler.advance()
        return scheduler, Service(scheduler), runner

    yield start
    for scheduler in schedulers:
        await scheduler.close()


async def test_a_follow_up_waits_while_its_parent_is_finished_by_hand(repo, start_worker):
    parent = queued_job(repo)
    child = queued_job(repo, follow_up=parent.id)
    scheduler, service, runner = start_worker()
    await until(lambda: runner.steps)
    finishing = asyncio.create_task(service.finish_with_text(JobStore(), parent.id, "Yes."))
    await until(lambda: ("release", parent.id) in runner.steps)
    scheduler.advance()
    runner.go.set()
    await finishing
    scheduler.advance()
    await until(lambda: len(runner.steps) == 3)
    assert runner.steps[-1] == ("ask", child.id, "thread")


async def test_a_retry_waits_until_the_cancel_has_let_go_of_the_page(repo, start_worker):
    store, job = JobStore(), queued_job(repo)
    scheduler, service, runner = start_worker()
    await until(lambda: runner.steps)
    cancelling = asyncio.create_task(service.cancel(store, job.id))
    await until(lambda: ("stop", job.id) in runner.steps)
    retrying = asyncio.create_task(service.retry(store, job.id, resend=False))
    await asyncio.sleep(0)
    scheduler.advance()
    runner.go.set()
    await asyncio.gather(cancelling, retrying)
    scheduler.advance()
    await until(lambda: len(runner.steps) == 4)
    assert [step[0] for step in runner.steps] == ["ask", "stop", "release", "ask"]


async def test_a_cancel_that_a_dying_worker_dropped_still_stops_the_site(repo, start_worker):
    handle = StoredJobHandle(JobStore(), queued_job(repo))
    handle.move("cancelled", "Cancelled", delivery=SENT)
    _, service, runner = start_worker()
    runner.go.set()
    await service.cancel(handle.store, handle.id)
    assert ("stop", handle.id) in runner.steps


async def test_an_answer_by_hand_never_replaces_one_whose_files_are_on_the_way(repo, start_worker):
    handle = StoredJobHandle(JobStore(), queued_job(repo))
    handle.keep(Answer("The site's.", "json"))
    _, service, runner = start_worker()
    runner.go.set()
    with pytest.raises(OracleError, match="already has its answer"):
        await service.finish_with_text(handle.store, handle.id, "Mine.")
    assert handle.files.read_response() == "The site's."


async def test_a_running_job_whose_folder_is_removed_frees_its_slot(repo, start_worker):
    store, job = JobStore(), queued_job(repo)
    scheduler, _, runner = start_worker()
    runner.go.set()
    await until(lambda: runner.steps)
    shutil.rmtree(store.folder(job.id).path)
    scheduler.adopt(store)
    await until(lambda: not scheduler.is_busy)
    assert runner.steps[-1] == ("release", job.id)


@pytest.mark.parametrize("was_asked_before", [False, True])
async def test_a_submit_that_is_cancelled_late_takes_back_only_its_own_job(
    repo, was_asked_before, monkeypatch
):
    store, question = JobStore(), Question(project=repo, prompt="Why?")
    earlier = [(await client.WorkerClient().submit(question)).id] if was_asked_before else []

    async def request(store, method, real=connection.request, **arguments):
        if method == "wake":
            submitting.cancel()
        return await real(store, method, **arguments)

    monkeypatch.setattr(connection, "request", request)
    submitting = asyncio.create_task(client.WorkerClient().submit(question))
    await asyncio.wait([submitting])
    assert [job.id for job in store.jobs() if not job.has_ended] == store.ids() == earlier


async def test_the_worker_of_a_second_state_folder_leaves_a_running_job_alone(repo, start_worker):
    first = StoredJobHandle(JobStore(), queued_job(repo))
    with first.claim():
        first.enter("uploading_archive")
        second, service, runner = start_worker()
        first.record(SENT)
        with pytest.raises(OracleError, match="another state folder"):
            await service.cancel(first.store, first.id)
        second.advance()
        await asyncio.sleep(0)
        await second.close()
    assert (first.store.get(first.id), runner.steps) == (first.job, [])


def test_a_stale_record_is_never_written_back(repo):
    job = queued_job(repo)
    first, second = StoredJobHandle(JobStore(), job), StoredJobHandle(JobStore(), job)
    first.record(SENT)
    with pytest.raises(OracleError, match="Another worker"):
        second.move("queued", "Moved to the front")
    assert second.job.delivery == second.store.get(job.id).delivery == SENT


async def test_a_kill_just_after_an_answer_by_hand_costs_no_question_and_leaves_no_draft(repo):
    handle = StoredJobHandle(JobStore(), queued_job(repo))
    handle.keep(Answer("Mine.", "manual"))
    (draft := handle.folder / ".job.json.0badcafe.tmp").touch()
    await run_job(handle, ask=None)
    assert (handle.job.status, len(handle.job.warnings), draft.exists()) == ("complete", 0, False)


def test_on_macos_the_send_state_goes_past_the_drives_cache(repo, monkeypatch):
    handle, requests = StoredJobHandle(JobStore(), queued_job(repo)), []
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda _, request: requests.append(request))
    handle.enter("uploading_archive")
    handle.record(Delivery("attempted"))
    assert requests == [51]


async def worker_process():
    await connection.request(JobStore(), "wake")
    return psutil.Process(int(launcher.pid_path().readlink().name))


async def test_a_waiter_hears_of_an_end_that_a_killed_worker_never_announced(repo, monkeypatch):
    store, worker, linked = JobStore(), await worker_process(), asyncio.Event()

    async def open_request(*arguments, real=connection.open_request):
        opened = await real(*arguments)
        linked.set()
        return opened

    monkeypatch.setattr(connection, "open_request", open_request)
    with StoredJobHandle(store, job := queued_job(repo)).claim():
        waiting = asyncio.create_task(client.WorkerClient(store).wait(job.id))
        await linked.wait()
        monkeypatch.setattr(silent := JobStore(), "announce", lambda _: None)
        worker.suspend()
        silent.save(job.moved("cancelled", "Cancelled"))
        worker.kill()
    assert (await asyncio.wait_for(waiting, 60)).status == "cancelled"


async def test_a_waiter_starts_the_worker_once_the_disk_has_room_again(repo, monkeypatch):
    def spawn_on_full_disk(store):
        monkeypatch.setattr(launcher, "spawn", spawn)
        raise OSError(errno.ENOSPC, "No space left on device")

    spawn = launcher.spawn
    monkeypatch.setattr(launcher, "spawn", spawn_on_full_disk)
    monkeypatch.setattr(client, "RESTART_SECONDS", 0)
    errors = []
    waiting = client.WorkerClient().wait(queued_job(repo).id, on_error=errors.append)
    assert (await asyncio.wait_for(waiting, 60)).needs.reason == "sign_in"
    assert [error.code for error in errors] == ["disk_full"]


async def test_a_suspended_worker_is_resumed_by_whoever_needs_it(repo):
    worker, job = await worker_process(), queued_job(repo)
    worker.suspend()
    assert (await client.WorkerClient().cancel(job.id)).status == "cancelled"
    worker.suspend()
    await connection.stop_worker(JobStore())
    assert not launcher.is_running()


async def test_a_hung_worker_is_named_and_can_be_stopped(repo, monkeypatch):
    (await worker_process()).suspend()
    monkeypatch.setattr(psutil.Process, "resume", lambda _: None)
    monkeypatch.setattr(connection, "PING_SECONDS", 0.1)
    monkeypatch.setattr(connection, "STALLED_SECONDS", 1)
    with pytest.raises(OracleError, match=r"saved, but not started.*does not answer"):
        await client.WorkerClient().submit(Question(project=repo, prompt="Why?"))
    await connection.stop_worker(JobStore())
    assert not launcher.is_running()
    assert [job.status for job in JobStore().jobs()] == ["queued"]
