"""Packing, secret check included: against `tar | zstd -19`, at 250 MiB, and with 50,000 files."""

import json
import os
import shutil
import subprocess
import sysconfig
import time
from pathlib import Path
from random import Random

from benchmarks.harness import median_seconds, report, scratch_home
from oracle_tui import locations
from oracle_tui.providers.catalog import MIB
from tests.support.cli import ORACLE_TUI
from tests.support.repos import git, make_repo, write_files

SOURCE_BYTES = 12 * MIB


def pack(project, output):
    """The archive's size, and the command's peak memory."""
    command = [*ORACLE_TUI, "pack", "--json", "--output", output]
    with subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE) as process:
        document = json.load(process.stdout)
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, document
    return document["bytes"], usage.ru_maxrss * (1 if os.uname().sysname == "Darwin" else 1024)


def real_source():
    """Modules of Python's standard library."""
    library, files, total = Path(sysconfig.get_path("stdlib")), {}, 0
    for path in sorted(library.glob("*.py")) + sorted(library.glob("[!s]*/**/*.py")):
        if total < SOURCE_BYTES:
            files[path.relative_to(library)] = path.read_bytes()
            total += path.stat().st_size
    return files


def against_tar(home):
    project = make_repo(home / "source", real_source())
    ours, theirs = home / "ours.tar.zst", home / "theirs.tar.zst"

    def pack_afresh():
        shutil.rmtree(locations.state_dir() / "scans", ignore_errors=True)
        pack(project, ours)

    seconds = median_seconds(pack_afresh)
    report("pack 12 MiB of source, start-up included", seconds, "s")
    report("  again, with the scan remembered", median_seconds(lambda: pack(project, ours)), "s")
    if not shutil.which("zstd"):
        print("Install zstd to compare with it.")
        return
    pipeline = ["sh", "-c", 'tar --exclude=.git -cf - . | zstd -19 -T0 -qf -o "$0"', theirs]
    peer = median_seconds(lambda: subprocess.run(pipeline, cwd=project, check=True), runs=1)
    report("  times faster than tar | zstd -19 -T0", peer / seconds, "x", at_least=6)
    report("  times its bytes", ours.stat().st_size / theirs.stat().st_size, "x", at_most=1.25)


def at_the_limit(home):
    project, random = make_repo(home / "large", {"README.md": "# Data\n"}), Random(1)
    with (project / "large.bin").open("wb") as file:
        file.writelines(random.randbytes(MIB) for _ in range(149))
    for number in range(100):
        write_files(project, {f"data/{number}.bin": random.randbytes(MIB)})
    git(project, "add", "--intent-to-add", ".")
    start = time.perf_counter()
    size, memory = pack(project, home / "large.tar.zst")
    report(f"pack of {size / MIB:.0f} MiB", time.perf_counter() - start, "s")
    report("  peak memory", memory / 1e6, "MB", at_most=150)


def many_files(home):
    files = {f"package{n // 100}/module{n}.py": f"NUMBER = {n % 100}\n" for n in range(50_000)}
    project = make_repo(home / "many", files)
    report("pack 50,000 files", median_seconds(lambda: pack(project, home / "m.tar.zst"), 1), "s")


if __name__ == "__main__":
    with scratch_home() as home:
        # First, since a child's peak memory starts at its parent's.
        at_the_limit(home)
        against_tar(home)
        many_files(home)
