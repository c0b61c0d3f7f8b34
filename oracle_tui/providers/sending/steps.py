"""Takes a job from wherever its delivery stands to a question that the site has accepted."""

from pathlib import Path

from oracle_tui.errors import OracleError
from oracle_tui.providers.browser import tab as tabs
from oracle_tui.providers.browser.requests import Unreadable
from oracle_tui.providers.browser.tab import Missing
from oracle_tui.providers.collecting import recovery
from oracle_tui.providers.contract import Interrupted
from oracle_tui.providers.flow import blockers
from oracle_tui.providers.flow.loading import load_page
from oracle_tui.providers.flow.site_job import SiteJob
from oracle_tui.providers.links import conversation_id
from oracle_tui.providers.sending import by_hand, own_choice
from oracle_tui.providers.sending.acceptance import await_acceptance
from oracle_tui.providers.sending.attaching import Attacher
from oracle_tui.providers.sending.pressing import press_send
from oracle_tui.providers.sending.send_button import SendButton
from oracle_tui.providers.sending.states import Draft, Stuck, Withheld
from oracle_tui.providers.site import Record

LONGEST_INLINE = 8000
"""Characters. A longer question goes as a file, which no editor can cut or reformat."""
REFILLS = 3
MOST_WITHHELD = 6
EARLIER_ANSWER_SECONDS = 10
CONTROL_OF = {"model": "picker", "attach": "file_input", "write": "editor", "tool": "tool"}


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
                control = CONTROL_OF.get(fault.step, "send")
                raise Missing(control, f"led to a request that {fault.words}; it was stopped")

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
                self._record = await _join_thread(job, thread)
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
        request, picked = sending.request, sending.draft.picked
        if request and request.model and picked not in (None, by_hand.CHOSEN):
            selection = job.handle.selection
            is_right = job.site.is_requested(selection, request.model, request.effort)
            if picked and (is_right or (is_right is None and stuck_at == "model")):
                self._sender.learn_tier(picked, selection.label)
        return None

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
        if choice.label != self._sending.draft.picked:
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
            chips = await self._sender.uploads.finished(self._button.is_ready)
            if not await self._sender.picker.is_unchanged():
                await self._choose()
            shown = len((await self._tab.look("attachment"))["attachment"])
            if (chips > len(files) and not attempt) or shown != chips:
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


async def _join_thread(job: SiteJob, thread: str) -> Record | None:
    """Wait for the earlier turns: until they are drawn, the page can still wipe its composer."""
    site, tab = job.site, job.tab
    record, error = None, None
    try:
        record = await site.read(thread)
    except Unreadable as unreadable:
        error = unreadable
    last = record.questions()[-1].text if record and record.questions() else ""
    async for snapshot in tab.watch("question", "stop", "editor", every=_moment):
        has_left = conversation_id(tab.page.url) != thread
        has_turns = snapshot["question"] or await _shows(job, last)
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
    if await _is_answering(job, thread, record, shows_stop=bool(snapshot["stop"])):
        message = "The conversation is still answering an earlier question"
        raise Interrupted(message, EARLIER_ANSWER_SECONDS)
    return record


def _moment() -> float:
    return tabs.MOMENT_SECONDS


async def _shows(job: SiteJob, question: str) -> bool:
    """Whether the page has drawn an earlier question, or without its text any sizeable thread."""
    script = """(page, start) => {
      const letters = (text) => text.replace(/[^\\p{L}\\p{N}]/gu, "");
      const skip = (it) => it.matches(page.ASIDE) || it === page.composer();
      const shown = letters(page.text(document.body, skip));
      return start ? shown.includes(letters(start).slice(0, 20)) : shown.length > 200;
    }"""
    return bool(await job.tab.run(script, question[:200]))


async def _is_answering(
    job: SiteJob, thread: str, record: Record | None, *, shows_stop: bool
) -> bool:
    """The page may hide its Stop, and a dead turn stays running in the record."""
    turns = [record.turn(it.id) for it in record.questions()[-1:]] if record else []
    is_running = any(it.state == "running" for it in turns)
    return shows_stop or (is_running and await job.site.is_generating(thread) is not False)
