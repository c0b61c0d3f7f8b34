"""A record of each subagent run, by which any window can watch it and stop it."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

import msgspec

from oracle_tui.files import is_locked, locked, private_dir, write_atomically
from oracle_tui.text import count, dollars, duration, now
from oracle_tui.workbench.folder import Workbench

RUNS_KEPT = 20


class SubagentRun(msgspec.Struct, rename="camel", kw_only=True):
    version: int = 1
    id: str = msgspec.field(default_factory=lambda: f"{now():%Y%m%d%H%M%S%f}-{os.urandom(2).hex()}")
    agent: str
    task: str
    model: str | None = None
    status: Literal["queued", "running", "done", "failed", "cancelled", "timed out"] = "queued"
    pid: int | None = None
    started_at: datetime = msgspec.field(default_factory=now)
    ended_at: datetime | None = None
    steps: list[str] = []
    usage: dict[str, Any] = {}
    """In pi's shape, summed over the run's model calls."""
    report: str = ""
    error: str = ""
    artifact: str | None = None

    @property
    def cost_usd(self) -> float:
        return float(self.usage.get("cost", {}).get("total", 0))

    @property
    def elapsed(self) -> str:
        return duration(((self.ended_at or now()) - self.started_at).total_seconds())

    @property
    def summary(self) -> str:
        spent = [count(self.usage.get("totalTokens", 0), "token"), dollars(self.cost_usd)]
        parts = [self.status, self.elapsed, count(len(self.steps), "step"), *spent]
        return f"{self.agent}: {', '.join(parts)}"


def runs_folder(bench: Workbench) -> Path:
    return private_dir(bench.state_dir / "runs")


def save_run(bench: Workbench, run: SubagentRun) -> None:
    write_atomically(runs_folder(bench) / f"{run.id}.json", msgspec.json.encode(run))


@contextmanager
def recorded(bench: Workbench, run: SubagentRun) -> Iterator[None]:
    """List `run` as alive for as long as this lasts, and then keep how it ended."""
    for old in read_runs(bench)[RUNS_KEPT:]:
        if old.status != "running":
            (runs_folder(bench) / f"{old.id}.json").unlink(missing_ok=True)
    with locked(_lock(bench, run)):
        run.status, run.started_at = "running", now()
        try:
            yield
        finally:
            run.ended_at = now()
            save_run(bench, run)
            _lock(bench, run).unlink()


def read_runs(bench: Workbench) -> list[SubagentRun]:
    """Newest first."""
    runs = []
    for path in sorted(runs_folder(bench).glob("*.json"), reverse=True):
        # The lock comes first: a run that ends saves its record before it lets go.
        is_alive = is_locked(path.with_suffix(".lock"))
        with suppress(FileNotFoundError, msgspec.DecodeError):
            run = msgspec.json.decode(path.read_bytes(), type=SubagentRun)
            if run.status == "running" and not is_alive:
                run.status, run.error = "failed", "The session that started it has ended."
                run.ended_at = datetime.fromtimestamp(path.stat().st_mtime).astimezone()
            runs.append(run)
    return runs


def stop_run(bench: Workbench, run: SubagentRun) -> None:
    """While the lock is held, the pid is still that of the run's own pi."""
    if run.pid and is_locked(_lock(bench, run)):
        with suppress(ProcessLookupError):
            os.kill(run.pid, signal.SIGTERM)


def _lock(bench: Workbench, run: SubagentRun) -> Path:
    return runs_folder(bench) / f"{run.id}.lock"
