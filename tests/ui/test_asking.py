"""The new-job dialog."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from textual import events

from oracle_tui.jobs.store import JobStore
from oracle_tui.pack.plan import plan_pack
from oracle_tui.ui.asking.picks import Picks
from oracle_tui.ui.drafts import question_draft
from tests.support.cli import configure
from tests.support.repos import git, write_files
from tests.support.standin import cookies_file, grok_site
from tests.support.stored_jobs import answered_job
from tests.support.waiting import until
from tests.support.window import sees, window


@pytest.fixture
def project(repo):
    ignored = {".gitignore": "*.log\nnode_modules/\n", "debug.log": "", "node_modules/x.js": ""}
    write_files(repo, {**ignored, ".env": "COLOUR=blue\n", "src/new.py": "", "src/a/b.py": ""})
    return repo


def sent_paths(job):
    return [file.path for file in JobStore().folder(job.id).read_manifest().files]


@given(st.lists(st.integers(0, 99), max_size=6))
@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_the_packer_sends_exactly_what_is_ticked(project, toggles):
    picks = Picks(whole := plan_pack(project, ["."]), {})
    picks.show(whole)
    nodes = [
        n for leaf in picks.root.leaves() if leaf.path[-1] != "/" for n in leaf.with_ancestors()
    ]
    for toggle in toggles:
        picks.toggle(nodes[toggle % len(nodes)])
    ticked = sorted(leaf.path for leaf in picks.root.leaves() if leaf.picked)
    plan = picks.paths() and plan_pack(project, picks.paths(), allow_secrets=picks.secrets())
    assert ([file.path for file in plan.files] if plan else []) == ticked
    assert (".env" in ticked) <= any(nodes[t % len(nodes)].path == ".env" for t in toggles)


async def test_a_typed_question_is_never_lost(project, editor):
    async with window(project) as pilot:
        for key in "nd x":  # In one burst, before the dialog is there.
            pilot.app.post_message(events.Key("space" if key == " " else key, key))
        await sees(pilot, "New job", "│ d x")
        await pilot.press("enter", "y", "tab", "a")
        await sees(pilot, "No file is ticked")
        await pilot.press("ctrl+s")
        await sees(pilot, "Send this with no files?")
        await until(lambda: question_draft(project, "new").read() == "d x\ny")
    assert JobStore().jobs() == []
    async with window(project) as pilot:
        await pilot.press("n")
        await sees(pilot, "│ d x", "your unsent draft", "No file is ticked")
        await pilot.press("ctrl+g")
        await sees(pilot, "yEdited.")
        await pilot.press("escape", "r")
        await sees(pilot, "Read the diff", "pending changes", absent=["yEdited."])
        await pilot.press("escape", "n")
        await sees(pilot, "yEdited.")


async def test_choosing_files_and_model_signing_in_and_following_up(project, site):
    store = JobStore()
    async with window(project, (100, 40)) as pilot:
        await pilot.press("n", "ctrl+s")
        await sees(pilot, "The prompt is empty.", "You are signed out", "secret", "ignored by git")
        await pilot.press("W", "ctrl+t", *"light", "enter", "tab", "j", "o")
        await sees(pilot, "Thinking - Light", "3 files")
        await pilot.press("G", "space")
        await sees(pilot, "node_modules/ stays out")
        await pilot.press("k", "k", "space")
        await sees(pilot, "Send this secret file?")
        await pilot.press("ctrl+y")
        await sees(pilot, "1 secret file let in", "4 files")
        await pilot.press("ctrl+s")
        await sees(pilot, "1 needs you", "s sign in")
        [job] = store.jobs()
        assert sent_paths(job) == [".env", "src/a/b.py", "src/app.py", "src/new.py"]
        assert (job.selection.requested, question_draft(project, "new").read()) == (
            "thinking_light",
            "",
        )

        site.script("The first answer.", "The second answer.")
        await pilot.press("f", "M")
        await sees(pilot, "Thinking - Light", "3 files", "1 secret kept out")
        await pilot.press("ctrl+s")
        await sees(pilot, "└ M", "queued")
        await pilot.press("s", "enter")
        await sees(pilot, "Cookies file")
        pilot.app.post_message(events.Paste(str(cookies_file(site))))
        await pilot.press("ctrl+s")
        await sees(pilot, "ChatGPT ✓", "The second answer.")
    assert ".env" not in sent_paths(store.jobs()[0])
    assert len({question.conversation_id for question in site.questions}) == 1


async def test_secrets_inside_files_are_named_before_sending(repo):
    write_files(repo, {"keys.py": f"\nKEY = '{'AKIA' + 'QWERTZUIOP234567'}'\n"})
    async with window(repo, (60, 24)) as pilot:
        await pilot.press("n")
        await sees(pilot, "1 secret will be redacted: keys.py:2", "1 redacted")
        await pilot.press("tab", "j", "j", "space")
        await sees(pilot, "2 files", absent=["redacted"])


async def test_a_second_opinion_repeats_the_question_and_makes_a_council(project, site):
    answered_job(project, "ChatGPT says no.", "Is it safe?", paths=["src"])
    with grok_site():
        async with window(project) as pilot:
            await pilot.press("S")
            await sees(pilot, "Grok · Heavy", "Is it safe?", "3 files")
            await pilot.press("ctrl+s")
            await sees(pilot, "+ Grok Heavy", "Grok Heavy ·", absent=["ChatGPT says no."])
            await pilot.press("S")
            await sees(pilot, "A: ChatGPT Pro", "ChatGPT says no.", "B: Grok Heavy")
    second, first = JobStore().jobs()
    assert (second.title, second.paths) == (first.title, ["src"])


async def test_finding_mentioning_and_attaching_files_survives_escape(project, home, held):
    write_files(home, {"run.log": "Boom\n", ".netrc": "x"})
    async with window(project, (80, 30)) as pilot:
        await pilot.press("n", "tab", "a", "/", *"sab", "enter")
        await sees(pilot, "src/a/b.py", "1 found", absent=["README.md"])
        await pilot.press("a", "escape", "shift+tab", *"See @rdm", "tab")
        await sees(pilot, "See @README.md ", "2 files", "1 pending change · 3 not sent")
        for name, keys in (("run.log", ["enter"]), (".netrc", ["enter", "ctrl+y"])):
            await pilot.press("ctrl+o", *["enter"][: name != "run.log"], *f"~/{name}", *keys)
        await sees(pilot, "With run.log 2 tokens · .netrc")
        await pilot.press("escape", "n")
        await sees(pilot, "See @README.md", "2 files", "With run.log", absent=[".netrc"])
        await pilot.press("ctrl+s")
        await sees(pilot, absent=["New job"])
        await pilot.press("n")
        await sees(pilot, "5 files", absent=["run.log", "unsent draft"])
    [job] = JobStore().jobs()
    assert sent_paths(job) == ["README.md", "src/a/b.py"]
    assert [file.name for file in job.attachments] == ["run.log"]


async def test_ranking_the_base_and_sending_by_hand(repo, site):
    write_files(repo, {"src/refund.py": "def refund(order): ...\n"})
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "Refunds")
    async with window(repo, (80, 30)) as pilot:
        await pilot.press("n", *"See src/refund.py", "ctrl+r")
        await sees(pilot, "the best within 100k", "[✓] src/refund.py", "named in the question")
        await pilot.press("minus", "o")
        await sees(pilot, "the best within 50k", "1 file ·", "No pending changes")
        await pilot.press("b", *"HEAD~1", "enter")
        await sees(pilot, "against HEAD~1", "1 file ·", "1 pending change")
        await pilot.press("ctrl+l")
        await sees(pilot, "gives the job its answer")
        assert "+def refund" in pilot.app.clipboard and "def total" not in pilot.app.clipboard
        await pilot.press("H")
        pilot.app.post_message(events.Paste("See https://example.com\n\nIt is fine."))
        await sees(pilot, "Finish by hand", "It is fine.")
        await pilot.press("ctrl+s")
        await sees(pilot, "It is fine.", "supplied by hand")
    assert site.questions == []


async def test_a_follow_up_says_what_changed_and_can_go_without_files(repo, held):
    answered_job(repo, paths=["src"])
    write_files(repo, {"src/app.py": "edited = True\n"})
    async with window(repo, (80, 40)) as pilot:
        await pilot.press("f", "Q")
        await sees(pilot, "1 file changed since sent", "1 file ·")
        await pilot.press("tab", "a", "a", "ctrl+s")
        await sees(pilot, "└ Q")
    assert JobStore().jobs()[0].pack is None


async def test_a_pi_model_shows_what_fits_and_what_it_costs(repo, model):
    write_files(repo, {"huge.py": "1 2 3\n" * 170_000})
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "Numbers")
    configure(defaults={"provider": "model", "model": "anth/big"})
    async with window(repo) as pilot:
        await pilot.press("n")
        await sees(pilot, "big · 2 of 3 files fit", "for the answer", "does not fit")
        await pilot.press("tab", "j", "j", "space")
        await sees(pilot, "big · all fits", absent=["does not fit"])
    assert not model.requests


async def test_a_folder_that_is_no_project_starts_with_nothing_ticked(home, held):
    write_files(home / "Documents", {"plot.py": "x = 1\n", "tax.csv": "private\n"})
    async with window(home / "Documents") as pilot:
        await pilot.press("n", "Q")
        await sees(pilot, "No file is ticked", "untracked data")
        await pilot.press("tab", "a", "ctrl+s")
        await sees(pilot, absent=["New job"])
    assert sent_paths(JobStore().jobs()[0]) == ["plot.py"]
