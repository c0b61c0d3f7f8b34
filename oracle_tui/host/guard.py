"""Puts each `bash`, `edit` and `write` call of the agent before the guard, and saves work."""

import asyncio
from pathlib import Path

from oracle_tui.errors import OracleError, explain
from oracle_tui.guard.judge import Verdict, judge_command, judge_write
from oracle_tui.guard.record import record_block
from oracle_tui.guard.safety import load_safety
from oracle_tui.host.host import Host
from oracle_tui.locations import prompt_text
from oracle_tui.pi.messages import Json
from oracle_tui.text import count


def setup(host: Host) -> None:
    cwd = Path(host.session.cwd)
    reported: tuple[str, ...] = ()

    def report(problems: tuple[str, ...]) -> None:
        nonlocal reported
        if problems and problems != reported:
            host.pi.notify("\n".join([*problems, "The built-in rules still hold."]), "warning")
        reported = problems

    async def rescue(command: str, verdict: Verdict) -> None:
        """A failure is reported, and never holds the command up."""
        from oracle_tui.guard.rescue import prune_rescues, save_work

        try:
            saved = await asyncio.to_thread(save_work, host.project, command, verdict.discards)
        except (OracleError, OSError) as error:
            host.pi.notify(f"Uncommitted work was not saved. {explain(error)}", "warning")
            return
        if not saved:
            return
        news = f"Saved {count(len(saved.files), 'uncommitted file')}: oracle-tui rescue {saved.id}"
        if saved.left_out:
            host.pi.notify(f"{news}\nToo large or unreadable: {len(saved.left_out):,}", "warning")
        else:
            host.pi.notify(news)
        asyncio.get_running_loop().run_in_executor(None, prune_rescues)

    async def check(event: Json) -> Json | None:
        tool = event["toolName"]
        if tool == "bash":
            subject = event["input"]["command"]
            verdict = judge_command(subject, cwd)
            report(verdict.warnings)
        else:
            subject = event["input"]["path"]
            verdict = judge_write(subject, cwd, whole=tool == "write")
        if not verdict.block:
            if verdict.discards:
                await rescue(subject, verdict)
            return None
        try:
            await asyncio.to_thread(record_block, host.project, tool, subject, verdict.reason)
        except OSError as error:
            host.report(error)
        return {"block": True, "reason": prompt_text("guard-blocked", reason=verdict.reason)}

    host.hook("tool_call", check)
    report(load_safety().problems)
