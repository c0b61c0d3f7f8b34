"""`oracle-tui mcp`, through the official SDK's client."""

import asyncio
import os
import signal
import subprocess
import threading
from pathlib import Path
from subprocess import PIPE

from mcp import Client, StdioServerParameters

from oracle_tui.jobs import launcher
from oracle_tui.jobs.handle import StoredJobHandle
from oracle_tui.jobs.store import JobStore
from oracle_tui.tools import registry
from oracle_tui.tools.declare import Tool
from tests.support.cli import ORACLE_TUI
from tests.support.pi_jobs import answer
from tests.support.stored_jobs import queued_job


def client_of(project, *options):
    """The server starts far from the project, as some clients start it."""
    program, *arguments = (*ORACLE_TUI, "mcp", "--project", str(project), *options)
    server = StdioServerParameters(command=program, args=arguments, env=dict(os.environ), cwd="/")
    return Client(server)


async def test_a_call_outlasts_a_client_that_cannot_wait(model, repo):
    gate = threading.Event()
    model.script([{"text": "It is in app.py.", "gate": gate}])
    async with client_of(repo, "--call-timeout", "1") as client:
        result = await client.call_tool("oo_subagent", {"agent": "explorer", "task": "Look"})
        waiting = {"id": result.meta["details"]["callId"]}
        gate.set()
        while "callId" in result.meta["details"]:
            result = await client.call_tool("continue_call", waiting)
        assert "It is in app.py." in result.content[0].text and len(model.requests) == 1
        assert (await client.call_tool("continue_call", waiting)).is_error


async def test_an_mcp_client_lists_calls_and_waits(repo):
    launcher.hold_path().touch()
    handle = StoredJobHandle(JobStore(), queued_job(repo))
    handle.enter("awaiting_response")
    async with client_of(repo) as client:
        *tools, _ = (await client.list_tools()).tools
        listed = {tool.name: tool.input_schema for tool in tools}
        final = {tool.name for tool in tools if tool.annotations.destructive_hint}
        reading = {tool.name for tool in tools if tool.annotations.read_only_hint}
        assert {"oracle_submit", "oo_subagent"} < final and "oo_note" not in final | reading
        assert {"oracle_preflight", "oracle_wait"} < reading
        declared = registry.declared(Tool, registry.MODULES)
        assert listed == {name: tool.spec["parameters"] for name, tool in declared.items()}

        brief = await client.call_tool("oracle_wait", {"jobId": handle.id, "timeoutSeconds": 0.1})
        assert not brief.is_error and "status: waiting" in brief.content[0].text

        waiting = asyncio.create_task(client.call_tool("oracle_wait", {"jobId": handle.id}))
        noted = await client.call_tool("oo_note", {"text": "Totals are summed twice."})
        assert noted.meta["details"]["id"] and not waiting.done()
        answer(handle)
        assert "Use a lock." in (await waiting).content[0].text

        steps = []

        async def on_progress(progress, total, message):
            steps.append(message)

        bad = {"prompt": "Why?", "files": ["nope.py"]}
        refused = await client.call_tool("oracle_submit", bad, progress_callback=on_progress)
        assert refused.is_error and "nope.py" in refused.content[0].text and steps == ["Packing…"]


def test_an_endless_message_is_refused(repo):
    with Path("/dev/zero").open("rb") as endless:
        done = subprocess.run([*ORACLE_TUI, "mcp"], stdin=endless, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("oracle-tui: An MCP message is larger than 32 MiB.")


def test_an_interrupt_ends_a_server_that_is_waiting_for_input(repo):
    with subprocess.Popen([*ORACLE_TUI, "mcp"], stdin=PIPE, stdout=PIPE, bufsize=0) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        assert b'"result"' in server.stdout.readline()
        server.send_signal(signal.SIGINT)
        assert server.wait(30) == -signal.SIGINT
