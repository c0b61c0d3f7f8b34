import json
import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from oracle_tui.errors import OracleError
from oracle_tui.jobs.clean import clean_all, clean_job
from oracle_tui.jobs.reporting import job_json
from oracle_tui.jobs.store import JobStore
from tests.support.cli import cli, cli_json
from tests.support.repos import make_repo, write_files
from tests.support.stored_jobs import answered_job, queued_job


def test_a_job_is_private(repo):
    folder = JobStore().folder(queued_job(repo).id).path
    for path in (folder, *folder.rglob("*")):
        assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600), path


def test_identical_submits_share_a_job_only_while_it_is_open(repo):
    with ThreadPoolExecutor() as pool:
        [job_id] = {job.id for job in pool.map(lambda _: queued_job(repo, "Why?"), range(4))}
    others = [
        queued_job(repo, "Why?", **difference)
        for difference in ({"preset": "instant"}, {"session_id": "s"}, {"paths": ["src"]})
    ]
    assert len({job_id, *(job.id for job in others)}) == 4

    store = JobStore()
    store.save(store.get(job_id).moved("cancelled", "Cancelled"))
    assert queued_job(repo, "Why?").id != job_id


@pytest.mark.parametrize(
    "damage",
    [
        lambda record: b"",
        lambda record: b"\xff\x00{",
        lambda record: b"[" * 100_000,
        lambda record: b'{"x":' + b"[" * 100_000,
        lambda record: json.dumps({"id": record["id"], "status": "waiting"}).encode(),
        lambda record: json.dumps({**record, "formatVersion": 2}).encode(),
        lambda record: json.dumps({**record, "createdAt": "2027-01-01T10:00:00"}).encode(),
    ],
)
def test_a_damaged_or_foreign_job_is_left_alone_and_hides_nothing(repo, damage):
    store, good, bad = JobStore(), answered_job(repo), answered_job(repo)
    record = store.folder(bad.id).job_file
    record.write_bytes(content := damage(json.loads(record.read_bytes())))
    (store.root / "oracle-stray-file").touch()
    store.mark(good, "read")

    assert store.jobs() == [good]
    with pytest.raises(OracleError, match="cannot be read"):
        store.find(bad.short_id, repo)
    assert clean_all(store, store.jobs()).deleted == [good]
    assert record.read_bytes() == content


def test_a_job_of_format_1_opens_whole(home):
    store = JobStore()
    shutil.copytree(Path(__file__).with_name("format-1"), store.root)
    [job] = store.jobs()
    assert (job.status, job.model.observed, job.pack.files) == ("complete", "gpt-6-pro", 2)
    assert store.folder(job.id).read_response() == "The answer.\n"
    assert [file.path for file in store.folder(job.id).read_manifest().files][-1] == "src/app.py"
    assert job_json(store, job)["chatUrl"].endswith(job.id)


def test_jobs_of_format_1_keep_what_their_status_holds():
    """The samples were written by version 0.2, one of them in mid-answer."""
    store = JobStore()
    for line in (
        (Path(__file__).with_name("format-1") / "other-statuses.jsonl").read_text().splitlines()
    ):
        stored = json.loads(line)
        write_files(store.folder(stored["id"]).path, {"job.json": line})
        shown = job_json(store, store.get(stored["id"]))
        for key in ("status", "phase", "needs", "error", "errorCode", "completedAt", "selection"):
            assert shown[key] == stored[key]
    [running] = [job for job in store.jobs() if job.status == "waiting"]
    assert (running.delivery.state, running.recoveries, len(store.jobs())) == ("accepted", 0, 5)


def test_a_killed_submitters_draft_is_removed_but_not_a_live_one(repo):
    store = JobStore()
    with store.draft("live") as live:
        dead = live.path.with_name("dead")
        dead.mkdir()
        queued_job(repo)
        assert (live.path.exists(), dead.exists()) == (True, False)


def test_cleaning_spares_what_is_open_unread_awaited_or_just_delivered(repo, tmp_path):
    store = JobStore()
    read, unread, parent, woken = (answered_job(repo) for _ in range(4))
    elsewhere = answered_job(make_repo(tmp_path / "other", {"a": "a"}))
    child = queued_job(repo, follow_up=parent.id)
    for job in (read, parent, woken, elsewhere):
        store.mark(job, "read")
    store.mark(woken, "delivered")

    assert cli_json("clean", "all", "--dry-run")["wouldDelete"] == [read.id]
    assert cli_json("clean", "all")["deleted"] == [read.id]
    assert "Retry after 20" in cli("clean", woken.short_id, status=1).stderr
    with pytest.raises(OracleError, match="cancel"):
        clean_job(store, child.id)

    os.utime(store.mark_path(woken, "delivered"), (0, 0))
    clean_job(store, woken.id)
    clean_job(store, unread.id)
    assert {job.id for job in store.jobs()} == {parent.id, child.id, elsewhere.id}


def test_cleaning_spares_every_turn_that_an_open_model_job_will_be_given(repo):
    store, first = JobStore(), answered_job(repo, model="local/small")
    queued_job(repo, follow_up=answered_job(repo, follow_up=first.id).id)
    with pytest.raises(OracleError, match="builds on it"):
        clean_job(store, first.id)
