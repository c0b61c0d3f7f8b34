"""Remapping keys, pasting, and the manual's key tables."""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracle_tui.ui.actions import DECLARED
from oracle_tui.ui.keymap import declare_all, read_keymap
from oracle_tui.ui.terminal_input import InputParser
from tests.support.cli import configure
from tests.support.waiting import until
from tests.support.window import sees, toasts, type_at_once, window


async def test_a_remapped_key_moves_in_the_footer_the_hints_and_the_help(repo):
    configure(keys={"jobs.new": "Ctrl-N", "jobs.nwe": "z", "jobs.review": "hyper+r"})
    async with window(repo) as pilot:
        await sees(pilot, "^n new", "^n   Ask a question", "r review")
        assert [problem.split()[2] for problem in toasts(pilot)] == ["There", "'hyper+r',"]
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


@given(st.integers(7, 60))
def test_nothing_in_a_paste_is_a_key(split):
    typed, parser = (
        "n\x1b[200~\x1b[31mred\x1b]0;title\x07\x13\r\nand\rblue\x1b[201~q",
        InputParser(),
    )
    parts = filter(None, [typed[:split], typed[split:]])
    before, paste, after = (event for part in parts for event in parser.feed(part))
    assert (before.key, paste.text, after.key) == ("n", "red\nand\nblue", "q")


@pytest.mark.parametrize(
    ("reads", "keys"),
    [
        (["\x1b", "f"], ["escape", "f"]),
        (["\x1b", "\x1b", "\r"], ["escape", "escape", "enter"]),
        (["\x1b", "[A", "\x1bOP"], ["up", "f1"]),
    ],
)
def test_escape_stays_a_key_of_its_own_unless_a_sequence_follows(reads, keys):
    parser = InputParser()
    assert [event.key for read in reads for event in parser.feed(read)] == keys


@pytest.mark.parametrize(
    ("report", "key"),
    [
        ("1099::115;5u", "ctrl+s"),  # Russian, with the US key.
        ("1099;5u", "ctrl+s"),  # The same from an older iTerm2.
        ("1491::115;5u", "ctrl+s"),  # Hebrew.
        ("111::115;5u", "ctrl+o"),  # Dvorak.
        ("115:83;6u", "ctrl+shift+s"),
        ("13;5u", "ctrl+enter"),
    ],
)
def test_a_chord_follows_the_key_in_a_layout_that_is_not_latin(report, key):
    assert [event.key for event in InputParser().feed(f"\x1b[{report}")] == [key]


async def test_other_alphabets_are_shortcuts_outside_a_field_and_text_inside(repo):
    async with window(repo) as pilot:
        type_at_once(pilot, "тПочему 为什么登录会失败")
        await until(lambda: getattr(pilot.app.focused, "text", "") == "Почему 为什么登录会失败")


def test_the_manual_lists_the_actions_that_exist():
    declare_all()
    manual = (Path(__file__).parents[2] / "docs" / "window.md").read_text()
    areas = ("window", "jobs", "reader", "ask", "files")
    listed = set(re.findall(rf"`((?:{'|'.join(areas)})\.\w+)` \|$", manual, re.MULTILINE))
    assert listed == {name for name in DECLARED if name.partition(".")[0] in areas}


async def test_features_that_are_off_have_no_tab_and_no_key(repo):
    configure(features={"oracle": False, "ooc": False, "workbench": False})
    async with window(repo) as pilot:
        await pilot.press("1", "2", "o")
        await sees(
            pilot, "3 Advisor", "? keys", absent=["Jobs", "Workbench", "side agent", "ChatGPT"]
        )
        assert len(pilot.app.screen_stack) == 1
