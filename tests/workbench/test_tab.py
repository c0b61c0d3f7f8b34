"""The Workbench tab, driven by keys."""

import shlex
import subprocess
import sys
from contextlib import asynccontextmanager

import pytest
from textual.widgets import Input, TextArea

from oracle_tui.guard.judge import judge_command
from oracle_tui.guard.record import record_block
from oracle_tui.guard.rescue import save_work
from oracle_tui.ui.drafts import edit_draft
from oracle_tui.workbench.artifacts import save_artifact
from oracle_tui.workbench.discoveries import add_discovery, read_discoveries
from oracle_tui.workbench.folder import GOAL, PROJECT_MEMORY, WORK
from oracle_tui.workbench.memory import propose
from oracle_tui.workbench.subagents.runs import SubagentRun, recorded, save_run
from oracle_tui.workbench.work import read_work
from tests.support.repos import write_files
from tests.support.waiting import until
from tests.support.window import sees, type_at_once, window
from tests.support.workbench import PLAN, call

MEMORY = "first\n\nsecond\n\nthird\n"


@asynccontextmanager
async def tab(repo, size=(120, 36)):
    async with window(repo, size) as pilot:
        await pilot.press("2")
        await sees(pilot, "Files")
        yield pilot


async def test_follows_the_agent_from_an_empty_project_on(repo, bench):
    async with tab(repo, (60, 30)) as pilot:
        await sees(pilot, "No current work", "n starts new work", "/oo-onboard")
        assert not bench.root.exists()
        await call(repo, "oo_start_work", **PLAN | {"title": "Fix [/x] \x1b[2Jlogin"})
        await sees(pilot, "Fix [/x] login", "Next: debug: Reproduce", "active", "stages 0/2")
        await pilot.press("g", "ctrl+t")
        await sees(pilot, "✓ debug", "stages 1/2")
        assert "- [x] debug" in bench.read(WORK)

        for title in ("Second", "Third"):
            save_artifact(bench, "explorer", title, "It is in `list[int]`.")
            await sees(pilot, f"explorer-{title.lower()}")
            await call(repo, "oo_finish_work", outcome="done", summary="Ok")
            await call(repo, "oo_start_work", **PLAN | {"title": title})
            await sees(pilot, title, absent=["explorer"])

        write_files(bench.root, {GOAL: b"\xff"})
        await sees(pilot, "goal.md is not UTF-8", "cannot be read", absent=["new work"])


async def test_keys_typed_in_one_burst_each_act_on_the_result_of_the_last(repo, bench):
    await call(repo, "oo_start_work", **PLAN)
    async with window(repo) as pilot:
        type_at_once(pilot, "2\x14\x14j \x19+Use pnpm\x13Ga\x19")
        await until(lambda: [entry.status for entry in read_discoveries(bench)] == ["accepted"])
    assert [stage.done for stage in read_work(bench).stages] == [False, True]


async def test_starts_blocks_resumes_and_finishes_work(repo, bench):
    async with tab(repo) as pilot:
        await pilot.press("n")
        await sees(pilot, "Success criteria")
        pilot.app.screen.query_one(Input).value = "Add search"
        _, criteria, stages = pilot.app.screen.query(TextArea)
        criteria.text, stages.text = "- Finds by name\n\nIs fast", "build it"
        await pilot.press("ctrl+s")
        await sees(pilot, "does not start with an intent")
        stages.text = "Implement: build it"
        await pilot.press("ctrl+t", "ctrl+s")
        await sees(pilot, "active · complex · stages 0/1 · criteria 0/2")

        await pilot.press("f", "b", "l", "enter")
        await sees(pilot, "Summary of the blocked work")
        await pilot.press("k", "ctrl+s")
        await sees(pilot, "! blocked", "Unblock: k")
        await pilot.press("r", "ctrl+y")
        await sees(pilot, "● active")
        await pilot.press("f", "enter")
        await sees(pilot, "2 of 2 success criteria not ticked")
        await pilot.press("k", "ctrl+s")
        await sees(pilot, "✓ done", "archives this")
    assert read_work(bench).status == "done"


async def test_approves_memory_and_decides_discoveries(repo, bench):
    add_discovery(bench, "Tests need Docker")
    propose(bench, "# Shop\n```\nmake\n```\n", "First draft", {})
    async with tab(repo) as pilot:
        await sees(pilot, "changes to approve", "+# Shop", "+make", "a approve")
        await pilot.press("a")
        await sees(pilot, "Update project memory?")
        assert bench.read(PROJECT_MEMORY) == ""
        await pilot.press("ctrl+y")
        await sees(pilot, "PROJECT.changes.md", absent=["changes to approve"])
        assert bench.read(PROJECT_MEMORY).startswith("# Shop")

        await pilot.press("G")
        for key, status in [("a", "accepted"), ("x", "rejected"), ("z", "deferred"), ("u", "open")]:
            await pilot.press(key, "ctrl+y")
            await sees(pilot, f"D-1 · {status}")
            assert read_discoveries(bench)[0].status == status

        propose(bench, "Other\n", "", {})
        await sees(pilot, "changes to approve")
        await pilot.press("g", "x", "ctrl+y")
        await sees(pilot, absent=["changes to approve"])
        assert bench.read(PROJECT_MEMORY).startswith("# Shop")


async def test_watches_and_stops_a_subagent_and_shows_blocked_commands(repo, bench):
    async with tab(repo) as pilot:
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
            run = SubagentRun(agent="explorer", task="Find the lock", pid=process.pid)
            with recorded(bench, run):
                run.steps.append("read src/app.py")
                save_run(bench, run)
                await sees(pilot, "◐ explorer: Find the lock")
                await pilot.press("g")
                await sees(pilot, "read src/app.py", "x stop")
                await pilot.press("x", "ctrl+y")
                await until(lambda: process.poll() is not None)
        await sees(pilot, "The session that started it has ended")

        record_block(repo, "write", ".ouroboros/memory/PROJECT.md", "It needs [your] approval.")
        await sees(pilot, "Blocked commands")
        await pilot.press("]", "]")
        await sees(pilot, "It needs [your] approval.")


@pytest.mark.parametrize(
    ("keys", "saved"),
    [
        (["m", "ctrl+s"], "!first\n\nsecond\n\nTHIRD\n"),
        (["w ctrl+y"], f"!{MEMORY}"),
        (["d", "ctrl+z", "ctrl+s"], f"!{MEMORY}"),
    ],
)
async def test_a_change_on_disk_during_an_edit_offers_both(repo, bench, keys, saved):
    def save_outside(text):
        write_files(bench.root, {PROJECT_MEMORY: "\ufeff" + text.replace("\n", "\r\n")})

    save_outside("older\n")
    async with tab(repo) as pilot:
        await pilot.press("e")
        await sees(pilot, "older", "saved")
        save_outside(MEMORY)
        await sees(pilot, "3  second")
        await pilot.press("!")
        save_outside(MEMORY.replace("third", "THIRD"))
        await sees(pilot, "changed on disk")
        await pilot.press("ctrl+s")
        await sees(pilot, "+THIRD", "+!first")
        for key in keys:
            await pilot.press(*key.split())
            await sees(pilot, absent=["Your changes", "changed on disk"])
        await until(lambda: bench.read(PROJECT_MEMORY) == saved)
    assert bench.read_as_saved(PROJECT_MEMORY) == "\ufeff" + saved.replace("\n", "\r\n")
    assert not edit_draft(bench, PROJECT_MEMORY).path.exists()


async def test_unsaved_text_survives_quitting(repo, bench):
    write_files(bench.root, {PROJECT_MEMORY: MEMORY})
    async with tab(repo) as pilot:
        await pilot.press("e")
        await sees(pilot, "saved")
        await pilot.press("q", "ctrl+q")
    assert bench.read(PROJECT_MEMORY) == MEMORY
    async with tab(repo) as pilot:
        await sees(pilot, "unsaved")
        await pilot.press("e")
        await sees(pilot, "qfirst")
        await pilot.press("ctrl+s", "escape")
        await sees(pilot, "qfirst", absent=["unsaved", "revert"])
    assert bench.read(PROJECT_MEMORY) == f"q{MEMORY}"


async def test_a_file_with_control_characters_goes_to_the_users_editor(repo, bench, monkeypatch):
    script = "import sys; open(sys.argv[-1], 'w').write('Cleaned')"
    monkeypatch.setenv("EDITOR", shlex.join([sys.executable, "-c", script]))
    write_files(bench.root, {PROJECT_MEMORY: "a\x1b]0;title\x07b"})
    async with tab(repo) as pilot:
        await pilot.press("e")
        await sees(pilot, "holds control characters")
        await pilot.press("E")
        await sees(pilot, "Cleaned")


async def test_saved_work_appears_and_is_put_back(repo):
    write_files(repo, {"src/app.py": "mine\n"})
    async with window(repo) as pilot:
        await pilot.press("2")
        await sees(pilot, "PROJECT.md")
        save_work(repo, "git restore src", judge_command("git restore src", repo).discards)
        write_files(repo, {"src/app.py": "lost\n"})
        await sees(pilot, "Work saved before a command")
        await pilot.press("G")
        await sees(pilot, "src/app.py", "u put back")
        await pilot.press("u")
        await sees(pilot, "Put back 1 file?")
        await pilot.press("ctrl+y")
        await until(lambda: (repo / "src/app.py").read_text() == "mine\n")
