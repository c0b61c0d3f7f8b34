"""Serves the side agent to windows and terminals."""

from datetime import datetime
from pathlib import Path

from oracle_tui import rpc
from oracle_tui.host.host import Host
from oracle_tui.side.agent import SideAgent
from oracle_tui.side.main_agent import MainAgent
from oracle_tui.text import one_line

EVENTS = (
    "agent_start",
    "agent_settled",
    "turn_start",
    "tool_execution_start",
    "tool_execution_end",
)


def setup(host: Host) -> None:
    main = MainAgent(is_live=not host.helper, is_busy=host.busy)
    for event_type in EVENTS:
        host.on(event_type, main.hear)
    agent = SideAgent(host.pi, Path(host.session.cwd), main)
    host.provide(agent)

    async def follow(request: rpc.Request) -> None:
        thread_id, question = request.params["thread"], request.params["question"]
        if question is not None:
            thread_id = await agent.ask(question, thread_id)
        await agent.follow(thread_id, request.update, can_approve=request.params["canApprove"])

    async def approve(request: rpc.Request) -> None:
        agent.approve(request.params["thread"], request.params["approved"])

    async def stop(request: rpc.Request) -> None:
        agent.stop(request.params["thread"])

    async def threads(request: rpc.Request) -> list[tuple[str, datetime, str]]:
        return [(t.id, t.started_at, one_line(t.questions[0], 200)) for t in agent.finished()]

    host.methods |= {
        f"side.{method.__name__}": method for method in (follow, approve, stop, threads)
    }
