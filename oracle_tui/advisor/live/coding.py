"""`/oracle-code`: the strong model plans, unblocks and reviews; the session's model works."""

import asyncio
import re
from contextlib import suppress
from pathlib import Path

from oracle_tui.advisor.digest import read_verdict
from oracle_tui.advisor.excerpts import KEPT_CHARACTERS, excerpt
from oracle_tui.advisor.live.agent import Agent
from oracle_tui.advisor.loop_detector import failure_key
from oracle_tui.advisor.notes import Advice
from oracle_tui.advisor.oracle import Oracle
from oracle_tui.advisor.patterns import coder_with_oracle
from oracle_tui.advisor.run import Run
from oracle_tui.advisor.steps import Step
from oracle_tui.locations import prompt_text
from oracle_tui.tasks import cancel_and_wait
from oracle_tui.workbench.checkout import uncommitted_diff

MOST_ERRORS = 3
LONGEST_HOLD = 30
ERROR_WIDTH = 3000
DIFF_WIDTH = 11_000
PROGRESS = {"plan": "planning", "error": "looking at the error", "review": "reviewing the result"}

# For these commands, failing only means that nothing was found.
_LOOKUP = re.compile(r"bash (?:cd \S+ && )?(?:git )?(?:grep|rg|ls|cat|find|which|diff|test)\b")


class StepFailed(Exception):
    """An error for the strong model to look at."""


class Coding:
    def __init__(self, oracle: Oracle, run: Run, agent: Agent, project: Path, task: str) -> None:
        self._oracle, self._run, self._agent = oracle, run, agent
        self._project, self._task = project, task
        self._earlier_steps: set[Step] | None = None
        """The steps from before this task; None until it has been handed to the agent."""
        self._seen_errors: set[str] = set()
        self._next_failure: asyncio.Future[Step] | None = None
        self._is_advised = asyncio.Event()

    async def run(self) -> str:
        """Returns the closing message for the user."""
        try:
            return await coder_with_oracle(
                self._oracle,
                self._run,
                self._task,
                self._attempt,
                self._review,
                max_retries=MOST_ERRORS,
                retry_on=StepFailed,
            )
        finally:
            self._is_advised.set()

    async def hold_turn(self) -> None:
        """After a command has failed, keep the agent from guessing until the advice is in."""
        if not self._next_failure or self._next_failure.done():
            return
        if step := self._new_failure(list(filter(_is_command, self._run.trace))):
            self._is_advised.clear()
            self._next_failure.set_result(step)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._is_advised.wait(), LONGEST_HOLD)

    async def _attempt(self, guidance: str) -> None:
        """Give the agent the plan or the advice, and wait until it ends or a command fails."""
        self._next_failure = None
        failure = asyncio.get_running_loop().create_future()
        if self._earlier_steps is None:
            await self._agent.wait_until_idle()
            self._earlier_steps, self._next_failure = set(self._run.trace), failure
            await self._agent.prompt(prompt_text("advisor/code", task=self._task, plan=guidance))
        else:
            self._next_failure = failure
            self._is_advised.set()
            await self._agent.tell(Advice("", guidance, state="used"))
        idle = asyncio.create_task(self._agent.wait_until_idle())
        try:
            await asyncio.wait([idle, failure], return_when=asyncio.FIRST_COMPLETED)
        finally:
            await cancel_and_wait(idle, failure)
        if not failure.cancelled():
            raise StepFailed(failure.result().describe(ERROR_WIDTH))
        # Any error counts when the agent has stopped on it. Steps in brackets are only remarks.
        calls = [step for step in self._run.trace if not step.action.startswith("(")]
        if step := self._new_failure(calls[-1:]):
            raise StepFailed(step.describe(ERROR_WIDTH))

    def _new_failure(self, steps: list[Step]) -> Step | None:
        """The latest failure of this task that the strong model has not been asked about."""
        if len(self._seen_errors) == MOST_ERRORS:
            return None
        for step in reversed(steps):
            is_own = step not in (self._earlier_steps or ())
            if step.failed and is_own and failure_key(step) not in self._seen_errors:
                self._seen_errors.add(failure_key(step))
                return step
        return None

    async def _review(self) -> str:
        task_number = self._run.task_number
        diff = await asyncio.to_thread(uncommitted_diff, self._project, KEPT_CHARACTERS)
        changes = excerpt(diff, DIFF_WIDTH)
        question = prompt_text("advisor/review", task=self._task, changes=changes or "(none)")
        review = await self._oracle.consult(self._run, question, "review")
        if (verdict := read_verdict(review.text)) and verdict.word == "OK":
            return "The advisor reviewed the result and found nothing to fix."
        if self._run.task_number != task_number:
            self._run.notes.skip(review, "outdated")
            return "The review came after you had moved on. `oracle-tui advice --full` prints it."
        await self._agent.tell(review)
        await self._agent.wait_until_idle()
        return "The agent has dealt with the advisor's review."


def _is_command(step: Step) -> bool:
    return step.action.startswith("bash ") and not _LOOKUP.match(step.action)
