"""The command line beside a long queue, a long history and a long pi session."""

import json
import shutil
import uuid

from benchmarks.harness import median_seconds, report, scratch_home
from benchmarks.side import grow
from oracle_tui.jobs.store import JobStore
from tests.support.cli import cli, cli_json
from tests.support.pi import RpcPi, pi_installed
from tests.support.repos import make_repo
from tests.support.standin import chatgpt_site
from tests.support.stored_jobs import answered_job, queued_job

USUAL_SECONDS = 0.12
QUEUED = 100
STORED = 2000
SESSION_MEGABYTES = 50
ANSWER = "The refresh takes the lock after the read, so two callers can race.\n\n" * 300


def main():
    with scratch_home() as home, chatgpt_site():
        project = make_repo(home / "shop", {f"src/m{n}.py": f"x = {n}\n" for n in range(50)})
        time_jobs(project)
        time_long_session(project)


def time_jobs(project):
    def timed(name, *arguments, at_most=None):
        seconds = median_seconds(lambda: cli(*arguments, cwd=project))
        report(name, seconds, "s", at_most=at_most)

    store, job = JobStore(), answered_job(project, ANSWER)
    cli("worker", "stop")
    timed("`status`, 1 job", "status", at_most=USUAL_SECONDS)
    timed("`status --json`, 1 job", "status", "--json", at_most=USUAL_SECONDS)
    timed(f"`read`, {len(ANSWER) // 1000} KB", "read", job.id, at_most=USUAL_SECONDS)
    timed("`tool oracle_read`", "tool", "oracle_read", json.dumps({"jobId": job.id}))

    for _ in range(QUEUED):
        queued_job(project)
    timed(f"`status`, {QUEUED} queued jobs", "status", at_most=USUAL_SECONDS)
    timed(f"`status --json`, {QUEUED} queued jobs", "status", "--json")

    # `ask` starts the worker. Nobody is signed in, so it opens no browser.
    def ask():
        cli("ask", f"Question {uuid.uuid4()}", cwd=project)

    ask()
    report(f"a further `ask` beside {QUEUED} waiting jobs", median_seconds(ask), "s")
    cli("worker", "stop")

    for _ in range(STORED - len(store.ids())):
        copy = job.changed(id=str(uuid.uuid4()))
        shutil.copytree(store.folder(job.id).path, store.folder(copy.id).path)
        store.save(copy)
    assert len(cli_json("status", cwd=project)) == STORED
    timed(f"`status`, {STORED:,} jobs", "status")
    timed(f"`status --json`, {STORED:,} jobs", "status", "--json")


def time_long_session(project):
    with pi_installed() as model:
        with RpcPi(project) as pi:
            pi.prompt("Explain the race.")
            session = pi.session_file
        model.script([{"text": "Answered."}])

        def ask():
            assert "Answered." in cli("ooc", "Why?", "--session", session, cwd=project).stdout

        for megabytes in (0, SESSION_MEGABYTES):
            grow(session, megabytes)
            name = f"`ooc` on a saved session of {session.stat().st_size / 1e6:.0f} MB"
            report(name, median_seconds(ask, runs=3), "s")


if __name__ == "__main__":
    main()
