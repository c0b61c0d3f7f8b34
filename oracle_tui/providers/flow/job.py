"""One job on one site, from wherever its delivery stands to its answer and files."""

import asyncio

from msgspec import structs

from oracle_tui.providers.contract import Artifact
from oracle_tui.providers.flow import arrival, downloads, hand_over, page_turn, recovery, sending
from oracle_tui.providers.flow.verdict import judge
from oracle_tui.providers.flow.visit import Visit
from oracle_tui.providers.flow.waiting import PARTIAL, Vigil
from oracle_tui.providers.markdown import link

STOP_REQUEST_SECONDS = 0.5
"""A page drops its Stop before it has told the site, and closing it would lose that."""


async def deliver(visit: Visit) -> None:
    """Leave the page on a question that the site has accepted. Only an unsent one is sent."""
    handle = visit.handle
    async with visit.gate:
        is_unsent = handle.delivery.state == "not_sent"
        was_stuck, visit.is_stuck = visit.is_stuck, False
        # The user may have pressed Send in the job's window.
        if (is_unsent or (was_stuck and visit.step)) and visit.note_dispatch():
            await sending.await_acceptance(visit)
        elif is_unsent:
            await sending.send(visit, after_user=was_stuck and await hand_over.was_attended(visit))
        else:
            await _reopen(visit)
            if not handle.delivery.conversation_id:
                await recovery.recover(visit)
                await arrival.arrive(visit.site, visit.address)
    if handle.delivery.state != "accepted":
        await recovery.recover(visit)
        if not await recovery.shows_question(visit):
            async with visit.gate:
                await arrival.arrive(visit.site, visit.address)


async def collect(visit: Visit, waiting_since: float) -> list[Artifact]:
    handle = visit.handle
    handle.enter("awaiting_response")
    deadline = waiting_since + handle.config.worker.completion_timeout_ms / 1000
    outcome = await Vigil(visit, deadline).outcome()
    answer = judge(visit, outcome)
    handle.keep(answer)
    (handle.folder / "logs" / PARTIAL).unlink(missing_ok=True)
    offers = outcome.turn.offers if handle.config.artifacts.capture else ()
    rivals = outcome.turn.alternatives if outcome.shown.is_comparison else ()
    if offers:
        handle.enter("downloading_artifacts")
    artifacts = await downloads.save_files(visit, offers, rivals)
    if not answer.markdown.strip():  # An answer without words points to its files.
        links = [
            link(it.file_name, f"artifacts/{it.file_name}") for it in artifacts if it.file_name
        ]
        handle.keep(structs.replace(answer, markdown="\n".join(links)))
    return artifacts


async def stop(visit: Visit) -> None:
    """Press Stop, but only on this job's own turn."""
    tab = visit.tab
    if not await recovery.shows_question(visit):
        async with visit.gate:
            await arrival.arrive(visit.site, visit.address)
            if not visit.handle.delivery.conversation_id and await recovery.search(visit, set()):
                await arrival.arrive(visit.site, visit.address)
    was_pressed = False
    async for sight in tab.watch("stop", "question", "answer_actions"):
        shown = await page_turn.read(visit)
        if shown.has_actions or not shown.is_latest or (was_pressed and not sight["stop"]):
            break
        if shown.found and not was_pressed:
            was_pressed = await _press_stop(visit, is_named=bool(sight["stop"]))
    if was_pressed:
        await asyncio.sleep(STOP_REQUEST_SECONDS)
        visit.handle.log(f"Stopped the answer on {visit.site.name}")


async def _press_stop(visit: Visit, *, is_named: bool) -> bool:
    """Stop has no mark but its translated name; the record vouches for whatever is in its place."""
    if is_named:
        await visit.tab.click("stop")
        return True
    if visit.tab.data.controls["stop_slot"] and (record := await recovery.search(visit, set())):
        question = recovery.find_question(visit, record)
        if question and record.turn(question.id).state == "running":
            await visit.tab.click("stop_slot", -1)
            return True
    return False


async def _reopen(visit: Visit) -> None:
    visit.handle.enter("verifying_auth")
    visit.step = None
    if account := await arrival.arrive(visit.site, visit.address):
        await visit.tab.jar.confirm(account)
