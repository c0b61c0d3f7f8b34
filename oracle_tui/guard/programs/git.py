"""The few things that git does to history and project memory behind their backs."""

import os
import posixpath
import subprocess
from collections.abc import Iterator
from pathlib import Path

from oracle_tui.guard.calls import SOMEWHERE, Call, Effect, Harm, Outcome, Output, absolute
from oracle_tui.guard.marks import UNKNOWN, plain
from oracle_tui.guard.options import Options


def git(call: Call) -> Iterator[Outcome]:
    general = Options(call.args, "-C -c --git-dir --work-tree --namespace", in_order=True)
    if folder := general.value("-C"):
        yield call.running(["git", *general.operands], folder)
        return
    verb, *args = general.operands or [""]
    options = Options(args, "-b -e -o --branch --depth --exclude --origin")
    is_trial = options.has("-n --dry-run --cached")
    if verb == "rev-parse" and options.has("--show-toplevel"):
        yield Output(call.places.project if call.cwd.startswith(call.places.project) else call.cwd)
    elif verb == "rev-parse" and options.has("--git-dir --absolute-git-dir --git-common-dir"):
        yield Output(f"{call.places.project}/.git")
    elif verb == "clone" and options.operands:
        url, *named = options.operands
        folder = named[0] if named else posixpath.basename(url.rstrip("/")).removesuffix(".git")
        call.places.new_repositories.append(absolute(folder, call.cwd))
    elif verb == "submodule" and args[:1] == ["foreach"]:
        yield call.running_shell(" ".join(Options(args[1:], in_order=True).operands), SOMEWHERE)
    elif verb == "bisect" and args[:1] == ["run"]:
        yield call.running(args[1:])
    elif verb == "rebase":
        yield from map(call.running_shell, Options(args, "-x --exec").values("-x --exec"))
    elif verb == "init":
        folder = absolute((options.operands or ["."])[-1], call.cwd)
        call.places.new_repositories += [] if os.path.lexists(f"{folder}/.git") else [folder]
    elif verb in ("rm", "mv") and not is_trial:
        named = [path for path in options.operands if ".ouroboros" in absolute(path, call.cwd)]
        yield call.running([verb, "-r", *named] if verb == "rm" else [verb, *options.operands])
    elif verb == "clean" and not is_trial:
        for path in _cleaned(call, options):
            yield Effect(Harm.DELETE, path, recursive=True)


def _cleaned(call: Call, options: Options) -> list[str]:
    """What `git clean` would remove. Only git knows, so it is asked if there is memory to lose."""
    memory = Path(call.places.project, ".ouroboros", "memory")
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
