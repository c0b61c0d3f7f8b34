"""A consultation from outside pi: the command line, or another agent over MCP."""

import asyncio
from contextlib import AsyncExitStack
from datetime import date
from pathlib import Path

from oracle_tui.advisor.live.models import how_to_choose
from oracle_tui.advisor.live.session import AdvisedSession
from oracle_tui.advisor.patterns import consult_oracle
from oracle_tui.advisor.trail import trail_dir
from oracle_tui.config_files import load_config
from oracle_tui.files import locked, private_dir
from oracle_tui.pi.models import pi_with_model


async def consult_outside_pi(project: Path, question: str) -> str:
    """With no session to count against, the caps apply to each day."""
    async with AsyncExitStack() as stack:
        await asyncio.to_thread(stack.enter_context, locked(private_dir(trail_dir(project))))
        session = AdvisedSession(project, f"outside-pi-{date.today()}")
        name = load_config(project).advisor.model or ""
        pi, _ = await stack.enter_async_context(pi_with_model(project, name, how_to_choose()))
        oracle = await session.load_oracle(pi, counts_usage=False)
        return await consult_oracle(oracle, session.run, question)
