"""The ways to start a job. Each opens the dialog, so that nothing is sent unseen."""

import textwrap

from msgspec import structs

from oracle_tui import locations
from oracle_tui.jobs.question import Question
from oracle_tui.jobs.record import Job
from oracle_tui.text import one_line
from oracle_tui.ui.jobs.commands.context import CommandContext, JobChosen


async def new(context: CommandContext) -> None:
    await _ask(context, "New job", "new", Question(project=context.app.project))


async def review(context: CommandContext) -> None:
    question = Question(project=context.app.project, prompt=locations.prompt_text("window/review"))
    await _ask(context, "Review the pending changes", "review", question)


async def follow_up(context: CommandContext, job: Job) -> None:
    thread = [
        turn for turn in context.inbox.thread(job) if turn.status not in ("failed", "cancelled")
    ]
    question = Question(project=job.project, follow_up=thread[-1].id)
    title, quote = f"Follow up: {one_line(thread[-1].title, 50)}", context.selection.strip("\n")
    quote = textwrap.indent(f"{quote}\n", "> ", lambda _: True) + "\n" if quote else ""
    await _ask(context, title, job.thread_id, structs.replace(question, prompt=quote))


async def second_opinion(context: CommandContext, job: Job) -> None:
    if other := context.inbox.other_opinion(job):
        context.post(JobChosen(other))
        return
    question = Question(
        project=job.project,
        prompt=context.store.folder(job.id).read_prompt(),
        paths=[path for path in job.paths if (job.project / path).exists()] or job.paths,
        base=job.base,
        provider="grok" if job.selection.provider == "chatgpt" else "chatgpt",
        joins=job.group_id,
    )
    await _ask(context, "Second opinion", f"second-{job.id}", question)


async def _ask(context: CommandContext, title: str, purpose: str, question: Question) -> None:
    from oracle_tui.ui.asking.dialog import AskDialog

    dialog = AskDialog(title, purpose, question, context.client)
    dialog.set_class(bool(question.follow_up), "-beneath", update=False)
    if job := await context.app.ask(dialog):
        context.post(JobChosen(job))
