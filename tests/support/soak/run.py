"""One soak, from the first sign-in until the last process has left."""

import itertools
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from random import Random

import psutil

from oracle_tui.jobs import launcher
from tests.support.soak import users
from tests.support.soak.mischief import Mischief
from tests.support.soak.verdicts import MODELS, missed_or_doubled_wake_ups
from tests.support.waiting import wait_for

MOST_OPEN = 8
MISDEEDS_A_JOB = 2
STORM = 0.7  # After this share of the jobs the worker is no longer killed, so that a leak shows.
STALL_SECONDS = 150


def soak(world, jobs, seed):
    """Play it out. What the users could not get done is left for the verdicts to find."""
    for provider in world.sites:
        assert users.sign_in(world, provider).returncode == 0, world.printed
    with ExitStack() as crowd:
        bystanders = crowd.enter_context(ThreadPoolExecutor(3))
        crowd.callback(_close_windows, world)
        stays = [bystanders.submit(task, world) for task in (users.keep_window_open, _attend)]
        rules = {}
        agents = [users.Agent(world, rules) for _ in range(2)]
        for agent in agents:
            crowd.enter_context(agent.pi)
        chance = Random(seed)
        wishes = [_wish(number, chance) for number in range(jobs)]
        mischief = bystanders.submit(_make_mischief, world, jobs, chance)
        _ask_all(world, [*agents, users.Shell(world), users.Shell(world)], wishes)
        mischief.result()
        _wait_while_moving(world, lambda: not _open_jobs(world))
        _wait_while_moving(world, lambda: not missed_or_doubled_wake_ups(world))
    for stay in stays:
        stay.result()
    # What a kill left is cleared at the next use.
    users.sign_in(world, "chatgpt")
    users.command(world, "ask", "And now?", "--dry-run")
    with suppress(AssertionError):
        wait_for(lambda: time.sleep(0.2) or not world.processes())


def _ask_all(world, askers, wishes):
    with ExitStack() as desks:
        turns = itertools.cycle([(desks.enter_context(ThreadPoolExecutor(1)), it) for it in askers])
        tasks = [
            desk.submit(asker.ask, wish)
            for wish, (desk, asker) in zip(_paced(world, wishes, MOST_OPEN), turns, strict=False)
        ]
    for task in tasks:
        task.result()


def _make_mischief(world, jobs, chance):
    mischief, tasks = Mischief(world, chance), []
    with ThreadPoolExecutor(6) as imps:
        for number in _paced(world, range(jobs), 2):
            for _ in range(MISDEEDS_A_JOB):
                tasks.append(imps.submit(mischief.draw(spare_worker=number > jobs * STORM)))
            if chance.random() < 0.04:
                tasks.append(imps.submit(users.cancel_one, world))
    for task in tasks:
        task.result()


def _paced(world, items, lead):
    """Each item when all but `lead` of as many jobs have ended: any machine sees this mix."""
    for number, item in enumerate(items):
        if not _wait_while_moving(world, lambda due=number - lead: _finals(world) > due):
            return
        yield item


def _wish(number, chance):
    provider = "grok" if number % 3 == 1 else "chatgpt"
    preset = chance.choice(list(MODELS)) if provider == "chatgpt" else ""
    [twist] = chance.choices(["", " with a file", " and break off"], [70, 27, 3])
    return users.Wish(number, provider, preset, twist, follows_up=chance.random() < 0.2)


def _open_jobs(world):
    return [job for job in world.store.jobs() if not users.is_final(world, job)]


def _finals(world):
    return sum(users.is_final(world, job) for job in world.store.jobs())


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
