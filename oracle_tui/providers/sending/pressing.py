"""Presses Send until a request leaves. A press that made no request was no send."""

import time

from oracle_tui.providers.browser import tab as tabs
from oracle_tui.providers.browser.tab import Missing, Snapshot
from oracle_tui.providers.contract import Interrupted
from oracle_tui.providers.links import conversation_id
from oracle_tui.providers.obstacles import blockers
from oracle_tui.providers.sending.acceptance import await_acceptance
from oracle_tui.providers.sending.send_button import Press, SendButton
from oracle_tui.providers.sending.states import Accepted, Pressed
from oracle_tui.providers.site_job import SiteJob

CONTROLS = ("pressable", "send")
MOST_PRESSES = 100
"""A page can look ready, and ignore Send, for as long as the site works on a file."""


async def press_send(job: SiteJob, button: SendButton) -> None:
    """Leave the question accepted, withheld, or in doubt. Raises `Missing` if nothing sends it."""
    sending, sender = job.sending, job.site.sender
    if not sending.is_unsent:
        await await_acceptance(job)
        return
    presses = tried = 0
    async with sender.traffic.checking(is_pressed_again=lambda: presses > 1):
        while True:
            sending.reach("send")
            snapshot = await _ready_page(job)
            ways = button.ways(snapshot)
            if not sending.is_unsent:  # An earlier press was only slow.
                break
            if tried >= len(ways) or presses == MOST_PRESSES:
                raise Missing("send", "was not found or did nothing, and Enter sent nothing")
            way, begun = ways[tried], sender.uploads.begun
            presses += 1
            if await _sends(job, button, way):
                break
            sending.press_did_nothing()
            job.handle.log("Pressing Send made no request, so nothing was sent yet")
            if sender.uploads.begun == begun:
                tried += 1
            else:  # The page was not ready after all.
                with blockers.closing_dialogs(job.site):
                    await sender.uploads.finished(button.is_ready)
        await await_acceptance(job)
    if isinstance(sending.state, Accepted) and presses:
        button.remember(way)
        await button.learn_stop(snapshot)


async def _ready_page(job: SiteJob) -> Snapshot:
    with blockers.closing_dialogs(job.site):
        snapshot = await anext(job.tab.watch(*CONTROLS))
    if job.sending.is_unsent:
        if conversation_id(job.tab.page.url) != job.handle.delivery.conversation_id:
            raise Interrupted("The page moved to another conversation")
        job.handle.pause_if_exported()
    return snapshot


async def _sends(job: SiteJob, button: SendButton, way: Press) -> bool:
    """False only if the question is still in the editor, and nothing that left can have held it."""
    sending, traffic = job.sending, job.site.sender.traffic
    sending.press()
    await button.press(way)
    pressed_at = time.monotonic()
    async for _ in job.tab.watch("editor", every=lambda: tabs.MOMENT_SECONDS):
        if not isinstance(sending.state, Pressed):
            return True
        if not await job.composer.holds(sending.draft.text) or traffic.unread:
            return True
        if time.monotonic() - pressed_at > tabs.REACTION_SECONDS and not traffic.in_flight:
            break
    return not isinstance(sending.state, Pressed)
