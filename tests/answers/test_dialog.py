import psutil

from oracle_tui.answers.project_tests import save_command
from oracle_tui.jobs.store import JobStore
from oracle_tui.ui.apply.screen import ApplyScreen
from tests.support.fake_keys import github_token
from tests.support.repos import write_files
from tests.support.stored_jobs import answered_job
from tests.support.waiting import until
from tests.support.window import sees, toasts, type_at_once, window

ANSWER = """```diff
--- a/src/app.py
+++ b/src/app.py
@@
+import math  # [bold]
 def total(items):
@@
-    return sum(items)
+    return math.fsum(items)
--- a/README.md
+++ b/README.md
@@
-# Shop
+# The shop
```"""


async def test_choose_hunks_apply_the_rest_later_and_undo(repo):
    job, app = answered_job(repo, ANSWER), repo / "src/app.py"
    original = app.read_text()
    async with window(repo, size=(60, 24)) as pilot:
        pilot.app.push_screen(ApplyScreen(JobStore(), job))
        await sees(pilot, "3 of 3 changes", "+import math  # [bold]")
        await pilot.press("j", "space")
        await sees(pilot, "2 of 3 changes", "[~] src/app.py", "[ ] import")
        assert app.read_text() == original
        await pilot.press("enter", "ctrl+y")
        await sees(pilot, "0 of 3 changes", "undo")
        assert app.read_text() == "def total(items):\n    return math.fsum(items)\n"
        await pilot.press("space", "ctrl+s")
        await until(lambda: app.read_text().startswith("import"))
        await pilot.press("u", "ctrl+y", "u", "ctrl+y")
        await until(lambda: app.read_text() == original)


async def test_what_cannot_be_written_is_listed_but_not_counted_as_a_change(repo):
    job = answered_job(repo, f"{ANSWER}\n\nIt prints:\n\n```diff\nall is well\n```")
    async with window(repo) as pilot:
        pilot.app.push_screen(ApplyScreen(JobStore(), job))
        await sees(pilot, "3 of 3 changes", "not written")


async def test_keys_typed_ahead_wait_for_the_patches(repo):
    answered_job(repo, ANSWER)
    async with window(repo) as pilot:
        await sees(pilot, "a apply")
        type_at_once(pilot, "a \r\x19")
        await until(lambda: (repo / "README.md").read_text() == "# The shop\n")
    assert "math" not in (repo / "src/app.py").read_text()


async def test_a_conflict_needs_a_yes_or_goes_to_pi(repo):
    job, prompts = answered_job(repo, ANSWER), []
    write_files(repo, {"README.md": "# Mine\n"})

    async def call(method, params):
        prompts.append((method, params["text"]))

    async with window(repo) as pilot:
        pilot.app.pi.call = call
        pilot.app.push_screen(ApplyScreen(JobStore(), job))
        await sees(pilot, "1 conflict", "[!] README.md")
        await pilot.press("enter")
        await sees(pilot, "Apply only 2 changes?")
        await pilot.press("n")
        await sees(pilot, "to pi")
        assert "math" not in (repo / "src/app.py").read_text()
        await pilot.press("j", "space", "p", "ctrl+y")
        await until(lambda: prompts)
    ((method, text),) = prompts
    assert method == "prompt" and "- README.md: its lines" in text and "response.md" in text
    assert "on purpose: src/app.py, hunk 1." in text


async def test_an_answer_without_patches_says_so(repo):
    job = answered_job(repo)
    async with window(repo) as pilot:
        pilot.app.push_screen(ApplyScreen(JobStore(), job))
        await until(lambda: any("holds no patch" in toast for toast in toasts(pilot)))
        await sees(pilot, absent=["Apply to"])


async def test_run_the_tests_send_the_failure_back_and_undo(repo):
    answered_job(repo, ANSWER)
    token, ran = github_token(), repo.parent / "ran"
    command = "echo >> ../ran; echo 'one [bold]failed with' $(cat ../token); exit 3"
    write_files(repo.parent, {"token": token})
    async with window(repo, size=(100, 30)) as pilot:
        await sees(pilot, "a apply")
        await pilot.press("a", "ctrl+s")
        await sees(pilot, "t test")
        await pilot.press("t")
        await sees(pilot, "The command that runs the tests")
        pilot.app.focused.value = command
        await pilot.press("ctrl+s")
        await sees(pilot, "Failed with exit status 3", "one [bold]failed", "f send back")
        await pilot.press("t")
        await sees(pilot, "Run the tests?")
        assert ran.read_text() == "\n"
        await pilot.press("ctrl+y")
        await sees(pilot, "Failed with exit status 3")
        await pilot.press("f")
        await sees(pilot, "Follow up")
        text = pilot.app.focused.text
        assert "one [bold]failed with [REDACTED" in text and token not in text
        assert "src/app.py, README.md" in text and len(JobStore().jobs()) == 1
        await pilot.press("escape", "a", "t", "ctrl+y")
        await sees(pilot, "Failed with exit status 3")
        await pilot.press("u", "ctrl+y")
        await until(lambda: (repo / "README.md").read_text() == "# Shop\n")


async def test_closing_the_tests_ends_them(repo):
    job = answered_job(repo, ANSWER)
    save_command(repo, "sleep 600 & echo $! > ../pid; echo started; wait")
    async with window(repo) as pilot:
        pilot.app.push_screen(ApplyScreen(JobStore(), job))
        await sees(pilot, "3 of 3")
        await pilot.press("ctrl+s", "t", "ctrl+y")
        await sees(pilot, "Running…", "│ started")
        sleeper = psutil.Process(int((repo.parent / "pid").read_text()))
        await pilot.press("escape")
        await until(lambda: not sleeper.is_running() or sleeper.status() == psutil.STATUS_ZOMBIE)


async def test_ticking_an_alternative_chooses_it(repo):
    options = (f"## Option {x}\n\n```diff\n--- README.md\n@@\n-# Shop\n+# {x}\n```\n" for x in "AB")
    job = answered_job(repo, "".join(options))
    async with window(repo) as pilot:
        pilot.app.push_screen(ApplyScreen(JobStore(), job))
        await sees(pilot, "0 of 2 changes", "[?] README.md", "needs a yes", "“Option A”")
        await pilot.press("A", "j", "space")
        await sees(pilot, "1 of 2 changes", "[ ] README.md")
        await pilot.press("ctrl+s")
        await until(lambda: (repo / "README.md").read_text() == "# B\n")
