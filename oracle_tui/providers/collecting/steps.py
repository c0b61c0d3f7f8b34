"""What the worker does with a question that was sent: collect its answer, or stop it."""

import asyncio
from contextlib import suppress

from msgspec import structs
from playwright.async_api import Error, Frame

from oracle_tui.providers.browser.tab import Missing
from oracle_tui.providers.collecting import downloads, page_turn, recovery
from oracle_tui.providers.collecting.results import PARTIAL, verified_answer
from oracle_tui.providers.collecting.waiting import AnswerWaiter
from oracle_tui.providers.contract import Artifact
from oracle_tui.providers.markdown import link
from oracle_tui.providers.obstacles import blockers
from oracle_tui.providers.obstacles.loading import load_page
from oracle_tui.providers.site import FileOffer
from oracle_tui.providers.site_data import SiteData
from oracle_tui.providers.site_job import SiteJob

STOP_REQUEST_SECONDS = 0.5
"""A page drops its Stop before it has told the site, and closing it would lose that."""
LOOK_SECONDS = 0.3
_NAMES = "buttons => buttons.map((it) => (it.ariaLabel ?? it.textContent).trim())"


async def collect(job: SiteJob, waiting_since: float) -> list[Artifact]:
    handle = job.handle
    handle.enter("awaiting_response")
    deadline = waiting_since + handle.config.worker.completion_timeout_ms / 1000
    outcome = await AnswerWaiter(job, deadline).outcome()
    answer = verified_answer(job, outcome)
    handle.keep(answer)
    (handle.folder / "logs" / PARTIAL).unlink(missing_ok=True)
    offers = outcome.turn.offers if handle.config.artifacts.capture else ()
    others = outcome.turn.alternatives if outcome.shown.is_comparison else ()
    other_answers = [FileOffer("other-answer.md", content=text.encode()) for text in others]
    if offers:
        handle.enter("downloading_artifacts")
    artifacts = await downloads.save_files(job, [*other_answers, *offers])
    if not answer.markdown.strip():  # An answer without words points to its files.
        links = [
            link(it.file_name, f"artifacts/{it.file_name}") for it in artifacts if it.file_name
        ]
        handle.keep(structs.replace(answer, markdown="\n".join(links)))
    return artifacts


async def stop(job: SiteJob) -> None:
    """Press Stop, but only on this job's own turn."""
    if not await recovery.shows_question(job):
        async with job.send_lock:
            await load_page(job.site, job.address)
            if not job.handle.delivery.conversation_id and await recovery.search(job):
                await load_page(job.site, job.address)
    is_research = job.handle.selection.get("tool") == "research"
    with blockers.closing_dialogs(job.site):
        was_pressed = await (_stop_research(job) if is_research else _stop_turn(job))
    if was_pressed:
        await asyncio.sleep(STOP_REQUEST_SECONDS)
        job.handle.log(f"Stopped the answer on {job.site.name}")


async def _stop_turn(job: SiteJob) -> bool:
    was_pressed, is_running = False, None
    async for snapshot in job.tab.watch("stop", every=lambda: LOOK_SECONDS):
        shown = await page_turn.read(job)
        if not shown.is_latest or ((was_pressed or shown.has_actions) and not snapshot["stop"]):
            break
        if was_pressed or not shown.found:
            continue
        if snapshot["stop"]:
            await job.tab.click("stop")
            was_pressed = True
        elif not (shown.alert or shown.has_retry):
            is_running = await _is_running(job) if is_running is None else is_running
            if is_running:
                await job.tab.click("stop_slot", -1)  # Stop is there, under an unknown name.
                was_pressed = True
    return was_pressed


async def _stop_research(job: SiteJob) -> bool:
    """The composer's Stop ends only the opening reply. A research has its own, inside a frame."""
    tab, was_pressed = job.tab, False
    async for snapshot in tab.watch("stop", every=lambda: LOOK_SECONDS):
        shown = await page_turn.read(job)
        if not (shown.found and shown.is_latest):
            continue
        if snapshot["stop"] and not was_pressed:
            await tab.click("stop")
            was_pressed = True
        for frame in reversed(tab.page.frames[1:]):
            with suppress(Error):  # Frames come and go.
                if await _press_stop_in(frame, tab.data):
                    return True
    if await _is_running(job):
        raise Missing("stop", "was not found in the research's card")
    return was_pressed


async def _press_stop_in(frame: Frame, data: SiteData) -> bool:
    buttons = frame.get_by_role("button")
    for index, name in enumerate(await buttons.evaluate_all(_NAMES)):
        if (data.says("stop", name) or data.says("cancel", name)) and not data.says(
            "harmful", name
        ):
            await buttons.nth(index).dispatch_event("click", timeout=2000)
            return True
    return False


async def _is_running(job: SiteJob) -> bool:
    record = await recovery.search(job)
    question = record and recovery.find_question(job, record)
    if not (record and question):
        return False
    turn = record.turn(question.id)
    # A model that is still thinking need not show in the record.
    if turn.state == "idle" and not (turn.may_be_whole or turn.problem):
        return await job.site.is_generating(job.handle.delivery.conversation_id or "") is not False
    return turn.state == "running"
