"""What goes wrong in a soak. The seed fixes what and when; the machine decides what it hits."""

import os
import signal
import threading
import time
from collections import defaultdict
from contextlib import suppress
from functools import partial

import psutil

from tests.support.soak.disk import filled
from tests.support.soak.world import ROLES

EITHER_SITE = (
    {"outage": True},
    {"challenge": True},
    {"session": "revoked"},
    {"read_status": 429},
    {"read_status": 500},
    {"history": False},
    {"send": "lost"},
    {"send": "unconfirmed"},
    {"upload": "rejected"},
    {"upload_seconds": 2},
    {"rotate_tokens": True},
    {"frames": "opaque"},
    {"shell": "old"},
)
SITE_FAULTS = {
    "chatgpt": (*EITHER_SITE, {"dialog": "announcement"}, {"display": "frozen"}, {"positions": 3}),
    "grok": (*EITHER_SITE, {"transport": "lines"}),
}
LONGEST_DELAY = 3
SEARCH_SECONDS = 2  # For a process that is not there just now.


class Faults:
    def __init__(self, world, chance):
        self._world = world
        self._chance = chance
        self._deck = []
        self._faults = {name: [] for name in SITE_FAULTS}
        self._one_at_a_time = defaultdict(threading.Lock)

    def draw(self, *, spare_worker):
        """The next fault, as a function that takes some seconds and then undoes itself."""
        fault = self._deal(self._deck, self._all_faults())
        delay, seconds = self._chance.uniform(0, LONGEST_DELAY), self._chance.uniform(0.5, 4)
        pick = self._chance.random()
        if fault.func == self._switch:
            [name] = fault.args
            fault = partial(fault, self._deal(self._faults[name], SITE_FAULTS[name]))

        def inject():
            time.sleep(delay)
            if not (spare_worker and fault.func == self._kill and fault.args[0] == "worker"):
                fault(seconds, pick)

        return inject

    def _deal(self, deck, cards):
        """Every card comes up once before any comes up again, so a short run has its share."""
        if not deck:
            deck += self._chance.sample(cards, len(cards))
        return deck.pop()

    def _all_faults(self):
        return [
            *(partial(self._kill, role) for role in ROLES),
            partial(self._kill, "worker", with_children=True),
            *(partial(self._suspend, role) for role in ("worker", "browser", "host", "window")),
            *(partial(self._switch, name) for name in ("chatgpt", "grok") * 3),
            partial(self._fill_disk),
        ]

    def _kill(self, role, _seconds, pick, *, with_children=False):
        with suppress(psutil.NoSuchProcess):
            if victim := self._victim(role, pick):
                children = victim.children(recursive=True) if with_children else []
                for process in [victim, *children]:
                    with suppress(ProcessLookupError):
                        os.kill(process.pid, signal.SIGKILL)
                self._world.note("kills", f"{role} and its children" if with_children else role)

    def _suspend(self, role, seconds, pick):
        with suppress(psutil.NoSuchProcess):
            if victim := self._victim(role, pick):
                victim.suspend()
                self._world.note("suspensions", role)
                time.sleep(seconds)
                victim.resume()

    def _switch(self, name, fault, seconds, _pick):
        site, [(switch, value)] = self._world.sites[name], fault.items()
        with self._one_at_a_time[name, switch]:
            healthy = getattr(site.switches, switch)
            site.switch(**fault)
            self._world.note("site faults", f"{name} {switch}={value}")
            time.sleep(1 + seconds)
            site.switch(**{switch: healthy})

    def _fill_disk(self, seconds, _pick):
        if self._world.disk.is_mount():
            with self._one_at_a_time["disk"], filled(self._world.disk):
                self._world.note("full disks", "jobs, state and profile")
                time.sleep(seconds)

    def _victim(self, role, pick):
        deadline = time.monotonic() + SEARCH_SECONDS
        while not (found := self._world.processes(role)) and time.monotonic() < deadline:
            time.sleep(0.1)
        return found[int(pick * len(found))] if found else None
