"""The real window in a pseudo-terminal, with 2,000 jobs, a 500 KB answer and a 100 MB log."""

import fcntl
import os
import pty
import re
import select
import statistics
import struct
import subprocess
import termios
import time
import uuid
from datetime import timedelta
from itertools import cycle

import msgspec
import psutil

from benchmarks.harness import cpu_seconds, report, scratch_home
from oracle_tui.jobs.store import JobStore
from tests.support.cli import ORACLE_TUI
from tests.support.pi import PI
from tests.support.repos import make_repo
from tests.support.stored_jobs import answered_job

JOBS = 2000
IDLE_SECONDS = 8
ESCAPES = re.compile(rb"\x1b\[[0-?]*[ -/]*[@-~]")
SECTION = """## Finding {n}

The **refresh** in `src/app.py:2` can run twice, since the lock is taken *after* the read.
{prose}

- The first caller reads the token, and is then suspended.
- The second caller reads the same one, and rotates it.

| Case | Risk |
|---|---|
| Two tabs | high |

```python
{code}```

"""


class Terminal:
    def __init__(self, project):
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 140, 0, 0))
        self.started = time.perf_counter()
        environment = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), slave)
        self.process = subprocess.Popen(ORACLE_TUI, cwd=project, env=environment, **streams)
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        os.close(self._master)

    def seconds_until(self, text, since):
        output = b""
        while text.encode() not in ESCAPES.sub(b"", output):
            assert select.select([self._master], [], [], 30)[0], f"{text!r} was never drawn"
            output += os.read(self._master, 1 << 20)
        return time.perf_counter() - since

    def press(self, keys, expect, pause=0.1):
        """Seconds from the keys to the text that answers them."""
        self.rest(pause)
        start = time.perf_counter()
        os.write(self._master, keys.encode())
        return self.seconds_until(expect, start)

    def rest(self, seconds):
        end = time.perf_counter() + seconds
        while select.select([self._master], [], [], max(0, end - time.perf_counter()))[0]:
            os.read(self._master, 1 << 20)


def fill_store(project):
    """Newest first: job 0 is small, job 1 has the big answer and log, the rest have 8 KB each."""
    store = JobStore()
    template = answered_job(project)
    manifest = store.folder(template.id).manifest.read_bytes()
    store.delete(template.id)
    code = "".join(f"def step_{n}(items):\n    return sum(items) + {n}\n" for n in range(15))
    section = SECTION.format(n="{n}", prose="It is rare, and it loses data. " * 24, code=code)
    for number in range(JOBS):
        job_id, asked = str(uuid.uuid4()), template.created_at - timedelta(minutes=number)
        job = template.changed(
            id=job_id, thread_id=job_id, title=f"Question {number}", created_at=asked
        )
        folder = store.folder(job_id)
        folder.log.parent.mkdir(parents=True)
        folder.job_file.write_bytes(msgspec.json.encode(job))
        folder.manifest.write_bytes(manifest)
        folder.prompt.write_text(job.title)
        body = "".join(section.format(n=n) for n in range(300 if number == 1 else 5))
        ending = "A needle.\n" if number == JOBS - 1 else f"The end of {number}.\n"
        folder.response.write_text(f"# Answer {number}.\n\n{body}{ending}")
        if number == 1:
            line = b"12:00:00  Waiting for the answer; the site is still thinking about it.\n"
            folder.log.write_bytes(line * (100_000_000 // len(line)) + b"12:00:01  Last line\n")


def painted(project, text):
    times = []
    for _ in range(5):
        with Terminal(project) as terminal:
            times.append(terminal.seconds_until(text, terminal.started))
    return statistics.median(times)


def jumps(project):
    """To the end of real Markdown: the documents that come with pi and its dependencies."""
    paths = sorted((PI.resolve().parents[1] / "pi").rglob("*.md"))
    documents = cycle(path.read_text(errors="replace") for path in paths)
    for size in (500_000, 5_000_000):
        text = ""
        while len(text) < size:  # Of each, up to the last heading in its first 100 KB.
            text += next(documents)[:100_000].rpartition("\n#")[0] + "\n\n"
        job = answered_job(project, f"# The start\n\n{text}\n\nThe very end.\n")
        with Terminal(project) as terminal:
            terminal.seconds_until("The start", terminal.started)
            name = f"{size // 1000:,} KB of real Markdown"
            jump = terminal.press("\rG", "The very end.", pause=0)
            report(f"to the end of {name}", jump, "s", at_most=0.2)
            report(f"to the top of {name}", terminal.press("g", "The start"), "s", at_most=0.2)
        JobStore().delete(job.id)


def main():
    with scratch_home() as home:
        project = make_repo(home / "shop", {"src/app.py": "def total(items):\n    pass\n"})
        report("window painted, no jobs", painted(project, "Ask the oracle"), "s", at_most=0.5)
        jumps(project)
        fill_store(project)
        report("window painted, 2,000 jobs", painted(project, "Question 9"), "s", at_most=0.6)
        with Terminal(project) as terminal:
            terminal.seconds_until("Answer 0.", terminal.started)
            measure(terminal, psutil.Process(terminal.process.pid))


def measure(terminal, process):
    first_screen = terminal.press("j", "Answer 1.", pause=1.5)
    report("first screen of a 500 KB answer", first_screen, "s", at_most=0.2)
    keys = {"leave it at once": terminal.press("j", "╮", pause=0)}
    terminal.press("k", "Answer 1.")
    terminal.press("\r", "outline", pause=0)
    keys["page down while it is laid out"] = terminal.press(" ", "step_", pause=0.05)
    terminal.press("G", "The end of 1.")
    keys["to its top"] = terminal.press("g", "Answer 1.")
    report("first screen of a 100 MB log", terminal.press("l", "Last line"), "s", at_most=0.2)
    keys["to the log's top"] = terminal.press("g", "Waiting for")
    keys["to the log's end"] = terminal.press("G", "Last line")
    terminal.press("\t", "Question 1")
    moves = [terminal.press("j", f"Question {number} ─") for number in range(2, 22)]
    keys["next job, median of 20"], keys["next job, slowest"] = statistics.median(moves), max(moves)
    keys["last job"] = terminal.press("G", f"Question {JOBS - 1}")
    keys["open the new-job dialog"] = terminal.press("n", "What do you want")
    keys["type in it"] = terminal.press("§", "§", pause=1)
    terminal.press("\x1b[27u", "follow up")
    keys["open the help"] = terminal.press("?", "Ask a new question", pause=0.5)
    terminal.press("q", "Jobs")
    for name, seconds in keys.items():
        report(f"key: {name}", seconds * 1000, "ms", at_most=50)
    terminal.press("/", "Search questions")
    report("first search results", terminal.press("refresh", "of 2,000"), "s", at_most=0.3)
    terminal.press("\x15", "unread", pause=1)
    rare = terminal.press("needle", "· 1 of 2,000 ")
    report("search, only the oldest job matches", rare, "s", at_most=0.3)
    report("memory", process.memory_info().rss / 1e6, "MB", at_most=150)
    terminal.press("\r", "new")
    terminal.rest(2)
    before = cpu_seconds([process])
    terminal.rest(IDLE_SECONDS)
    report("idle", (cpu_seconds([process]) - before) / IDLE_SECONDS * 100, "%", at_most=1)


if __name__ == "__main__":
    main()
