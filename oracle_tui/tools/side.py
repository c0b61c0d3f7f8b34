"""`/ooc`: a question to the side agent."""

from oracle_tui.errors import OracleError
from oracle_tui.side.agent import SideAgent
from oracle_tui.tools.declare import Context, command


@command("ooc", "Ask a read-only copy of the agent, without adding to the conversation")
async def ooc(context: Context, text: str) -> str | None:
    agent = context.service(SideAgent)
    assert agent and context.session
    if context.session.mode == "json":
        # There, a command's words can only be shown by adding them to the session.
        raise OracleError("terminal_required", "/ooc shows nothing here.", "Use `oracle-tui ooc`.")
    # The request leaves first, so the model is at work while the window opens.
    thread_id = await agent.ask(text) if text else None
    try:
        await context.show_window("side.open", {"thread": thread_id})
    except OracleError:
        if not thread_id:
            raise
        transcript = await agent.follow(thread_id, lambda _: None, can_approve=False)
        transcript.raise_if_failed()
        return transcript.answer
    return None
