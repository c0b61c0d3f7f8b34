"""How it looks. After a deliberate change: `pytest tests/ui --snapshot-update`."""

from datetime import UTC, datetime, timedelta

import pytest
from msgspec import structs

from oracle_tui.jobs.client import WorkerClient
from oracle_tui.jobs.job import STATES, Need, PackSummary
from oracle_tui.jobs.store import JobStore
from oracle_tui.ui.jobs import job_list
from tests.support.cli import configure
from tests.support.repos import git, write_files
from tests.support.stored_jobs import answered_job
from tests.support.waiting import until
from tests.support.window import SIZES, make_app, sees

NOW = datetime(2030, 1, 1, 12, tzinfo=UTC)
ANSWER = """## Token refresh can run twice

`src/app.py:2` takes the lock **after** the read, so two callers can rotate one token.

1. Move the read inside the lock.
2. Add a test with two callers.

```diff
-    return sum(items)
+    return sum(item.price for item in items)
```

| Case | Risk |
|---|---|
| Two tabs | high |
"""
UNANSWERED = {"source": None, "completed_at": None}
JOBS = [
    ("Review the pending changes", {}),
    ("And the rollback?", {"status": "queued", "thread_id": "job-0002", **UNANSWERED}),
    ("Why does login race?", {"status": "waiting", **UNANSWERED}),
    ("Migration plan", {"status": "paused", "needs": Need("sign_in", "Sign in."), **UNANSWERED}),
    (
        "Audit the payment webhooks",
        {"status": "failed", "source": None, "error": "", "error_code": ""},
    ),
]


@pytest.fixture
def shop(repo, monkeypatch):
    """Jobs in every status, at a fixed time and with no worker to move them on."""

    async def rest(_):
        pass

    monkeypatch.setattr(job_list, "now", lambda: NOW)
    monkeypatch.setattr(WorkerClient, "supervise", rest)
    write_files(repo, {".env": "", "src/cart.py": "ITEMS = []\n"})
    store = JobStore()
    for number, (title, changes) in enumerate(JOBS):
        job, job_id = answered_job(repo, ANSWER, title), f"job-{number:04}"
        store.folder(job.id).path.rename(store.folder(job_id).path)
        asked = NOW - timedelta(minutes=20 + number)
        times = {
            "created_at": asked,
            "submitted_at": asked,
            "completed_at": NOW - timedelta(minutes=6),
        }
        pack = PackSummary(job.pack.name, "", 1_990_000, 1_990_000, 412)
        fields = structs.asdict(job) | {"id": job_id, "thread_id": job_id, "pack": pack}
        fields |= times | changes
        state = STATES[fields.get("status", "complete")]
        store.save(
            state(**{name: fields[name] for name in state.__struct_fields__ if name in fields})
        )
    return repo


def showing(*texts, keys=()):
    async def prepare(pilot):
        await sees(pilot, "? keys")
        await until(lambda: pilot.app.screen.query_one("TopLine").branch)
        await pilot.press(*keys)
        await sees(pilot, *texts)
        await until(lambda: not any(worker.name == "_colour" for worker in pilot.app.workers))

    return prepare


@pytest.mark.parametrize("size", SIZES, ids=lambda size: f"{size[0]}x{size[1]}")
def test_jobs(snap_compare, shop, size):
    assert snap_compare(make_app(shop), terminal_size=size, run_before=showing("return sum"))


@pytest.mark.parametrize("size", SIZES, ids=lambda size: f"{size[0]}x{size[1]}")
def test_new_job_in_the_light_theme(snap_compare, repo, size, monkeypatch):
    # The commit's hash and date are among the tokens that are counted.
    monkeypatch.setenv("GIT_COMMITTER_DATE", NOW.isoformat())
    git(repo, "commit", "-q", "--amend", "--no-edit", f"--date={NOW.isoformat()}")
    configure(window={"theme": "light"})
    write_files(repo, {".env": "", "src/cart.py": "ITEMS = []\n"})
    ready = showing("1 secret kept out", "3 files · 3", keys="r")
    assert snap_compare(make_app(repo), terminal_size=size, run_before=ready)


def test_first_run(snap_compare, repo):
    assert snap_compare(make_app(repo), terminal_size=SIZES[0], run_before=showing("Ask the"))
