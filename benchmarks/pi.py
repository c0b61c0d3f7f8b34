"""What oracle-tui costs pi, and how fast an ended job reaches it. Real pi, a scripted model."""

import json
import statistics
import time
from contextlib import contextmanager
from subprocess import PIPE, Popen

import psutil

from benchmarks.harness import cpu_seconds, report, scratch_home
from oracle_tui import locations
from oracle_tui.jobs import launcher
from oracle_tui.pi.installation import extension_dir
from tests.support.pi import PI, RpcPi, added_bytes, pi_installed
from tests.support.pi_jobs import answer, running_job
from tests.support.repos import make_repo
from tests.support.waiting import wait_for

RUNS = 11
IDLE_SECONDS = 3


@contextmanager
def uninstalled():
    aside = extension_dir().rename(locations.agent_dir() / "aside")
    yield
    aside.rename(extension_dir())


def seconds_until_ready(project):
    start = time.perf_counter()
    with Popen([PI, "--mode", "rpc"], cwd=project, stdin=PIPE, stdout=PIPE) as pi:
        pi.stdin.write(b'{"type": "get_state"}\n')
        pi.stdin.flush()
        next(line for line in pi.stdout if json.loads(line)["type"] == "response")
        elapsed = time.perf_counter() - start
        pi.communicate()
    return elapsed


def start_up(project):
    seconds_until_ready(project)  # pi compiles an extension once, at its first start.
    ours, plain = [], []
    for _ in range(RUNS):
        ours.append(seconds_until_ready(project))
        with uninstalled():
            plain.append(seconds_until_ready(project))
    delay = statistics.median(ours) - statistics.median(plain)
    report("pi's start without oracle-tui", statistics.median(plain) * 1000, "ms")
    report("pi starts later by", delay * 1000, "ms", at_most=50)


def request_size(project, model):
    with RpcPi(project) as pi:
        pi.prompt("Hello")
    with uninstalled(), RpcPi(project) as pi:
        pi.prompt("Hello")
    oracle, everything = added_bytes(*model.requests[-2:])
    report("The five oracle tools, in each model request", oracle, "bytes", at_most=3300)
    report("All tools and skills, in each model request", everything, "bytes", at_most=10_000)


def idle_host(pi):
    [host] = psutil.Process(pi.process.pid).children()
    before = cpu_seconds([host])
    time.sleep(IDLE_SECONDS)
    report("Idle host: memory", host.memory_info().rss / 1e6, "MB", at_most=50)
    report("Idle host: CPU", (cpu_seconds([host]) - before) / IDLE_SECONDS * 100, "%")


def seconds_until_woken(pi, project, model):
    handle = running_job(project, pi.host)
    wait_for(lambda: pi.footer() == "oracle: 1 running")
    start = len(pi.events)
    answer(handle)
    pi.wait_event("agent_settled", since=start)
    return model.requests[-1]["time"] - handle.job.completed_at.timestamp()


def main():
    with scratch_home() as home, pi_installed() as model:
        project = make_repo(home / "project", {"README.md": "# Project\n"})
        launcher.hold_path().touch()
        start_up(project)
        request_size(project, model)
        with RpcPi(project) as pi:
            pi.call_tool(model, "bash", command="true")
            pi.call_tool(model, "oracle_preflight")
            idle_host(pi)
            delays = [seconds_until_woken(pi, project, model) for _ in range(RUNS)]
        report("Job ended to model request", statistics.median(delays), "s", at_most=0.3)


if __name__ == "__main__":
    main()
