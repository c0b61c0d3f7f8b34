"""The advisor in real pi, with scripted models on both sides."""

import asyncio
import json
import subprocess
import threading

import psutil
import pytest

from oracle_tui.advisor.trail import project_events
from oracle_tui.tools.advisor import oracle_consult
from tests.support.advisor import advisor_says, agent_runs, agent_says, outcomes_in, requests_to
from tests.support.cli import cli_json, configure
from tests.support.pi import PI, RpcPi, calls, entries_of
from tests.support.repos import write_files
from tests.support.tmux import Tmux
from tests.support.waiting import wait_for

KEY = "ghp_" + "Zq3Lx8Vb1Nc7Rt5Yw9Kd2Hs6Mf4Gj0PaEuIo"
HANG = "echo $$ >pid; exec sleep 600"
UNTIL_RELEASED = "until [ -e released ]; do sleep 0.02; done; rm released; echo released"


def hung_tool(repo):
    pid = repo / "pid"
    process = psutil.Process(int(wait_for(lambda: pid.exists() and pid.read_text())))
    pid.unlink()
    return process


def advisor_messages(pi):
    entries = entries_of(pi.session_file)
    return [entry for entry in entries if entry.get("customType") == "oracle-advisor"]


def wait_notice(pi, text):
    wait_for(lambda: any(text in notice for notice in pi.notices()))


def test_the_tool_adds_little_to_each_request():
    assert len(json.dumps(oracle_consult.spec, separators=(",", ":"))) + 35 <= 500


def test_consulting_from_no_model_to_the_cap(repo, model):
    configure(advisor={"model": None, "maxCalls": 2})
    write_files(repo, {".env": "ADMIN=swordfish\n"})
    cli_json("tool", "oo_start_work", json.dumps(WORK))
    with RpcPi(repo) as pi:
        refusal = pi.call_tool(model, "oracle_consult", question="Lock or queue?")
        assert refusal["isError"] and "/oracle-advisor model" in refusal["text"]
        assert "chat/big" in pi.command("/oracle-advisor watchdog")
        assert "does not name" in pi.command("/oracle-advisor model big")
        assert "not a mode" in pi.command("/oracle-advisor sometimes")
        assert "chat/big · 0/2 calls" in pi.command("/oracle-advisor model Chat/Big")

        model.script(
            [
                advisor_says("Use a queue.", usage={"input": 100_000}),
                agent_runs(f"echo token {KEY} rejected"),
                {**calls("read", path=".env"), "model": "main"},
                calls("oracle_consult", question="Lock or queue?"),
            ]
        )
        pi.prompt("Make the importer safe.")
        [asked] = requests_to(model, "big")
        assert all(part in asked for part in ("importer safe", "rejected", WORK["objective"]))
        assert KEY not in asked and "swordfish" not in asked and '"tools"' not in asked
        assert "Use a queue." in requests_to(model, "main")[-1]
        assert pi.request("get_session_stats")["cost"] > 0.3
        assert pi.footer("oracle-advisor") is None
        session = pi.session_file

    with RpcPi(repo, "--session", session) as pi:
        assert not pi.call_tool(model, "oracle_consult", question="Sure?")["isError"]
        assert "rejected" in requests_to(model, "big")[-1]
        assert "maxCalls" in pi.call_tool(model, "oracle_consult", question="Really?")["text"]
    assert [event["event"] for event in cli_json("advice")] == [
        *("oracle_consultation", "oracle_response", "incorporating_advice") * 2,
        "cap_reached",
    ]


WORK = {
    "title": "Importer",
    "objective": "Import orders exactly once.",
    "workflow": "simple",
    "stages": [{"intent": "implement", "summary": "Add a queue"}],
    "successCriteria": ["No order is doubled"],
}


def test_consulting_outside_pi_is_capped_too(model):
    configure(advisor={"maxCalls": 1, "thinking": "high"})
    model.script([advisor_says("Use a queue.")])
    call = ("tool", "oracle_consult", '{"question": "Lock or queue?"}')
    assert cli_json(*call)["content"][0]["text"] == "Use a queue."
    assert model.requests[0]["body"]["reasoning_effort"] == "high"
    assert cli_json(*call, status=1)["details"]["error"]["code"] == "advisor_cap_reached"


def test_periodic_notes_arrive_between_turns_unless_outdated(repo, model):
    late = threading.Event()
    model.script(
        [
            advisor_says("ADVICE\nAdd an index.", times=1),
            advisor_says("ADVICE\nRename it.", "Second task", gate=late, times=1),
            advisor_says("OK"),
            agent_runs(UNTIL_RELEASED, "task", times=3),
        ]
    )
    with RpcPi(repo) as pi:

        def work_until(task, condition):
            start = len(pi.events)
            pi.request("prompt", message=task)
            wait_for(condition)
            (repo / "released").touch()
            pi.wait_event("agent_settled", since=start)

        pi.command("/oracle-advisor periodic")
        work_until("First task", lambda: "ADVICE waiting" in outcomes_in(repo))
        [note] = advisor_messages(pi)
        assert note["display"] and "advisor" in note["content"]
        assert "Add an index." in requests_to(model, "main")[1]

        work_until("Second task", lambda: "Second task" in requests_to(model, "big")[-1])
        work_until("Third task", lambda: late.set() or "ADVICE outdated" in outcomes_in(repo))
        assert "Rename it." not in "".join(requests_to(model, "main"))


def test_checkpoints_hold_the_turn_and_a_broken_advisor_shows(repo, model):
    configure(advisor={"mode": "checkpoints", "everyTurns": 2})
    model.script(
        [
            advisor_says("ADVICE\nAdd an index.", times=2),
            advisor_says("Looks like it could STOP.", times=1),
            advisor_says("overloaded", status=503),
            *(agent_runs(f"echo {number}") for number in range(8)),
        ]
    )
    with RpcPi(repo) as pi:
        wait_for(lambda: pi.footer("oracle-advisor"))
        settled = pi.prompt("Speed it up.")[-1]
        carries_note = ["Add an index." in request for request in requests_to(model, "main")]
        assert carries_note == [False] * 2 + [True] * 7 and not settled.get("aborted")
        assert outcomes_in(repo) == ["ADVICE used", "ADVICE repeated", "broken", "broken"]
        wait_for(lambda: "checkpoints · broken · 4/30 calls" in pi.footer("oracle-advisor"))
        assert sum("goes on without" in notice for notice in pi.notices()) == 1
        assert "503" in pi.command("/oracle-advisor")
        pi.command("/oracle-advisor off")
        assert pi.footer("oracle-advisor") is None


def test_the_watchdog_restarts_a_bounded_number_of_times_and_can_ask_first(repo, model):
    configure(advisor={"maxRestarts": 1})
    stop = advisor_says("STOP\nThat hangs.", "still running")
    model.script([stop, advisor_says("OK"), agent_runs("sleep 600", times=9)])
    with RpcPi(repo) as pi:
        pi.command("/oracle-advisor watchdog")
        pi.request("prompt", message="Start the server.")
        wait_notice(pi, "no restarts left")
        stops = [state for state in outcomes_in(repo) if "STOP" in state]
        assert stops == ["STOP restarted", "STOP stopped"]
        assert ["That hangs." in request for request in requests_to(model, "main")] == [False, True]

        configure(advisor={"onStop": "ask"})
        model.script([{**stop, "times": 1}, advisor_says("OK"), agent_runs(HANG)])
        pi.command("/oracle-advisor watchdog")
        pi.request("prompt", message="Once more.")
        tool = hung_tool(repo)
        dialog = pi.wait_event("extension_ui_request", method="confirm")
        assert "That hangs." in dialog["message"] and tool.is_running()
        pi.answer_dialog(True)
        wait_for(lambda: not tool.is_running() and len(advisor_messages(pi)) == 2)


def test_a_pi_that_would_exit_on_an_abort_is_warned_before_it_is_stopped(repo, model):
    configure(advisor={"mode": "watchdog", "maxRestarts": 1})
    warned = advisor_says("STOP\nStill hanging.", "sleep 600")
    first = advisor_says("STOP\nThat hangs.", times=1)
    work = [agent_runs(UNTIL_RELEASED), agent_runs("sleep 600")]
    model.script([first, warned, advisor_says("OK"), *work])
    with subprocess.Popen([PI, "-p", "Start it."], stdin=subprocess.DEVNULL) as pi:
        wait_for(lambda: "STOP waiting" in outcomes_in(repo))
        (repo / "released").touch()
        assert pi.wait() != 0
    assert "That hangs." in requests_to(model, "main")[1]


def test_in_a_terminal_a_stop_restarts_the_agent_but_esc_is_final(repo, model):
    configure(advisor={"mode": "watchdog"})
    first, second = threading.Event(), threading.Event()
    model.script(
        [
            advisor_says("STOP\nUse a timeout.", gate=first, times=1),
            advisor_says("STOP\nToo late.", "Try again", gate=second, times=1),
            advisor_says("OK"),
            agent_says("Now with a timeout.", "Use a timeout."),
            agent_says("Hello again.", "Say hello"),
            agent_runs(HANG, times=2),
        ]
    )
    with Tmux(repo, PI) as tmux:
        tmux.wait_text("advisor: watchdog")
        tmux.enter("Start the server.")
        tool = hung_tool(repo)
        first.set()
        screen = tmux.wait_text("Now with a timeout.")
        assert "interrupted the agent" in screen and not tool.is_running()

        tmux.enter("Try again.")
        tool = hung_tool(repo)
        wait_for(lambda: "Try again" in requests_to(model, "big")[-1])
        tmux.press("Escape")
        wait_for(lambda: not tool.is_running())
        second.set()
        wait_for(lambda: "outdated" in outcomes_in(repo)[-1])
        tmux.enter("Say hello.")
        tmux.wait_text("Hello again.")
    assert len(requests_to(model, "main")) == 4
    assert "Too late." not in "".join(requests_to(model, "main"))


def test_in_a_terminal_esc_ends_a_held_checkpoint_and_the_coder(repo, model):
    configure(advisor={"mode": "checkpoints", "everyTurns": 1})
    slow = threading.Event()
    model.script(
        [
            advisor_says("1. Wait for it.", "How should I approach"),
            advisor_says("ADVICE\nToo late.", gate=slow),
            agent_says("Hello again.", "Say hello"),
            agent_runs("echo one"),
        ]
    )
    with Tmux(repo, PI) as tmux:
        tmux.wait_text("advisor: checkpoints")
        tmux.enter("/oracle-code start the server")
        wait_for(lambda: len(requests_to(model, "big")) == 2)
        tmux.press("Escape")
        tmux.wait_text("without a review")
        slow.set()
        wait_for(lambda: outcomes_in(repo) == ["answered used", "ADVICE outdated"])
        tmux.enter("Say hello.")
        tmux.wait_text("Hello again.")
    assert "Too late." not in "".join(requests_to(model, "main"))


def test_in_a_terminal_esc_ends_the_planning_but_not_from_a_menu(repo, model):
    slow = threading.Event()
    model.script([advisor_says("1. Wait for it.", gate=slow)])
    with Tmux(repo, PI) as tmux:
        tmux.wait_text("main")
        tmux.enter("/oracle-code start the server")
        tmux.wait_text("Esc ends /oracle-code")
        wait_for(lambda: outcomes_in(repo) == ["asking"])
        tmux.enter("/settings")
        tmux.wait_text("Auto-compact")
        tmux.press("Escape")
        wait_for(lambda: "Auto-compact" not in tmux.screen())
        tmux.enter("/oracle-code another task")
        tmux.wait_text("is under way")

        tmux.press("Escape")
        tmux.wait_text("without a review")
        wait_for(lambda: "Esc ends /oracle-code" not in tmux.screen())
        slow.set()
    assert outcomes_in(repo) == ["cancelled outdated"] and not requests_to(model, "main")


def test_a_note_sent_to_a_busy_agent_arrives_at_its_next_step_or_wakes_it(repo, model):
    finishing = threading.Event()
    model.script([agent_runs(UNTIL_RELEASED), agent_says("Done.", "First note", gate=finishing)])

    async def send(text):
        peer = await pi.host.connect()
        await peer.call("advisor.send", {"call": text, "text": text})
        peer.close()

    with RpcPi(repo) as pi:
        pi.request("prompt", message="Work.")
        pi.wait_event("tool_execution_start")
        asyncio.run(send("First note"))
        (repo / "released").touch()
        wait_for(lambda: len(model.requests) == 2)
        asyncio.run(send("Second note"))
        finishing.set()
        wait_for(lambda: len(pi.find("agent_settled")) == 2)
    _, second, third = requests_to(model, "main")
    assert "First note" in second and "Second note" not in second and "Second note" in third


def test_oracle_code_carries_on_through_the_watchdogs_restart(repo, model):
    configure(advisor={"mode": "watchdog"})
    model.script(
        [
            advisor_says("1. Wait for it.", "How should I approach"),
            advisor_says("STOP\nThat hangs.", "still running", times=1),
            advisor_says("OK"),
            agent_runs("sleep 600"),
        ]
    )
    with RpcPi(repo) as pi:
        pi.command("/oracle-code Start the server")
        wait_notice(pi, "found nothing to fix")
    assert "STOP restarted" in outcomes_in(repo) and len(requests_to(model, "main")) == 2
    assert not any("I hit the error" in request for request in requests_to(model, "big"))


CODING = [
    advisor_says("1. Edit app.py.", "How should I approach"),
    advisor_says("Install the module.", "I hit the error"),
    advisor_says("Add a test for it.", "Review the result"),
    agent_runs("grep -r missing src", "1. Edit app.py."),
    agent_runs("echo No module named shop >&2; exit 1", "code 1"),
    agent_runs("echo 'RATE = 2' >>src/app.py", "Install the module."),
    agent_says("Test added.", "Add a test for it."),
]


@pytest.mark.parametrize("is_attended", [True, False])
def test_oracle_code_plans_unblocks_and_reviews_once(repo, model, is_attended):
    model.script(CODING)
    command = '/oracle-code Add a "rate"\n  to the total'
    if is_attended:
        with RpcPi(repo) as pi:
            assert "TASK" in pi.command("/oracle-code")
            pi.command(command)
            wait_notice(pi, "dealt with the advisor's review")
            assert "chat/big is looking at the error…" in pi.notices()
    else:
        done = subprocess.run([PI, "-p", command], stdin=subprocess.DEVNULL, capture_output=True)
        assert done.stdout.decode().strip() == "Test added."

    plan, error, review = requests_to(model, "big")
    assert json.dumps('Add a "rate"\n  to the total')[1:-1] in plan
    assert "No module named shop" in error and "+RATE = 2" in review
    assert outcomes_in(repo) == ["answered used"] * 3
    checkpoints = [event.text for event in project_events(repo) if event.event == "checkpoint"]
    assert checkpoints == ["after-planning", "work-complete"]
