"""The list of jobs, and what can be done to them."""

from textual import events

from oracle_tui.errors import explain
from oracle_tui.jobs.handle import StoredJobHandle
from oracle_tui.jobs.store import JobStore
from oracle_tui.providers.contract import Answer, Delivery, Paused
from tests.support.repos import git, make_repo
from tests.support.site_jobs import save_sign_in
from tests.support.stored_jobs import answered_job, queued_job
from tests.support.waiting import until
from tests.support.window import sees, toasts, window


async def test_the_first_screen_says_what_to_do_and_gives_way_to_the_first_job(repo, tmp_path):
    answered_job(make_repo(tmp_path / "blog", {"a.md": "a"}), prompt="Elsewhere")
    async with window(repo, (60, 24)) as pilot:
        await sees(pilot, "Sign in first", "Ask a question", "other projects (1)")
        answered_job(repo, "Fine.", "Is [/this] \x1b[2Jsafe?")
        await sees(pilot, "● Is [/this] safe?", "Fine.", absent=["Elsewhere"])
        await pilot.press("A")
        await sees(pilot, "All projects", "blog Elsewhere")


async def test_the_top_line_follows_the_branch(repo):
    async with window(repo, (140, 24)) as pilot:
        await sees(pilot, "shop · main")
        git(repo, "switch", "-qc", "fix-login")
        await sees(pilot, "shop · fix-login")


async def test_the_filter_looks_through_questions_and_answers(repo):
    answered_job(repo, "Use a mutex.", "Race")
    answered_job(repo, "Round half up.", "Totals")
    answered_job(repo, "No.", "Is the mutex fair")
    async with window(repo) as pilot:
        await pilot.press("slash", *"MUTEX")
        await sees(pilot, "2 of 3", "Race", "fair", absent=["Totals"])
        await pilot.press("down", "enter")
        await sees(pilot, "Use a mutex.", "n new")
        await pilot.press("escape")
        await sees(pilot, "Totals", "Use a mutex.", absent=["of 3"])
        await pilot.press("slash", *"zzz")
        await sees(pilot, "No job matches.", absent=["Use a mutex."])


async def test_an_ending_is_told_once_and_stays_unread_until_it_is_opened(repo, held):
    store = JobStore()
    handle = StoredJobHandle(store, queued_job(repo, "Slow one"))
    answered_job(repo, "In view.")
    async with window(repo) as pilot:
        await sees(pilot, "queued 1", "In view.")
        handle.keep(Answer("At last.", "json"))
        handle.complete([])
        await sees(pilot, "● Slow one", "In view.")
        handle.log("One more line")
        assert store.is_unread(handle.job)
        await pilot.press("j", "enter")
        await sees(pilot, "✓ Slow one", "At last.")
        assert toasts(pilot) == ["Oracle answered: Slow one"]
        await pilot.press("u", "escape")
        await sees(pilot, "● Slow one")


async def test_keys_still_work_after_an_answer_arrived_while_the_user_was_away(repo, held):
    handle = StoredJobHandle(JobStore(), queued_job(repo))
    async with window(repo) as pilot:
        await pilot.press("enter")
        pilot.app.post_message(events.AppBlur())
        await until(lambda: not pilot.app.app_focus)
        handle.keep(Answer("At last.", "json"))
        handle.complete([])
        await sees(pilot, "At last.", "1 unread", "n new")
        pilot.app.post_message(events.AppFocus())
        await until(lambda: pilot.app.focused and pilot.app.focused.region)
        await pilot.press("y")
        assert pilot.app.clipboard == "At last."


async def test_deleting_asks_first_and_cleaning_spares_open_and_unread_jobs(repo, held):
    store = JobStore()
    spared = [queued_job(repo, "Open"), answered_job(repo, prompt="Unread")]
    for prompt in ("Old", "Named"):
        store.mark(answered_job(repo, prompt=prompt), "read")
    async with window(repo) as pilot:
        await pilot.press("D")
        await sees(pilot, "Delete 2 jobs", "• Old", "• Named", absent=["• Unread", "• Open"])
        await pilot.press("enter", "n", "d")
        await sees(pilot, "Delete this job?")
        await pilot.press("y", "enter")
        await sees(pilot, "only ctrl+y says yes")
        assert len(store.jobs()) == 4
        await pilot.click(".answers", offset=(3, 0))
        await sees(pilot, "Unread", absent=["Named"])
        await pilot.press("slash", *"old", "enter", "D")
        await sees(pilot, "Delete 1 job")
        await pilot.press("ctrl+y")
        await until(lambda: {job.id for job in store.jobs()} == {job.id for job in spared})


async def test_the_queue_can_be_steered_and_a_job_finished_by_hand(repo, held, home):
    store = JobStore()
    first, second = queued_job(repo, "First"), queued_job(repo, "Second")
    async with window(repo) as pilot:
        await sees(pilot, "start the worker")
        await pilot.press("F")
        await until(lambda: store.get(second.id).queued_at < first.queued_at)
        await pilot.press("x", "ctrl+y")
        await until(lambda: store.get(second.id).status == "cancelled")
        await pilot.press("N", *"Later", "ctrl+s")
        await sees(pilot, "– Later")
        await pilot.press("j", "E", "ctrl+s")
        await until((home / f"oracle-{first.short_id}" / "prompt.md").exists)
        (repo / "a.md").write_bytes("\ufeffBy **hand**.\r\n".encode())
        await pilot.press("H", *"a.md", "enter", "ctrl+y")
        await sees(pilot, "By hand.", "supplied by hand")
    assert store.folder(first.id).read_response() == "By **hand**.\n"


async def test_a_doubtful_question_is_sent_again_only_on_the_users_word(repo, held):
    handle = StoredJobHandle(store := JobStore(), queued_job(repo))
    handle.move("waiting", "Started", delivery=Delivery("attempted"))
    handle.pause(Paused("unsure_if_sent", "It may have been sent."))
    async with window(repo) as pilot:
        await sees(pilot, "1 needs you", "It may have been sent.", "! send again")
        await pilot.press("exclamation_mark", "enter", "escape")
        assert store.get(handle.id) == handle.job
        await pilot.press("exclamation_mark", "ctrl+y")
        await until(lambda: not store.get(handle.id).may_be_sent)


async def test_a_failure_with_no_message_still_says_what_happened(repo):
    handle = StoredJobHandle(JobStore(), queued_job(repo))
    handle.move("waiting", "Started")
    handle.fail(explain(TimeoutError()))
    async with window(repo) as pilot:
        await sees(pilot, "failed", "TimeoutError", "R retry", "Started")
        await pilot.press("p", "right", "right", "right")
        await sees(pilot, "No answer: failed.")


async def test_a_paused_job_names_its_keys_and_goes_on_once_the_need_is_met(repo, site):
    save_sign_in(site)
    site.switch(challenge=True)
    site.script("Through at last.")
    queued_job(repo)
    async with window(repo) as pilot:
        await sees(pilot, "1 needs you", "w show the browser", "E export")
        await pilot.press("w")
        await until(lambda: any("display" in toast for toast in toasts(pilot)))
        await pilot.press("s", "k", "ctrl+s")
        await sees(pilot, "No browser profile was found.")
        site.switch(challenge=False)
        await pilot.press("escape", "R", "ctrl+y")
        await sees(pilot, "Through at last.", absent=["needs you"])
    assert len(site.questions) == 1


async def test_a_job_that_is_damaged_or_removed_by_hand_says_so(repo):
    kept, job = answered_job(repo, "Still here."), answered_job(repo, "Doomed.")
    folder = JobStore().folder(job.id)
    folder.manifest.write_text("{")
    folder.artifact_list.write_text("[")
    async with window(repo, (200, 30)) as pilot:
        await sees(pilot, "Doomed.")
        await pilot.press("left")
        await sees(pilot, "artifacts.json", absent=["no files"])
        await pilot.press("left")
        await sees(pilot, "pack.json")
        JobStore().mark(job, "read")
        await until(lambda: job.id not in pilot.app.screen.query_one("JobsTab").inbox.unread)
        folder.job_file.unlink()
        await pilot.press("d")
        await sees(pilot, "Still here.", absent=["Delete this job?"])
    assert JobStore().load(kept.id)
