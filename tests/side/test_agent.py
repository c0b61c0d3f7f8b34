"""The side agent's tools, limits and failures, and the ways to reach it, on real pi."""

import asyncio
import json
import signal
import subprocess
from contextlib import closing
from subprocess import PIPE

import psutil
import pytest

from oracle_tui import locations
from oracle_tui.errors import OracleError
from oracle_tui.guard.safety import safety_path
from oracle_tui.pi.primitives import ModelReply
from oracle_tui.side.client import SideClient
from oracle_tui.side.failures import explain_provider_error
from oracle_tui.side.thread import MOST_TOOL_ROUNDS
from tests.support.cli import ORACLE_TUI, cli, cli_json, configure
from tests.support.pi import PI, RpcPi, calls
from tests.support.repos import git
from tests.support.side import ask, ask_live, messages_of
from tests.support.tmux import Tmux
from tests.support.waiting import until, wait_for


def outcomes(transcript):
    return [(e.kind, e.text) for e in transcript.events if e.kind in ("result", "failure")]


async def test_it_reads_but_changes_nothing_unless_a_person_agrees(model, repo):
    safety_path().parent.mkdir(parents=True)
    safety_path().write_text(json.dumps({"extraBlockPatterns": [{"pattern": "forbidden"}]}))
    expected = [
        ("read", {"path": "README.md"}, "result", "# Shop"),
        ("bash", {"command": "git log --format=%s | head -1"}, "result", "Start"),
        ("ls", {"path": "src"}, "result", "app.py"),
        ("read", {"path": "missing.md"}, "failure", "missing.md"),
        ("read", {"file_path": "README.md"}, "failure", "Validation failed"),
        ("write", {"path": "new.txt", "content": "x"}, "failure", "read-only"),
        ("edit", {"path": "README.md", "edits": []}, "failure", "read-only"),
        ("oo_note", {"text": "x"}, "failure", "read-only"),
        ("bash", {"command": "ls > new.txt"}, "failure", "nobody to approve"),
        ("bash", {"command": "echo forbidden"}, "failure", "command guard"),
        ("bash", {}, "failure", "needs `command`"),
    ]
    model.script([{"times": 1, "tools": [{"name": n, "args": a} for n, a, _, _ in expected]}])
    with RpcPi(repo) as pi:
        thread = await ask_live(pi, "Look around.")
        told = [m["content"] for m in messages_of(model.requests[-1]) if m["role"] == "tool"]
        for (kind, _), text, (*_, wanted, words) in zip(
            outcomes(thread), told, expected, strict=True
        ):
            assert kind == wanted and words in text
        assert git(repo, "status", "--porcelain") == ""

        for approve in (False, True):
            model.script([calls("bash", command="touch made")])
            await ask_live(pi, "Make it.", approve=approve)
            assert (repo / "made").exists() is approve

        model.script([{"tools": [{"name": "ls", "args": {}}]}])
        endless = await ask_live(pi, "Never stop.")
        assert [kind for kind, _ in outcomes(endless)].count("result") == MOST_TOOL_ROUNDS
        assert "no answer" in endless.error.text
        assert not pi.session_file.exists() and not pi.find("agent_start")


async def test_threads_follow_ups_failures_and_aborts(model, repo):
    with RpcPi(repo) as pi, closing(await pi.host.connect()) as peer:
        client = SideClient(peer)
        usage = {"input": 1000, "output": 20, "cached": 900}
        model.script([{"text": "Half an", "cut": True, "times": 1}, {"text": "A.", "usage": usage}])
        first = await ask(client, "First?")
        assert [event.kind for event in first.events] == ["question", "retry", "text"]
        assert first.answer == "A." and first.usage.cached == 900 and first.usage.cost_usd > 0

        await ask(client, "Second?", first.id)
        earlier, follow_up = map(messages_of, model.requests[-2:])
        assert follow_up[: len(earlier)] == earlier and len(follow_up) == len(earlier) + 2

        model.script([{"status": 401, "text": "Bad key"}])
        refused = await ask(client, "Third?")
        assert refused.error.text == "The provider refused pi's credentials (401): Bad key."
        assert [event.kind for event in refused.events] == ["question", "error"]

        model.script([{"status": 400, "text": "prompt is too long: 2000000 tokens"}])
        await ask(client, "And?", refused.id)
        assert "/compact" in (await ask(client, None, refused.id)).error.detail

        model.script([{"text": "word " * 10_000, "word_delay": 0.01}])
        sent = len(model.requests)
        running = asyncio.create_task(ask(client, "Fourth?", first.id))
        await until(lambda: len(model.requests) > sent)
        with pytest.raises(OracleError, match="being answered"):
            await ask(client, "Meanwhile?", first.id)
        running.cancel()
        await until(lambda: sent in model.hung_up)

        assert [question for *_, question in await client.threads()] == ["Third?", "First?"]
        assert (await ask(client, None, first.id)).events[-1].text == "Stopped."
        for question, thread, problem in ((" ", None, "needs 1 to"), ("Hm?", "old", "ended")):
            with pytest.raises(OracleError, match=problem):
                await ask(client, question, thread)


def test_the_command_line_asks_the_live_pi_or_else_the_saved_session(model, repo):
    assert cli_json("ooc", "Well?", status=1)["error"]["code"] == "session_not_found"
    model.script(
        [calls("bash", "Try", command="touch made"), {"when": "Why", "text": "So\x1b[2J."}]
    )
    with RpcPi(repo) as pi:
        pi.prompt("Remember the plan.")
        session, before = pi.session_file, pi.session_file.read_bytes()
        assert pi.command("/ooc Why, with no window?") == "So."
        done = cli("ooc", "Try", "it")
        assert done.stdout == "ok\n" and "nobody to approve" in done.stderr

        model.script([calls("bash", command="touch made"), {"text": "Made it."}])
        with Tmux(repo, "sh", "-c", '"$@"; read -r _', "sh", *ORACLE_TUI, "ooc", "Go") as tmux:
            assert "touch made" in tmux.wait_text("Run it?") and not (repo / "made").exists()
            tmux.press("y")
            tmux.wait_text("Made it.")
            assert (repo / "made").exists()

    reply = cli_json("ooc", "-", stdin="What was it?")
    assert (reply["answer"], reply["model"]) == ("Made it.", "chat/main")
    assert "Remember the plan." in model.requests[-1]["raw"] and session.read_bytes() == before
    assert "not a pi session" in cli("ooc", "Hm?", "--session", "README.md", status=1).stderr
    configure(features={"ooc": False})
    assert cli_json("ooc", "Well?", status=1)["error"]["code"] == "feature_off"


@pytest.mark.parametrize(
    ("victim", "status", "complaint"), [("command", 130, ""), ("pi", 1, "The pi session has ended")]
)
def test_an_answer_that_is_cut_short_ends_the_command_cleanly(
    model, repo, victim, status, complaint
):
    with RpcPi(repo) as pi:
        pi.prompt("Hello")
    model.script([{"text": "word " * 10_000, "word_delay": 0.01}])
    with psutil.Popen([*ORACLE_TUI, "ooc", "Well?"], stdout=PIPE, stderr=PIPE) as command:
        assert command.stdout.read(4) == b"word"
        (command if victim == "command" else command.children()[0]).send_signal(signal.SIGINT)
        stderr = command.communicate()[1].decode()
    assert command.returncode == status and complaint in stderr and "Traceback" not in stderr
    wait_for(lambda: model.hung_up)


def test_a_saved_session_keeps_a_model_that_an_extension_provides(model, repo):
    provider = json.dumps(model.models_json()["providers"]["chat"])
    source = f"export default (pi) => pi.registerProvider('own', {provider});"
    (locations.agent_dir() / "extensions" / "own.js").write_text(source)
    command = [PI, "-p", "--model", "own/big", "Hi", "/ooc Anyone there?"]
    assert b"ok" in subprocess.run(command, input=b"", capture_output=True, check=True).stdout
    assert "Anyone there?" in model.requests[-1]["raw"]
    assert cli_json("ooc", "Who are you?")["model"] == "own/big"


@pytest.mark.parametrize(
    ("error", "words", "next_step"),
    [
        ('429: {"error":{"message":"Slow \\"down\\"."}}', 'requests (429): Slow "down".', "Try"),
        ("429 Too many tokens, please wait", "limiting requests (429)", "Try"),
        ("Connection error.", "provider failed: Connection error.", "network"),
        ("Strange", "The model call failed: Strange.", "Try"),
    ],
)
def test_provider_errors_are_put_in_words(error, words, next_step):
    reply = ModelReply({"stopReason": "error", "errorMessage": error}, retryable=False)
    message, advice = explain_provider_error(reply)
    assert words in message and next_step in advice
