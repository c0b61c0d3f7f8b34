"""The Markdown pack, with its secret check and token count, against other bundlers.

Give it the folders of git repositories; without any it makes a small and a large one. repomix is
installed from npm into `.tools`. The other bundlers run if they are on the PATH.
"""

import compileall
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.harness import report, scratch_home
from benchmarks.pack import real_source
from benchmarks.peers.install import NODE, ROOT
from tests.support.cli import ORACLE_TUI
from tests.support.repos import make_repo

REPOMIX_VERSION = "1.19.0"
FOLDER = ROOT / ".tools" / f"repomix-{REPOMIX_VERSION}"
REPOMIX = FOLDER / "node_modules" / ".bin" / "repomix"
ROUNDS = 3


def install():
    compileall.compile_dir(ROOT / "oracle_tui", quiet=1)  # As an installer would.
    if not REPOMIX.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        package = {"private": True, "dependencies": {"repomix": REPOMIX_VERSION}}
        (FOLDER / "package.json").write_text(json.dumps(package))
        subprocess.run(["npm", "install", "--ignore-scripts", "--silent"], cwd=FOLDER, check=True)


def commands(output):
    """Only the first two look for secrets. The target applies to those that do the same work."""
    others = {
        "code2prompt": ["code2prompt", ".", "--output-file", output],
        "yek": ["yek", ".", "--max-size", "1GB"],
        "files-to-prompt": ["files-to-prompt", ".", "--markdown", "--output", output],
    }
    return {
        "oracle-tui": [*ORACLE_TUI, "pack", "--output", output],
        "repomix": [NODE, REPOMIX, "--style", "markdown", "--output", output],
    } | {name: command for name, command in others.items() if shutil.which(name)}


def timed(command, project, output):
    """Wall seconds and CPU seconds."""
    output.unlink(missing_ok=True)
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    cpu, start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    subprocess.run(command, cwd=project, check=True, **quiet)
    return time.perf_counter() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu


def compare(project, output):
    """Both this and repomix remember their work, so the first run and later ones differ."""
    contenders = commands(output)
    first, *later = (
        {name: timed(command, project, output) for name, command in contenders.items()}
        for _ in range(1 + ROUNDS)
    )
    show(f"Markdown pack of {project.name}, the first time", [first])
    show(f"Markdown pack of {project.name}, again", later)


def show(title, rounds):
    medians = {
        name: [statistics.median(times[name][kind] for times in rounds) for kind in (0, 1)]
        for name in rounds[0]
    }
    wall, cpu = medians.pop("oracle-tui")
    report(title, wall, "s")
    report("  of CPU", cpu, "s")
    for name, (their_wall, their_cpu) in medians.items():
        target = 2 if name == "repomix" else None
        report(f"  times faster than {name}", their_wall / wall, "x", at_least=target)
        report("    by CPU time", their_cpu / cpu, "x")


if __name__ == "__main__":
    install()
    projects = [Path(name).resolve() for name in sys.argv[1:]]
    with scratch_home() as home:
        os.environ["TMPDIR"] = str(home)  # repomix keeps its cache there.
        if not projects:
            source = real_source()
            small = dict(list(source.items())[:30])
            projects = [make_repo(home / "small", small), make_repo(home / "large", source)]
        for project in projects:
            compare(project, home / "bundle.md")
