"""Keys, help, the palette, tabs, and the link to pi."""

import asyncio
import re
from pathlib import Path
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st
from textual import events

from oracle_tui.config_files import load_config
from oracle_tui.ui.actions import DECLARED
from oracle_tui.ui.dialogs import confirm
from oracle_tui.ui.keymap import declare_all, read_keymap
from oracle_tui.ui.pasting import PasteParser
from tests.support.cli import configure
from tests.support.pi import RpcPi, pi_installed
from tests.support.stored_jobs import answered_job
from tests.support.waiting import until
from tests.support.window import sees, toasts, window


async def test_a_remapped_key_moves_in_the_footer_the_hints_and_the_help(repo):
    configure(keys={"jobs.new": "Ctrl-N", "jobs.nwe": "z", "jobs.review": "hyper+r"})
    async with window(repo) as pilot:
        await sees(pilot, "^n new", "^n   Ask a question", "r review")
        assert [problem.split()[0] for problem in toasts(pilot)] == ["There", "'hyper+r',"]
        await pilot.press("n", "question_mark")
        await sees(pilot, "^n         Ask a new question", "jobs.new")
        await pilot.press("escape", "ctrl+n")
        await sees(pilot, "New job")


def test_keys_are_read_in_the_spellings_that_people_use():
    written = {"Jobs.FollowUp": "Shift+m, F5", "jobs.back": "ESC", "window.quit": "Q"}
    keymap = {"jobs.follow_up": "M,f5", "jobs.back": "escape", "window.quit": "Q"}
    assert read_keymap(written) == (keymap, [])


def test_a_key_that_clashes_is_named_and_typing_can_never_send():
    keymap, problems = read_keymap({"jobs.copy": "/", "ask.send": "s", "jobs.new": "r"})
    assert "ask.send" not in keymap
    assert problems == [
        "ask.send works while you type, so it needs a key such as ctrl+n or f5.",
        "jobs.copy and jobs.filter both have /. Move one of them.",
        "jobs.new and jobs.review both have r. Move one of them.",
    ]
    assert read_keymap({"jobs.new": "r", "jobs.review": "n"})[1] == []


async def test_typing_does_not_answer_a_question_that_comes_unasked(repo, monkeypatch):
    clock, answers = SimpleNamespace(monotonic=lambda: now), []
    monkeypatch.setattr(confirm, "time", clock)
    async with window(repo) as pilot:
        now = 0
        pilot.app.push_screen(confirm.Confirm("Stop?", "", "yes", unasked=True), answers.append)
        for key in ("a", "n", "d", "space", "w", "h", "y", "q", "escape"):
            now += 0.4
            await pilot.press(key)
        assert answers == []
        now += 1.1
        await pilot.press("y")
        await until(lambda: answers == [True])


@given(st.integers(7, 60))
def test_nothing_in_a_paste_is_a_key(split):
    typed, parser = (
        "n\x1b[200~\x1b[31mred\x1b]0;title\x07\x13\r\nand\rblue\x1b[201~q",
        PasteParser(),
    )
    parts = filter(None, [typed[:split], typed[split:]])
    before, paste, after = (event for part in parts for event in parser.feed(part))
    assert (before.key, paste.text, after.key) == ("n", "red\nand\nblue", "q")


async def test_the_help_wraps_and_no_terminal_is_too_small(repo):
    answered_job(repo)
    async with window(repo, (60, 24)) as pilot:
        await pilot.press("question_mark")
        await sees(pilot, "or switch to its", "            answer", absent=["…"])
        await pilot.press("escape", "n")
        for width in (7, 4, 1):
            await pilot.resize_terminal(width, 12)
        await pilot.resize_terminal(60, 24)
        await sees(pilot, "What do you want to know?")


def test_the_manual_lists_the_actions_that_exist():
    declare_all()
    manual = (Path(__file__).parents[2] / "docs" / "window.md").read_text()
    areas = ("window", "jobs", "reader", "ask", "files")
    listed = set(re.findall(rf"`((?:{'|'.join(areas)})\.\w+)` \|$", manual, re.MULTILINE))
    assert listed == {name for name in DECLARED if name.partition(".")[0] in areas}


async def test_the_palette_runs_actions_and_a_theme_is_remembered(repo):
    job = answered_job(repo)
    async with window(repo) as pilot:
        await pilot.press("ctrl+p", *"b's id", "enter")
        await until(lambda: pilot.app.clipboard == job.id)
        await pilot.press("T", *"e-li", "enter")
        await until(lambda: load_config().window.theme == "oracle-light")
    async with window(repo) as pilot:
        assert not pilot.app.current_theme.dark


async def test_a_dialog_that_ends_beneath_another_leaves_that_one_open(repo):
    async with window(repo) as pilot:
        await pilot.press("s")
        await sees(pilot, "recommended")
        covered = pilot.app.screen
        await pilot.press("question_mark")
        covered.dismiss()
        await pilot.press("j")
        await sees(pilot, "Show the keys")
        await pilot.press("escape")
        await until(lambda: len(pilot.app.screen_stack) == 1)


async def test_keys_work_after_a_dialog_that_opened_while_the_user_was_away(repo):
    async with window(repo) as pilot:
        await sees(pilot, "Ask the oracle")
        pilot.app.post_message(events.AppBlur())
        await until(lambda: not pilot.app.app_focus)
        pilot.app.action_help()
        await pilot.press("escape", "s")
        await sees(pilot, "recommended")


async def test_features_that_are_off_have_no_tab_and_no_key(repo):
    configure(features={"oracle": False, "ooc": False, "workbench": False})
    async with window(repo) as pilot:
        await pilot.press("1", "2", "o")
        await sees(pilot, "3 Advisor", "? keys", absent=["Jobs", "Workbench", "ooc", "ChatGPT"])
        assert len(pilot.app.screen_stack) == 1


async def test_it_finds_pi_shows_what_it_does_and_hands_it_an_answer(repo):
    answered_job(repo, "Take the lock first.")
    with pi_installed([{"text": "Noted."}]) as model:
        async with window(repo) as pilot:
            await pilot.press("p")
            await sees(pilot, "no pi", "attached to no pi session")
            with RpcPi(repo) as pi:
                await sees(pilot, "pi: idle")
                await pilot.press("p")
                await until(lambda: model.requests)
                assert "Take the lock first." in model.requests[0]["raw"]
                before = pilot.app.pi.session_file
                await asyncio.to_thread(pi.request, "new_session")
                await until(lambda: pilot.app.pi.activity and pilot.app.pi.session_file != before)
            await sees(pilot, "no pi")


async def test_between_several_pi_sessions_the_user_chooses(repo):
    with pi_installed(), RpcPi(repo) as first, RpcPi(repo) as second:
        for pi, name in ((first, "Billing"), (second, "Search")):
            pi.request("set_session_name", name=name)
            assert pi.host
        async with window(repo) as pilot:
            await sees(pilot, "pi: 2 live")
            await pilot.press("P")
            await sees(pilot, "Billing", "Search")
            await pilot.press(*"bill", "enter")
            await until(lambda: pilot.app.pi.activity and pilot.app.pi.activity.name == "Billing")
