"""From an empty page to a question that the site has accepted. Send is pressed at most once."""

import time
from contextlib import suppress

from oracle_tui.errors import OracleError
from oracle_tui.locations import prompt_text
from oracle_tui.providers.browser import tab as tabs
from oracle_tui.providers.browser.requests import Reply, Unreadable
from oracle_tui.providers.browser.tab import Missing
from oracle_tui.providers.contract import Interrupted
from oracle_tui.providers.flow import arrival, page_turn, recovery
from oracle_tui.providers.flow.limits import usage_limit
from oracle_tui.providers.flow.visit import Visit
from oracle_tui.providers.links import conversation_id
from oracle_tui.providers.site import Dispatch, Record

LONGEST_INLINE = 8000
"""Characters. A longer question goes as a file, which no editor can cut or reformat."""
REFILLS = 3
UNSEEN_REQUEST_SECONDS = 2
UNACKNOWLEDGED_SECONDS = 3
BRIEF_REFUSAL_SECONDS = 60


async def send(visit: Visit, *, after_user: bool) -> None:
    """Take each step. `after_user`: go on in this very page, where the user took the stuck one."""
    handle, site = visit.handle, visit.site
    stuck_at = visit.step if after_user else None
    record = None
    if not stuck_at:
        handle.enter("verifying_auth")
        visit.composer.files, visit.picked, site.dispatch = [], None, Dispatch()
        if account := await arrival.arrive(site, visit.address):
            await site.tab.jar.confirm(account)
    with arrival.dialogs_cleared(site):
        if handle.delivery.conversation_id:
            visit.step = "thread"
            record = await _join_thread(visit, handle.delivery.conversation_id)
        if stuck_at == "model":
            visit.picked = "chosen by hand"
        if not visit.picked:
            handle.enter("configuring_model")
            await _choose(visit, record)
        handle.enter("uploading_archive")
        await _fill(visit, record)
        if not visit.note_dispatch():
            await _press_send(visit, record)
    await await_acceptance(visit)


async def await_acceptance(visit: Visit) -> None:
    """Leave the delivery accepted, or attempted when nothing shows what became of it."""
    site, started, look_at = visit.site, time.monotonic(), UNACKNOWLEDGED_SECONDS
    controls, seconds = ("stop", "question", "editor", "answer_actions"), 4 * tabs.PATIENCE
    async for sight in site.tab.watch(*controls, seconds=seconds, every=lambda: 1):
        visit.note_dispatch()
        waited = time.monotonic() - started
        if site.dispatch.refusal:
            await _take_refusal(visit, site.dispatch.refusal)
            break
        if site.dispatch.accepted:
            break
        if site.dispatch.seen and waited > look_at:
            look_at *= 2
            if await _has_arrived(visit):
                visit.record(state="accepted")
                break
        # A page draws the question before the site has it, so a request in sight outranks this.
        if not site.dispatch.seen:
            shown = await page_turn.read(visit)
            has_left = shown.found or (sight["stop"] and await visit.composer.holds(""))
            if shown.length or (has_left and waited > UNSEEN_REQUEST_SECONDS):
                visit.record(state="accepted")
                break
            if waited > tabs.PATIENCE:
                break
    visit.step = None
    if visit.handle.delivery.state == "accepted":
        visit.handle.log(f"{site.name} has the question")


async def _has_arrived(visit: Visit) -> bool:
    """The site may have acknowledged the question in words that we do not know."""
    with suppress(Unreadable):
        if await recovery.search(visit, set(), most=1):
            return True
    return (await page_turn.read(visit)).length > 0


async def _join_thread(visit: Visit, thread: str) -> Record | None:
    """Wait for the earlier turns: until they are drawn, the page can still wipe its composer."""
    site, record = visit.site, None
    with suppress(Unreadable):
        record = await site.read(thread)
    async for sight in site.tab.watch("question", "answer", "stop"):
        if conversation_id(site.tab.page.url) != thread or sight["question"] or sight["answer"]:
            break
    has_turns = record or sight["question"] or sight["answer"]
    if conversation_id(site.tab.page.url) != thread or not has_turns:
        raise OracleError(
            "conversation_not_found",
            f"{site.name} cannot open {visit.address}.",
            "It may be deleted, or another account's. Nothing was sent.",
        )
    if sight["stop"]:
        raise Interrupted("The conversation is still answering an earlier question", 10)
    return record


async def _choose(visit: Visit, record: Record | None) -> None:
    visit.step = "model"
    picked = await visit.site.choose(visit.handle.selection, record)
    if picked != visit.picked:
        visit.handle.log(f"The picker shows {picked}")
    visit.picked = picked


async def _fill(visit: Visit, record: Record | None) -> None:
    """Leave the composer holding the question and its files, and nothing else."""
    handle, composer, tab = visit.handle, visit.composer, visit.tab
    message = handle.message
    as_file = len(message) > LONGEST_INLINE
    for _ in range(REFILLS):
        files, text = [handle.archive], message
        if as_file:
            files.append(visit.set_aside(visit.long_question, message))
            text = prompt_text("job/long-question", name=files[1].name)
        if composer.files != files:
            visit.step = "attach"
            await composer.attach(files)
        visit.step = "write"
        is_written = await composer.write(text)
        if visit.site.dispatch.seen:
            return
        if not is_written:
            as_file = True
            continue
        visit.step = "attach"
        chips = await composer.uploads.finished()
        if visit.picked != "chosen by hand" and not await visit.site.shows(handle.selection):
            await _choose(visit, record)
        if chips > len(files) or len((await tab.look("attachment"))["attachment"]) != chips:
            composer.files = []  # A late draft has added a file, or a redraw has dropped ours.
        elif await composer.holds(text):
            return
    visit.step = "write"
    raise Missing("editor", "did not keep the question")


async def _press_send(visit: Visit, record: Record | None) -> None:
    tab, thread = visit.tab, visit.handle.delivery.conversation_id
    visit.step = "send"
    await tab.expect_uncovered("send")
    if conversation_id(tab.page.url) != thread:
        raise Interrupted("The page moved to another conversation")
    visit.record(state="attempted", parent_id=record and record.last_node, picked=visit.picked)
    with suppress(Missing):  # The click may have landed all the same.
        await tab.click("send")


async def _take_refusal(visit: Visit, reply: Reply) -> None:
    """Only a 4xx proves that nothing was stored. Anything else is left to `recovery`."""
    site, data = visit.site, visit.tab.data
    visit.handle.log(f"{site.name} answered the question with: {reply.reason}")
    if not 400 <= reply.status < 500 or reply.status in (408, 409, 499):
        return
    with suppress(Unreadable):
        if await recovery.search(visit, set(), most=3):
            return
    site.dispatch = Dispatch()
    visit.record(state="not_sent", message_id=None, sent_model=None, sent_effort=None)
    if reply.is_challenge:
        raise arrival.human_check(site)
    if reply.status == 401:
        site.tab.jar.reject()
        raise arrival.signed_out(site.name, site.provider)
    if reply.status == 403 and data.says("blocked", reply.text):
        raise arrival.needs_attention(site, reply.reason)
    # A limit in words that we do not know must not become a loop of silent uploads.
    is_limit = data.says("limit", reply.text)
    is_brief = data.says("throttled", reply.text) or 0 < reply.retry_after <= BRIEF_REFUSAL_SECONDS
    if reply.status == 429 and is_brief and not is_limit:
        wait = reply.retry_after or arrival.THROTTLE_SECONDS
        raise Interrupted(f"{site.name} is throttling this account", wait)
    if reply.status == 429 or (reply.status == 403 and is_limit):
        raise usage_limit(f"{site.name} says: {reply.reason}", reply.text, reply.retry_after)
    reason = reply.reason.rstrip(".")
    raise OracleError("question_rejected", f"{site.name} refused the question: {reason}.")
