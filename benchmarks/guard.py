"""The guard's accuracy on the tests' tables, and its time per call, alone and inside pi."""

import json
import statistics
import time
from pathlib import Path

from benchmarks.harness import median_seconds, report, scratch_home
from oracle_tui import locations
from oracle_tui.guard.judge import judge_command
from oracle_tui.guard.rescue import save_work
from tests.guard.test_commands import table
from tests.support.cli import configure
from tests.support.pi import RpcPi, pi_installed
from tests.support.repos import git, make_repo, write_files

CALLS = 60
HARMLESS = "cd . && echo \"$PWD\" | grep -c / > /dev/null 2>&1 || printf '%s\\n' none"

# Loaded after the bridge, so its `tool_call` handler runs once the guard has answered.
STOPWATCH = """
import { appendFileSync } from "node:fs";
export default function (pi) {
  let start;
  pi.on("tool_execution_start", () => void (start = performance.now()));
  pi.on("agent_start", () => pi.on("tool_call", () => {
    appendFileSync(%s, `${performance.now() - start}\\n`);
    return { block: true, reason: "Timed." };
  }));
}
"""


def alone(repo):
    blocked, allowed = table("blocked"), table("allowed")
    misses = sum(not judge_command(command, repo).block for command in blocked)
    alarms = sum(judge_command(command, repo).block for command in allowed)
    report(f"misses, of {len(blocked)} catastrophes", misses, "", at_most=0)
    report(f"false alarms, of {len(allowed)} other commands", alarms, "", at_most=0)
    times = [median_seconds(lambda c=c: judge_command(c, repo)) * 1000 for c in blocked + allowed]
    report("one verdict, median", statistics.median(times), "ms", at_most=2)
    report("one verdict, 99th percentile", statistics.quantiles(times, n=100)[-1], "ms", at_most=2)
    for lines in (2_000, 20_000):
        heredoc = "cat > big.py <<'EOF'\n" + "total = price * count  # of all the items\n" * lines
        start = time.perf_counter()
        judge_command(f"{heredoc}EOF", repo)
        report(f"a heredoc of {lines:,} lines", (time.perf_counter() - start) * 1000, "ms")


def saving_work(home):
    """What a destructive command waits for, with 20 changed files among so many."""
    for size in (3_000, 30_000):
        files = {f"src/{n % 200}/file{n}.py": "total = price * count\n" * 200 for n in range(size)}
        repo = make_repo(home / "code" / f"files-{size}", files)
        time.sleep(1)  # git reads every file that was written in the same second as its index.
        git(repo, "status")

        def save(command, repo=repo, changed=tuple(files)[:20]):
            write_files(repo, dict.fromkeys(changed, f"# {time.time()}\n" * 200))
            start = time.perf_counter()
            assert save_work(repo, command, judge_command(command, repo).discards)
            return (time.perf_counter() - start) * 1000

        for command in ("git reset --hard", "rm -rf src"):
            milliseconds = statistics.median(save(command) for _ in range(9))
            goal = {"at_most": 50} if size == 3_000 else {}
            report(f"saving before `{command}`, {size:,} files", milliseconds, "ms", **goal)


def wait_before_a_call(repo, guard):
    """Milliseconds from the start of a bash call until it may run."""
    configure(features={"guard": guard})
    log = Path.home() / f"waits-{guard}"
    calls = [{"name": "bash", "args": {"command": HARMLESS}}] * CALLS
    with pi_installed([{"times": 1, "tools": calls}]):
        stopwatch = locations.agent_dir() / "extensions" / "stopwatch.js"
        stopwatch.write_text(STOPWATCH % json.dumps(str(log)))
        with RpcPi(repo) as pi:
            pi.prompt("Go.")
    return statistics.median(map(float, log.read_text().split()))


def main():
    with scratch_home() as home:
        repo = make_repo(home / "code" / "shop", {"README.md": "# Shop\n"})
        alone(repo)
        saving_work(home)
        added = wait_before_a_call(repo, guard=True) - wait_before_a_call(repo, guard=False)
        report("added to a bash call inside pi, median", added, "ms", at_most=2)


if __name__ == "__main__":
    main()
