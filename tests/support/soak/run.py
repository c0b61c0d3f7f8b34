"""One soak, from the first sign-in until the last process has left."""

import itertools
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from random import Random

import psutil

from oracle_tui.jobs import launcher
from tests.support.soak import users
from tests.support.soak.faults import Faults
from tests.support.soak.verdicts import MODELS, missed_or_doubled_wake_ups
from tests.support.waiting import wait_for

MOST_OPEN = 8
COUNCIL_EVERY = 5
RESEARCH_EVERY = 12  # Each holds a slot for a minute, since its record is read no more often.
FAULTS_PER_JOB = 2
CANCELS_PER_JOB = 0.04
WORKER_KILLED_UNTIL = 0.7  # A share of the jobs. Then one worker lives on, so that a leak shows.
STALL_SECONDS = 150


def soak(world, jobs, seed):
    """Play it out. What the users could not get done is left for the verdicts to find."""
    for provider in world.sites:
        assert users.sign_in(world, provider).returncode == 0, world.printed
    with ExitStack() as stack:
        background = stack.enter_context(ThreadPoolExecutor(3))
        stack.callback(_close_windows, world)
        services = [background.submit(task, world) for task in (users.keep_window_open, _attend)]
        rules = {}
        agents = [users.Agent(world, rules) for _ in range(2)]
        for agent in agents:
            stack.enter_context(agent.pi)
        chance = Random(seed)
        planned_jobs = [_plan_job(number, chance) for number in range(jobs)]
        faults = background.submit(_inject_faults, world, jobs, chance)
        _ask_all(world, [*agents, users.Shell(world), users.Shell(world)], planned_jobs)
        faults.result()
        _wait_while_moving(world, lambda: not _open_jobs(world))
        _wait_while_moving(world, lambda: not missed_or_doubled_wake_ups(world))
    for service in services:
        service.result()
    # What a kill left is cleared at the next use.
    users.sign_in(world, "chatgpt")
    users.command(world, "ask", "And now?", "--dry-run")
    with suppress(AssertionError):
        wait_for(lambda: time.sleep(0.2) or not world.processes())


def _ask_all(world, askers, planned_jobs):
    with ExitStack() as stack:
        turns = itertools.cycle([(stack.enter_context(ThreadPoolExecutor(1)), it) for it in askers])
        tasks = [
            thread.submit(asker.ask, planned)
            for planned, (thread, asker) in zip(
                _paced(world, planned_jobs, MOST_OPEN), turns, strict=False
            )
        ]
    for task in tasks:
        task.result()


def _inject_faults(world, jobs, chance):
    faults, tasks = Faults(world, chance), []
    with ThreadPoolExecutor(6) as pool:
        for number in _paced(world, range(jobs), 2):
            for _ in range(FAULTS_PER_JOB):
                tasks.append(
                    pool.submit(faults.draw(spare_worker=number > jobs * WORKER_KILLED_UNTIL))
                )
            if chance.random() < CANCELS_PER_JOB:
                tasks.append(pool.submit(users.cancel_one, world))
    for task in tasks:
        task.result()


def _paced(world, items, lead):
    """Each item when all but `lead` of as many jobs have ended: any machine sees this mix."""
    for number, item in enumerate(items):
        if not _wait_while_moving(world, lambda due=number - lead: _finals(world) > due):
            return
        yield item


def _plan_job(number, chance):
    provider = "grok" if number % 3 == 1 else "chatgpt"
    preset = chance.choice(list(MODELS)) if provider == "chatgpt" else ""
    [request] = chance.choices(["", " with a file", " and break off"], [70, 27, 3])
    planned = users.PlannedJob(number, provider, preset, request, follows_up=chance.random() < 0.2)
    if provider == "chatgpt" and number % COUNCIL_EVERY == 0:
        planned = replace(planned, also="grok", follows_up=False)
    if provider == "chatgpt" and number % RESEARCH_EVERY == RESEARCH_EVERY - 1:
        planned = replace(planned, tool="research", request=request.replace(" with a file", ""))
    return planned


def _open_jobs(world):
    return [job for job in world.store.jobs() if not users.is_final(world, job)]


def _finals(world):
    """A council counts as one job, as it does in the plan."""
    return sum(users.is_final(world, job) for job in world.store.jobs() if not job.first_of_group)


def _wait_while_moving(world, condition):
    """False if no job has reached its end for so long that the run must be stuck."""
    finals, since = _finals(world), time.monotonic()
    while not condition():
        if (now := _finals(world)) != finals:
            finals, since = now, time.monotonic()
        if time.monotonic() - since > STALL_SECONDS:
            return False
        time.sleep(0.2)
    return True


def _attend(world):
    """Look after settled jobs, and keep an eye on the worker."""
    while not world.is_over.wait(0.5):
        for job in _open_jobs(world):
            if job.is_settled and world.store.get(job.id) == job:
                users.attend_to(world, job)
        with suppress(OSError, psutil.NoSuchProcess):
            if (log := launcher.log_path().read_bytes()) not in world.printed:
                world.printed.append(log)
            worker = psutil.Process(int(launcher.pid_path().readlink().name))
            memory = worker.memory_info()  # Pages of files come and go with other programs.
            if private_bytes := memory.rss - getattr(memory, "shared", 0):
                world.memory.setdefault(worker.pid, {})[_finals(world)] = private_bytes


def _close_windows(world):
    world.is_over.set()
    for window in world.processes("window"):
        with suppress(psutil.NoSuchProcess):
            window.terminate()
