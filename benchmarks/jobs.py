"""A job's cost on the stand-in site, which adds no delays of its own.

Everything goes through the command line and the real worker and browser.
"""

import statistics
import time
from contextlib import suppress

import psutil

from benchmarks.harness import cpu_seconds, report, scratch_home
from oracle_tui.jobs.store import JobStore
from tests.support.cli import cli, cli_json, configure
from tests.support.repos import make_repo
from tests.support.site_jobs import save_sign_in
from tests.support.standin import chatgpt_site
from tests.support.waiting import wait_for

RUNS = 3
FURTHER_JOBS = 3
IDLE_SECONDS = 35  # Long enough to hold the garbage collection that follows a send.
WRITING_SECONDS = 20
SETTLING_SECONDS = 3


def main():
    with scratch_home() as home, chatgpt_site() as site:
        save_sign_in(site)
        configure(browser={"maxConcurrentJobs": FURTHER_JOBS + 1})
        project = make_repo(home / "shop", {f"src/m{n}.py": f"x = {n}\n" for n in range(50)})
        cold, saving = zip(*(timed_job(site, project, cold=True) for _ in range(RUNS)), strict=True)
        warm = [timed_job(site, project, cold=False)[0] for _ in range(RUNS)]
        report(
            "cold `ask` to the site having the question", statistics.median(cold), "s", at_most=2
        )
        report("the same with the worker running", statistics.median(warm), "s")
        report("site finishing to response.md", statistics.median(saving), "s", at_most=0.5)

        watch_writing(site, project)
        with site.gates.thinking:
            start_waiting_job(project)
            time.sleep(SETTLING_SECONDS)
            processes, reads = worker_processes(), site.record_reads
            before = cpu_seconds(processes)
            time.sleep(IDLE_SECONDS)
            share = 100 * (cpu_seconds(processes) - before) / IDLE_SECONDS
            report("a waiting job, with its worker and browser", share, "% core", at_most=1)
            report(f"reads of the record in those {IDLE_SECONDS} s", site.record_reads - reads, "")
            with_one = memory_mb()
            for _ in range(FURTHER_JOBS):
                start_waiting_job(project)
            report("memory with one job", with_one, "MB")
            report("each further job", (memory_mb() - with_one) / FURTHER_JOBS, "MB", at_most=80)


def watch_writing(site, project):
    """The browser's share is mostly the page drawing its own text, so it stands apart."""
    site.switch(writing_seconds=WRITING_SECONDS + 2 * SETTLING_SECONDS, stream="inline")
    site.script("A line of the answer, with `some code` in it.\n\n" * 150)
    job_id = start_waiting_job(project)
    time.sleep(SETTLING_SECONDS)
    worker, *others = worker_processes()
    groups = {"worker": [worker], "Playwright and the browser": others}
    before, reads = {name: cpu_seconds(it) for name, it in groups.items()}, site.record_reads
    time.sleep(WRITING_SECONDS)
    for name, processes in groups.items():
        share = 100 * (cpu_seconds(processes) - before[name]) / WRITING_SECONDS
        report(
            f"while text arrives, {name}", share, "% core", at_most=1 if name == "worker" else None
        )
    report("reads of the record meanwhile", site.record_reads - reads, "", at_most=0)
    cli("wait", job_id)
    site.switch(writing_seconds=0, stream="by_model")


def timed_job(site, project, *, cold):
    if cold:
        cli("worker", "stop")
    with site.gates.midway:
        asked_at = time.time()
        job_id = cli_json("ask", f"Question {asked_at}", cwd=project)["id"]
        site.gates.midway.wait_for_arrival()
        time.sleep(0.5)  # An answer that ends within the send's own rush would flatter.
    response = JobStore().folder(job_id).response
    wait_for(response.exists)
    question = site.questions[-1]
    return question.received_at - asked_at, response.stat().st_mtime - question.finished_at


def start_waiting_job(project):
    job_id = cli_json("ask", f"Question {time.time()}", cwd=project)["id"]
    wait_for(lambda: JobStore().get(job_id).phase == "awaiting_response")
    return job_id


def worker_processes():
    worker = psutil.Process(cli_json("worker", "status")["pid"])
    return [worker, *worker.children(recursive=True)]


def memory_mb():
    """Shared pages count once, where the system can tell."""
    total = 0
    for process in worker_processes():
        with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.uss)
    return total / 1e6


if __name__ == "__main__":
    main()
