"""The guard's verdict on a shell command, or on a write to a file."""

from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from oracle_tui.guard.calls import Catastrophe, Discard, Effect, Harm, TooComplex
from oracle_tui.guard.markers import shown
from oracle_tui.guard.path_check import PathCheck
from oracle_tui.guard.safety import SafetyRule, load_safety
from oracle_tui.guard.scope import ShellScope
from oracle_tui.guard.shell import Shell
from oracle_tui.project import find_project
from oracle_tui.text import one_line, without_surrogates


class Verdict(NamedTuple):
    """Whether a call is blocked, and why."""

    block: bool
    reason: str = ""
    warnings: tuple[str, ...] = ()
    """What is wrong with safety.json."""
    discards: frozenset[Discard] = frozenset()
    """Where the command may destroy uncommitted work."""


def judge_command(command: str, cwd: Path) -> Verdict:
    rules, problems = load_safety()
    command = without_surrogates(command)
    spellings = [command]
    discards: set[Discard] = set()
    reason = _catastrophe(command, cwd.resolve(), spellings, discards)
    reason = reason or _broken_rule(rules, spellings)
    return Verdict(bool(reason), reason, problems, frozenset(discards))


def judge_write(path: str, cwd: Path, *, whole: bool) -> Verdict:
    """For pi's `write` tool, which replaces a `whole` file, and its `edit` tool."""
    path = path.removeprefix("@")  # pi takes all three of these spellings.
    if path.startswith("file://"):
        path = unquote(path.removeprefix("file://").removeprefix("localhost"))
    elif path.startswith("~/"):
        path = f"{Path.home()}{path[1:]}"
    effect = Effect(Harm.OVERWRITE if whole else Harm.EDIT, without_surrogates(path))
    try:
        PathCheck(find_project(cwd)).check(effect, str(cwd.resolve()))
    except Catastrophe as catastrophe:
        return Verdict(True, _sentence(catastrophe))
    return Verdict(False)


def _catastrophe(command: str, cwd: Path, spellings: list[str], discards: set[Discard]) -> str:
    """Why a built-in rule blocks the command.

    `spellings` gains each call, with quotes resolved, and `discards` what the calls may discard.
    """

    def on_call(argv: list[str]) -> None:
        spellings.append(shown(" ".join(argv)))

    for assume_failure in (False, True):
        shell = Shell(PathCheck(find_project(cwd), command), on_call, assume_failure=assume_failure)
        try:
            shell.run_to_exit(command, ShellScope(str(cwd)))
        except Catastrophe as catastrophe:
            subject = "If a `cd` or a test fails, it" if assume_failure else "It"
            return _sentence(catastrophe, subject)
        except (TooComplex, RecursionError):
            return "It is too long or too deeply nested to check. Split it into smaller commands."
        discards.update(shell.discards)
        if not shell.depends_on_success:
            break
    return ""


def _broken_rule(rules: tuple[SafetyRule, ...], spellings: list[str]) -> str:
    for rule in rules:
        if any(map(rule.search, spellings)):
            return f"A rule in safety.json forbids it: {rule.reason.rstrip('.')}."
    return ""


def _sentence(catastrophe: Catastrophe, subject: str = "It") -> str:
    return f"{subject} would {one_line(str(catastrophe), 400)}."
