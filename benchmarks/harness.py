"""What every benchmark needs: a scratch home, a stopwatch and one way to print a figure."""

import os
import statistics
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.support.sandbox import end_processes, sandbox_environment


@contextmanager
def scratch_home():
    """Run in an empty home, and end whatever was started there."""
    before = dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="bench-", ignore_cleanup_errors=True) as folder:
        home = Path(folder).resolve()
        os.environ.clear()
        os.environ.update(sandbox_environment(home, before))
        try:
            yield home
        finally:
            end_processes(home)
            os.environ.clear()
            os.environ.update(before)


def median_seconds(action, runs=5):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def cpu_seconds(processes, *, with_ended_children=False):
    total = 0.0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[: 4 if with_ended_children else 2])
    return total


def report(name, value, unit, *, at_most=None, at_least=None):
    """Print a figure beside its target."""
    verdict = ""
    if at_most is not None:
        verdict = f"target <= {at_most:g}  {'ok' if value <= at_most else 'MISSED'}"
    elif at_least is not None:
        verdict = f"target >= {at_least:g}  {'ok' if value >= at_least else 'MISSED'}"
    print(f"{name:<62}{value:>10,.{0 if value >= 100 else 3}f} {unit:<7}{verdict}", flush=True)
