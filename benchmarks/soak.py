"""Jobs over both stand-in sites, amid kills, suspensions, site faults and a disk that fills."""

import argparse
import shutil
import sys
import time
from collections import Counter
from contextlib import nullcontext
from pathlib import Path

from benchmarks.harness import scratch_home
from oracle_tui.jobs.store import groups
from tests.support.desktop import desktop
from tests.support.soak import verdicts
from tests.support.soak.disk import enter_own_mounts
from tests.support.soak.run import soak
from tests.support.soak.world import soak_world


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description=__doc__)
    parser.add_argument("--jobs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="copy the jobs and a timeline there"
    )
    parser.add_argument(
        "--headed", action="store_true", help="in real windows, on a virtual desktop"
    )
    args = parser.parse_args()
    enter_own_mounts()
    with (
        scratch_home() as home,
        desktop(home / "focus") if args.headed else nullcontext(),
        soak_world(home) as world,
    ):
        start = time.monotonic()
        try:
            soak(world, args.jobs, args.seed)
        finally:
            if args.keep:
                shutil.copytree(world.store.root, args.keep, dirs_exist_ok=True)
                (args.keep / "timeline.log").write_text("\n".join(world.timeline))
        print(f"Seed {args.seed}, {time.monotonic() - start:.0f} s")
        print_counts(world)
        return print_verdicts(world)


def print_counts(world):
    kinds = {
        "jobs": Counter(job.status for job in world.store.jobs()),
        "questions": Counter(question.phase for question in world.questions),
        "research": Counter(it.phase for it in world.questions if it.tool),
        "councils": Counter(f"of {len(it)}" for it in groups(world.store.jobs()).values()),
    }
    for (kind, what), count in sorted(world.tally.items()):
        kinds.setdefault(kind, Counter())[what] = count
    for kind, counts in kinds.items():
        parts = ", ".join(f"{count} {what}" for what, count in counts.items())
        print(f"{kind:<12}{counts.total():>5}  ({parts})")
    if not world.disk.is_mount():
        print("No disk was filled: this system allows no mount namespace.")
    if trend := verdicts.memory_trend(world):
        print(f"One worker over {trend[0]} jobs: {trend[1] / 1e6:.1f} to {trend[2] / 1e6:.1f} MB")


def print_verdicts(world):
    """Gives the exit status."""
    found = {check.__name__.replace("_", " "): check(world) for check in verdicts.CHECKS}
    for name, breaches in found.items():
        verdict = "too short a run to tell" if breaches is None else len(breaches) or "none"
        print(f"{name:<32}{verdict}", *(breaches or ())[:20], sep="\n    ")
    return int(any(found.values()))


if __name__ == "__main__":
    sys.exit(main())
