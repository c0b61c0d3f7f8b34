"""oracle-tui beside pi-oracle and @steipete/oracle, unmodified, on the stand-in site.

Installs the peers into .tools/, then runs in a network namespace that has only loopback.
Needs Linux, unshare, ip, openssl and zstd. All parts together take about nine minutes.
"""

import argparse
import os
import statistics

from benchmarks.harness import report
from benchmarks.peers import isolation, measures
from benchmarks.peers.contenders import OurCommand, OursInPi, PiOracle, SteipeteOracle
from benchmarks.peers.install import install
from benchmarks.peers.stage import set_stage

SLOW_SECONDS = 20
"""Long enough to hide the pause that pi-oracle makes after each send."""
OURS_FOR = {PiOracle: OursInPi, SteipeteOracle: OurCommand}
"""Each peer is compared with the same way of asking."""


def quick(stage, runs):
    compare_times(stage, "a 1 s answer", runs or 3)


def slow(stage, runs):
    usual = stage.site.switches.thinking_seconds
    stage.site.switch(thinking_seconds=SLOW_SECONDS)
    compare_times(stage, f"a {SLOW_SECONDS} s answer", runs or 1)
    stage.site.switch(thinking_seconds=usual)


def compare_times(stage, title, runs):
    print(f"\nSeconds beyond the site's own, cold, for {title} (median of {runs})")
    times = measure(stage, measures.seconds_beyond_site, [*OURS_FOR.values(), *OURS_FOR], runs)
    medians = {kind: statistics.median(seconds) for kind, seconds in times.items()}
    for kind, seconds in medians.items():
        report(f"{kind.name} ({min(times[kind]):.1f} to {max(times[kind]):.1f})", seconds, "s")
    faster = min(OURS_FOR, key=medians.get)
    for peer, label, goal in ((PiOracle, "", 1 / 6), (faster, "the faster peer, ", 1 / 3)):
        ratio = medians[OURS_FOR[peer]] / medians[peer]
        report(f"ratio to {label}{peer.name}", ratio, "x", at_most=round(goal, 3))


def waiting(stage, runs):
    print(f"\nWhile the site thinks (median of {runs or 1})")
    footprints = measure(stage, measures.footprint, [OursInPi, PiOracle], runs or 1)

    def compare(title, unit, figure, goal):
        medians = {kind: statistics.median(map(figure, it)) for kind, it in footprints.items()}
        for kind, median in medians.items():
            report(f"{title}: {kind.name}", median, unit)
        report(f"{title}: ratio", medians[OursInPi] / medians[PiOracle], "x", at_most=goal)

    compare("CPU, one job", "% core", lambda it: it.cpu_percent, 0.5)
    compare("anonymous PSS, two jobs", "MB", lambda it: it.megabytes[2], 1)
    compare("anonymous PSS, four jobs", "MB", lambda it: it.megabytes[4], 0.667)


def measure(stage, measurement, kinds, runs):
    """In turns, so that a change in the machine's load meets all of them."""
    results = {kind: [] for kind in kinds}
    for _ in range(runs):
        for kind in kinds:
            with kind.signed_in(stage) as contender:
                results[kind].append(measurement(contender))
    print(f"Load {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    return results


def main():
    parts = {part.__name__: part for part in (quick, slow, waiting)}
    parser = argparse.ArgumentParser("python -m benchmarks.peers", description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts, help="run only this part")
    parser.add_argument("--runs", type=int, help="of each contender (quick: 3; the others: 1)")
    args = parser.parse_args()
    if not isolation.is_isolated():
        install()
        isolation.rerun_isolated()
    with set_stage() as stage:
        for name in [args.part] if args.part else parts:
            parts[name](stage, args.runs)


if __name__ == "__main__":
    main()
