"""A scripted oracle, and a ten-minute session for it to watch."""

import asyncio
import itertools
import random

from oracle_tui.advisor import Budget, Edit, Model, Oracle, Price, Reply, Run, race_with_oracle
from oracle_tui.advisor.timeline import timeline
from oracle_tui.advisor.trail import project_events

FREE = Price()


class Script:
    """Gives its replies in turn, and then the last one for ever. An exception is raised."""

    def __init__(self, *replies, delay=1, cost=0):
        self.prompts, self.cancelled, self.most_at_once = [], 0, 0
        self._replies = itertools.chain(replies, itertools.repeat(replies[-1]))
        self._delay, self._cost, self._running = delay, cost, 0

    def oracle(self, price=FREE, **caps):
        return Oracle(Model("scripted", self, price), Budget(**caps))

    async def __call__(self, prompt):
        self.prompts.append(prompt)
        self._running += 1
        self.most_at_once = max(self.most_at_once, self._running)
        try:
            await asyncio.sleep(self._delay)
        except asyncio.CancelledError:
            self.cancelled += 1
            raise
        finally:
            self._running -= 1
        reply = next(self._replies)
        if isinstance(reply, Exception):
            raise reply
        return Reply(reply(prompt) if callable(reply) else reply, self._cost)


SESSION = (
    *(("work", 90), ("failure", 60), ("work", 30), ("idle", 80)),
    *(("work", 60), ("edits", 60), ("work", 40), ("idle", 60)),
    *(("work", 20), ("hang", 120), ("work", 50), ("unmarked", 60), ("idle", 600)),
)
LOOPS = ("failure", "edits", "hang", "unmarked")


async def watch_ten_minutes(seed=0):
    """Returns the number of calls, and the seconds that each planted loop ran until its STOP.

    A loop ends by itself when its time is up, and is then missing from the result.
    The oracle knows a loop only from what its prompt shows.
    """
    clock, chance = asyncio.get_running_loop(), random.Random(seed)
    run, phases, caught, numbers = Run("Fix the checkout."), iter(SESSION), {}, itertools.count()

    async def work():
        for kind, seconds in phases:
            began = clock.time()
            try:
                async with asyncio.timeout(seconds):
                    while kind != "idle":
                        await run.next_step()
                        await _step(run, kind, next(numbers), chance)
                    await asyncio.Event().wait()
            except TimeoutError:
                continue
            finally:
                if run.stopped_by:
                    caught[kind] = clock.time() - began

    script = Script(_judge, delay=3)
    racing = race_with_oracle(script.oracle(max_calls=1000), run, work, max_restarts=100)
    await asyncio.wait([asyncio.create_task(racing)], timeout=600)
    return len(script.prompts), caught


def _judge(prompt):
    recent = prompt.text.rpartition("your latest note here")[2]
    is_looping = any(recent.count(mark) >= 3 for mark in ("KeyError", "edit a.py", "retry="))
    is_hung = "a step running for" in recent and "still running" in recent
    return "STOP\nYou are going in circles." if is_looping or is_hung else "OK"


async def _step(run, kind, number, chance):
    if kind == "hang":
        run.start("npm run dev")
        await asyncio.Event().wait()
    await asyncio.sleep(chance.uniform(2, 6))
    if kind == "failure":
        run.record("pytest", f"KeyError: 'total' in 0.{number}s", failed=True)
    elif kind == "edits":
        run.record("edit a.py", edit=Edit("a.py", str(number % 2), str(1 - number % 2)))
    elif kind == "unmarked":
        run.record(f"curl shop.test/?retry={number}", f"pending {number}")
    else:
        run.record(f"read module_{number}.py", f"contents {number}")


def advisor_says(text, when="", **rule):
    """A rule for the scripted model server, like the next two."""
    return {"model": "big", "when": when, "text": text, **rule}


def agent_says(text, when="", **rule):
    return {"model": "main", "when": when, "text": text, **rule}


def agent_runs(command, when="", times=1):
    tools = [{"name": "bash", "args": {"command": command}}]
    return {"model": "main", "when": when, "times": times, "tools": tools}


def requests_to(model, name):
    return [request["raw"] for request in model.requests if request["body"]["model"] == name]


def outcomes_in(project):
    """Each call in the project's trail, as its status and outcome."""
    entries = timeline(project_events(project))
    return [f"{entry.status} {entry.outcome}".strip() for entry in entries if entry.call]
