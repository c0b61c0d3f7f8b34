"""Runs tasks on subagents, a few side by side."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from oracle_tui.config import Config
from oracle_tui.errors import OracleError, explain
from oracle_tui.locations import prompt_text
from oracle_tui.pi.helper import helper_command
from oracle_tui.pi.primitives import Pi
from oracle_tui.text import duration, without_surrogates
from oracle_tui.workbench.artifacts import save_artifact
from oracle_tui.workbench.checkout import changed_files, uncommitted_diff
from oracle_tui.workbench.folder import Workbench
from oracle_tui.workbench.subagents.child import run_child
from oracle_tui.workbench.subagents.lending import Loan
from oracle_tui.workbench.subagents.models import image_paths, model_options
from oracle_tui.workbench.subagents.roles import ROLES, Task
from oracle_tui.workbench.subagents.runs import SubagentRun, recorded, save_run
from oracle_tui.workbench.text import require_text
from oracle_tui.workbench.work import current_work_text

PI_OPTIONS = ("--mode", "json", "--no-session", "--no-skills", "--no-prompt-templates")
MOST_FILES_LISTED = 200
DIFF_BYTES = 60_000


@dataclass
class _Launch:
    """All that one subagent's pi is started with."""

    loan: Loan
    options: list[str]
    prompt: str


@dataclass
class Delegation:
    bench: Workbench
    config: Config
    pi: Pi
    progress: Callable[[str], None]

    async def run(self, tasks: Sequence[Task]) -> list[SubagentRun]:
        """All tasks are checked before any starts. One that fails does not stop the others."""
        launches = [await self._prepare(task) for task in tasks]
        runs = [SubagentRun(agent=task.agent, task=without_surrogates(task.task)) for task in tasks]

        def report_progress() -> None:
            self.progress("\n".join(map(_progress_line, runs)))

        async with asyncio.TaskGroup() as group:
            for run, launch in zip(runs, launches, strict=True):
                group.create_task(self._run_one(run, launch, report_progress))
        return runs

    async def _run_one(
        self, run: SubagentRun, launch: _Launch, on_change: Callable[[], None]
    ) -> None:
        def changed() -> None:
            save_run(self.bench, run)
            on_change()

        async def attempt(*, extensions: bool) -> None:
            loan, project = launch.loan, self.bench.project
            starting = helper_command(loan.manifest, loan.handlers, extensions=extensions)
            async with starting as (pi, link):
                await run_child([*pi, *launch.options], link, launch.prompt, project, run, changed)

        limits = self.config.subagents
        async with _slots(asyncio.get_running_loop(), limits.max_parallel):
            with recorded(self.bench, run):
                try:
                    async with asyncio.timeout(limits.timeout_seconds):
                        await attempt(extensions=False)
                        # Its model's provider may come from one of the user's extensions.
                        if run.status == "failed" and not run.model:
                            await attempt(extensions=True)
                except TimeoutError:
                    run.status = "timed out"
                    run.error = f"It was stopped after {duration(limits.timeout_seconds)}."
                except asyncio.CancelledError:
                    run.status = "cancelled"
                    raise
                except (OracleError, OSError, ValueError) as error:
                    run.status, run.error = "failed", str(explain(error))
                await asyncio.to_thread(self._keep_report, run)
        on_change()

    def _keep_report(self, run: SubagentRun) -> None:
        """A report that cannot be filed still reaches the agent."""
        if run.status == "done":
            try:
                run.artifact = save_artifact(self.bench, run.agent, run.task, run.report)
            except (OracleError, OSError) as error:
                run.error = f"The report was not saved. {explain(error)}"

    async def _prepare(self, task: Task) -> _Launch:
        require_text(task=task.task)
        images = image_paths(self.bench.project, task.images)
        if task.agent == "looker" and not images:
            raise OracleError("invalid_arguments", "looker has no images.", "Give their paths.")
        loan = await Loan.arrange(self.pi, task.agent)
        for image in images:
            await loan.check_readable(image)
        role, instructions = ROLES[task.agent], prompt_text(f"agents/{task.agent}")
        options = [*PI_OPTIONS, *await model_options(self.bench, self.pi, sees_images=bool(images))]
        options += ["--tools", ",".join(loan.names)] if loan.names else ["--no-tools"]
        if role.sees_project:
            options += ["--append-system-prompt", instructions]
        else:
            options += ["--system-prompt", instructions, "--no-context-files"]
        return _Launch(loan, options + [f"@{path}" for path in images], await self._prompt(task))

    async def _prompt(self, task: Task) -> str:
        """It never starts with the task itself, which pi could take for a slash command."""
        parts = [f"Your task:\n\n{task.task}"]
        if ROLES[task.agent].reviews:
            parts.append(current_work_text(self.bench))
            if changed := await asyncio.to_thread(changed_files, self.bench.project):
                listed = "\n".join(changed[:MOST_FILES_LISTED])
                parts.append(f"Files with uncommitted changes ({len(changed)} in all):\n{listed}")
                diff = await asyncio.to_thread(uncommitted_diff, self.bench.project, DIFF_BYTES)
                parts.append(f"Their diff:\n{diff}")
        return "\n\n".join(filter(None, parts)) + "\n"


@cache
def _slots(loop: asyncio.AbstractEventLoop, limit: int) -> asyncio.Semaphore:
    """Shared by all of a session's calls, since pi runs those side by side too."""
    return asyncio.Semaphore(limit)


def _progress_line(run: SubagentRun) -> str:
    doing = f"\n  {run.steps[-1]}" if run.steps and run.status == "running" else ""
    return run.summary + doing
