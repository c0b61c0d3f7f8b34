"""Judge a shell command as the guard would in this folder, without running it."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from oracle_tui.cli.output import show, tell
from oracle_tui.files import read_input
from oracle_tui.guard.expansion import LONGEST_VALUE
from oracle_tui.guard.judge import judge_command


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("command", help="the command, as one quoted argument; - reads stdin")


def run(args: Namespace) -> int:
    command = read_input("-", LONGEST_VALUE) if args.command == "-" else args.command
    verdict = judge_command(command, Path.cwd())
    for warning in verdict.warnings:
        tell(f"{warning} The built-in rules still hold.")
    document: dict[str, object] = {"block": verdict.block, "reason": verdict.reason or None}
    if verdict.warnings:
        document["warnings"] = verdict.warnings
    show(args, document, f"Blocked. {verdict.reason}" if verdict.block else "Allowed.")
    return int(verdict.block)
