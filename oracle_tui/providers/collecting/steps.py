"""What the worker does with a question that was sent: collect its answer, or stop it."""

import asyncio

from msgspec import structs

from oracle_tui.providers.collecting import downloads, page_turn, recovery
from oracle_tui.providers.collecting.results import PARTIAL, verified_answer
from oracle_tui.providers.collecting.waiting import AnswerWaiter
from oracle_tui.providers.contract import Artifact
from oracle_tui.providers.flow import blockers
from oracle_tui.providers.flow.loading import load_page
from oracle_tui.providers.flow.site_job import SiteJob
from oracle_tui.providers.markdown import link
from oracle_tui.providers.site import FileOffer

STOP_REQUEST_SECONDS = 0.5
"""A page drops its Stop before it has told the site, and closing it would lose that."""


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
            if not job.handle.delivery.conversation_id and await recovery.search(job, set()):
                await load_page(job.site, job.address)
    with blockers.closing_dialogs(job.site):
        was_pressed = await _stop_turn(job)
    if was_pressed:
        await asyncio.sleep(STOP_REQUEST_SECONDS)
        job.handle.log(f"Stopped the answer on {job.site.name}")


async def _stop_turn(job: SiteJob) -> bool:
    was_pressed = False
    async for snapshot in job.tab.watch("stop", "question", "answer_actions"):
        shown = await page_turn.read(job)
        if shown.has_actions or not shown.is_latest or (was_pressed and not snapshot["stop"]):
            break
        if was_pressed or not shown.found:
            continue
        if snapshot["stop"]:
            await job.tab.click("stop")
            was_pressed = True
        elif not (shown.alert or shown.has_retry) and await _is_running(job):
            await job.tab.click("stop_slot", -1)  # Stop is there, under an unknown name.
            was_pressed = True
    return was_pressed


async def _is_running(job: SiteJob) -> bool:
    record = await recovery.search(job, set())
    question = record and recovery.find_question(job, record)
    if not (record and question):
        return False
    turn = record.turn(question.id)
    # A model that is still thinking need not show in the record.
    if turn.state == "idle" and not (turn.may_be_whole or turn.problem):
        return await job.site.is_generating(job.handle.delivery.conversation_id or "") is not False
    return turn.state == "running"
