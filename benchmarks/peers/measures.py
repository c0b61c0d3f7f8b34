"""The measurements, which are the same for every contender."""

import re
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import cpu_seconds
from benchmarks.peers.stage import UPLOAD_SECONDS
from tests.support.waiting import wait_for

LONGEST_JOB_SECONDS = 180
SETTLING_SECONDS = 18
"""pi-oracle sleeps for 15 s after a send, and only then begins to look for the answer."""
WAITING_SECONDS = 30


class Footprint(NamedTuple):
    cpu_percent: float
    megabytes: dict[int, float]
    """By the number of waiting jobs."""


def seconds_beyond_site(contender):
    """From asking to the answer on disk, less the upload and the time that the site took."""
    site = contender.stage.site
    earlier, asked_at = len(site.questions), time.time()
    answer = contender.ask(_new_prompt())
    wait_for(lambda: answer.exists() and answer.stat().st_size, LONGEST_JOB_SECONDS)
    saved_at = answer.stat().st_mtime
    [question] = site.questions[earlier:]
    assert question.model.endswith("-pro"), f"{contender.name} asked {question.model}"
    assert len(question.attachments) == 1, f"{contender.name} sent {question.attachments}"
    assert question.message_id in answer.read_text(), f"{contender.name} saved another answer"
    return saved_at - asked_at - UPLOAD_SECONDS - (question.finished_at - question.received_at)


def footprint(contender):
    """CPU with one job, and memory with two and four, while the site thinks."""
    site = contender.stage.site
    with site.gates.thinking:
        _fill_up(contender, 1)
        before = _cpu_seconds(contender)
        time.sleep(WAITING_SECONDS)
        cpu = 100 * (_cpu_seconds(contender) - before) / WAITING_SECONDS
        megabytes = {}
        for jobs in (2, 4):
            _fill_up(contender, jobs)
            megabytes[jobs] = sum(map(anonymous_megabytes, contender.processes()))
    return Footprint(cpu, megabytes)


def anonymous_megabytes(process):
    """Pages of files are left out: the browser's own are the same for all, and can be dropped."""
    with suppress(FileNotFoundError, ProcessLookupError):
        rollup = Path(f"/proc/{process.pid}/smaps_rollup").read_text()
        if found := re.search(r"Pss_Anon: +(\d+) kB", rollup):
            return int(found[1]) * 1024 / 1e6
    return 0


def _fill_up(contender, jobs):
    gate = contender.stage.site.gates.thinking
    for _ in range(jobs - gate.waiting):
        contender.ask(_new_prompt())
    gate.wait_for_arrival(jobs, LONGEST_JOB_SECONDS)
    time.sleep(SETTLING_SECONDS)


def _cpu_seconds(contender):
    """pi-oracle starts a short program for each look at the page."""
    return cpu_seconds(contender.processes(), with_ended_children=True)


def _new_prompt():
    return f"Review this code for races. ({uuid.uuid4()})"
