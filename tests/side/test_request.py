"""The side agent's request is the one that the main agent would send, on real pi."""

import json
import threading

import pytest

from oracle_tui import locations
from oracle_tui.side.saved import on_saved_session
from tests.support.pi import RpcPi, calls, change_settings, entries_of
from tests.support.side import ask, ask_live, last_text, messages_of
from tests.support.waiting import until

# Adds a tool, and can move to another branch.
OTHER_EXTENSION = """
export default function (pi) {
  const parameters = { type: "object", properties: {} };
  pi.registerTool({ name: "deploy", label: "", description: "Deploys.", parameters, execute() {} });
  pi.registerCommand("jump", { handler: (id, ctx) => ctx.navigateTree(id, { summarize: false }) });
}
"""
REWRITING_EXTENSION = """
export default function (pi) {
  pi.on("before_agent_start", (event) => ({ systemPrompt: `${event.systemPrompt}\\nBe brief.` }));
  pi.on("context", ({ messages }) => ({
    messages: JSON.parse(JSON.stringify(messages).replaceAll("hunter2", "[hidden]")),
  }));
}
"""
WARMING_EXTENSION = """
export default (pi) => pi.on("cache_warming_decision", () => ({ action: "warm" }));
"""
# The main agent gets Anthropic's format, and any other caller OpenAI's.
ROUTING_EXTENSION = """
export default function (pi) {
  const route = ({ reason }, ctx) => ({
    model: ctx.modelRegistry.find(reason === "direct" ? "chat" : "anth", "main"),
    thinkingLevel: "off",
  });
  pi.registerVirtualModel({ provider: "router", id: "auto", name: "Auto", route });
}
"""
HEAP_EXTENSION = """
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
export default function (pi) {
  const handler = (_, ctx) => {
    setFlagsFromString("--expose-gc");
    runInNewContext("gc")();
    ctx.ui.notify(String(process.memoryUsage().heapUsed));
  };
  pi.registerCommand("heap", { handler });
}
"""
PIXEL = {
    "type": "image",
    "mimeType": "image/gif",
    "data": "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7",
}


def install(name, source):
    (locations.agent_dir() / "extensions" / f"{name}.js").write_text(source)


def saved(pi):
    path = pi.session_file
    return path.read_bytes() if path.exists() else None


async def assert_repeats_the_main_request(pi, model, situation):
    """Ask on the side, then give the main agent the very same words."""
    before = saved(pi)
    assert (await ask_live(pi, f"Where are we, {situation}?")).answer == "ok"
    assert saved(pi) == before
    side = model.requests[-1]
    pi.prompt(last_text(side))
    main = model.requests[-1]
    assert main is not side
    assert side["raw"] == main["raw"], situation
    assert side["headers"] == main["headers"], situation


@pytest.mark.parametrize("provider", ["chat", "resp", "anth"])
async def test_it_repeats_the_main_request_byte_for_byte(model, repo, provider):
    install("other", OTHER_EXTENSION)
    change_settings(compaction={"keepRecentTokens": 1}, httpIdleTimeoutMs=900_000)
    with RpcPi(repo, "--model", f"{provider}/main:high") as pi:
        await assert_repeats_the_main_request(pi, model, "before the first prompt")
        assert "deploy" in model.requests[-1]["raw"]

        pi.call_tool(model, "read", path="README.md")
        await assert_repeats_the_main_request(pi, model, "after a tool call")

        replies = [e for e in entries_of(pi.session_file) if "usage" in e.get("message", {})]
        pi.command(f"/jump {replies[0]['id']}")
        await assert_repeats_the_main_request(pi, model, "on another branch")
        assert "after a tool call" not in model.requests[-1]["raw"]

        pi.request("compact")
        await assert_repeats_the_main_request(pi, model, "after compaction")
        assert "before the first prompt" not in model.requests[-1]["raw"]

        pi.request("set_model", provider=provider, modelId="big")
        pi.request("set_thinking_level", level="low")
        # pi names the new model in its system prompt only at its next turn.
        assert (await ask_live(pi, "Who are you?")).thinking_level == "low"
        assert model.requests[-1]["body"]["model"] == "big"
        pi.prompt("Go on.")
        await assert_repeats_the_main_request(pi, model, "with another model")

        before = saved(pi)
        async with on_saved_session(repo, pi.session_file) as client:
            await ask(client, "And from the file?")
        assert saved(pi) == before
        pi.prompt(last_text(model.requests[-1]))
        assert model.requests[-2]["raw"] == model.requests[-1]["raw"]


async def test_it_follows_an_extension_that_rewrites_the_request(model, repo):
    install("rewriting", REWRITING_EXTENSION)
    with RpcPi(repo) as pi:
        pi.prompt("The password is hunter2.")
        await assert_repeats_the_main_request(pi, model, "rewritten")
    assert "Be brief." in model.requests[1]["raw"] and "hunter2" not in model.requests[1]["raw"]


async def test_a_forced_system_prompt_outlasts_pis_warming_of_the_cache(model, repo):
    install("rewriting", REWRITING_EXTENSION)
    install("warming", WARMING_EXTENSION)
    change_settings(cacheWarming="idle")
    models = model.models_json()
    models["providers"]["chat"]["models"][0]["promptCache"] = {"short": 11}  # Warms after 1 s.
    (locations.agent_dir() / "models.json").write_text(json.dumps(models))
    with RpcPi(repo) as pi:
        pi.prompt("Hello")
        await until(lambda: len(model.requests) > 1)
        await ask_live(pi, "And now?")
    assert all("Be brief." in request["raw"] for request in model.requests)


async def test_it_answers_while_the_main_agent_is_busy(model, repo):
    gate = threading.Event()
    waits = "echo 3 of 7 built | tr 3 4; until [ -e go ]; do sleep 0.05; done"
    both = calls("bash", "Start", command=waits) | {"gate": gate}
    both["tools"].append({"name": "read", "args": {"path": "README.md"}})
    model.script([both])
    with RpcPi(repo) as pi:
        pi.request("prompt", message="Start")
        await until(lambda: model.requests)
        await ask_live(pi, "Mid-stream?")
        gate.set()
        pi.wait_event("tool_execution_end", toolName="read")
        await until(lambda: "4 of 7" in str(pi.find("tool_execution_update")))
        await ask_live(pi, "Mid-tool?")
        (repo / "go").touch()
        pi.wait_event("agent_settled")
    first, mid_stream, mid_tool, second = model.requests
    assert "writing its next reply" in last_text(mid_stream)
    for side in (mid_stream, mid_tool):
        assert side["body"] | {"messages": messages_of(side)[:2]} == first["body"]
    running, finished = (m["content"] for m in messages_of(mid_tool) if m["role"] == "tool")
    assert "still running" in running and "4 of 7 built" in running and "# Shop" in finished
    assert "Mid-" not in second["raw"] and "still running" not in second["raw"]


async def test_it_sends_no_images_where_pi_blocks_them(model, repo):
    change_settings(images={"blockImages": True})
    with RpcPi(repo) as pi:
        pi.request("prompt", message="Look.", images=[PIXEL, PIXEL])
        pi.wait_event("agent_settled")
        await assert_repeats_the_main_request(pi, model, "without images")
    assert not any(PIXEL["data"] in request["raw"] for request in model.requests)


async def test_a_request_routed_to_another_provider_is_in_that_providers_format(model, repo):
    install("router", ROUTING_EXTENSION)
    with RpcPi(repo, "--model", "router/auto") as pi:
        pi.prompt("Hello")
        await ask_live(pi, "Who are you?")
    main, side = (request["body"] for request in model.requests)
    assert "system" in main and "system" not in side
    assert all("function" in tool for tool in side["tools"])


async def test_threads_share_one_copy_of_the_conversation(model, repo):
    install("heap", HEAP_EXTENSION)
    change_settings(compaction={"enabled": False})
    conversation_bytes, heap_sizes = 3_000_000, []
    with RpcPi(repo) as pi:
        pi.prompt("x" * conversation_bytes)
        for _ in range(5):
            pi.prompt("Go on.")
            await ask_live(pi, "And?")
            heap_sizes.append(int(pi.command("/heap")))
    assert heap_sizes[-1] - heap_sizes[1] < conversation_bytes
