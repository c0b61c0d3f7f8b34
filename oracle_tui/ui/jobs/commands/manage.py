"""Cancelling, retrying, exporting, finishing by hand and deleting jobs."""

import asyncio
from typing import TYPE_CHECKING

import aiofiles

from oracle_tui.jobs.clean import clean_all, clean_job, plan_cleanup
from oracle_tui.jobs.client import LONGEST_ANSWER
from oracle_tui.jobs.record import Job
from oracle_tui.text import count, one_line
from oracle_tui.ui.dialogs.entry import LineEntry, typed_path

if TYPE_CHECKING:
    from oracle_tui.ui.jobs.tab import JobsTab

MOST_LISTED = 200


async def cancel(tab: "JobsTab", job: Job) -> None:
    effect = "The site stops answering it." if job.may_be_sent else "It has not been sent."
    if await tab.app.confirm("Cancel this job?", f"{job.title}\n\n{effect}", "cancel it"):
        await tab.ask_worker(tab.client.cancel(job.id))


async def retry(tab: "JobsTab", job: Job) -> None:
    was_exported = tab.inbox.store.folder(job.id).exported.exists() and not job.may_be_sent
    warning = "You exported it. If you sent it by hand, this asks a second time."
    if not was_exported or await tab.app.confirm("Send this question?", warning, "send it"):
        await tab.ask_worker(tab.client.retry(job.id))


async def send_again(tab: "JobsTab", job: Job) -> None:
    warning = (
        f"{job.title}\n\nDo this only if the question is not in your account's history. "
        "Otherwise it is asked twice, and uses your quota twice."
    )
    if await tab.app.confirm("Send this question again?", warning, "send it again"):
        await tab.ask_worker(tab.client.retry(job.id, resend=True))


async def move_to_front(tab: "JobsTab", job: Job) -> None:
    await tab.ask_worker(tab.client.prioritise(job.id))


async def show_browser(tab: "JobsTab", job: Job) -> None:
    tab.notify("Showing the browser…", timeout=2)
    await tab.ask_worker(tab.client.show_browser(job.id))


async def export(tab: "JobsTab", job: Job) -> None:
    from oracle_tui.jobs.export import export_job

    advice = "The prompt and the pack go into this folder, for you to send by hand."
    if typed := await tab.app.ask(LineEntry("Export", advice, f"~/oracle-{job.short_id}")):
        folder = typed_path(typed, tab.app.project)
        prompt, uploads = await asyncio.to_thread(export_job, tab.inbox.store, job, folder)
        tab.notify(
            f"Send {prompt} with {count(len(uploads), 'file')} from its folder attached.\n"
            f"Then {tab.app.key('jobs.finish')} gives the job its answer.",
            timeout=20,
        )


async def finish(tab: "JobsTab", job: Job) -> None:
    advice = "Give the conversation's address, or the path of a file that holds the answer."
    if not (typed := await tab.app.ask(LineEntry("Finish by hand", advice))):
        return
    path = typed_path(typed, tab.app.project)
    if "://" in typed or (typed.lower().startswith(("chatgpt.", "grok.")) and not path.exists()):
        await tab.ask_worker(tab.client.finish(job.id, url=typed))
        return
    async with aiofiles.open(path, encoding="utf-8-sig", errors="replace") as file:
        text = await file.read(LONGEST_ANSWER + 1)
    await tab.ask_worker(tab.client.finish(job.id, text=text))


async def toggle_unread(tab: "JobsTab", job: Job) -> None:
    store = tab.inbox.store
    if job.id in tab.inbox.unread:  # As listed: this very key may have marked it read.
        store.mark(job, "read")
    else:
        tab.read_marks.keep_unread(job)
        store.unmark(job, "read")
    tab.reload(job)


async def delete(tab: "JobsTab", job: Job) -> None:
    store = tab.inbox.store
    await asyncio.to_thread(clean_job, store, job.id, dry_run=True)
    loss = "\n\nIts answer and saved files are deleted for good." if job.source else ""
    if await tab.app.confirm("Delete this job?", f"{job.title}{loss}", "delete it"):
        await asyncio.to_thread(clean_job, store, job.id)
        tab.reload(job)


async def clean(tab: "JobsTab") -> None:
    store, listed = tab.inbox.store, list(tab.job_list.items)
    to_delete = (await asyncio.to_thread(plan_cleanup, store, listed)).deleted
    if not to_delete:
        tab.notify("Nothing to clean: open and unread jobs are kept.")
        return
    lines = [f"• {one_line(job.title, 52)}" for job in to_delete[:MOST_LISTED]]
    if len(to_delete) > MOST_LISTED:
        lines.append(f"and {len(to_delete) - MOST_LISTED:,} more")
    if kept := len(listed) - len(to_delete):
        lines[:0] = [f"{count(kept, 'open or unread job')} will be kept. These will go:", ""]
    title = f"Delete {count(len(to_delete), 'job')}, with the answers?"
    if await tab.app.confirm(title, "\n".join(lines), "delete for good"):
        done = await asyncio.to_thread(clean_all, store, to_delete)
        tab.reload(*to_delete)
        tab.notify(f"Deleted {count(len(done.deleted), 'job')}.")
