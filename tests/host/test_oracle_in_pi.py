"""The oracle's commands and tools, typed into real pi and called by its model."""

import os
import signal
import subprocess
import threading

import pytest

from oracle_tui.config_files import load_config
from oracle_tui.jobs.store import JobStore
from oracle_tui.pi.messages import text_of
from oracle_tui.providers import sign_ins
from oracle_tui.providers.contract import Account
from tests.support.cli import cli, cli_json, configure
from tests.support.pi import PI, RpcPi, added_bytes, calls, entries_of
from tests.support.standin import chatgpt_site
from tests.support.stored_jobs import answered_job, queued_job
from tests.support.waiting import wait_for

REQUEST = 'Why does "total" cost $request?\n\n  It\'s  slow.'


@pytest.fixture
def site():
    with chatgpt_site() as site:
        configure(worker={"pollMs": 100})
        yield site


def pi_print(*arguments):
    command = [PI, "--print", *arguments]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)


def save_sign_in(site):
    sign_in = sign_ins.SignIn(account=Account("a@example.com"), cookies=site.cookies())
    sign_ins.save("chatgpt", load_config(), sign_in)


def test_a_worker_that_dies_at_every_start_wakes_pi_with_the_cause(
    model, repo, tmp_path, monkeypatch
):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\n"
        "if 'oracle_tui.jobs.worker' in sys.orig_argv:\n"
        "    print('a library is missing', flush=True)\n"
        "    os._exit(1)\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with RpcPi(repo) as pi:
        refused = pi.call_tool(model, "oracle_submit", prompt="Why?", files=["nope"])
        assert refused["details"]["error"]["code"] == "archive_input_missing"
        start, job = len(pi.events), queued_job(repo, session_id=pi.host.session_file)
        pi.wait_event("agent_settled", since=start)
    wake_up = text_of(model.requests[-1]["body"]["messages"][-1])
    assert wake_up.startswith(f"Oracle job {job.id} is failed.\n")
    assert "a library is missing" in wake_up


def test_from_the_command_to_the_wake_up_through_a_crash_of_the_worker(model, site, repo):
    save_sign_in(site)
    site.gates.midway.hold()
    site.script("Sum it **once**.")
    model.script(
        [
            calls("oracle_preflight", "<request>"),
            calls("oracle_submit", "is ready", prompt=REQUEST, files=["."], preset="Instant"),
        ]
    )
    with RpcPi(repo / "src") as pi:
        pi.prompt(f"/oracle {REQUEST}")
        shown, hidden = map(text_of, model.requests[0]["body"]["messages"][-2:])
        assert shown == f"/oracle {REQUEST}" and f"<request>\n{REQUEST}\n</request>" in hidden
        submitted = pi.wait_event("tool_execution_end", toolName="oracle_submit")["result"]
        job = submitted["details"]["job"]
        assert (job["projectId"], job["sessionId"]) == (str(repo), str(pi.session_file))
        assert job["responsePath"] in text_of(submitted)

        site.gates.midway.wait_for_arrival()
        assert pi.footer() == "oracle: 1 running"
        os.kill(cli_json("worker", "status")["pid"], signal.SIGKILL)
        site.gates.midway.release()
        wait_for(lambda: len(pi.find("agent_settled")) == 2)
        wake_up = text_of(model.requests[-1]["body"]["messages"][-1])
        assert wake_up.startswith(f"Oracle job {job['id']} is complete.")
        assert "Sum it **once**." in wake_up
        [question] = site.questions
        assert REQUEST in question.text
        wait_for(lambda: pi.footer() == "oracle: ready")


def test_a_job_without_a_sign_in_pauses_and_can_be_cancelled(model, site, repo):
    with RpcPi(repo) as pi:
        preflight = pi.call_tool(model, "oracle_preflight")
        assert not preflight["isError"] and "/oracle-auth chatgpt" in preflight["text"]
        job = pi.call_tool(model, "oracle_submit", prompt="Why?", files=["src"])["details"]["job"]
        wait_for(lambda: pi.footer() == "oracle: 1 paused")
        assert "still open" in pi.command("/oracle-clean all")

        start = len(pi.events)
        assert f"Cancelled oracle job {job['id']}" in pi.command(f"/oracle-cancel {job['id'][:8]}")
        pi.wait_event("agent_settled", since=start)
        again = pi.call_tool(model, "oracle_cancel", jobId=job["id"])
        assert not again["isError"] and "already cancelled" in again["text"]
    assert not site.questions


def test_commands_show_and_clean_this_projects_jobs(model, repo):
    with RpcPi(repo) as pi:
        for name in ("oracle", "oracle-followup last", "oracle-cancel", "oracle-clean"):
            assert pi.command(f"/{name}").startswith(f"Usage: /{name.split()[0]} ")
        assert "no job 'abcdef12'" in pi.command("/oracle-followup abcdef12 More")
        assert "no oracle job to follow up" in pi.command("/oracle-followup add a test")
        assert "no provider 'bard'" in pi.command("/oracle-auth bard")
        assert "no terminal" in pi.command("/oracle-tui")
        assert not model.requests

        older, newer = answered_job(repo, "Older."), answered_job(repo, "é" * 5000)
        status = pi.command("/oracle-status")
        assert status.startswith(f"job: {newer.id}") and older.short_id in status
        assert "Older." in pi.command(f"/oracle-read {older.short_id}")
        assert "4,000 of 5,000" in pi.call_tool(model, "oracle_read", jobId=newer.id)["text"]

        pi.prompt(f"/oracle-followup {older.short_id}\n{REQUEST}")
        instructions = text_of(model.requests[-1]["body"]["messages"][-1])
        assert f'followUpJobId: "{older.id}"' in instructions and REQUEST in instructions
        [hidden] = [e for e in entries_of(pi.session_file) if e["type"] == "custom_message"]
        assert not hidden["display"] and hidden["details"]["command"] == "oracle-followup"

        assert pi.command("/oracle-clean ALL") == "Deleted 2 oracle jobs."
        assert JobStore().jobs() == []


def test_a_request_waits_for_a_busy_agent_and_a_rejected_one_leaves_nothing(model, repo, home):
    swallower = home / "swallower.js"
    swallower.write_text(
        'export default (pi) => pi.on("input", (e) => ({action: e.text.includes("Lost") '
        '? "handled" : "continue"}));'
    )
    model.script([{"times": 1, "text": "Busy.", "gate": (gate := threading.Event())}])
    with RpcPi(repo, "-e", swallower) as pi:
        pi.command("/oracle Lost")
        pi.send("prompt", message="Work")
        wait_for(lambda: model.requests)
        pi.command(f"/oracle {REQUEST}")
        wait_for(lambda: pi.find("queue_update"))
        gate.set()
        pi.wait_event("agent_settled")
    first, second = model.requests
    assert "<request>" not in first["raw"]
    assert f"<request>\n{REQUEST}\n" in text_of(second["body"]["messages"][-1])


def test_the_agent_leaves_a_working_sign_in_alone(model, site, repo):
    save_sign_in(site)
    with RpcPi(repo) as pi:
        result = pi.call_tool(model, "oracle_auth")
        assert result["details"] == {"refreshed": False, "provider": "chatgpt"}
        assert "auth chatgpt --login" in pi.command("/oracle-auth")


def test_a_persisted_session_is_required(model, repo):
    with RpcPi(repo, "--no-session") as pi:
        assert "Oracle requires a persisted pi session" in pi.command("/oracle Why?")
        preflight = pi.call_tool(model, "oracle_preflight")["details"]
        submit = pi.call_tool(model, "oracle_submit", prompt="Why?", files=["."])
    assert not preflight["ready"] and submit["isError"]
    assert preflight["error"] == submit["details"]["error"]
    assert preflight["error"]["code"] == "persisted_session_required"


def test_commands_work_in_print_mode(model, repo):
    job = answered_job(repo, "Use a lock.")
    assert "Use a lock." in pi_print(f"/oracle-read {job.id}").stdout
    model.script([{"when": "<request>", "text": "Dispatched."}])
    assert pi_print("/oracle Why?").stdout == "Dispatched.\n"


def test_what_the_product_adds_to_a_request_stays_in_budget(model, repo):
    pi_print("Hello")
    cli("uninstall")
    pi_print("Hello")
    oracle, everything = added_bytes(*model.requests)
    assert 1000 < oracle <= 3300 and oracle < everything <= 10_000
