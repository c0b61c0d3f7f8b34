"""A consultation from outside pi: the command line, or another agent over MCP."""

import asyncio
from contextlib import AsyncExitStack
from datetime import date
from pathlib import Path

from oracle_tui.advisor.advising import consult_oracle
from oracle_tui.advisor.live.account import Account
from oracle_tui.advisor.trail import trail_dir
from oracle_tui.errors import OracleError
from oracle_tui.files import locked, private_dir
from oracle_tui.pi.helper import headless_pi
from oracle_tui.pi.primitives import Pi


async def consult_outside_pi(project: Path, question: str) -> str:
    """With no session to count against, the caps apply to each day."""
    async with AsyncExitStack() as stack:
        await asyncio.to_thread(stack.enter_context, locked(private_dir(trail_dir(project))))
        account = Account(project, f"outside-pi-{date.today()}")

        async def consult(*, extensions: bool) -> str:
            async with headless_pi(project, extensions=extensions) as peer:
                oracle = await account.open(Pi(peer), counts_usage=False)
                return await consult_oracle(oracle, account.run, question)

        try:
            return await consult(extensions=False)
        except OracleError as error:
            if error.code != "model_not_found":
                raise
        return await consult(extensions=True)
