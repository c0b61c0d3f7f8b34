"""The workbench and its subagents on real pi."""

import base64
import json
import threading

import psutil
import pytest

from oracle_tui.workbench.folder import ARTIFACT_INDEX, PROJECT_MEMORY
from oracle_tui.workbench.subagents.runs import read_runs, stop_run
from tests.support.cli import configure
from tests.support.pi import RpcPi, calls, pi_installed
from tests.support.repos import write_files
from tests.support.waiting import wait_for
from tests.support.workbench import PLAN, call

PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8"
    "z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
READING = {"read", "grep", "find", "ls"}


@pytest.fixture
def model():
    with pi_installed() as model:
        yield model


def requests_about(model, marker):
    """A subagent's requests; the main agent's are those that offer oo_subagent."""
    bodies = [request["body"] for request in model.requests if marker in str(request["raw"])]
    return [body for body in bodies if "oo_subagent" not in tools_of(body)]


def tools_of(body):
    return {tool["function"]["name"] for tool in body.get("tools", [])}


def test_commands_skills_and_the_approval_dialog(repo, bench, model):
    with RpcPi(repo) as pi:
        assert "no current work" in pi.command("/ouroboros-status")
        names = {command["name"] for command in pi.request("get_commands")["commands"]}
        assert {"implement", "skill:ouroboros", "skill:web-design-engineer"} <= names
        for name in ("oo-init", "oo-onboard", "project-memory"):
            pi.prompt(f'/{name} keep "$this"')
            assert 'In my words: keep "$this"' in str(model.requests[-1]["body"]["messages"][-2:])
        assert not bench.root.exists()

        pi.call_tool(model, "oo_start_work", **PLAN)
        assert "Next: debug: Reproduce" in pi.command("/ouroboros-status")

        model.script([calls("oo_memory_apply", content="# Shop\n")])
        pi.request("prompt", message="Remember it.")
        pi.wait_event("extension_ui_request", method="confirm")
        assert bench.read(PROJECT_MEMORY) == ""
        assert "+# Shop" in pi.answer_dialog(True)["message"]
        pi.wait_event("tool_execution_end", toolName="oo_memory_apply")
        assert bench.read(PROJECT_MEMORY) == "# Shop\n"


def test_subagents_get_only_their_own_tools_and_their_reports_are_kept(repo, bench, model, site):
    configure(web={"allowHosts": [site.host]})
    write_files(repo, {"AGENTS.md": "House rules", "shot.png": PIXEL})
    write_files(repo, {"README.md": "# Store\n", ".env": "PASSWORD=opensesame"})
    page = site.serve("/", "<main>Pools hold four</main>")
    tasks = [
        {"agent": "spec-reviewer", "task": "/review-task"},
        {"agent": "web-researcher", "task": "research-task"},
        {"agent": "implementer", "task": "build-task"},
        {"agent": "looker", "task": "look-task", "images": ["shot.png"]},
    ]
    attempts = [
        {"name": "write", "args": {"path": name, "content": "x"}}
        for name in ("built.txt", ".ouroboros/memory/PROJECT.md")
    ]
    with RpcPi(repo) as pi:
        pi.call_tool(model, "oo_start_work", **PLAN)
        model.script(
            [
                calls("oo_subagent", "Delegate", tasks=tasks),
                calls("write", "review-task", path="forbidden.txt", content="x"),
                calls("oo_fetch", "research-task", url=page),
                {"when": "build-task", "times": 1, "tools": attempts},
                {"when": "Pools hold four", "times": 1, "text": "Four, says the page."},
            ]
        )
        pi.prompt("Delegate")
        result = pi.wait_event("tool_execution_end", toolName="oo_subagent")["result"]
        assert any(f"oo_fetch {page}" in str(e) for e in pi.find("tool_execution_update"))

    review, research, build, look = (requests_about(model, task["task"])[0] for task in tasks)
    assert tools_of(review) == READING
    assert tools_of(research) == {"oo_search", "oo_fetch"}
    assert tools_of(build) == READING | {"bash", "edit", "write"}
    assert tools_of(look) == set()
    assert all(text in str(review) for text in ("House rules", PLAN["objective"], "shot.png"))
    assert "-# Shop\\n+# Store" in str(review)
    assert "opensesame" not in str(review)
    assert "House rules" not in str(research)
    assert "data:image/png;base64" in str(look)
    assert (repo / "built.txt").exists()
    assert not (repo / "forbidden.txt").exists()
    assert bench.read(PROJECT_MEMORY) == ""

    runs = read_runs(bench)
    at_once = [sum(r.started_at <= run.started_at < r.ended_at for r in runs) for run in runs]
    assert max(at_once) == 3

    results = result["details"]["results"]
    assert [entry["status"] for entry in results] == ["done"] * 4
    assert "Four, says the page." in (repo / results[1]["artifact"]).read_text()
    assert bench.read(ARTIFACT_INDEX).count("\n- [") == 4
    assert result["usage"]["input"] == 700
    assert result["details"]["costUsd"] == pytest.approx(result["usage"]["cost"]["total"])
    assert result["details"]["costUsd"] > 0


def test_a_subagent_is_stopped_from_a_window_by_esc_or_with_its_session(repo, bench, model):
    gate = threading.Event()

    def start(pi, task):
        model.script(
            [
                calls("oo_subagent", "Go", agent="explorer", task=task),
                {"when": task, "gate": gate, "times": 1},
            ]
        )
        pi.request("prompt", message="Go")
        wait_for(lambda: requests_about(model, task))
        (run,) = (run for run in read_runs(bench) if run.task == task)
        return run, psutil.Process(run.pid)

    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    with RpcPi(repo) as pi:
        run, first = start(pi, "first-task")
        stop_run(bench, run)
        assert "stopped by the user" in str(pi.wait_event("tool_execution_end"))
        pi.wait_event("agent_settled")
        _, second = start(pi, "second-task")
        pi.request("abort")
        wait_for(lambda: is_gone(second))
        _, orphan = start(pi, "orphaned-task")
        orphan.parent().kill()
        wait_for(lambda: is_gone(orphan))
        wait_for(lambda: len(pi.find("agent_settled")) == 3)
        _, last = start(pi, "last-task")
    wait_for(lambda: is_gone(first) and is_gone(last))
    statuses = ["cancelled", "failed", "cancelled", "cancelled"]
    wait_for(lambda: [run.status for run in read_runs(bench)] == statuses)
    gate.set()


async def test_a_failure_or_the_time_limit_is_reported_as_such(repo, bench, model):
    model.script([{"status": 401, "text": "Bad key"}])
    result = await call(repo, "oo_subagent", agent="explorer", task="Look")
    assert result.is_error
    assert "Bad key" in result.text

    gate = threading.Event()
    model.script([{"gate": gate}])
    configure(subagents={"timeoutSeconds": 0.3})
    result = await call(repo, "oo_subagent", agent="explorer", task="Look")
    gate.set()
    assert (result.is_error, result.details["results"][0]["status"]) == (True, "timed out")
    assert not psutil.pid_exists(read_runs(bench)[0].pid)
    assert not bench.root.exists()


async def test_half_an_emoji_in_a_task_does_not_stop_it(repo, bench, model):
    result = await call(repo, "oo_subagent", agent="explorer", task="Look \ud83d")
    assert not result.is_error
    assert [run.task for run in read_runs(bench)] == ["Look \ufffd"]


async def test_looker_runs_on_the_vision_model(repo, bench, model):
    look = {"agent": "looker", "task": "Describe", "images": ["shot.png"]}
    write_files(repo, {"shot.png": PIXEL})
    write_files(bench.root, {"config.json": json.dumps({"visionModel": "chat/mistyped"})})
    await call(repo, "oo_subagent", **look, fails="vision_model_missing")
    write_files(bench.root, {"config.json": json.dumps({"visionModel": "Chat/Big"})})
    await call(repo, "oo_subagent", **look)
    assert [request["body"]["model"] for request in model.requests] == ["big"]


async def test_a_bad_task_starts_nothing(model, repo, bench, monkeypatch):
    good = {"agent": "explorer", "task": "Look"}
    for bad, code in [
        ({"agent": "looker", "task": "Describe"}, "invalid_arguments"),
        ({"agent": "looker", "task": "Describe", "images": ["README.md"]}, "image_invalid"),
        ({"agent": "explorer", "task": " "}, "invalid_arguments"),
    ]:
        await call(repo, "oo_subagent", tasks=[good, bad], fails=code)
    monkeypatch.setenv("ORACLE_TUI_SUBAGENT", "implementer")
    await call(repo, "oo_subagent", **good, fails="subagent_nested")
    assert read_runs(bench) == []
