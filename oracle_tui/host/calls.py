"""Runs the tools that the agent calls and the commands that the person types."""

import asyncio
from contextlib import suppress

from oracle_tui import rpc
from oracle_tui.host.host import Host
from oracle_tui.pi.messages import Json, custom_message
from oracle_tui.tools import registry
from oracle_tui.tools.declare import AgentPrompt, Command, Result

AGENT_START_SECONDS = 30


async def run_tool(host: Host, request: rpc.Request) -> Json:
    context = host.context(lambda text: request.update(Result(text).to_json()))
    result = await registry.call_tool(request.params["name"], context, request.params["args"])
    if result.card:
        result.details["card"] = result.card
    return result.to_json()


async def run_command(host: Host, request: rpc.Request) -> None:
    command = registry.find(Command, request.params["name"], host.project)
    context = host.context(host.pi.notify)
    outcome = await command.run(context, request.params["text"].strip())
    if isinstance(outcome, Result) and not (outcome.card and host.session.mode == "tui"):
        outcome = outcome.text
    match outcome:
        case Result(card=card) if card:
            host.pi.show_card(card)
        case AgentPrompt() as prompt if host.session.is_attended:
            await _send(host, prompt)
        case AgentPrompt() as prompt:
            await _send_and_wait(host, prompt)
        case str(text) if host.session.is_attended:
            host.pi.notify(text)
        case str(text) if host.session.mode == "print":
            host.pi.print(text)
        case str(text):
            await host.pi.send_message(custom_message("oracle-command-output", text))


async def list_choices(host: Host, request: rpc.Request) -> list[Json]:
    """What a command's argument can be just now, in the shape of pi's completions."""
    complete = registry.find(Command, request.params["name"], host.project).complete
    choices = await asyncio.to_thread(complete, host.project) if complete else {}
    return [{"value": it, "label": it, "description": text} for it, text in choices.items()]


async def _send(host: Host, prompt: AgentPrompt) -> None:
    """If pi is idle, send `prompt.shown` with the full text hidden. Else queue the full text."""

    async def add_instructions(event: Json) -> Json | None:
        host.hook("before_agent_start", None)
        hidden = custom_message(prompt.custom_type, prompt.text, display=False, **prompt.details)
        # If pi rejected our prompt, this is the person's next one, and must go as it is.
        return {"message": hidden} if prompt.shown in event.get("prompt", "") else None

    if prompt.shown:
        host.hook("before_agent_start", add_instructions)
        if await host.pi.send_user_message(prompt.shown, only_if_idle=True):
            return
    await host.pi.send_user_message(prompt.text)


async def _send_and_wait(host: Host, prompt: AgentPrompt) -> None:
    """`pi --print` exits when the command returns. A prompt that pi rejects starts no agent."""
    started, settled = host.next_event("agent_start"), host.next_event("agent_settled")
    await _send(host, prompt)
    with suppress(TimeoutError):
        await asyncio.wait_for(started, AGENT_START_SECONDS)
        await settled
