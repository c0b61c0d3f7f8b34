"""Keys that arrive in one write do what they would do if typed slowly."""

import asyncio
import threading

import pytest
from textual import events

from oracle_tui.jobs import contents
from oracle_tui.jobs.store import JobStore
from oracle_tui.ui.jobs.commands import context
from oracle_tui.ui.type_ahead import STUCK_SECONDS
from oracle_tui.ui.workers import foreground
from tests.support.cli import configure
from tests.support.stored_jobs import answered_job, queued_job
from tests.support.waiting import PATIENCE, until
from tests.support.window import sees, toasts, type_at_once, window

ENTER, ESCAPE, SEND, YES = "\r", "\x1b", "\x13", "\x19"


def titles():
    return sorted(job.title for job in JobStore().jobs())


@pytest.fixture
def three_read_jobs(repo):
    for name in ("old", "middle", "new"):
        answer = f"# Start\n\n```\n{name} code\n```\n\n## Quit dx\n\n1. Check {name}\n2. Add {name}"
        JobStore().mark(answered_job(repo, answer, f"{name} question"), "read")


@pytest.mark.parametrize(
    ("keys", "left"),
    [
        (f"d{YES}d{YES}", ["old question"]),
        (f"dnjd{YES}", ["new question", "old question"]),
        (f"/middle{ENTER}D{YES}", ["new question", "old question"]),
        (f"d{ESCAPE}j{YES}", ["middle question", "new question", "old question"]),
        (f"uD{YES}", ["new question"]),
    ],
    ids=["twice", "declined", "filtered", "escaped", "marked unread"],
)
async def test_deleting(repo, three_read_jobs, keys, left):
    async with window(repo) as pilot:
        type_at_once(pilot, f"{keys}?")
        await sees(pilot, "Ask a new question")
    assert titles() == left


async def test_cancelling_and_deleting_take_effect_before_quitting(repo, held, monkeypatch):
    monkeypatch.setattr(context, "QUICK_REQUEST_SECONDS", PATIENCE)
    queued_job(repo, "Kept")
    queued_job(repo, "Unwanted")
    async with window(repo) as pilot:
        type_at_once(pilot, f"x{YES}d{YES}q")
        await until(lambda: pilot.app.return_code == 0)
    assert titles() == ["Kept"]


async def test_reading_acts_on_the_answer_under_the_cursor(repo, three_read_jobs):
    async with window(repo) as pilot:
        await sees(pilot, "new code")
        type_at_once(pilot, f"j{ENTER}ctquit dx{ENTER}Kadd{ENTER}{YES}")
        await until(lambda: "Kept as D-1 in the workbench." in toasts(pilot))
        assert pilot.app.clipboard == "middle code\n"
    assert "Add middle" in "".join(p.read_text() for p in (repo / ".ouroboros").rglob("*.md"))


async def test_two_questions_with_their_files_and_models(repo, site):
    async with window(repo) as pilot:
        type_at_once(pilot, f"nquit dy\tjo{SEND}nDy again\x14light{ENTER}{SEND}?{ESCAPE}q")
        await until(lambda: pilot.app.return_code == 0)
    second, first = JobStore().jobs()
    assert (first.title, first.paths) == ("quit dy", ["src"])
    assert (second.title, second.selection.requested) == ("Dy again", "thinking_light")


async def test_escape_before_a_key_is_alt_only_where_that_does_something(repo):
    configure(keys={"jobs.new": "alt+n"})
    async with window(repo) as pilot:
        type_at_once(pilot, f"{ESCAPE}none three{ESCAPE}btwo {ESCAPE}{ENTER}")
        await sees(pilot, "│ one two  ", "│ three")
        type_at_once(pilot, f"{ESCAPE}{ESCAPE}{SEND}?")
        await sees(pilot, "Ask a new question")
    assert titles() == []


async def test_escape_stops_packing_at_once(repo, monkeypatch):
    may_plan, plan = threading.Event(), contents.plan_contents
    monkeypatch.setattr(contents, "plan_contents", lambda order: may_plan.wait() and plan(order))
    async with window(repo) as pilot:
        type_at_once(pilot, f"nWrong one{SEND}{ESCAPE}?")
        try:
            await sees(pilot, "Ask a new question")
        finally:
            may_plan.set()
    assert titles() == []


async def test_escape_gives_up_on_a_stuck_action_and_drops_what_was_typed_for_it(repo):
    @foreground
    async def never_ends(screen):
        await asyncio.Event().wait()

    async with window(repo) as pilot:
        never_ends(pilot.app.screen)
        type_at_once(pilot, "quit")
        escape = events.Key("escape", None)
        escape.time += STUCK_SECONDS
        pilot.app.post_message(escape)
        await until(lambda: not any(w.name == "never_ends" for w in pilot.app.workers))
        await pilot.press("question_mark")
        await sees(pilot, "Ask a new question")
