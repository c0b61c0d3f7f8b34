"""Cancelling, retrying, exporting, finishing by hand and deleting jobs, and signing in."""

import asyncio
import os
import re

from oracle_tui.errors import OracleError
from oracle_tui.jobs.clean import clean_all, clean_job, plan_cleanup
from oracle_tui.jobs.job import Job
from oracle_tui.providers.links import conversation_id
from oracle_tui.text import count, one_line
from oracle_tui.ui.dialogs.entry import LineEntry, TextEntry, typed_path
from oracle_tui.ui.jobs.commands.context import (
    CommandContext,
    JobsChanged,
    MarkedUnread,
)

MOST_LISTED = 200
LONGEST_PATH = 4096


async def cancel(context: CommandContext, job: Job) -> None:
    effect = "The site stops answering it." if job.may_be_sent else "It has not been sent."
    if await context.app.confirm("Cancel this job?", f"{job.title}\n\n{effect}", "cancel it"):
        await context.ask_worker(context.client.cancel(job.id))


async def retry(context: CommandContext, job: Job) -> None:
    was_exported = context.store.folder(job.id).exported.exists() and not job.may_be_sent
    warning = "You exported it. If you sent it by hand, this asks a second time."
    if was_exported:
        is_wanted = await context.app.confirm("Send this question?", warning, "send it")
    else:
        is_wanted = await context.app.confirm_if_typed("Retry this job?", job.title, "retry")
    if is_wanted:
        await context.ask_worker(context.client.retry(job.id))


async def send_again(context: CommandContext, job: Job) -> None:
    warning = (
        f"{job.title}\n\nDo this only if the question is not in your account's history. "
        "Otherwise it is asked twice, and uses your quota twice."
    )
    if await context.app.confirm("Send this question again?", warning, "send it again"):
        await context.ask_worker(context.client.retry(job.id, resend=True))


async def move_to_front(context: CommandContext, job: Job) -> None:
    await context.ask_worker(context.client.prioritise(job.id))


async def show_browser(context: CommandContext, job: Job) -> None:
    context.app.notify("Showing the browser…", timeout=2)
    await context.ask_worker(context.client.show_browser(job.id))


async def export(context: CommandContext, job: Job) -> None:
    from oracle_tui.jobs.export import export_job

    advice = "The prompt and the pack go into this folder, for you to send by hand."
    entry = LineEntry("Export", advice, f"~/oracle-{job.short_id}", effect="export it")
    if typed := await context.app.ask(entry):
        folder = typed_path(typed, context.app.project)
        prompt, uploads = await asyncio.to_thread(export_job, context.store, job, folder)
        context.app.notify(
            f"Send {prompt} with {count(len(uploads), 'file')} from its folder attached.\n"
            f"Then {context.app.key('jobs.finish')} gives the job its answer.",
            timeout=20,
        )


async def copy_bundle(context: CommandContext, job: Job) -> None:
    from oracle_tui.jobs.export import bundle_job

    effect = "The job then waits for you to send it by hand."
    if await context.app.confirm_if_typed("Copy the question and its files?", effect, "copy them"):
        bundle = await asyncio.to_thread(bundle_job, context.store, job)
        context.app.copy(bundle.text, "the question and its files")
        context.app.notify(bundle.next_steps(context.app.key("jobs.finish")), timeout=20)


async def finish(context: CommandContext, job: Job) -> None:
    advice = "Paste the answer. Or give the conversation's address, or the path of a file."
    if not (typed := await context.app.ask(TextEntry("Finish by hand", advice))):
        return
    line, client = typed.strip(), context.client
    is_one_line = "\n" not in line and len(line) < LONGEST_PATH
    path = typed_path(line, context.app.project) if is_one_line else None
    if path and os.path.isfile(path):  # noqa: PTH113 (Path's raises for a long name)
        await context.ask_worker(client.finish_with_file(job.id, path))
    elif path and " " not in line and ("://" in line or conversation_id(f"https://{line}")):
        await context.ask_worker(client.finish_with_url(job.id, line))
    elif path and re.fullmatch(r"\S*(/\S*|\.md|\.txt)|['\"]?~?/.*", line):
        raise OracleError("answer_invalid", f"There is no file {path}.", "Check the spelling.")
    else:
        await context.ask_worker(client.finish_with_text(job.id, typed))


async def toggle_unread(context: CommandContext, job: Job) -> None:
    store = context.store
    if job.id in context.inbox.unread:  # As listed: this very key may have marked it read.
        store.mark(job, "read")
    else:
        context.post(MarkedUnread(job))
        store.unmark(job, "read")
    context.post(JobsChanged([job]))


async def rename(context: CommandContext, job: Job) -> None:
    if title := await context.app.ask(LineEntry("Rename the job", "", job.title, "rename it")):
        await context.ask_worker(context.client.rename(job.id, title))


async def delete(context: CommandContext, job: Job) -> None:
    store = context.store
    await asyncio.to_thread(clean_job, store, job.id, dry_run=True)
    loss = "\n\nIts answer and saved files are deleted for good." if job.source else ""
    if await context.app.confirm("Delete this job?", f"{job.title}{loss}", "delete it"):
        await asyncio.to_thread(clean_job, store, job.id)
        context.post(JobsChanged([job]))


async def clean(context: CommandContext) -> None:
    store, listed = context.store, list(context.listed)
    to_delete = (await asyncio.to_thread(plan_cleanup, store, listed)).deleted
    if not to_delete:
        context.app.notify("Nothing to clean: open and unread jobs are kept.")
        return
    lines = [f"• {one_line(job.title, 52)}" for job in to_delete[:MOST_LISTED]]
    if len(to_delete) > MOST_LISTED:
        lines.append(f"and {len(to_delete) - MOST_LISTED:,} more")
    if kept := len(listed) - len(to_delete):
        lines[:0] = [f"{count(kept, 'open or unread job')} will be kept. These will go:", ""]
    title = f"Delete {count(len(to_delete), 'job')}, with the answers?"
    if await context.app.confirm(title, "\n".join(lines), "delete for good"):
        done = await asyncio.to_thread(clean_all, store, to_delete)
        context.post(JobsChanged(to_delete))
        context.app.notify(f"Deleted {count(len(done.deleted), 'job')}.")


async def sign_in(context: CommandContext) -> None:
    from oracle_tui.ui.jobs.sign_in import SignInDialog

    job, default = context.current, context.app.config.defaults.provider
    site = job.selection.provider if job and job.needs else default
    await context.app.ask(SignInDialog(context.client, site))
