"""Searching 2,000 jobs, each with an answer of 20 KB."""

import subprocess
import uuid
from random import Random

import msgspec

from benchmarks.harness import median_seconds, report, scratch_home
from oracle_tui.answers.search import Search
from oracle_tui.jobs.store import JobStore
from tests.support.cli import ORACLE_TUI
from tests.support.repos import make_repo, write_files
from tests.support.stored_jobs import answered_job

WORDS = ("the", "lock", "token", "refresh", "session", "race", "cache", "—", "queue", "worker")


def fill(store, project):
    model, random = answered_job(project), Random(1)
    paragraphs = [" ".join(random.choices(WORDS, k=170)) for _ in range(100)]
    for number in range(2000):
        job = model.changed(id=str(uuid.uuid4()))
        answer = "\n\n".join(random.sample(paragraphs, 20)) + " deadlock" * (number % 100 == 0)
        files = {"job.json": msgspec.json.encode(job), "prompt.md": "Why?", "response.md": answer}
        write_files(store.folder(job.id).path, files)


def first_line(project, text):
    command = [*ORACLE_TUI, "search", text]
    with subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        process.kill()


if __name__ == "__main__":
    with scratch_home() as home:
        store, project = JobStore(), make_repo(home / "shop", {"a.py": ""})
        fill(store, project)
        jobs, typing = store.jobs(), Search(store)
        seconds = median_seconds(lambda: first_line(project, "deadlock"))
        report("search: first result, start-up included", seconds, "s", at_most=0.3)
        seconds = median_seconds(lambda: list(Search(store).matching(jobs, "deadlock")))
        report("search: every answer read", seconds, "s", at_most=0.3)
        list(typing.matching(jobs, "dead"))
        seconds = median_seconds(lambda: list(typing.matching(jobs, "deadl")))
        report("search: one more letter", seconds, "s", at_most=0.05)
