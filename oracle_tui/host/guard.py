"""Puts each `bash`, `edit` and `write` call of the agent before the guard, and saves work."""

import asyncio
from pathlib import Path

from oracle_tui.errors import OracleError, explain
from oracle_tui.guard.judge import Verdict, judge_command, judge_write
from oracle_tui.guard.record import record_block
from oracle_tui.guard.rescue import (
    Rescue,
    keep_what_was_lost,
    prune_rescues,
    save_work,
    short_names,
)
from oracle_tui.guard.safety import load_safety
from oracle_tui.host.host import Host
from oracle_tui.locations import prompt_text
from oracle_tui.pi.messages import Json
from oracle_tui.text import count, one_line


def setup(host: Host) -> None:
    cwd = Path(host.session.cwd)
    reported: tuple[str, ...] = ()

    def report(problems: tuple[str, ...]) -> None:
        nonlocal reported
        if problems and problems != reported:
            host.pi.notify("\n".join([*problems, "The built-in rules still hold."]), "warning")
        reported = problems

    rescues: dict[str, Rescue] = {}

    async def save(call_id: str, command: str, verdict: Verdict) -> None:
        """A failure is reported, and never holds the command up."""
        try:
            rescue = await asyncio.to_thread(save_work, host.project, command, verdict.discards)
        except (OracleError, OSError) as error:
            host.pi.notify(f"Uncommitted work was not saved. {explain(error)}", "warning")
            return
        if rescue and rescue.left_out:
            names = one_line(", ".join(short_names(rescue.left_out, host.project)))
            host.pi.notify(f"Too large or unreadable, so not saved first: {names}", "warning")
        if rescue:
            rescues[call_id] = rescue
            host.spawn(asyncio.to_thread(prune_rescues))

    async def tell_of_loss(rescue: Rescue) -> None:
        if kept := await asyncio.to_thread(keep_what_was_lost, host.project, rescue):
            files = count(len(kept.files), "uncommitted file")
            host.pi.notify(f"Saved {files} first. To put back: oracle-tui rescue {kept.id}")

    def on_end(event: Json) -> None:
        if rescue := rescues.pop(event["toolCallId"], None):
            host.spawn(tell_of_loss(rescue))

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
                await save(event["toolCallId"], subject, verdict)
            return None
        try:
            await asyncio.to_thread(record_block, host.project, tool, subject, verdict.reason)
        except OSError as error:
            host.report(error)
        return {"block": True, "reason": prompt_text("guard-blocked", reason=verdict.reason)}

    host.hook("tool_call", check)
    host.on("tool_execution_end", on_end)
    report(load_safety().problems)
