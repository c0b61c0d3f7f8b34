"""One question for several providers: who gets what, and what they share."""

import pytest

from oracle_tui.errors import OracleError
from oracle_tui.jobs import contents
from oracle_tui.jobs.council import resolve_members, target_of
from oracle_tui.jobs.store import JobStore
from tests.support.cli import cli, cli_json
from tests.support.pi import pi_installed
from tests.support.repos import write_files
from tests.support.stored_jobs import answered, question, queued_job


def members(repo, **fields):
    return [it.selection for it in resolve_members(question(repo, "Why?", **fields), JobStore())]


def test_an_option_goes_to_the_members_that_have_it(repo):
    also = ["Grok", "model:local/llama:8b", "chatgpt:Instant"]
    assert members(repo, also=also, thinking="low", preset="thinking_heavy") == [
        {"provider": "chatgpt", "preset": "thinking_heavy"},
        {"provider": "grok", "mode": "heavy"},
        {"provider": "model", "model": "local/llama:8b", "thinking": "low"},
        {"provider": "chatgpt", "preset": "instant"},
    ]
    both = members(repo, model="a/b", thinking="max", also=["model:c/d"])
    assert [(it.requested, it["thinking"]) for it in both] == [("a/b", "max"), ("c/d", "max")]


@pytest.mark.parametrize(
    ("also", "cause"),
    [
        (["chatgpt"], "twice"),
        (["gemini"], "no provider 'gemini'"),
        (["chatgpt:best"], "no preset 'best'"),
        (["model"], "No model was named"),
        ([f"model:a/{number}" for number in range(8)], "at most 8"),
    ],
)
def test_a_council_that_cannot_be_is_refused_before_packing(repo, also, cause):
    with pytest.raises(OracleError, match=cause):
        members(repo, also=also)


def test_three_members_cost_one_packing_and_are_never_asked_twice(repo, monkeypatch):
    packings, write_pack, store = [], contents.write_pack, JobStore()
    monkeypatch.setattr(
        contents, "write_pack", lambda *a, **k: packings.append(1) or write_pack(*a, **k)
    )
    first = queued_job(repo, "Why?", also=["grok", "model:a/b"])
    group = store.group(first)
    assert [job.selection.provider for job in group] == ["chatgpt", "grok", "model"]
    packs = [store.folder(job.id).pack(job) for job in group]
    assert [pack.name for pack in packs] == [f"context-{job.id}.tar.gz" for job in group]
    assert len(packings) == len({pack.read_bytes() for pack in packs}) == 1
    assert store.find("last", repo) == first

    answered(first)
    assert packs[1].exists()
    assert queued_job(repo, "Why?", also=["grok", "model:a/b", "model:c/d"]).id == first.id
    assert [target_of(job.selection) for job in store.group(first)][2:] == [
        "model:a/b",
        "model:c/d",
    ]
    assert len(store.jobs()) == 4


def test_a_follow_up_to_a_council_continues_each_thread(repo):
    store = JobStore()
    first, second = map(answered, store.group(queued_job(repo, also=["grok"])))
    group = store.group(queued_job(repo, follow_up=first.id, also=["grok"]))
    assert [job.thread_id for job in group] == [first.id, second.id]
    with pytest.raises(OracleError, match="has not seen the question"):
        queued_job(repo, follow_up=first.id, also=["model:a/b"])


def test_a_paused_member_holds_up_no_other(repo):
    with pi_installed(bridge=False) as model:
        model.script([{"text": "It races."}])
        printed = cli("ask", "Why?", "--also", "model:chat/big", "--wait", status=3).stdout
    paused, complete = map(JobStore().get, cli_json("status", "last")["group"])
    assert (paused.needs.reason, complete.status) == ("sign_in", "complete")
    assert printed.startswith(f"# ChatGPT Pro ({paused.short_id})\n")
    assert printed.endswith(f"# chat/big ({complete.short_id})\n\nIt races.\n")


def test_a_review_is_titled_by_its_branch_and_files(repo):
    write_files(repo, {f"src/{name}.py": "x = 1\n" for name in ("app", "b", "c", "d", "e")})
    title = queued_job(repo, "Review the pending changes").title
    assert title == "Review main: app.py, b.py, c.py and 2 more"
