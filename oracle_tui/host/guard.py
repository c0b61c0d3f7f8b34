"""Puts each `bash`, `edit` and `write` call of the agent before the guard."""

import asyncio
from pathlib import Path

from oracle_tui.guard.judge import judge_command, judge_write
from oracle_tui.guard.record import record_block
from oracle_tui.guard.safety import load_safety
from oracle_tui.host.host import Host
from oracle_tui.locations import prompt_text
from oracle_tui.pi.messages import Json


def setup(host: Host) -> None:
    cwd = Path(host.session.cwd)
    reported: tuple[str, ...] = ()

    def report(problems: tuple[str, ...]) -> None:
        nonlocal reported
        if problems and problems != reported:
            host.pi.notify("\n".join([*problems, "The built-in rules still hold."]), "warning")
        reported = problems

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
            return None
        try:
            await asyncio.to_thread(record_block, host.project, tool, subject, verdict.reason)
        except OSError as error:
            host.report(error)
        return {"block": True, "reason": prompt_text("guard-blocked", reason=verdict.reason)}

    host.hook("tool_call", check)
    report(load_safety().problems)
