"""The subagent tool. Its code loads on first use."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import reduce
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, field

from oracle_tui.errors import OracleError
from oracle_tui.pi.manifest import GUARDED_TOOLS, BridgeManifest
from oracle_tui.pi.primitives import Pi
from oracle_tui.tools.declare import Context, Parameters, Result, Touches, tool
from oracle_tui.tools.workbench_web import oo_fetch, oo_search
from oracle_tui.workbench.folder import Workbench, display_path
from oracle_tui.workbench.subagents.roles import INSIDE_SUBAGENT, Agent, Task

if TYPE_CHECKING:
    from oracle_tui.workbench.subagents.runs import SubagentRun

MOST_TASKS = 8
REPORT_BYTES = 45_000


class SubagentParameters(Parameters):
    agent: Agent | None = None
    task: str = ""
    images: Annotated[list[str], Meta(description="Paths, for looker")] = field(
        default_factory=list
    )
    tasks: Annotated[list[Task], Meta(max_length=MOST_TASKS)] = field(default_factory=list)


@tool(
    "Delegate to a subagent: give agent and task, or tasks to run side by side. It sees none of "
    "this conversation. Only implementer can edit or run commands.",
    Touches.FOR_GOOD | Touches.INTERNET,
    "task",
)
async def oo_subagent(context: Context, params: SubagentParameters) -> Result:
    from oracle_tui.workbench.subagents.child import add_usage
    from oracle_tui.workbench.subagents.delegation import Delegation

    if INSIDE_SUBAGENT in os.environ:
        raise OracleError("subagent_nested", "A subagent cannot start another.", "Do it yourself.")
    if params.tasks and not (params.task or params.images):
        tasks = params.tasks
    elif params.agent and not params.tasks:
        tasks = [Task(params.agent, params.task, params.images)]
    else:
        raise OracleError("invalid_arguments", "Give either agent and task, or tasks.")
    async with _lending_pi(context) as pi:
        delegation = Delegation(Workbench(context.project), context.config, pi, context.progress)
        runs = await delegation.run(tasks)
    return Result(
        "\n\n---\n\n".join(_report(run, REPORT_BYTES // len(runs)) for run in runs),
        {"results": [_details(run) for run in runs], "costUsd": sum(run.cost_usd for run in runs)},
        is_error=all(run.status != "done" for run in runs),
        usage=reduce(add_usage, (run.usage for run in runs)),
    )


@asynccontextmanager
async def _lending_pi(context: Context) -> AsyncIterator[Pi]:
    """The session's pi. From the shell or MCP, one with the user's extensions and the guard."""
    from oracle_tui.pi.helper import headless_pi

    if context.pi:
        yield context.pi
        return
    guarded = GUARDED_TOOLS if context.config.features.guard else ()
    manifest = BridgeManifest(tools=[oo_search.pi_spec, oo_fetch.pi_spec], guarded=guarded)
    async with headless_pi(context.project, extensions=True, manifest=manifest) as peer:
        yield Pi(peer)


def _details(run: "SubagentRun") -> dict[str, object]:
    return {
        "agent": run.agent,
        "status": run.status,
        "model": run.model,
        "error": run.error,
        "artifact": run.artifact and display_path(run.artifact),
        "costUsd": run.cost_usd,
    }


def _report(run: "SubagentRun", room: int) -> str:
    report = run.report.encode()[:room].decode(errors="ignore")
    parts = [f"[{run.summary}]", run.error]
    if report and run.status != "done":
        parts.append("Its last message, which is not a finished report:")
    parts.append(report)
    if report != run.report:
        parts.append("[The report is cut short here.]")
    if run.artifact:
        parts.append(f"Saved as {display_path(run.artifact)}.")
    return "\n\n".join(filter(None, parts))
