"""How fast a STOP lands, what an advisor that is off costs, and how many calls it saves."""

import statistics
import threading
import time
from itertools import pairwise

import psutil

from benchmarks.harness import report, scratch_home
from tests.support.advisor import LOOPS, advisor_says, agent_runs, watch_ten_minutes
from tests.support.cli import configure
from tests.support.pi import RpcPi, pi_installed
from tests.support.repos import make_repo
from tests.support.virtual_time import run_in_virtual_time
from tests.support.waiting import wait_for

STOPS = 7
TURNS = 20
ROUNDS = 8
FIXED_LOOP_CALLS = 600 // (10 + 3)  # It sleeps 10 s, and the scripted reply takes 3.


def stop_latency(repo, model):
    """From the model server's starting its reply to the end of the tool's process."""
    configure(advisor={"model": "chat/big", "mode": "watchdog", "watchdogSeconds": 0.05})
    times, pid_file = [], repo / "pid"
    with RpcPi(repo) as pi:
        for _ in range(STOPS):
            gate, start = threading.Event(), len(pi.events)
            model.requests.clear()
            hang = agent_runs("echo $$ >pid; exec sleep 600")
            model.script(
                [advisor_says("STOP\nIt hangs.", gate=gate, times=1), advisor_says("OK"), hang]
            )
            pi.request("prompt", message="Start the server.")
            wait_for(
                lambda: len(model.requests) == 2 and pid_file.exists() and pid_file.read_text()
            )
            tool = psutil.Process(int(pid_file.read_text()))
            began = time.perf_counter()
            gate.set()
            while tool.is_running():
                time.sleep(0.0005)
            times.append(time.perf_counter() - began)
            pid_file.unlink()
            wait_for(lambda start=start: len(pi.find("agent_settled", start)) == 2)
    return statistics.median(times)


def turn_overhead(home, model):
    """Against a pi without the feature. The two take turns, to share any noise."""
    configure(advisor={"mode": "off"})
    settings = {".pi/extensions/oracle.json": '{"features": {"advisor": false}}'}
    projects = [
        make_repo(home / name, {"a": "a"} | more)
        for name, more in (("with", {}), ("without", settings))
    ]
    read = {"times": TURNS, "tools": [{"name": "read", "args": {"path": "a"}}]}
    with RpcPi(projects[0]) as advised, RpcPi(projects[1]) as plain:
        advised.command("/oracle-advisor")  # From here on it keeps a trace: the dearer case.
        gaps = {advised: [], plain: []}
        for pi in [advised, plain] * ROUNDS:
            model.requests.clear()
            model.script([read])
            pi.prompt("Read it.")
            arrivals = [request["time"] for request in model.requests]
            gaps[pi] += [later - earlier for earlier, later in pairwise(arrivals)]
    return statistics.median(gaps[advised]) - statistics.median(gaps[plain])


def main():
    with scratch_home() as home, pi_installed() as model:
        latency = stop_latency(make_repo(home / "shop", {}), model)
        report("STOP reply to the end of the running tool", latency * 1000, "ms", at_most=100)
        overhead = turn_overhead(home, model)
        report("Added to a turn with the advisor off", overhead * 1000, "ms", at_most=2)

    sessions = [run_in_virtual_time(watch_ten_minutes(seed)) for seed in range(10)]
    calls = max(calls for calls, _ in sessions)
    caught = min(len(caught) for _, caught in sessions)
    slowest = max(seconds for _, caught in sessions for seconds in caught.values())
    report(
        "Calls in ten scripted minutes, worst of 10", calls, "calls", at_most=FIXED_LOOP_CALLS / 2
    )
    report("Planted loops caught, worst of 10", caught, "loops", at_least=len(LOOPS))
    report("Longest that a planted loop ran", slowest, "s")


if __name__ == "__main__":
    main()
