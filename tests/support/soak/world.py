"""What a soak runs in: a project with planted secrets, both sites, and a tally of events."""

import os
import threading
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from unittest import mock

import psutil

from oracle_tui.jobs.store import JobStore
from oracle_tui.standin.questions import Answer, File
from tests.support.cli import configure
from tests.support.fake_keys import github_token, private_key
from tests.support.pi import pi_installed
from tests.support.repos import make_repo, write_files
from tests.support.sandbox import started_in
from tests.support.soak.disk import small_disk
from tests.support.standin import chatgpt_site, grok_site

PLANTED = {place: github_token(place) for place in ("source", "env file", "prompt", "variable")}
PRIVATE_KEY = private_key()
ROLES = {
    "worker": "oracle_tui.jobs.worker",
    "host": "oracle_tui.host",
    "window": "oracle_tui window",
    "submitter": "oracle_tui ask",
    "playwright": "run-driver",
    "page": "--type=renderer",
    "browser": "--remote-debugging-pipe",
}


@dataclass
class World:
    home: Path
    project: Path
    sites: dict
    model: object = None
    """The scripted model behind pi."""
    store: JobStore = field(default_factory=JobStore)
    sessions: list = field(default_factory=list)
    printed: list = field(default_factory=list)
    """All that commands and windows wrote to their terminals, and workers to their log."""
    cancelled: set = field(default_factory=set)
    memory: dict = field(default_factory=dict)
    """By the worker's pid, then by the number of ended jobs: its private bytes."""
    tally: Counter = field(default_factory=Counter)
    timeline: list = field(default_factory=list)
    is_over: threading.Event = field(default_factory=threading.Event)

    @property
    def disk(self):
        return self.home / "disk"

    @property
    def temporary(self):
        return self.home / "tmp"

    @property
    def questions(self):
        return [question for site in self.sites.values() for question in site.questions]

    def questions_of(self, job):
        """Each question names its pack, and the pack's name carries the job's id."""
        return [question for question in self.questions if job.id in question.text]

    def note(self, kind, what):
        self.tally[kind, what] += 1
        self.timeline.append(f"{time.strftime('%H:%M:%S')}  {kind}: {what}")

    def processes(self, role=None):
        """The live ones that this run started. An orphaned browser is known by its profile."""
        found, own = [], set(started_in(self.home))
        for process in psutil.process_iter(["cmdline"]):
            command = " ".join(process.info["cmdline"] or ())
            if command and (process in own or f"--user-data-dir={self.home}/" in command):
                its_role = next((name for name, mark in ROLES.items() if mark in command), None)
                if role in (None, its_role):
                    found.append(process)
        return found

    def secrets(self):
        accounts = [site.account for site in self.sites.values()]
        tokens = [token for it in accounts for token in (it.token, it.bearer, *it._replaced_at)]
        return [*PLANTED.values(), PRIVATE_KEY[3], *tokens]


@contextmanager
def soak_world(home):
    """Jobs, state and profile live on one disk, and temporary files in one folder."""
    with ExitStack() as stack:
        stack.enter_context(small_disk(disk := home / "disk"))
        sites = {"chatgpt": chatgpt_site, "grok": grok_site}
        for name, serving in sites.items():
            # Answers come far faster than on a real site, and so must the allowance of reads.
            pace = {"thinking_seconds": 0.5, "writing_seconds": 1, "read_refill_seconds": 2}
            sites[name] = stack.enter_context(serving(**pace))
            sites[name].compose = _compose
        configure(browser={"maxConcurrentJobs": 3}, worker={"pollMs": 500})
        variables = {
            "PI_ORACLE_STATE_DIR": str(disk / "state"),
            "PI_ORACLE_JOBS_DIR": str(disk / "jobs"),
            "TMPDIR": str(home / "tmp"),
            "TERM": "xterm-256color",
            "SOME_API_KEY": PLANTED["variable"],
        }
        stack.enter_context(mock.patch.dict(os.environ, variables))
        world = World(home, _project(home / "shop"), sites, stack.enter_context(pi_installed()))
        world.temporary.mkdir()
        try:
            yield world
        finally:
            for process in world.processes():
                with suppress(psutil.NoSuchProcess):
                    process.kill()


def _project(folder):
    files = {f"src/part_{n}.py": f"def part_{n}():\n    return {n}\n" * 40 for n in range(30)}
    project = make_repo(folder, files | {".env": f"TOKEN={PLANTED['env file']}\n"})
    key = "\n".join(PRIVATE_KEY)
    write_files(project, {"src/deploy.py": f'TOKEN = "{PLANTED["source"]}"\nKEY = """{key}"""\n'})
    return project


def _compose(question):
    """An answer that fits no other question. The prompt says whether it brings a file or breaks."""
    chance, mark = Random(question.text.partition("\n")[0]), question.message_id
    points = [f"Point {n} is about `{mark}`." for n in range(chance.randint(2, 40))]
    answer = Answer("\n\n".join(points))
    if "with a file" in question.text:
        if question.model.startswith("gpt"):
            answer.files = [File("report.csv", mark.encode() * 2000)]
        else:
            answer.images = [b"\x89PNG\r\n\x1a\n" + mark.encode()]
    if "and break off" in question.text:
        answer.error = "Something went wrong while generating the response."
    return answer
