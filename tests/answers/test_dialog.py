from oracle_tui.jobs.store import JobStore
from oracle_tui.ui.apply.screen import ApplyScreen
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
