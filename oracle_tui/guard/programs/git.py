"""The git commands that discard work, run other commands, or print or create a repository."""

import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from oracle_tui.guard.calls import (
    UNKNOWN_FOLDER,
    Call,
    Discard,
    Effect,
    Harm,
    Outcome,
    Output,
    absolute,
)
from oracle_tui.guard.markers import STAR, UNKNOWN, plain
from oracle_tui.guard.options import Options
from oracle_tui.guard.programs.reading import git_reads

# These keep uncommitted work, or refuse to run over it. Any other may be an alias that does not.
_KEEPS_WORK = re.compile(
    r"(add|archive|bisect|branch|bundle|clone|commit|config|fetch|format-patch|fsck|gc|help|init"
    r"|lfs|ls-remote|notes|pull|push|reflog|remote|tag|update-index|stash (apply|pop))( .*)?"
    r"|(am|apply|checkout -b|cherry-pick|merge|mv|rebase|reset|revert|rm|submodule|switch"
    r"|worktree)(?!.* (-\w*[fR]|--(abort|discard|force|hard|merge|reverse|skip)))( .*)?",
    re.DOTALL,
)


def git(call: Call) -> Iterator[Outcome]:
    general = Options(call.args, "-C -c --git-dir --work-tree --namespace", in_order=True)
    if folder := general.value("-C"):
        yield call.running(["git", *general.operands], folder)
        return
    verb, *args = general.operands or [""]
    options = Options(args, "-e --exclude")
    if not (git_reads(general.operands) or _KEEPS_WORK.fullmatch(" ".join(general.operands))):
        yield _discarded(verb, options)
    match verb, args:
        case "rev-parse", _:
            yield from _rev_parse(call, options)
        case "submodule", ["foreach", *rest]:
            source = " ".join(Options(rest, in_order=True).operands)
            yield call.running_shell(source, UNKNOWN_FOLDER)
        case "bisect", ["run", *argv]:
            yield call.running(argv)
        case "rebase", _:
            yield from map(call.running_shell, Options(args, "-x --exec").values("-x --exec"))
        case "init", _:
            call.paths.note_named([call.cwd])
        case "rm" | "mv" | "clean", _ if not options.has("-n --dry-run --cached"):
            yield from _removals(call, verb, options)


def _discarded(verb: str, options: Options) -> Discard:
    if verb == "worktree":
        return Discard(options.operands[-1] if options.operands else UNKNOWN)
    # A pathspec can be a pattern or start at the top level, so the whole repository counts.
    return Discard(f"./{UNKNOWN}", deletes=verb == "clean" and options.has("-x -X"))


def _rev_parse(call: Call, options: Options) -> Iterator[Output]:
    if options.has("--show-toplevel"):
        yield Output(call.paths.project if call.paths.project in call.cwd else call.cwd)
    elif options.has("--git-dir --absolute-git-dir --git-common-dir"):
        yield Output(f"{call.paths.project}/.git")


def _removals(call: Call, verb: str, options: Options) -> Iterator[Outcome]:
    if verb == "mv":
        yield call.running(["mv", *options.operands])
    elif verb == "rm":
        yield call.running(["rm", "-r", *_in_workbench(options.operands, call.cwd)])
    else:
        # Where a home or system folder is the repository, nearly all of it is untracked.
        everything = [STAR] if options.operands in ([], ["."]) else []
        for path in [*everything, *_cleaned(call, options)]:
            yield Effect(Harm.DELETE, path, recursive=True)


def _in_workbench(paths: list[str], cwd: str) -> list[str]:
    return [path for path in paths if ".ouroboros" in absolute(path, cwd)]


def _cleaned(call: Call, options: Options) -> list[str]:
    """What `git clean` would remove. Only git knows, so it is asked if there is memory to lose."""
    memory = Path(call.paths.project, ".ouroboros", "memory")
    if not (any(memory.glob("*")) and os.path.isdir(call.cwd)):  # noqa: PTH112 (a Path can raise)
        return []
    dry_run = [
        *("git", "-c", "core.fsmonitor=false", "clean", "--dry-run"),
        *(flag for flag in ("-d", "-x", "-X") if options.has(flag)),
        *(f"--exclude={pattern}" for pattern in options.values("-e --exclude")),
        *("--", *options.operands),
    ]
    argv = [plain(word).replace("\0", UNKNOWN) for word in dry_run]
    listing = subprocess.run(
        argv, cwd=call.cwd, capture_output=True, text=True, errors="replace", check=False
    )
    # Each line is a sentence in the user's language, with the path at its end.
    return _in_workbench(listing.stdout.split(), call.cwd)
