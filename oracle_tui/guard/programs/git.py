"""The git commands that delete files, run other commands, or print or create a repository."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

from oracle_tui.guard.calls import UNKNOWN_FOLDER, Call, Effect, Harm, Outcome, Output, absolute
from oracle_tui.guard.markers import STAR, UNKNOWN, plain
from oracle_tui.guard.options import Options


def git(call: Call) -> Iterator[Outcome]:
    general = Options(call.args, "-C -c --git-dir --work-tree --namespace", in_order=True)
    if folder := general.value("-C"):
        yield call.running(["git", *general.operands], folder)
        return
    verb, *args = general.operands or [""]
    options = Options(args, "-e --exclude")
    is_dry_run = options.has("-n --dry-run --cached")
    if verb == "rev-parse" and options.has("--show-toplevel"):
        yield Output(call.paths.project if call.paths.project in call.cwd else call.cwd)
    elif verb == "rev-parse" and options.has("--git-dir --absolute-git-dir --git-common-dir"):
        yield Output(f"{call.paths.project}/.git")
    elif verb == "submodule" and args[:1] == ["foreach"]:
        yield call.running_shell(
            " ".join(Options(args[1:], in_order=True).operands), UNKNOWN_FOLDER
        )
    elif verb == "bisect" and args[:1] == ["run"]:
        yield call.running(args[1:])
    elif verb == "rebase":
        yield from map(call.running_shell, Options(args, "-x --exec").values("-x --exec"))
    elif verb == "init":
        call.paths.note_named([call.cwd])
    elif verb in ("rm", "mv") and not is_dry_run:
        named = [path for path in options.operands if ".ouroboros" in absolute(path, call.cwd)]
        yield call.running([verb, "-r", *named] if verb == "rm" else [verb, *options.operands])
    elif verb == "clean" and not is_dry_run:
        # Where a home or system folder is the repository, nearly all of it is untracked.
        everything = [STAR] if options.operands in ([], ["."]) else []
        for path in [*everything, *_cleaned(call, options)]:
            yield Effect(Harm.DELETE, path, recursive=True)


def _cleaned(call: Call, options: Options) -> list[str]:
    """What `git clean` would remove. Only git knows, so it is asked if there is memory to lose."""
    memory = Path(call.paths.project, ".ouroboros", "memory")
    if not (any(memory.glob("*")) and Path(call.cwd).is_dir()):
        return []
    dry_run = [
        *("git", "-c", "core.fsmonitor=false", "clean", "--dry-run"),
        *(flag for flag in ("-d", "-x", "-X") if options.has(flag)),
        *(f"--exclude={plain(pattern)}" for pattern in options.values("-e --exclude")),
        *("--", *(plain(path).replace("\0", UNKNOWN) for path in options.operands)),
    ]
    listing = subprocess.run(
        dry_run, cwd=call.cwd, capture_output=True, text=True, errors="replace", check=False
    )
    # Each line is a sentence in the user's language, with the path at its end.
    return [word for word in listing.stdout.split() if ".ouroboros" in absolute(word, call.cwd)]
