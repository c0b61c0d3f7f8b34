"""From an empty page to a question that the site has accepted. Send is pressed at most once."""

import time
from contextlib import suppress

from oracle_tui.errors import OracleError
from oracle_tui.locations import prompt_text
from oracle_tui.providers.browser import tab as tabs
from oracle_tui.providers.browser.requests import Reply, Unreadable
from oracle_tui.providers.browser.tab import Missing
from oracle_tui.providers.contract import Interrupted
from oracle_tui.providers.flow import loading, page_turn, recovery
from oracle_tui.providers.flow.limits import usage_limit
from oracle_tui.providers.flow.site_job import SiteJob
from oracle_tui.providers.links import conversation_id
from oracle_tui.providers.site import Record, Submission

LONGEST_INLINE = 8000
"""Characters. A longer question goes as a file, which no editor can cut or reformat."""
REFILLS = 3
UNSEEN_REQUEST_SECONDS = 2
UNACKNOWLEDGED_SECONDS = 3
BRIEF_REFUSAL_SECONDS = 60


async def send(job: SiteJob, *, after_user: bool) -> None:
    """Take each step. `after_user`: go on in this very page, where the user took the stuck one."""
    handle, site = job.handle, job.site
    stuck_at = job.step if after_user else None
    record = None
    if not stuck_at:
        handle.enter("verifying_auth")
        job.composer.files, job.picked, site.submission = [], None, Submission()
        if account := await loading.load_page(site, job.address):
            await site.tab.cookies.confirm(account)
    with loading.dialogs_cleared(site):
        if handle.delivery.conversation_id:
            job.step = "thread"
            record = await _join_thread(job, handle.delivery.conversation_id)
        if stuck_at == "model":
            job.picked = "chosen by hand"
        if not job.picked:
            handle.enter("configuring_model")
            await _choose(job, record)
        handle.enter("uploading_archive")
        await _fill(job, record)
        if not job.record_submission():
            await _press_send(job, record)
    await await_acceptance(job)


async def await_acceptance(job: SiteJob) -> None:
    """Leave the delivery accepted, or attempted when nothing shows what became of it."""
    site, started, look_at = job.site, time.monotonic(), UNACKNOWLEDGED_SECONDS
    controls, seconds = ("stop", "question", "editor", "answer_actions"), 4 * tabs.CONTROL_SECONDS
    async for snapshot in site.tab.watch(*controls, seconds=seconds, every=lambda: 1):
        job.record_submission()
        waited = time.monotonic() - started
        if site.submission.refusal:
            await _take_refusal(job, site.submission.refusal)
            break
        if site.submission.accepted:
            break
        if site.submission.seen and waited > look_at:
            look_at *= 2
            if await _has_arrived(job):
                job.record(state="accepted")
                break
        # A page draws the question before the site has it, so a request in snapshot outranks this.
        if not site.submission.seen:
            shown = await page_turn.read(job)
            has_left = shown.found or (snapshot["stop"] and await job.composer.holds(""))
            if shown.length or (has_left and waited > UNSEEN_REQUEST_SECONDS):
                job.record(state="accepted")
                break
            if waited > tabs.CONTROL_SECONDS:
                break
    job.step = None
    if job.handle.delivery.state == "accepted":
        job.handle.log(f"{site.name} has the question")


async def _has_arrived(job: SiteJob) -> bool:
    """The site may have acknowledged the question in words that we do not know."""
    with suppress(Unreadable):
        if await recovery.search(job, set(), most=1):
            return True
    return (await page_turn.read(job)).length > 0


async def _join_thread(job: SiteJob, thread: str) -> Record | None:
    """Wait for the earlier turns: until they are drawn, the page can still wipe its composer."""
    site, record = job.site, None
    with suppress(Unreadable):
        record = await site.read(thread)
    async for snapshot in site.tab.watch("question", "answer", "stop"):
        if (
            conversation_id(site.tab.page.url) != thread
            or snapshot["question"]
            or snapshot["answer"]
        ):
            break
    has_turns = record or snapshot["question"] or snapshot["answer"]
    if conversation_id(site.tab.page.url) != thread or not has_turns:
        raise OracleError(
            "conversation_not_found",
            f"{site.name} cannot open {job.address}.",
            "It may be deleted, or another account's. Nothing was sent.",
        )
    if snapshot["stop"]:
        raise Interrupted("The conversation is still answering an earlier question", 10)
    return record


async def _choose(job: SiteJob, record: Record | None) -> None:
    job.step = "model"
    picked = await job.site.choose(job.handle.selection, record)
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
        if job.picked != "chosen by hand" and not await job.site.shows(handle.selection):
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
    job.record(state="attempted", parent_id=record and record.last_node, picked=job.picked)
    with suppress(Missing):  # The click may have landed all the same.
        await tab.click("send")


async def _take_refusal(job: SiteJob, reply: Reply) -> None:
    """Only a 4xx proves that nothing was stored. Anything else is left to `recovery`."""
    site, data = job.site, job.tab.data
    job.handle.log(f"{site.name} answered the question with: {reply.reason}")
    if not 400 <= reply.status < 500 or reply.status in (408, 409, 499):
        return
    with suppress(Unreadable):
        if await recovery.search(job, set(), most=3):
            return
    site.submission = Submission()
    job.record(state="not_sent", message_id=None, sent_model=None, sent_effort=None)
    if reply.is_challenge:
        raise loading.human_check(site)
    if reply.status == 401:
        site.tab.cookies.reject()
        raise loading.signed_out(site.name, site.provider)
    if reply.status == 403 and data.says("blocked", reply.text):
        raise loading.needs_attention(site, reply.reason)
    # A limit in words that we do not know must not become a loop of silent uploads.
    is_limit = data.says("limit", reply.text)
    is_brief = data.says("throttled", reply.text) or 0 < reply.retry_after <= BRIEF_REFUSAL_SECONDS
    if reply.status == 429 and is_brief and not is_limit:
        wait = reply.retry_after or loading.THROTTLE_SECONDS
        raise Interrupted(f"{site.name} is throttling this account", wait)
    if reply.status == 429 or (reply.status == 403 and is_limit):
        raise usage_limit(f"{site.name} says: {reply.reason}", reply.text, reply.retry_after)
    reason = reply.reason.rstrip(".")
    raise OracleError("question_rejected", f"{site.name} refused the question: {reason}.")
