"""Reading an answer or a log in the jobs tab."""

from oracle_tui.jobs.handle import StoredJobHandle
from oracle_tui.jobs.store import JobStore
from oracle_tui.providers.contract import Answer, Artifact
from oracle_tui.ui.reading.markdown_view import MarkdownView
from tests.support.repos import write_files
from tests.support.stored_jobs import answered_job, queued_job
from tests.support.waiting import until
from tests.support.window import screen_text, sees, toasts, window

FILLER = "Filler.\n\n" * 30
ANSWER = (
    f"# Review\n\nSee `src/app.py:2`, README.md:1 and gone.py:3.\n\n{FILLER}"
    f"## The race\n\nA needle here.\n\n```make\nall:\n\tcc a.c\n```\n\n{FILLER}"
    f"## The leak\n\nAnother NEEDLE.\n\n```\nsecond block\n```\n\n{FILLER}The end.\n"
)


async def test_outline_search_and_copying(repo):
    answered_job(repo, ANSWER)
    async with window(repo) as pilot:
        await sees(pilot, "Review")
        await pilot.press("y")
        assert pilot.app.clipboard == ANSWER
        await pilot.press("enter", "t", *"leak", "enter")
        await sees(pilot, "Another NEEDLE", absent=["A needle"])
        await pilot.press("g", "slash", *"needle", "enter")
        await sees(pilot, "A needle here", "n next")
        await pilot.press("n")
        await sees(pilot, "Another NEEDLE")
        await pilot.press("n")
        await sees(pilot, "A needle here")
        await pilot.press("N")
        await sees(pilot, "Another NEEDLE")
        await pilot.press("N", "v", "j", "j", "j", "j", "y")
        assert pilot.app.clipboard == "A needle here.\n\nall:\n\tcc a.c"
        await pilot.press("c", *"second", "enter")
        await until(lambda: pilot.app.clipboard == "second block\n")
        await pilot.press("escape", "G")
        await sees(pilot, "The end.", "n new")


async def test_a_selection_made_with_the_mouse_is_copied_unwrapped(repo):
    sentence = "word " * 25 + "last"
    answered_job(repo, f"- {sentence}\n\nAfter.")
    async with window(repo, (60, 24)) as pilot:
        await sees(pilot, "After.")
        await pilot.mouse_down("#answer", offset=(1, 0))
        await pilot.hover("#answer", offset=(53, 2))
        await pilot.mouse_up("#answer", offset=(53, 2))
        await pilot.press("y")
        assert pilot.app.clipboard == sentence


async def test_references_are_marked_and_open_in_the_editor(repo, editor):
    answered_job(repo, ANSWER)
    write_files(repo, {"README.md": "# Another shop\n"})
    async with window(repo, (140, 30)) as pilot:
        marked = "See src/app.py:2, README.md:1 (changed) and gone.py:3 (missing)."
        await sees(pilot, marked, "1 changed since sent")
        await pilot.press("e", "enter")
        await sees(pilot, "src/app.py:2 (changed),", "2 changed since sent")
        await pilot.click("#answer", offset=(29, 2))
        await until(lambda: len(editor.read_text().splitlines()) == 2)
        assert editor.read_text() == f"+2 {repo}/src/app.py\n+1 {repo}/README.md\n"
        await pilot.press("e", *"gone", "enter")
        await sees(pilot, "is not there")


async def test_the_editor_is_read_as_the_shell_reads_it(repo, home, monkeypatch):
    (script := home / "edit").write_text('echo "$@" > ~/edited')  # With no #! line.
    script.chmod(0o700)
    answered_job(repo, "See src/app.py:2.")
    async with window(repo) as pilot:
        monkeypatch.setenv("EDITOR", "~/missing")
        await pilot.press("e", "enter")
        await sees(pilot, "No editor could be run.")
        monkeypatch.setenv("EDITOR", "~/edit --wait")
        await pilot.press("e", "enter")
        await until((home / "edited").exists)
    assert (home / "edited").read_text() == f"--wait +2 {repo}/src/app.py\n"


async def test_leaving_a_huge_answer_at_once_never_brings_it_back(repo):
    answered_job(repo, "The small one.")
    block = "Huge prose. " * 100 + "\n\n```python\n" + "huge = 1\n" * 50 + "```\n\n"
    answered_job(repo, block * 300)
    async with window(repo) as pilot:
        await sees(pilot, "Huge prose.")
        await pilot.press("j", "k", "j")
        view = pilot.app.screen.query_one(MarkdownView)
        await sees(pilot, "The small one.", absent=["Huge"])
        await until(lambda: view.is_settled)
        assert [line.text for line in view.lines] == ["The small one."]


async def test_the_end_of_a_huge_answer_shows_without_laying_out_the_rest(repo):
    parts = (f"## Part {n}\n\n{'Some prose. ' * 40}\n\n```\ncode {n}\n```\n\n" for n in range(4000))
    answered_job(repo, "".join(parts) + "The end.")
    async with window(repo) as pilot:
        await sees(pilot, "Part 0")
        view = pilot.app.screen.query_one(MarkdownView)
        await pilot.press("enter", "G")
        await sees(pilot, "The end.", "code 3999")
        await pilot.press(*["b"] * 12, *["space"] * 12)
        await sees(pilot, "The end.")
        await pilot.press("slash", *"code 2500", "enter")
        await sees(pilot, "code 2500")
        await pilot.press("right_curly_bracket")
        await sees(pilot, "Part 2501", absent=["code 2499"])
        top = view.line(view.top_line).text
        await pilot.resize_terminal(70, 30)
        await until(lambda: view.is_settled)
        assert view.line(view.top_line).text == top
        assert len(view.lines) < 1000


async def test_each_answer_keeps_its_place_also_when_the_window_closes(repo):
    for name in ("Old", "New"):
        answered_job(repo, "".join(f"{name} line {n}.\n\n" for n in range(2000)))
    async with window(repo) as pilot:
        await pilot.press("enter", "slash", *"line 1500.", "enter")
        await sees(pilot, "New line 1500.")
        await pilot.press("escape", "escape", "j")
        await sees(pilot, "Old line 0.")
        await pilot.press("space", "k")
        await sees(pilot, "New line 1500.")
        await pilot.press("enter", "G")
        await sees(pilot, "New line 1999.")
    async with window(repo) as pilot:
        await sees(pilot, "New line 1999.")
        await pilot.press("j")
        await sees(pilot, "Old line 15.", absent=["Old line 0."])


async def test_a_running_job_shows_its_status_and_its_text_so_far(repo, held):
    handle = StoredJobHandle(JobStore(), queued_job(repo))
    handle.enter("awaiting_response")
    async with window(repo) as pilot:
        handle.show_progress("Reading [b]app.py\n1. Find the lock", "")
        await sees(pilot, "◐ Reading [b]app.py", "1. Find the lock", "Waiting for the answer")
        handle.show_progress("", f"# Start\n\n{FILLER}First **ta")
        await sees(pilot, "◐ Writing", "First **ta", "x cancel", absent=["Waiting for"])
        handle.show_progress("", f"# Start\n\n{FILLER}First **tail**.")
        await sees(pilot, "First tail.")
        handle.show_progress("", "Second thoughts.")
        await sees(pilot, "Second thoughts.", absent=["Filler"])
        handle.keep(Answer(f"Whole at last.\n\n{FILLER}", "json"))
        handle.complete([])
        await sees(pilot, "Whole at last.", absent=["◐", "Second thoughts."])


async def test_a_follow_up_quotes_the_selection_and_leaves_the_answer_in_view(repo):
    answered_job(repo, "Take the lock.\n\nThen read.\n\nNot this." + "\n\nMore." * 8 + "\n\nLast.")
    async with window(repo, (140, 40)) as pilot:
        await pilot.press("enter", "v", "j", "j", "f", *"Why?")
        await until(lambda: getattr(pilot.app.focused, "text", "").endswith("Why?"))
        assert pilot.app.focused.text == "> Take the lock.\n> \n> Then read.\n\nWhy?"
        assert "Not&#160;this." in pilot.app.export_screenshot()
        await pilot.press("pagedown", "pagedown")
        await until(lambda: "Last." in pilot.app.export_screenshot())
    assert queued_job(repo, "> Take the lock.\n\nWhy?").title == "Why?"


async def test_a_key_that_cannot_work_is_not_offered_but_says_why(repo):
    answered_job(repo, "Plain words.")
    async with window(repo, (160, 30)) as pilot:
        await pilot.press("enter")
        await sees(pilot, "y copy", absent=["a apply", "to pi", "outline", "copy code", "e open"])
        await pilot.press("a")
        await sees(pilot, "no change to apply", "Plain words.", "y copy")


async def test_streaming_follows_the_tail_until_the_user_scrolls_up(repo):
    async with window(repo) as pilot:
        view = MarkdownView(follow=True)
        await pilot.app.screen.mount(view)
        view.focus()
        view.append(f"{FILLER}First ta")
        view.append("il.")
        await sees(pilot, "First tail.")
        await pilot.press("k")
        view.append(f"\n\n{FILLER}Second tail.")
        await until(lambda: view.is_settled)
        assert "Second tail." not in screen_text(pilot)
        await pilot.press("G")
        view.append(f"\n\n{FILLER}Third tail.")
        await sees(pilot, "Third tail.")


async def test_the_log_is_live_until_the_answer_takes_its_place(repo, held):
    handle = StoredJobHandle(JobStore(), queued_job(repo))
    for number in range(100):
        handle.log(f"Step {number} of a long line " + "that wraps " * 6)
    async with window(repo) as pilot:
        await sees(pilot, "Step 99 ")
        handle.log("A [/late] \x1b[31mline")
        await sees(pilot, "A [/late] line")
        await pilot.press("enter", "slash", *"step 7 ", "o", "enter")
        await sees(pilot, "Step 7 of", absent=["Step 99"])
        handle.keep(Answer("Here it is.", "json"))
        (patch := handle.files.artifacts / "fix.patch").write_text("```\n+added\n")
        handle.complete(
            [Artifact("fix.patch", "fix.patch", str(patch)), Artifact("x", error="Gone")]
        )
        await sees(pilot, "Here it is.", "not verified")
        await pilot.press("left")
        await sees(pilot, "fix.patch", "Not saved", "Gone")
        await pilot.press("enter")
        await sees(pilot, "```", "+added")


async def test_a_thread_reads_as_one_conversation_and_a_finding_can_be_kept(repo):
    first = answered_job(repo, "Because of the lock.", "Why?")
    answered_job(repo, "1. Revert it\n2. Add a test", "What now?", follow_up=first.id)
    async with window(repo) as pilot:
        await pilot.press("j", "right")
        await sees(
            pilot, "└ What now?", "▌ Why?", "Because of the lock.", "▌ What now?", "Revert it"
        )
        await pilot.press("K")
        await sees(pilot, "Keep which finding?")
        await pilot.press("down", "enter", "ctrl+y")
        await until(lambda: "Kept as D-1 in the workbench." in toasts(pilot))
    kept = "".join(path.read_text() for path in (repo / ".ouroboros").rglob("*.md"))
    assert "Add a test" in kept
    assert "Revert it" not in kept
