"""The simulated users: they ask from shells and pi sessions, keep a window open, and retry."""

import json
import os
import pty
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

from tests.support.cli import ORACLE_TUI
from tests.support.pi import RpcPi, calls, entries_of
from tests.support.soak.world import PLANTED
from tests.support.standin import cookies_file

TRIES = 40
FOR_A_COUNCIL = ", for a council"
COMMAND_SECONDS = 180


@dataclass(frozen=True)
class PlannedJob:
    number: int
    provider: str
    preset: str
    request: str
    follows_up: bool
    also: str = ""
    tool: str = ""

    @property
    def prompt(self):
        return (
            f"Question {self.number}{FOR_A_COUNCIL * bool(self.also)}: review this{self.request}."
        )


def command(world, *arguments):
    """Run `oracle-tui`. It may be killed, or refuse, so the store tells what became of it."""
    done = subprocess.run(
        [*ORACLE_TUI, *map(str, arguments), "--json"],
        cwd=world.project,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=COMMAND_SECONDS,
    )
    world.printed += [done.stdout, done.stderr]
    return done


def sign_in(world, provider):
    return command(world, "auth", provider, "--cookies-file", cookies_file(world.sites[provider]))


def wake_up_messages(session_file):
    """For each one, the id and the attempt of each job that it tells of."""
    entries = entries_of(session_file)
    woken = [it["details"] for it in entries if it.get("customType") == "oracle-job-wakeup"]
    return [[(job["jobId"], job["attempt"]) for job in (it, *it.get("others", ()))] for it in woken]


def wake_ups(session_file):
    return [key for message in wake_up_messages(session_file) for key in message]


class Asker:
    """Asks again until the job exists, as a person would after a refusal or a crash."""

    def __init__(self, world):
        self.world = world

    def ask(self, planned):
        for _ in range(TRIES):
            self.submit(planned, self._parent(planned))
            if any(job.title.startswith(planned.prompt) for job in self.world.store.jobs()):
                return
            self.world.note("asked again", type(self).__name__)
            time.sleep(1)
        raise AssertionError(f"{planned} was never taken")

    def _parent(self, planned):
        """The latest job on that site that has an answer or may get one."""
        jobs = self.world.store.jobs() if planned.follows_up else []
        usable = [job for job in jobs if job.status == "complete" or not job.has_ended]
        return next((job.id for job in usable if job.selection.provider == planned.provider), "")


class Shell(Asker):
    def submit(self, planned, parent):
        options = {
            "--provider": planned.provider,
            "--preset": planned.preset,
            "--follow-up": parent,
            "--also": planned.also,
            "--tool": planned.tool,
        }
        words = [word for pair in options.items() if pair[1] for word in pair]
        command(self.world, "ask", f"{planned.prompt}\nMy key is {PLANTED['prompt']}", *words)


class Agent(Asker):
    """A pi session whose model calls `oracle_submit` when it is told to."""

    def __init__(self, world, rules):
        super().__init__(world)
        self.pi = RpcPi(world.project)
        self.pi.prompt("Hello")
        self._rules = rules
        self._lock = threading.Lock()
        world.sessions.append(self.pi.session_file)

    def submit(self, planned, parent):
        arguments = {
            "provider": planned.provider,
            "preset": planned.preset,
            "followUpJobId": parent,
            "also": [planned.also],
            "tool": planned.tool,
        }
        rule = calls("oracle_submit", "Submit", prompt=planned.prompt, files=["."], **arguments)
        cue, start = f"Submit number {planned.number}.", len(self.pi.events)
        with self._lock:
            self._rules[self] = {"when": cue, "tools": rule["tools"]}
            self.world.model.script(list(self._rules.values()))
        self.pi.request("prompt", message=cue, streamingBehavior="followUp")
        self.pi.wait_event("agent_settled", since=start)


def keep_window_open(world):
    """A real window in a terminal, opened again whenever it is killed."""
    while not world.is_over.is_set():
        screen, terminal = pty.openpty()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        window = subprocess.Popen([*ORACLE_TUI, "window"], cwd=world.project, **streams)
        os.close(terminal)
        shown = bytearray()
        with os.fdopen(screen, "rb", buffering=0) as output, suppress(OSError):
            while piece := output.read(1 << 16):
                shown += piece
        world.printed.append(bytes(shown))
        assert window.wait() < 0 or world.is_over.is_set(), shown[-3000:].decode(errors="replace")


def is_final(world, job):
    """Whether the user can do no more for this job."""
    if job.status != "failed":
        return job.has_ended
    if job.error_code == "follow_up_job_not_complete":
        parent = world.store.get(job.follow_up_to_job_id)
        return parent.status != "complete" and is_final(world, parent)
    return job.error_code == "answer_broken" and any(
        question.phase == "failed" for question in world.questions_of(job)
    )


def attend_to(world, job):
    """Do what a paused or failed job asks for. It is sent again only if it never arrived."""
    if job.status == "failed":
        parent = job.follow_up_to_job_id and world.store.get(job.follow_up_to_job_id)
        is_unheard = job.session_id and (job.id, job.attempt) not in wake_ups(job.session_id)
        if is_unheard or (parent and parent.status == "failed" and not job.may_be_sent):
            return
    reason = job.needs.reason if job.needs else job.error_code
    world.note("pauses" if job.needs else "failures", reason)
    if reason == "sign_in":
        sign_in(world, job.selection.provider)
    elif reason == "unsure_if_sent" and not world.questions_of(job):
        command(world, "retry", job.id, "--resend")
        world.note("resends", job.selection.provider)
    else:
        command(world, "retry", job.id)


def cancel_one(world):
    if running := [job for job in world.store.jobs() if job.status == "waiting"]:
        world.cancelled.add(running[0].id)
        world.note(
            "cancels", json.loads(command(world, "cancel", running[0].id).stdout).get("status")
        )
