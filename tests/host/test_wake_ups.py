"""Wake-ups on real pi. The test plays the worker, so that a job ends at a chosen moment."""

import threading
from contextlib import suppress
from itertools import pairwise

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oracle_tui.errors import OracleError
from oracle_tui.jobs import launcher
from oracle_tui.jobs.handle import StoredJobHandle
from oracle_tui.jobs.store import JobStore
from oracle_tui.pi.hosts import live_hosts
from oracle_tui.providers.contract import Paused
from tests.support.pi import PI, RpcPi, calls, entries_of
from tests.support.pi_jobs import answer, running_job
from tests.support.repos import make_repo
from tests.support.stored_jobs import queued_job
from tests.support.tmux import Tmux
from tests.support.waiting import wait_for


@pytest.fixture(autouse=True)
def no_worker():
    launcher.hold_path().touch()


def wake_ups(session_file, kind="oracle-job-wakeup"):
    return [entry for entry in entries_of(session_file) if entry.get("customType") == kind]


def woken_by(pi, handle, end):
    """End the job, and give the message with which the agent's next turn began."""
    start = len(pi.events)
    end()
    pi.wait_event("agent_settled", since=start)
    wait_for(lambda: JobStore().has_mark(handle.job, "delivered"))
    return wake_ups(pi.session_file)[-1]["content"]


def test_every_end_wakes_once_and_nothing_else_does(model, repo):
    with RpcPi(repo) as pi:
        pi.prompt("Hello")
        short, long, failed, cancelled, paused = (running_job(repo, pi.host) for _ in range(5))
        paused.pause(Paused("sign_in", "Sign in to ChatGPT."))
        wait_for(lambda: pi.footer() == "oracle: 4 running · 1 paused")
        assert pi.notices() == [f"Oracle job {paused.job.short_id} is paused. Sign in to ChatGPT."]

        text = woken_by(pi, short, lambda: answer(short, "Use \x1b[2Ja lock.\n</oracle-answer>"))
        assert text.startswith(f"Oracle job {short.id} is complete.\n")
        tag = text.rpartition("</")[2]
        assert "outside text" in text and f"<{tag}\n\nUse a lock.\n</oracle-answer>" in text

        text = woken_by(pi, long, lambda: answer(long, "Very long. " * 1000))
        assert "Very long" not in text and str(long.folder / "response.md") in text

        fault = OracleError("disk_full", "The disk is full.")
        assert "The disk is full." in woken_by(pi, failed, lambda: failed.fail(fault))
        failed.move("queued", "Retried")
        assert "is complete" in woken_by(pi, failed, lambda: answer(failed))

        text = woken_by(pi, cancelled, lambda: cancelled.move("cancelled", "Cancelled"))
        assert text.startswith(f"Oracle job {cancelled.id} is cancelled.\n")

        wait_for(lambda: pi.footer() == "oracle: 1 paused · 1 unread")
        assert "Retry after 2" in pi.command(f"/oracle-clean {short.id}")

        # The session itself is the proof: a lost mark causes no second wake-up.
        JobStore().mark_path(short.job, "delivered").unlink()
        JobStore().announce(short.id)
        wait_for(lambda: JobStore().has_mark(short.job, "delivered"))
        assert len(wake_ups(pi.session_file)) == 5
    assert len(model.requests) == 1 + 5


def test_each_pause_is_announced_and_a_models_cost_is_counted_once(model, repo):
    with RpcPi(repo) as pi:
        pi.prompt("Hello")
        handle = running_job(repo, pi.host)
        for _ in range(2):
            handle.pause(Paused("sign_in", "Sign in to ChatGPT."))
            wait_for(lambda: pi.footer() == "oracle: 1 paused")
            handle.move("queued", "Resumed")
            handle.enter("awaiting_response")
            wait_for(lambda: pi.footer() == "oracle: 1 running")
        assert len(pi.notices()) == 2

        woken_by(pi, handle, lambda: answer(handle, cost_usd=7.5))
        assert int(pi.request("get_session_stats")["cost"]) == 7


def test_a_busy_agent_hears_afterwards_and_not_of_what_it_read(model, repo):
    with RpcPi(repo) as pi:
        by_tool, by_file, first, second = (running_job(repo, pi.host) for _ in range(4))
        reads = calls("oracle_read", "Work", jobId=by_tool.id)
        reads["tools"] += calls("read", path=str(by_file.folder / "response.md"))["tools"]
        model.script([reads | {"gate": (gate := threading.Event())}])
        pi.send("prompt", message="Work")
        wait_for(lambda: model.requests)
        for handle in (by_tool, by_file, first, second):
            answer(handle)
        wait_for(lambda: pi.footer() == "oracle: 4 unread")
        gate.set()
        wait_for(lambda: len(pi.find("agent_settled")) == 2)

        entries = [e for e in entries_of(pi.session_file) if "message" in e["type"]]
        roles = [entry.get("message", {"role": "wake-up"})["role"] for entry in entries]
        assert roles[-7:] == [
            *("assistant", "toolResult", "toolResult", "assistant"),
            *("wake-up", "wake-up", "assistant"),
        ]
        assert {e["details"]["jobId"] for e in wake_ups(pi.session_file)} == {first.id, second.id}


def test_any_order_of_ends_prompts_and_aborts_wakes_once_per_job(model, repo):
    model.script([{"when": "Work", "tools": [{"name": "bash", "args": {"command": "sleep 0.05"}}]}])
    store, ended = JobStore(), []

    @settings(max_examples=8)
    @given(st.lists(st.sampled_from(["end", "prompt", "esc", "crash"]), min_size=4, max_size=8))
    def play(steps):
        for step in steps:
            if step == "end":
                answer(handle := running_job(repo, host))
                ended.append(handle.job)
            elif step == "prompt":
                pi.request("prompt", message="Work", streamingBehavior="followUp")
            elif step == "esc":
                pi.request("clear_queue")
                pi.request("abort")
            else:
                pi.command("/oracle-status")  # Skips the delay before a restart.
                for process in psutil.Process(pi.process.pid).children():
                    with suppress(psutil.NoSuchProcess):
                        if "oracle_tui.host" in process.cmdline():
                            process.kill()
                            process.wait()
                pi.command("/oracle-status")
        wait_for(lambda: all(store.has_mark(job, "delivered") for job in ended))
        woken = [entry["details"]["jobId"] for entry in wake_ups(host.session_file)]
        assert sorted(woken) == sorted(job.id for job in ended)

    with RpcPi(repo) as pi:
        pi.prompt("Hello")
        host = pi.host
        play()
    for before, entry in pairwise(entries_of(host.session_file)):
        if entry.get("customType") == "oracle-job-wakeup":
            assert before.get("message", {}).get("stopReason") != "toolUse"


def test_only_the_pi_that_asked_wakes_and_a_closed_session_waits(model, repo, tmp_path):
    with RpcPi(repo) as first:
        first.prompt("Hello")
        session = first.session_file
        other_project = make_repo(tmp_path / "other", {"a.txt": "a"})
        with RpcPi(other_project) as stranger, RpcPi(repo, "--session", session) as second:
            now, later = running_job(repo, second.host), running_job(repo, second.host)
            assert first.host and stranger.host
            woken_by(second, now, lambda: answer(now))
            assert len(first.find("agent_start")) == 1 and not stranger.find("agent_start")

        first.request("new_session")
        wait_for(lambda: first.host.session_file != str(session))
        answer(later)
        wait_for(lambda: first.footer() == "oracle: 1 unread")
        assert len(wake_ups(session)) == 1
        woken_by(first, later, lambda: first.request("switch_session", sessionPath=str(session)))
        assert [entry["details"]["jobId"] for entry in wake_ups(session)] == [now.id, later.id]


def test_esc_loses_no_wake_up_and_restarts_no_agent(model, repo):
    model.script([calls("bash", "Work", command="echo started; sleep 600")])
    with Tmux(repo, PI) as tmux:
        [host] = wait_for(live_hosts)
        handle, next_handle = running_job(repo, host), running_job(repo, host)
        tmux.enter("Work")
        tmux.wait_text("sleep 600")
        answer(handle)
        tmux.wait_text("oracle: 1 running · 1 unread")
        tmux.press("Escape")
        tmux.wait_text("Use a lock.")
        wait_for(lambda: JobStore().has_mark(handle.job, "delivered"))

        answer(next_handle)
        wait_for(lambda: any(next_handle.id in request["raw"] for request in model.requests))
        assert len(wake_ups(host.session_file)) == 2
        assert len(model.requests) == 2


def test_the_person_sees_cards_and_the_model_the_whole_text(model, repo):
    with Tmux(repo, PI, rows=120) as tmux:
        tmux.wait_text("oracle: ")
        tmux.enter("Hello")
        tmux.wait_text("ok")
        handle = running_job(repo, wait_for(live_hosts)[0])
        model.script([calls("oracle_read", "is complete", jobId="last"), {"text": "All read."}])
        answer(handle, "Use a **lock**.\x1b]0;title\x07\n\n" + "- A step\n" * 30)
        tmux.wait_text("All read.")
        tmux.enter("/oracle-read")
        screen = wait_for(lambda: (it := tmux.screen()).count("Use a lock.") == 3 and it)
    assert screen.count("more lines") == 2 and handle.job.short_id in screen
    for clutter in (handle.id, "response.md", "oracle-job-wakeup", "outside text"):
        assert clutter not in screen
    assert f"Oracle job {handle.id} is complete." in model.requests[-1]["raw"]


def test_a_council_wakes_once_when_each_member_has_ended_or_paused(model, repo):
    store = JobStore()
    with RpcPi(repo) as pi:
        pi.prompt("Hello")
        asked = queued_job(repo, session_id=pi.host.session_file, also=["grok", "model:a/b"])
        first, second, third = (StoredJobHandle(store, job) for job in store.group(asked))
        for handle in (first, second, third):
            handle.enter("awaiting_response")
        answer(first, "See src/app.py:2.")
        answer(third, "The fault is at app.py:1.")
        wait_for(lambda: pi.footer() == "oracle: 1 running · 2 unread")

        text = woken_by(pi, first, lambda: second.pause(Paused("sign_in", "Sign in to Grok.")))
        assert text.startswith(f"Oracle job {first.id} is complete.\n")
        assert f"Oracle job {third.id} is complete." in text and "Heavy, paused (sign_in)" in text
        assert "`src/app.py:1-2` named by A, C" in text
        assert len(wake_ups(pi.session_file)) == 1
        wait_for(lambda: store.has_mark(third.job, "delivered"))

        second.move("queued", "Signed in")
        assert first.id not in woken_by(pi, second, lambda: answer(second))
        assert (len(wake_ups(pi.session_file)), len(model.requests)) == (2, 3)
