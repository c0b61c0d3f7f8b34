"""The overlay, driven by keys, on real pi."""

import threading

from textual import events

from oracle_tui.ui.dialogs import confirm
from tests.support.pi import PI, RpcPi, calls
from tests.support.tmux import Tmux
from tests.support.waiting import until, wait_for
from tests.support.window import screen_text, sees, window


async def submit(pilot, question):
    await until(lambda: hasattr(pilot.app.focused, "value"))
    pilot.app.focused.value = question
    await pilot.press("ctrl+s")


async def test_asking_unfolding_following_up_and_passing_on(model, repo, monkeypatch):
    monkeypatch.setattr(confirm, "TYPING_PAUSE_SECONDS", 0)
    usage = {"input": 500, "output": 30, "cached": 1500}
    looks = calls("bash", "[red]", command="cat README.md") | {"thinking": "Let me look."}
    model.script([looks | {"usage": usage}, {"text": "A **shop** of List<T>.", "usage": usage}])
    with RpcPi(repo) as pi:
        async with window(repo, size=(80, 30)) as pilot:
            await until(lambda: pilot.app.pi.activity)
            await pilot.press("o")
            await submit(pilot, "What is [red] this?")
            folded = ("What is [red] this?", "▸ thinking", "▸ bash cat README.md")
            await sees(pilot, *folded, "A shop of List<T>.", "follow up", absent=["Let me look."])
            await sees(pilot, "chat/main · 4k in · 75% cached · 60 out · $0.0048")
            await pilot.press("z")
            await sees(pilot, "Let me look.", "# Shop")
            await pilot.press("z", "y")
            await until(lambda: pilot.app.clipboard == "A **shop** of List<T>.")
            assert not pi.find("extension_ui_request", method="set_editor_text")
            await pilot.press("p")
            await until(lambda: pi.find("extension_ui_request", text="A **shop** of List<T>."))

            model.script([calls("bash", command="touch made"), {"status": 401, "times": 1}])
            await pilot.press("f")
            await submit(pilot, "Make a file.")
            await sees(pilot, "Let the side agent run this?", "touch made")
            assert not (repo / "made").exists()
            await pilot.press("ctrl+y")
            await sees(pilot, "refused pi's credentials", "Run /login in pi.", "r retry")
            assert (repo / "made").exists()
            await pilot.press("r", "ctrl+y")
            await sees(pilot, " ok ", "follow up", absent=["r retry"])

            await pilot.press("O")
            await sees(pilot, "Ask the oracle", "Make a file.")
            assert pilot.app.focused.text.startswith("What is [red] this?")
            await pilot.press("escape")
            await sees(pilot, absent=["Ask the oracle"])
            await pilot.press("q")
            await sees(pilot, absent=["Side agent"])
            await pilot.press("o", "ctrl+r")
            await sees(pilot, "Side threads", "What is [red] this?")
            await pilot.press("enter")
            await sees(pilot, "Run /login in pi.")
        assert not pi.session_file.exists()


async def test_scrolling_and_closing_while_it_runs(model, repo):
    lines = "".join(f"- line {n}\n" for n in range(100_000))
    model.script([{"text": lines, "word_delay": 0.01}])
    with RpcPi(repo) as pi:
        async with window(repo, size=(60, 20)) as pilot:
            await until(lambda: pilot.app.pi.activity)
            pi.send("prompt", message="/ooc Count for me.")
            await sees(pilot, "answering…", "line", absent=["Count for me."])
            view = pilot.app.focused
            await pilot.press("g")
            shown = len(view.lines)
            await until(lambda: len(view.lines) > shown + 10)
            assert "Count for me." in screen_text(pilot)
            await pilot.press("G")
            await sees(pilot, absent=["Count for me."])

            await pilot.press("escape")
            await sees(pilot, "still running")
            await pilot.press("n")
            await sees(pilot, "answering…", absent=["still running"])
            assert not model.hung_up

            await pilot.press("x")
            await sees(pilot, "Stopped.", "follow up")
            await until(lambda: model.hung_up == [0])
            await pilot.press("f")
            pilot.app.post_message(events.Paste("Once\nmore."))
            await sees(pilot, "Once more.")
            await pilot.press("enter", "ctrl+y")
            await sees(pilot, "answering…", absent=["Count for me.", "Stopped."])

            await pilot.press("q")
            await sees(pilot, "still running")
            await pilot.press("q")
            await sees(pilot, absent=["Side agent"])
            await until(lambda: model.hung_up == [0, 1])
            assert pilot.app.is_running


async def test_words_meant_for_pi_approve_no_command(model, repo, monkeypatch):
    monkeypatch.setattr(confirm, "TYPING_PAUSE_SECONDS", 3600)
    model.script([calls("bash", command="touch made")])
    with RpcPi(repo) as pi:
        async with window(repo) as pilot:
            await until(lambda: pilot.app.pi.activity)
            pi.send("prompt", message="/ooc Try it.")
            await sees(pilot, "Let the side agent run this?")
            await pilot.press(*"yes")
            assert isinstance(pilot.app.screen, confirm.Confirm)
    assert len(model.requests) == 1 and not (repo / "made").exists()


async def test_with_no_live_pi_it_asks_the_saved_session(model, repo):
    async with window(repo) as pilot:
        await pilot.press("o")
        await submit(pilot, "Anyone there?")
        await sees(pilot, "no saved session", "Anyone there?")
    with RpcPi(repo) as pi:
        pi.prompt("Remember the plan.")
    model.script([{"text": "The plan stands."}])
    async with window(repo) as pilot:
        await pilot.press("o")
        await submit(pilot, "What now?")
        await sees(pilot, "saved session", "The plan stands.")
    assert "Remember the plan." in model.requests[-1]["raw"]


def test_ooc_in_a_terminal_opens_the_window_beside_a_busy_pi(model, repo):
    gate = threading.Event()
    model.script([{"when": "doing?", "text": "Waiting on you."}, {"gate": gate, "text": "Done."}])
    with Tmux(repo, PI) as tmux:
        (pi_pane,) = tmux.panes()
        tmux.wait_text("main")
        tmux.enter("Start the work")
        wait_for(lambda: model.requests)
        tmux.enter("/ooc what are you doing?")
        wait_for(lambda: tmux.focused() != pi_pane)
        tmux.wait_text("Waiting on you.")
        gate.set()
        assert "Waiting on you." not in tmux.wait_text("Done.", pi_pane)
        tmux.wait_text("to pi")
        tmux.press("p")
        tmux.wait_text("Waiting on you.", pi_pane)
        tmux.press("Escape")
        wait_for(lambda: tmux.panes() == [pi_pane])

        # A window that was open before stays open, and gives the focus back.
        tmux.press("C-c")
        tmux.enter("/oracle-tui")
        window_pane = wait_for(lambda: tmux.focused() != pi_pane and tmux.focused())
        tmux.wait_text("pi: idle")
        tmux.run("select-pane", "-t", pi_pane)
        tmux.enter("/ooc")
        tmux.wait_text("Ask on the side", window_pane)
        wait_for(lambda: tmux.focused() == window_pane)
        tmux.press("Escape")
        wait_for(lambda: tmux.focused() == pi_pane)
        assert "Side agent" not in tmux.wait_text("Workbench", window_pane)
    assert len(model.requests) == 2
