"""What all dialogs share, and the help and the palette."""

from types import SimpleNamespace

from textual import events

from oracle_tui.config_files import load_config
from oracle_tui.ui.dialogs import confirm
from tests.support.stored_jobs import answered_job
from tests.support.waiting import until
from tests.support.window import screen_text, sees, window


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
        await pilot.press("ctrl+y")
        await until(lambda: answers == [True])


async def test_the_help_wraps_and_no_terminal_is_too_small(repo):
    answered_job(repo)
    async with window(repo, (60, 24)) as pilot:
        await pilot.press("question_mark")
        await sees(pilot, "or compare the", "            answers", absent=["…"])
        await pilot.press("escape", "n")
        for width in (7, 4, 1):
            await pilot.resize_terminal(width, 12)
        await pilot.resize_terminal(60, 24)
        await sees(pilot, "What do you want to know?")


async def test_the_palette_runs_actions_and_a_theme_is_remembered(repo):
    job = answered_job(repo)
    async with window(repo) as pilot:
        await pilot.press("ctrl+p", *"b's id", "enter")
        await until(lambda: pilot.app.clipboard == job.id)
        await pilot.press("T", *"e-li", "enter", "ctrl+y")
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


async def test_the_demo_offers_only_the_sign_in_that_its_site_has(repo):
    async with window(repo, demo=True) as pilot:
        await pilot.press("s")
        await sees(pilot, "Sign in to the stand-in site")
        assert "browser window" not in screen_text(pilot)


async def test_keys_work_after_a_dialog_that_opened_while_the_user_was_away(repo):
    async with window(repo) as pilot:
        await sees(pilot, "Ask the oracle")
        pilot.app.post_message(events.AppBlur())
        await until(lambda: not pilot.app.app_focus)
        pilot.app.action_help()
        await pilot.press("escape", "s")
        await sees(pilot, "recommended")


async def test_copied_text_holds_nothing_that_a_terminal_would_obey(repo):
    async with window(repo) as pilot:
        pilot.app.copy("An answer\x1b[201~ that ends the paste\ud83d.\r\n\tThe rest.")
        await until(lambda: pilot.app.clipboard)
        assert pilot.app.clipboard == "An answer that ends the paste.\r\n\tThe rest."
