"""The methods that a `SideClient` calls."""

from datetime import datetime

from oracle_tui import rpc
from oracle_tui.side.agent import SideAgent
from oracle_tui.text import one_line

TITLE_LENGTH = 200


def side_handlers(agent: SideAgent) -> rpc.Handlers:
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
        return [
            (thread.id, thread.started_at, one_line(thread.questions[0], TITLE_LENGTH))
            for thread in agent.finished()
        ]

    return {f"side.{method.__name__}": method for method in (follow, approve, stop, threads)}
