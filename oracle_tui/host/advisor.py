"""Connects the advisor to pi's events and to the window."""

from oracle_tui import rpc
from oracle_tui.advisor.live.advisor import LiveAdvisor
from oracle_tui.host.host import Host
from oracle_tui.pi.messages import Json


def setup(host: Host) -> None:
    advisor = LiveAdvisor(host)
    agent, conversation = advisor.agent, advisor.conversation

    def on_message(event: Json) -> None:
        agent.on_message(event["message"])
        conversation.add(event["message"])

    def on_tool_end(event: Json) -> None:
        conversation.finish_call(event["toolCallId"], event["result"], failed=event["isError"])

    def on_settled(event: Json) -> None:
        agent.settled(aborted=event["aborted"])
        if agent.outbox:
            host.spawn(agent.flush())

    def on_branch_change(event: Json) -> None:
        host.spawn(advisor.change_branch())

    async def dismiss(request: rpc.Request) -> None:
        advisor.dismiss(**request.params)

    host.provide(advisor)
    host.on("agent_start", lambda _: agent.started())
    host.on("agent_settled", on_settled)
    host.on("message_end", on_message)
    host.on("tool_execution_end", on_tool_end)
    host.on("session_tree", on_branch_change)
    host.methods |= {
        "advisor.status": lambda request: advisor.refresh(),
        "advisor.mode": lambda request: advisor.set_mode(**request.params),
        "advisor.model": lambda request: advisor.set_model(**request.params),
        "advisor.consult": lambda request: advisor.consult_aside(**request.params),
        "advisor.send": lambda request: advisor.send(**request.params),
        "advisor.dismiss": dismiss,
    }
    host.spawn(advisor.resume())
