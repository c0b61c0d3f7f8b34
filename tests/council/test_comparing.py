"""A council's answers read together: on the command line and in the window."""

import pytest

from oracle_tui.council.comparison import Council
from oracle_tui.jobs import launcher
from oracle_tui.jobs.store import JobStore
from tests.support.cli import cli, cli_json, configure
from tests.support.pi import pi_installed
from tests.support.repos import write_files
from tests.support.stored_jobs import answered, answered_job, queued_job
from tests.support.window import sees, window

ANSWERS = (
    "The lock comes late.\n\nSee `src/cart.py:10-12`, src/cart.py:40 and README.md.\n",
    # Its header has the wrong line, as models' headers do.
    "Fix:\n```diff\n--- a/src/cart.py\n+++ b/src/cart.py\n@@ -1,2 +1,2 @@\n"
    " step_13 = 13\n-step_14 = 14\n+step_14 = 0\n```\n",
    "Look at cart.py:30 and README.md.\n"
    + "\nMore.\n" * 60
    + "\nOnly **this one** saw the deadlock.\n",
)
COMPARISON = "## What only one saw\n\nA deadlock [C:123, A:1] [B:999]."


@pytest.fixture
def council(repo):
    write_files(repo, {"src/cart.py": "".join(f"step_{n} = {n}\n" for n in range(1, 50))})
    launcher.hold_path().touch()
    members = JobStore().group(queued_job(repo, "Why?", also=["grok", "model:a/b"]))
    return list(map(answered, members, ANSWERS))


@pytest.fixture
def judge():
    with pi_installed(bridge=False) as model:
        model.script([{"text": COMPARISON}])
        yield model


def test_shared_lines_are_found_without_a_model(council):
    report = cli_json("compare")
    assert report["comparison"] is None
    assert report["overlap"] == [
        {"path": "src/cart.py", "lines": [10, 14], "namedBy": ["A"], "patchedBy": ["B"]},
        {"path": "src/cart.py", "lines": None, "namedBy": ["A", "C"], "patchedBy": ["B"]},
        {"path": "README.md", "lines": None, "namedBy": ["A", "C"], "patchedBy": []},
    ]


def test_a_comparison_cites_real_lines_and_is_paid_for_once(council, judge):
    printed = cli("compare", council[1].short_id, "--model", "chat/big").stdout
    assert "A deadlock [C:123] [A:1] [B: no such line]." in printed
    assert f"B: Grok Heavy ({council[1].short_id})" in printed
    sent = judge.requests[0]["raw"]
    assert "123 Only **this one**" in sent and "Grok" not in sent

    assert cli("compare").stdout == cli("compare", "--model", "chat/big").stdout == printed
    assert len(judge.requests) == 1
    assert Council(JobStore(), council[:2]).saved_comparison() is None


def test_too_few_answers_are_refused_with_the_reason(repo):
    launcher.hold_path().touch()
    answered_job(repo)
    assert cli_json("compare", status=1)["error"]["code"] == "no_council"
    answered(queued_job(repo, also=["grok"]))
    assert "Grok Heavy is queued" in cli("compare", status=1).stderr


def test_a_follow_up_can_quote_the_other_members(council):
    options = "--follow-up", council[0].id, "--with-others", "--dry-run"
    prompt = cli_json("ask", "Who is right?", *options)["prompt"]
    assert prompt.startswith("Who is right?") and "The lock comes late" not in prompt
    assert "````markdown\nFix:" in prompt and "## Answer C" in prompt


async def test_answers_stand_side_by_side_or_flip(repo, council):
    async with window(repo, (140, 30)) as pilot:
        await sees(pilot, "+ Grok Heavy", "+ a/b")
        await pilot.press("S")
        await sees(pilot, "The lock comes late", "step_14 = 0", "Look at cart.py:30")
        await pilot.resize_terminal(60, 24)
        await sees(pilot, "The lock comes late", absent=["step_14"])
        await pilot.press("S")
        await sees(pilot, "step_14 = 0", absent=["The lock comes late"])
        await pilot.press("f")
        await sees(pilot, "Put the other answers to it", "Grok · Heavy")


async def test_a_citation_leads_to_its_place_in_the_answer(repo, council, judge):
    configure(defaults={"model": "chat/big"})
    async with window(repo, (80, 24)) as pilot:
        await pilot.press("S", "left")
        await sees(pilot, "src/cart.py:10-14", "patched by B; named by A")
        await pilot.press("C", "ctrl+y")
        await sees(pilot, "Compared by chat/big")
        await pilot.press("e", *"123", "enter")
        await sees(pilot, "C: a/b", "saw the deadlock")


async def test_the_dialog_asks_a_council(repo):
    async with window(repo, (60, 24)) as pilot:
        await pilot.press("n", *"Why?", "ctrl+n", *"grok", "enter")
        await sees(pilot, "ChatGPT · Pro - Extended + Grok · Heavy", "out of ChatGPT and Grok")
        await pilot.press("ctrl+s")
        await sees(pilot, "+ Grok Heavy", absent=["To ChatGPT"])
    assert len(cli_json("status", "last")["group"]) == 2


def test_an_agent_that_waits_for_a_council_gets_every_answer(council):
    text = cli_json("tool", "oracle_wait", '{"jobId": "last"}')["content"][0]["text"]
    assert all(answer.strip() in text for answer in ANSWERS)
    compared = cli_json("tool", "oracle_compare", '{"jobId": "last"}')["details"]
    assert [member["id"] for member in compared["members"]] == [job.id for job in council]
