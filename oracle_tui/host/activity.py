"""Tells attached windows what pi is doing."""

from msgspec import structs

from oracle_tui.host.host import Host
from oracle_tui.pi.messages import Json


def setup(host: Host) -> None:
    def publish(**changes: str | None) -> None:
        activity = structs.replace(host.windows.activity, **changes)
        if activity != host.windows.activity:
            host.windows.activity = activity
            host.windows.push("activity", activity)

    def on_step(event: Json) -> None:
        tools = ", ".join(dict.fromkeys(call["toolName"] for call in host.running_tools.values()))
        if tools:
            publish(doing=f"running {tools}")
        else:
            publish(doing="thinking" if host.busy else "idle")

    async def publish_model_and_name() -> None:
        state = await host.pi.state()
        publish(model=state.model, name=state.name)

    def on_change(event: Json) -> None:
        host.spawn(publish_model_and_name())

    for step in ("agent_start", "agent_settled", "tool_execution_start", "tool_execution_end"):
        host.on(step, on_step)
    for change in ("model_select", "session_info_changed"):
        host.on(change, on_change)
    on_step({})
