"""Takes a job from wherever its delivery stands to a question that the site has accepted."""

from pathlib import Path

from oracle_tui.providers.browser.tab import Missing
from oracle_tui.providers.collecting import recovery
from oracle_tui.providers.obstacles import blockers
from oracle_tui.providers.obstacles.loading import load_page
from oracle_tui.providers.sending import by_hand, own_choice
from oracle_tui.providers.sending.acceptance import await_acceptance
from oracle_tui.providers.sending.attaching import Attacher
from oracle_tui.providers.sending.follow_up import join_thread
from oracle_tui.providers.sending.pressing import press_send
from oracle_tui.providers.sending.send_button import SendButton
from oracle_tui.providers.sending.states import Draft, Stuck, Withheld
from oracle_tui.providers.site import Record
from oracle_tui.providers.site_job import SiteJob

LONGEST_INLINE = 8000
"""Characters. A longer question goes as a file, which no editor can cut or reformat."""
REFILLS = 3
MOST_WITHHELD = 6


async def deliver(job: SiteJob) -> None:
    """Leave the page on a question that the site has accepted. Only an unsent one is sent."""
    handle, sending = job.handle, job.sending
    async with job.send_lock:
        sending.save()
        was_touched = await by_hand.learn(job)
        if handle.delivery.state == "not_sent":
            await Send(job).run(after_user=was_touched and isinstance(sending.state, Stuck))
        elif was_touched and sending.request:
            await await_acceptance(job)
        else:
            await _load(job, job.address)
            if not handle.delivery.conversation_id:
                await recovery.recover(job)
                await load_page(job.site, job.address)
    if handle.delivery.state != "accepted":
        await recovery.recover(job)
        if not await recovery.shows_question(job):
            async with job.send_lock:
                await load_page(job.site, job.address)


class Send:
    """Sets the model, fills the composer and presses Send, until a right request has left."""

    def __init__(self, job: SiteJob) -> None:
        self._job = job
        self._tab = job.tab
        self._sender = job.site.sender
        self._sending = job.sending
        self._button = SendButton(job.tab)
        self._withheld: list[Withheld] = []
        self._record: Record | None = None

    async def run(self, *, after_user: bool) -> None:
        """With `after_user`, go on in the open page: the user has taken the stuck step."""
        job = self._job
        if not after_user:
            await self._open()
        while withheld := await self._try():
            fault = withheld.fault
            job.handle.log(f"The page's request {fault.words}, so it was stopped before it left")
            if fault.step == "model" and withheld.draft.picked:
                self._sender.learn_tier(withheld.draft.picked, None)
            before = [(it.fault, it.draft.picked) for it in self._withheld]
            self._withheld.append(withheld)
            await self._open()
            if (fault, withheld.draft.picked) in before or len(before) == MOST_WITHHELD:
                self._sending.reach(fault.step)
                await self._sender.uploads.expect(self._sending.draft.files)  # From the user.
                raise Missing("send", f"made a request that {fault.words}, which was stopped")

    async def _open(self) -> None:
        job = self._job
        await _load(job, job.address)
        if not job.handle.delivery.conversation_id:
            address = await self._sender.start_address(job.handle.selection)
            if address != job.address:
                await load_page(job.site, address)

    async def _try(self) -> Withheld | None:
        job, sending = self._job, self._sending
        stuck_at = sending.step if isinstance(sending.state, Stuck) else None
        with blockers.closing_dialogs(job.site):
            if thread := job.handle.delivery.conversation_id:
                sending.reach("thread")
                self._record = await join_thread(job, thread)
                sending.reach("thread", parent_id=self._record and self._record.last_node)
            if not sending.draft.is_attached:
                await self._clear()
            if stuck_at == "model":
                sending.reach("model", picked=sending.draft.picked or by_hand.CHOSEN)
            elif not sending.draft.picked:
                job.handle.enter("configuring_model")
                await self._choose()
            if job.handle.uploads:
                job.handle.enter("uploading_archive")
            await self._fill(has_tool=stuck_at == "tool")
        await press_send(job, self._button)
        if isinstance(sending.state, Withheld):
            return sending.state
        self._learn_tier(is_users_choice=stuck_at == "model")
        return None

    def _learn_tier(self, *, is_users_choice: bool) -> None:
        """A label means the wanted tier once a request, or the user, has said so."""
        request, picked = self._sending.request, self._sending.draft.picked
        if request and request.model and picked and picked != by_hand.CHOSEN:
            selection = self._job.handle.selection
            is_right = self._job.site.is_requested(selection, request.model, request.effort)
            if is_right or (is_right is None and is_users_choice):
                self._sender.learn_tier(picked, selection.label)

    async def _clear(self) -> None:
        """Take out whatever a restored draft holds, before anything is pressed."""
        composer = self._job.composer
        self._sending.reach("write")
        await composer.erase()
        self._sending.reach("attach")
        await composer.remove_attachments()

    async def _choose(self) -> None:
        job = self._job
        self._sending.reach("model")
        choice = await self._sender.choose(job.handle.selection, self._record, self._withheld)
        own_choice.note_change(self._sender, choice)
        if choice.label and choice.label != self._sending.draft.picked:
            job.handle.log(f"Chose {choice.label} in the model picker")
        self._sending.reach("model", picked=choice.label, is_doubtful=choice.is_doubtful)

    async def _fill(self, *, has_tool: bool) -> None:
        """Leave the composer holding the question and its files, and nothing else."""
        job, sending, composer = self._job, self._sending, self._job.composer
        was_cut = any(it.fault.step == "write" for it in self._withheld)
        as_file = was_cut or len(job.handle.message) > LONGEST_INLINE
        for attempt in range(REFILLS):
            text, files = _contents(job, as_file=as_file)
            if not sending.draft.is_attached or sending.draft.files != files:
                if attempt or sending.draft.is_attached:
                    await self._clear()
                sending.reach("attach", text=text, files=files, is_attached=False)
                await self._button.note_idle()
                await Attacher(self._tab, self._sender.uploads).attach(files)
            sending.reach("write", is_attached=True)
            if not (has_tool and await composer.holds(text)):
                is_written = await composer.write(text)
                if not sending.is_unsent:
                    return  # The user has sent it meanwhile.
                if not is_written:
                    as_file = True
                    continue
                sending.reach("tool")
                await self._sender.switch_on_tool(job.handle.selection)
            sending.reach("attach")
            shown = await self._sender.uploads.finished(self._button.is_ready)
            chips = len(shown["attachment"])
            if not self._sender.picker.is_unchanged(shown["pressable"]):
                await self._choose()
                shown = await self._tab.look("attachment")
            if (chips > len(files) and not attempt) or len(shown["attachment"]) != chips:
                # A late draft has added a file, or a redraw has dropped ours.
                sending.reach("attach", is_attached=False)
            elif await composer.holds(text):
                return
        sending.reach("write")
        raise Missing("editor", "did not keep the question")


async def _load(job: SiteJob, address: str) -> None:
    handle = job.handle
    handle.enter("verifying_auth")
    job.sending.start(Draft(handle.message, tuple(handle.uploads)), handle.delivery)
    job.site.sender.traffic.selection = handle.selection
    if account := await load_page(job.site, address):
        await job.tab.cookies.confirm(account)


def _contents(job: SiteJob, *, as_file: bool) -> tuple[str, tuple[Path, ...]]:
    """The editor's text, and the files to attach."""
    handle = job.handle
    if not as_file:
        return handle.message, tuple(handle.uploads)
    question = job.save_in_logs(job.long_question, handle.message)
    return job.long_question_text, (*handle.uploads, question)
