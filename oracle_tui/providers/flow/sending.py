"""Sets the model, fills the composer and presses Send, at most once."""

from contextlib import suppress

from oracle_tui.errors import OracleError
from oracle_tui.locations import prompt_text
from oracle_tui.providers.browser.requests import Unreadable
from oracle_tui.providers.browser.tab import Missing
from oracle_tui.providers.contract import Interrupted
from oracle_tui.providers.flow import blockers, loading
from oracle_tui.providers.flow.site_job import SiteJob
from oracle_tui.providers.links import conversation_id
from oracle_tui.providers.sender import Submission
from oracle_tui.providers.site import Record, Site

LONGEST_INLINE = 8000
"""Characters. A longer question goes as a file, which no editor can cut or reformat."""
REFILLS = 3
EARLIER_ANSWER_SECONDS = 10
CHOSEN_BY_HAND = "chosen by hand"


async def send(job: SiteJob, *, after_user: bool) -> None:
    """Take each step. With `after_user`, go on in the open page: the user took the stuck step."""
    handle, site = job.handle, job.site
    stuck_at = job.step if after_user else None
    record = None
    if not stuck_at:
        handle.enter("verifying_auth")
        job.composer.files, job.picked, site.sender.submission = [], None, Submission()
        if account := await loading.load_page(site, job.address):
            await site.tab.cookies.confirm(account)
    with blockers.closing_dialogs(site):
        if handle.delivery.conversation_id:
            job.step = "thread"
            record = await _join_thread(job, handle.delivery.conversation_id)
        if stuck_at == "model":
            job.picked = CHOSEN_BY_HAND
        if not job.picked:
            handle.enter("configuring_model")
            await _choose(job, record)
        handle.enter("uploading_archive")
        await _fill(job, record)
        if not job.record_submission():
            await _press_send(job, record)


async def _join_thread(job: SiteJob, thread: str) -> Record | None:
    """Wait for the earlier turns: until they are drawn, the page can still wipe its composer."""
    site, tab = job.site, job.tab
    record, error = None, None
    try:
        record = await site.read(thread)
    except Unreadable as unreadable:
        error = unreadable
    async for snapshot in tab.watch("question", "answer", "stop"):
        has_left = conversation_id(tab.page.url) != thread
        has_turns = snapshot["question"] or snapshot["answer"]
        if has_left or has_turns:
            break
    if error and error.is_temporary and not has_turns:
        raise Interrupted(f"The conversation cannot be opened yet ({error})", error.retry_after)
    if has_left or not (record or has_turns):
        raise OracleError(
            "conversation_not_found",
            f"{site.name} cannot open {job.address}.",
            "It may be deleted, or another account's. Nothing was sent.",
        )
    if snapshot["stop"] or (record and await _is_answering(site, thread, record)):
        message = "The conversation is still answering an earlier question"
        raise Interrupted(message, EARLIER_ANSWER_SECONDS)
    return record


async def _is_answering(site: Site, thread: str, record: Record) -> bool:
    """The page may hide its Stop, or give it a name that we do not know."""
    is_running = any(record.turn(it.id).state == "running" for it in record.questions()[-1:])
    return is_running and await site.is_generating(thread) is not False


async def _choose(job: SiteJob, record: Record | None) -> None:
    job.step = "model"
    picked = await job.site.sender.choose(job.handle.selection, record)
    if picked != job.picked:
        job.handle.log(f"The picker shows {picked}")
    job.picked = picked


async def _fill(job: SiteJob, record: Record | None) -> None:
    """Leave the composer holding the question and its files, and nothing else."""
    handle, composer, tab = job.handle, job.composer, job.tab
    message = handle.message
    as_file = len(message) > LONGEST_INLINE
    for _ in range(REFILLS):
        files, text = [handle.archive], message
        if as_file:
            files.append(job.save_in_logs(job.long_question, message))
            text = prompt_text("job/long-question", name=files[1].name)
        if composer.files != files:
            job.step = "attach"
            await composer.attach(files)
        job.step = "write"
        is_written = await composer.write(text)
        if job.site.submission.seen:
            return
        if not is_written:
            as_file = True
            continue
        job.step = "attach"
        chips = await composer.uploads.finished()
        if job.picked != CHOSEN_BY_HAND and not await job.site.sender.shows(handle.selection):
            await _choose(job, record)
        if chips > len(files) or len((await tab.look("attachment"))["attachment"]) != chips:
            composer.files = []  # A late draft has added a file, or a redraw has dropped ours.
        elif await composer.holds(text):
            return
    job.step = "write"
    raise Missing("editor", "did not keep the question")


async def _press_send(job: SiteJob, record: Record | None) -> None:
    tab, thread = job.tab, job.handle.delivery.conversation_id
    job.step = "send"
    await tab.expect_uncovered("send")
    if conversation_id(tab.page.url) != thread:
        raise Interrupted("The page moved to another conversation")
    job.handle.pause_if_exported()
    job.record(state="attempted", parent_id=record and record.last_node, picked=job.picked)
    with suppress(Missing):  # The click may have landed all the same.
        await tab.click("send")
