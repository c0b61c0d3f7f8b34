"""What a council costs beyond one job: packing for three, and comparing long answers."""

import time

from benchmarks.harness import scratch_home
from oracle_tui.council.comparison import Council
from oracle_tui.jobs.store import JobStore
from tests.support.repos import make_repo
from tests.support.stored_jobs import answered, queued_job

FILES = 2000
POINT = (
    "## Point {n}\n\nThe lock in `src/part_{n}.py:{line}` comes too late. {prose}\n\n```diff\n"
    "--- a/src/part_{n}.py\n+++ b/src/part_{n}.py\n@@ -1,2 +1,2 @@\n"
    " def step_{n}_3():\n-    return 3\n+    return 4\n```\n\n"
)


def source(n):
    return "".join(f"def step_{n}_{step}():\n    return {step}\n" for step in range(150))


def answer(points, member):
    prose = "It is rare, and it loses data. " * 25
    return "".join(POINT.format(n=n, line=5 + member, prose=prose) for n in range(points))


def cpu_seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def main():
    with scratch_home() as home:
        project = make_repo(home / "shop", {f"src/part_{n}.py": source(n) for n in range(FILES)})
        store, also = JobStore(), ["chatgpt", "model:a/b"]
        queued_job(project, provider="grok")  # Imports and caches.
        one = min(cpu_seconds(lambda: queued_job(project, provider="grok")) for _ in range(3))
        three = min(
            cpu_seconds(lambda: queued_job(project, provider="grok", also=also)) for _ in range(3)
        )
        print(f"Packing {FILES:,} files: {one:.2f} s of CPU for one, {three:.2f} s for three")
        for points in (20, 200):
            members = store.group(queued_job(project, provider="grok", also=also))
            members = [answered(job, answer(points, n)) for n, job in enumerate(members)]
            seconds = cpu_seconds(lambda members=members: Council(store, members))
            size = len(answer(points, 0)) // 1000
            print(f"Shared lines of three answers of {size} KB: {seconds * 1000:.0f} ms of CPU")


if __name__ == "__main__":
    main()
