"""One session's run, oracle and spending, kept in its trail so that a reload resets no cap."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import AsyncExitStack
from datetime import date
from pathlib import Path

from msgspec import structs

from oracle_tui import config
from oracle_tui.advisor.budget import Budget
from oracle_tui.advisor.live.conversation import ConversationTrace
from oracle_tui.advisor.live.models import as_oracle_model, how_to_choose
from oracle_tui.advisor.oracle import Oracle
from oracle_tui.advisor.patterns import consult_oracle
from oracle_tui.advisor.run import Run
from oracle_tui.advisor.trail import Event, append_event, read_events, trail_dir, trail_path
from oracle_tui.config_files import load_config
from oracle_tui.errors import OracleError
from oracle_tui.files import locked, private_dir, sync
from oracle_tui.pi.models import find_model, pi_with_model
from oracle_tui.pi.primitives import Pi
from oracle_tui.workbench.folder import Workbench
from oracle_tui.workbench.work import current_work_text

logger = logging.getLogger(__name__)


class AdvisedSession:
    def __init__(
        self, project: Path, session: str, on_event: Callable[[Event], None] = lambda event: None
    ) -> None:
        self._project, self._id = project, session
        self.oracle: Oracle | None = None
        self._settings: config.Advisor | None = None
        self._on_event = on_event
        self._trail = trail_path(project, session)
        self.run = Run(self._state, self._save_event, read_events(self._trail))
        self.conversation = ConversationTrace(self.run)
        self.budget = Budget(
            calls=sum(event.event == "oracle_consultation" for event in self.run.events),
            cost_usd=sum(event.cost_usd for event in self.run.events),
        )

    async def load_oracle(self, pi: Pi, *, counts_usage: bool = True) -> Oracle:
        """The oracle, with the model and the caps as they are set right now."""
        settings = load_config(self._project).advisor
        self.budget.max_calls, self.budget.max_cost_usd = settings.max_calls, settings.max_cost_usd
        found = await find_model(pi, settings.model or "", how_to_choose())
        model = as_oracle_model(pi, found, settings.thinking, counts_usage=counts_usage)
        self.oracle = self.oracle or Oracle(model, self.budget)
        self.oracle.model, self.oracle.timeout = model, settings.timeout_seconds
        if settings != self._settings:
            self._settings, self.oracle.fault = settings, None
        return self.oracle

    def _state(self) -> str:
        try:
            work = current_work_text(Workbench(self._project))
        except OracleError as error:
            work = f"Its notes cannot be read: {error.message}"
        return self.conversation.goal(work)

    def _save_event(self, event: Event) -> None:
        try:
            append_event(self._trail, structs.replace(event, session=self._id))
            # In a thread, so that a slow disk cannot delay a STOP.
            asyncio.get_running_loop().run_in_executor(None, sync, self._trail)
        except OSError:
            logger.exception("The advisor's trail could not be written")
        self._on_event(event)


async def consult_outside_pi(project: Path, question: str) -> str:
    """With no session to count against, the caps apply to each day."""
    async with AsyncExitStack() as stack:
        await asyncio.to_thread(stack.enter_context, locked(private_dir(trail_dir(project))))
        session = AdvisedSession(project, f"outside-pi-{date.today()}")
        name = load_config(project).advisor.model or ""
        pi, _ = await stack.enter_async_context(pi_with_model(project, name, how_to_choose()))
        oracle = await session.load_oracle(pi, counts_usage=False)
        return await consult_oracle(oracle, session.run, question)
