"""Waits until an open conversation can take a follow-up."""

from oracle_tui.errors import OracleError
from oracle_tui.providers.browser import tab as tabs
from oracle_tui.providers.browser.requests import Unreadable
from oracle_tui.providers.contract import Interrupted
from oracle_tui.providers.links import conversation_id
from oracle_tui.providers.site import Record
from oracle_tui.providers.site_job import SiteJob

# The last question, or any sizeable thread, since a long one draws only its end.
_SHOWS_TURNS = r"""(page, question) => {
  const letters = (text) => text.replace(/[^\p{L}\p{N}]/gu, "");
  const skip = (it) => it.matches(page.ASIDE) || it === page.composer();
  const shown = letters(page.text(document.body, skip));
  return shown.length > 200 || (question !== "" && shown.includes(letters(question).slice(0, 20)));
}"""


async def join_thread(job: SiteJob, thread: str) -> Record | None:
    """Wait for the earlier turns: until they are drawn, the page can still wipe its composer."""
    site, tab = job.site, job.tab
    record, error = None, None
    try:
        record = await site.read(thread)
    except Unreadable as unreadable:
        error = unreadable
    last = record.questions()[-1].text if record and record.questions() else ""
    async for snapshot in tab.watch(
        "question", "stop", "editor", every=lambda: tabs.MOMENT_SECONDS
    ):
        has_left = conversation_id(tab.page.url) != thread
        has_turns = snapshot["question"] or await tab.run(_SHOWS_TURNS, last[:200])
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
        raise Interrupted(message, tabs.CONTROL_SECONDS)
    return record


async def _is_answering(
    job: SiteJob, thread: str, record: Record | None, *, shows_stop: bool
) -> bool:
    """The page may hide its Stop, and a dead turn stays running in the record."""
    turns = [record.turn(it.id) for it in record.questions()[-1:]] if record else []
    is_running = any(it.state == "running" for it in turns)
    has_ended = any(it.state == "ended" for it in turns)
    if shows_stop and not has_ended:
        return True
    return is_running and await job.site.is_generating(thread) is not False
