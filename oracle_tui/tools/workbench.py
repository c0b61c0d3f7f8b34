"""The work loop's tools and the workbench's commands."""

import asyncio
from collections.abc import Sequence
from typing import Any, Literal

from oracle_tui.errors import OracleError
from oracle_tui.locations import prompt_text
from oracle_tui.text import one_line
from oracle_tui.tools.declare import (
    AgentPrompt,
    Command,
    Context,
    Parameters,
    Result,
    Touches,
    command,
    tool,
)
from oracle_tui.workbench import lifecycle
from oracle_tui.workbench.acceptance import acceptance_warnings
from oracle_tui.workbench.artifacts import artifact_names
from oracle_tui.workbench.checkout import is_tracked
from oracle_tui.workbench.folder import CONFIG, GOAL, WORK, Workbench, display_path
from oracle_tui.workbench.memory_checks import memory_status, run_checks, undecided_warnings
from oracle_tui.workbench.settings import create_settings, load_settings
from oracle_tui.workbench.text import short_list
from oracle_tui.workbench.work import Work, progress, read_work


class StartParameters(lifecycle.WorkPlan, Parameters, forbid_unknown_fields=True):
    pass


class FinishParameters(Parameters):
    outcome: lifecycle.Outcome
    summary: str
    verification: str = ""


class ConfigParameters(Parameters):
    action: Literal["read", "create"] = "read"


def with_warnings(text: str, warnings: Sequence[str], **details: Any) -> Result:
    if warnings:
        text += "\nWarnings:" + "".join(f"\n- {warning}" for warning in warnings)
    return Result(text, details | {"warnings": warnings})


@tool(
    "Start recoverable multi-step work in .ouroboros/. Never overwrites unfinished work.",
    Touches.FILES,
    "title",
)
async def oo_start_work(context: Context, params: StartParameters) -> Result:
    archived = await asyncio.to_thread(lifecycle.start_work, Workbench(context.project), params)
    text = (
        f'Started "{one_line(params.title)}". As you go, tick stages and keep `next`, `updated` '
        f"and Evidence current in {display_path(WORK)}; "
        f"tick criteria in {display_path(GOAL)} once proven."
    )
    if archived:
        text += f"\nThe finished work before it is now in {display_path(archived)}/."
    return Result(text, {"status": "active", "archived": archived and display_path(archived)})


@tool("Show the current work and its next step. Call it first to start or resume.", Touches.NOTHING)
async def oo_status(context: Context, params: Parameters) -> Result:
    bench = Workbench(context.project)
    work = read_work(bench)
    if work is None or work.is_finished:
        advice = "For a new task, call oo_start_work."
    else:
        files = f"{display_path(GOAL)}, {display_path(WORK)}"
        advice = f"To continue, read {files} and the relevant artifacts."
    return Result(f"{_status_text(bench, work)}\n{advice}", {"work": work})


@tool("Audit criteria, stages and evidence before finishing. Only warns.", Touches.NOTHING)
async def oo_acceptance_check(context: Context, params: Parameters) -> Result:
    bench = Workbench(context.project)
    if (work := read_work(bench)) is None:
        return with_warnings("Nothing to check.", ["There is no current work."])
    warnings = await asyncio.to_thread(acceptance_warnings, bench, work)
    verdict = "" if warnings else " No warnings, but the evidence itself was not judged."
    return with_warnings(
        f'Checked "{one_line(work.title)}": {_progress_text(work)}.{verdict}', warnings
    )


@tool(
    "End the current work, or mark it blocked. verification: commands run and their results.",
    Touches.FILES,
    "summary",
)
async def oo_finish_work(context: Context, params: FinishParameters) -> Result:
    def finish() -> Result:
        bench = Workbench(context.project)
        work = lifecycle.require_unfinished_work(bench)
        if params.outcome == "done":
            warnings = acceptance_warnings(bench, work, params.verification)
        else:
            warnings = run_checks(undecided_warnings(bench))
        lifecycle.finish_work(bench, params.outcome, params.summary, params.verification)
        text = f'"{one_line(work.title)}" is {params.outcome}: {_progress_text(work)}.'
        if params.outcome == "blocked":
            text += f" To resume, set `status: active` in {display_path(WORK)}."
        return with_warnings(text, warnings, status=params.outcome)

    return await asyncio.to_thread(finish)


@tool(
    "Read or create .ouroboros/config.json (visionModel, search keys). Keys are redacted.",
    Touches.FILES,
    "action",
)
async def oo_config(context: Context, params: ConfigParameters) -> Result:
    bench = Workbench(context.project)
    created = params.action == "create" and await asyncio.to_thread(create_settings, bench)
    settings, path = await asyncio.to_thread(load_settings, bench), bench.path(CONFIG)
    warnings = [f"Ignored: {short_list(settings.ignored)}."] if settings.ignored else []
    if await asyncio.to_thread(is_tracked, bench.project, path):
        warnings.append(f"Git tracks it. `git rm --cached {display_path(CONFIG)}` stops that.")
    state = "exists" if path.exists() else "does not exist"
    if created:
        state = "was created"
    config = settings.redacted()
    lines = [f"{name}: {one_line(value or 'not set', 200)}" for name, value in config.items()]
    text = "\n".join([f"{display_path(CONFIG)} {state}.", *lines])
    return with_warnings(text, warnings, config=config, exists=path.exists(), created=created)


@command("ouroboros-status", "Show the current work and how to continue")
async def ouroboros_status(context: Context, text: str) -> str:
    bench = Workbench(context.project)
    work = read_work(bench)
    if work is None or work.is_finished:
        advice = "Describe a task, or use /implement, to start new work."
    else:
        advice = 'Say "continue" to pick it up.'
    return f"{_status_text(bench, work)}\n{advice}"


def _prompt_command(name: str, description: str) -> Command:
    """A command that only gives the agent `prompts/workbench/<name>.md`."""

    @command(name, description)
    async def run(context: Context, text: str) -> AgentPrompt:
        request = f"In my words: {text}" if text else ""
        prompt = prompt_text(f"workbench/{name}", request=request)
        return AgentPrompt(prompt, shown=f"/{name} {text}".strip())

    return run


oo_init = _prompt_command("oo-init", "Plan and generate a new project with the agent")
oo_onboard = _prompt_command(
    "oo-onboard", "Have the agent study this project and propose PROJECT.md"
)
project_memory = _prompt_command("project-memory", "Go through the open discoveries with the agent")


def _progress_text(work: Work) -> str:
    return f"stages {progress(work.stages)}, criteria {progress(work.criteria)}"


def _status_text(bench: Workbench, work: Work | None) -> str:
    lines = ["There is no current work."]
    if work:
        state = ", ".join(filter(None, [work.status, work.workflow, _progress_text(work)]))
        artifacts = [display_path(name) for name in reversed(artifact_names(bench))]
        fields = {
            "Objective": one_line(work.objective, 300),
            "Updated": one_line(work.updated),
            "Next": one_line(work.next, 500),
            "Artifacts": short_list(artifacts),
            "Warning": work.problem,
        }
        lines = [f"{one_line(work.title)} ({state})"]
        lines += [f"{name}: {value}" for name, value in fields.items() if value]
    try:
        lines.append(str(memory_status(bench)))
    except OracleError as error:
        lines.append(f"Warning: {error}")
    return "\n".join(lines)
