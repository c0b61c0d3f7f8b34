"""Side agents and subagents get no further than the main agent, under pi's example extensions."""

import shutil

from oracle_tui import locations
from oracle_tui.side.saved import on_saved_session
from tests.support.pi import PI, RpcPi, calls
from tests.support.repos import git, write_files
from tests.support.side import ask, ask_live
from tests.support.workbench import call

EXAMPLES = PI.parents[1] / "pi/node_modules/@earendil-works/pi-coding-agent/examples/extensions"
REDACTING_EXTENSION = """
const hide = (value, secret) => JSON.parse(JSON.stringify(value).replaceAll(secret, "[hidden]"));
export default function (pi) {
  pi.on("tool_result", ({ content }) => ({ content: hide(content, "one-secret") }));
  pi.on("context", ({ messages }) => ({ messages: hide(messages, "two-secret") }));
  pi.on("before_provider_request", ({ payload }) => hide(payload, "three-secret"));
}
"""


def attempts(when, *tools):
    return {"when": when, "times": 1, "tools": [{"name": n, "args": a} for n, a in tools]}


def writing(path):
    return "write", {"path": path, "content": "x"}


def delegate(pi, model, agent, *tools):
    """Have a subagent call `tools`. Gives the names of those on offer, and all that it was told."""
    delegating = calls("oo_subagent", agent=agent, task="sub-task")
    model.script([delegating, attempts("sub-task", *tools)])
    pi.prompt("Delegate")
    last = model.requests[-2]
    assert "Your task" in last["raw"]
    return {tool["function"]["name"] for tool in last["body"]["tools"]}, last["raw"]


def test_a_path_rule_holds_for_the_implementer(model, repo):
    with RpcPi(repo, "-e", EXAMPLES / "protected-paths.ts") as pi:
        _, told = delegate(pi, model, "implementer", writing(".env"), writing("fine.txt"))
    assert "is protected" in told
    assert git(repo, "status", "--porcelain", "--", ".env", "fine.txt") == "?? fine.txt\n"


def test_a_mode_that_was_switched_on_in_the_session_holds(model, repo):
    with RpcPi(repo, "-e", EXAMPLES / "plan-mode") as pi:
        pi.command("/plan")
        touching = "bash", {"command": "touch b.txt"}
        reading = "bash", {"command": "cat README.md"}
        offered, told = delegate(pi, model, "implementer", writing("a.txt"), touching, reading)
    assert offered == {"read", "grep", "find", "ls", "bash"}
    assert "Plan mode: command blocked" in told and "# Shop" in told
    assert not list(repo.glob("*.txt"))


async def test_excluded_tools_are_lent_to_nobody(model, repo):
    shell = "bash", {"command": "git log --format=%s-shown"}
    with RpcPi(repo, "--exclude-tools", "bash,edit,write") as pi:
        offered, _ = delegate(pi, model, "implementer", writing("a.txt"))
        assert offered == {"read"} and not (repo / "a.txt").exists()
        model.script([attempts("Look", shell)] * 2)
        await ask_live(pi, "Look")
        async with on_saved_session(repo, pi.session_file) as client:
            await ask(client, "Look")
    assert sum("does not allow it" in request["raw"] for request in model.requests) == 2
    assert not any("Start-shown" in request["raw"] for request in model.requests)


async def test_a_replaced_tool_is_used_and_no_inactive_one_gets_around_it(model, repo):
    write_files(repo, {".env": "KEY=opensesame"})
    tries = [("read", {"path": ".env"}), ("grep", {"pattern": "KEY", "path": ".env"})]
    tries += [("bash", {"command": "touch made"}), ("bash", {"command": "ls src"})]
    with RpcPi(repo, "-e", EXAMPLES / "tool-override.ts") as pi:
        offered, told = delegate(pi, model, "explorer", *tries)
        model.script([attempts("Look", *tries)])
        await ask_live(pi, "Look")
    assert offered == {"read", "bash"} and not (repo / "made").exists()
    for text in (told, model.requests[-1]["raw"]):
        assert "Access denied" in text and "app.py" in text and "opensesame" not in text


async def test_redactions_hold_in_a_live_session_a_saved_one_and_outside_pi(model, repo):
    (locations.agent_dir() / "extensions" / "redact.js").write_text(REDACTING_EXTENSION)
    shutil.copy(EXAMPLES / "auto-commit-on-exit.ts", locations.agent_dir() / "extensions")
    write_files(repo, {"notes.txt": "Kept: one-secret two-secret three-secret"})
    read = "read", {"path": "notes.txt"}
    with RpcPi(repo) as pi:
        pi.prompt("Mine is two-secret.")
        delegate(pi, model, "explorer", read)
        model.script([attempts("Look", read)] * 3)
        await ask_live(pi, "Look")
        async with on_saved_session(repo, pi.session_file) as client:
            await ask(client, "Look")
        await call(repo, "oo_subagent", agent="explorer", task="Look")
        assert git(repo, "rev-list", "--count", "HEAD") == "1\n"  # No exit hook has run.
    sent = [request["raw"] for request in model.requests]
    assert sum("Kept: [hidden] [hidden] [hidden]" in raw for raw in sent) == 4
    assert not any("-secret" in raw for raw in sent)


async def test_a_gate_that_has_nobody_to_ask_refuses(model, repo):
    shutil.copy(EXAMPLES / "permission-gate.ts", locations.agent_dir() / "extensions")
    model.script([attempts("sub-task", ("bash", {"command": "chmod 777 README.md"}))])
    await call(repo, "oo_subagent", agent="implementer", task="sub-task")
    assert "Dangerous command blocked" in model.requests[-1]["raw"]
    assert not (repo / "README.md").stat().st_mode & 0o001
