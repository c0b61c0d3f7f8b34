"""The ways to start a job. Each opens the dialog, so that nothing is sent unseen."""

import textwrap

from oracle_tui import locations
from oracle_tui.jobs.job import Job
from oracle_tui.jobs.question import Question, files_again
from oracle_tui.providers.catalog import SITES
from oracle_tui.text import one_line
from oracle_tui.ui.jobs.commands.context import CommandContext, JobChosen


async def new(context: CommandContext) -> None:
    await _ask(context, "New job", "new", Question(project=context.app.project))


async def review(context: CommandContext) -> None:
    question = Question(project=context.app.project, prompt=locations.prompt_text("window/review"))
    await _ask(context, "Review the pending changes", "review", question)


async def follow_up(context: CommandContext, job: Job, failure: str = "") -> None:
    """A failure of the tests goes into the text, where the user can read and change it."""
    thread = [
        turn for turn in context.inbox.thread(job) if turn.status not in ("failed", "cancelled")
    ]
    question = Question(project=job.project, follow_up=thread[-1].id)
    title, quote = f"Follow up: {one_line(thread[-1].title, 50)}", context.selection.strip("\n")
    quote = textwrap.indent(f"{quote}\n", "> ", lambda _: True) + "\n" if quote else ""
    folder = context.store.folder(thread[-1].id)
    quote = failure or folder.read_test_failure() + quote
    folder.test_failure.unlink(missing_ok=True)
    await _ask(context, title, job.thread_id, question, quote, shows_answer=not failure)


async def second_opinion(context: CommandContext, job: Job) -> None:
    """Make a council of a job, or open the one that it is in."""
    from oracle_tui.council.opinions import with_other_answers
    from oracle_tui.ui.jobs.council_screen import CouncilScreen, Wish

    members = context.inbox.group(job)
    wish: Wish | None = Wish("add_member", job)
    if len(members) > 1:
        wish = await context.app.ask(CouncilScreen(context.store, members, job))
    match wish:
        case Wish("go_to", member):
            context.post(JobChosen(member))
        case Wish("add_member", member):
            if names := ", ".join(file.name for file in members[0].attachments):
                context.app.notify(f"Attachments are not kept. Attach again: {names}", timeout=20)
            await _ask(context, "Ask another model", f"second-{job.id}", _again(context, members))
        case Wish("put_others", member):
            prompt = with_other_answers(context.store, member)
            question = Question(project=member.project, follow_up=member.id, prompt=prompt)
            await _ask(context, "Put the other answers to it", f"others-{member.id}", question)


def _again(context: CommandContext, members: list[Job]) -> Question:
    """The same question, at first for a site that has not had it."""
    job, asked = members[0], {member.selection.provider for member in members}
    paths, narrowing = files_again(job, context.store)
    return Question(
        project=job.project,
        prompt=context.store.folder(job.id).read_prompt(),
        paths=paths,
        narrowing=narrowing,
        no_files=not paths,
        base=job.base,
        provider=next((site for site in SITES if site not in asked), None),
        joins=job.group_id,
    )


async def _ask(
    context: CommandContext,
    title: str,
    purpose: str,
    question: Question,
    quote: str = "",
    *,
    shows_answer: bool = False,
) -> None:
    from oracle_tui.ui.asking.dialog import AskDialog, FollowUpDialog

    dialog: AskDialog
    if shows_answer:
        dialog = FollowUpDialog(title, purpose, question, context.client, quote, context.pane)
    else:
        dialog = AskDialog(title, purpose, question, context.client, quote)
    if job := await context.app.ask(dialog):
        context.post(JobChosen(job))
