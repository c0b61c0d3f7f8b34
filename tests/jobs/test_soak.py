"""A short fault soak, and proof that each of its checks can fail."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import zstandard

from oracle_tui.jobs.handle import StoredJobHandle
from oracle_tui.providers.contract import Answer, Delivery
from oracle_tui.standin import questions
from tests.support.soak import verdicts
from tests.support.soak.users import FOR_A_COUNCIL
from tests.support.soak.world import PLANTED, soak_world
from tests.support.stored_jobs import queued_job


def test_a_short_soak_breaches_nothing():
    command = [sys.executable, "-m", "benchmarks.soak", "--jobs", "4", "--seed", "1"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "(5 complete)" in done.stdout and "\nkills " in done.stdout


@pytest.fixture
def world(home):
    """As a soak of one job leaves it when all goes well."""
    with soak_world(home) as world:
        world.sessions.append(session := home / "session.jsonl")
        job = queued_job(world.project, preset="instant", session_id=str(session))
        pack = questions.ReceivedFile("file", job.pack.name, 1, job.pack.sha256, "")
        question = questions.ReceivedQuestion(
            conversation_id="thread",
            message_id="message",
            model="gpt-6-instant",
            text=job.pack.name,
            attachments=[pack],
            phase="finished",
            answer=questions.Answer("Whole answer."),
        )
        world.sites["chatgpt"].questions.append(question)
        handle = StoredJobHandle(world.store, job)
        handle.record(Delivery("accepted", "thread"))
        handle.keep(Answer("Whole answer.", "json"))
        handle.complete([])
        wake_up = {"customType": "oracle-job-wakeup", "details": {"jobId": job.id, "attempt": 1}}
        session.write_text(f"{json.dumps(wake_up)}\n")
        world.memory[1] = dict.fromkeys(range(60), 50_000_000)
        world.files = handle.files
        assert [check(world) for check in verdicts.CHECKS] == [[]] * len(verdicts.CHECKS)
        yield world


def upload(world, text):
    world.sites["chatgpt"].store_upload("file", "pack.zst", [zstandard.compress(text.encode())])


def test_each_check_can_fail(world):
    [question], [session], site = world.questions, world.sessions, world.sites["chatgpt"]
    wake_up, [asked] = session.read_text(), world.store.jobs()

    def breached(check):
        return "\n".join(check(world))

    site.questions.append(question)
    assert "arrived 2 times" in breached(verdicts.questions_sent_twice)
    site.questions.pop()

    for wrong in ("Whole", "Another job's answer."):
        world.files.response.write_text(wrong)
        assert "not what the site answered" in breached(verdicts.lost_partial_or_wrong_answers)
    question.answer.files.append(questions.File("report.csv"))
    assert "its files are not" in breached(verdicts.lost_partial_or_wrong_answers)
    question.phase = "writing"
    assert "finished no answer" in breached(verdicts.lost_partial_or_wrong_answers)
    queued_job(world.project)
    assert "left queued" in breached(verdicts.lost_partial_or_wrong_answers)

    for count in (0, 2):
        session.write_text(wake_up * count)
        assert f"{count} wake-ups instead of 1" in breached(verdicts.missed_or_doubled_wake_ups)

    queued_job(world.project, f"Question{FOR_A_COUNCIL}")
    assert "1 members" in breached(verdicts.split_councils)
    council = queued_job(world.project, f"Another{FOR_A_COUNCIL}", also=["grok"])
    session.write_text(
        "".join(wake_up.replace(asked.id, it.id) for it in world.store.group(council))
    )
    assert "2 wake-ups for one council" in breached(verdicts.split_councils)

    with subprocess.Popen(["cat"], stdin=subprocess.PIPE):
        assert "cat" in breached(verdicts.processes_left)

    for leftover in (world.files.path / ".job.json.1.tmp", world.temporary / "playwright-1"):
        leftover.touch()
        assert str(leftover) in breached(verdicts.temporary_files_left)

    world.memory[1] = {ended: 50_000_000 + 200_000 * ended for ended in range(60)}
    assert "more bytes" in breached(verdicts.growing_worker_memory)

    upload(world, PLANTED["source"] * 9)
    assert "pack.zst" in breached(verdicts.leaked_keys_and_cookies)
    world.files.write_log(f"Cookie: {site.account.token}")
    assert "worker.log" in breached(verdicts.leaked_keys_and_cookies)

    world.printed.append(b"Traceback (most recent call last):")
    assert "Traceback" in breached(verdicts.crashes)
