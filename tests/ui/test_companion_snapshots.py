"""How the workbench, the advisor and the side agent look. To renew: `--snapshot-update`."""

from datetime import datetime
from functools import partial

import pytest

from oracle_tui.advisor import Run
from oracle_tui.advisor.trail import append_event, trail_path
from oracle_tui.workbench.discoveries import add_discovery
from oracle_tui.workbench.folder import PROJECT_MEMORY, Workbench
from oracle_tui.workbench.memory import propose
from tests.support.pi import RpcPi, calls, pi_installed
from tests.support.repos import write_files
from tests.support.waiting import until
from tests.support.window import SIZES, make_app, sees
from tests.ui.test_snapshots import ANSWER, showing

NARROW, WIDE = SIZES[0], SIZES[-1]
MEMORY = "# Shop\n\nRun `make test`.\n"
GOAL = """# Fix the login race

## Objective

Refresh a token only once.

## Success criteria

- [ ] A test shows one refresh
"""
WORK = """---
next: Take the lock before the read
status: active
workflow: complex
---

## Stages

- [x] debug: Reproduce the double refresh
- [ ] implement: Take the lock before the read
"""


async def coloured(pilot):
    await until(lambda: not any(worker.name == "_colour" for worker in pilot.app.workers))


@pytest.fixture
def working(repo):
    bench = Workbench(repo)
    write_files(bench.root, {"goal.md": GOAL, "work.md": WORK, PROJECT_MEMORY: MEMORY})
    add_discovery(bench, "Tests need Docker", "Makefile:12")
    return bench


def test_workbench(snap_compare, repo, working):
    ready = showing("Tests need Docker", "[x] debug", keys="2")
    assert snap_compare(make_app(repo), terminal_size=WIDE, run_before=ready)


def test_approving_memory(snap_compare, repo, working):
    changed = MEMORY.replace("`.", "` in Docker.")
    propose(working, changed, "Mention Docker", {"D-1": "accepted"})

    async def ready(pilot):
        await showing("a approve", keys="2")(pilot)
        await pilot.press("a")
        await sees(pilot, "Update project memory?", "in Docker", "y approve")
        await coloured(pilot)

    assert snap_compare(make_app(repo), terminal_size=NARROW, run_before=ready)


def test_advisor(snap_compare, repo, monkeypatch):
    monkeypatch.setattr("oracle_tui.advisor.run.now", datetime(2020, 1, 1, 12).astimezone)
    run = Run(on_event=partial(append_event, trail_path(repo, "earlier")))
    asked = {"text": "On track?", "model": "chat/big", "evidence": "> bash make test\n[failed]"}
    warning = "The same test has failed three times. Read `conftest.py` first."
    run.emit("oracle_consultation", call="a", reason="watchdog check", **asked)
    run.emit("oracle_response", call="a", text="OK", verdict="OK", cost_usd=0.02)
    run.emit("oracle_consultation", call="b", reason="the same failure 3 times", **asked)
    run.emit("oracle_response", call="b", text=f"STOP\n{warning}", verdict="STOP", cost_usd=0.03)
    run.emit("oracle_advice", call="b", text=warning)
    run.emit("oracle_intervention", call="b", reason="restart")
    ready = showing("and restarted", keys="3")
    assert snap_compare(make_app(repo), terminal_size=WIDE, run_before=ready)


def test_side_agent(snap_compare, repo):
    looks = calls("bash", command="git log -3") | {"thinking": "Let me look."}
    answers = {"text": ANSWER, "usage": {"input": 200, "output": 90, "cached": 41_000}}

    async def ready(pilot):
        await until(lambda: pilot.app.pi.activity)
        pi.send("prompt", message="/ooc What have you found?")
        await sees(pilot, "Two tabs", "follow up")
        await coloured(pilot)

    with pi_installed([looks, answers]), RpcPi(repo) as pi:
        assert snap_compare(make_app(repo), terminal_size=(60, 30), run_before=ready)
