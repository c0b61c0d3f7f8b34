"""The ways to start a job. Each opens the dialog, so that nothing is sent unseen."""

from typing import TYPE_CHECKING

from oracle_tui import locations
from oracle_tui.jobs.question import Question
from oracle_tui.jobs.record import Job
from oracle_tui.text import one_line
from oracle_tui.ui.asking.dialog import AskDialog

if TYPE_CHECKING:
    from oracle_tui.ui.jobs.tab import JobsTab


async def new(tab: "JobsTab") -> None:
    await _ask(tab, "New job", "new", Question(project=tab.app.project))


async def review(tab: "JobsTab") -> None:
    question = Question(project=tab.app.project, prompt=locations.prompt_text("window/review"))
    await _ask(tab, "Review the pending changes", "review", question)


async def follow_up(tab: "JobsTab", job: Job) -> None:
    thread = [turn for turn in tab.inbox.thread(job) if turn.status not in ("failed", "cancelled")]
    question = Question(project=job.project, follow_up=thread[-1].id)
    await _ask(tab, f"Follow up: {one_line(thread[-1].title, 50)}", job.thread_id, question)


async def second_opinion(tab: "JobsTab", job: Job) -> None:
    if other := tab.inbox.other_opinion(job):
        tab.select(other)
        return
    question = Question(
        project=job.project,
        prompt=tab.inbox.store.folder(job.id).read_prompt(),
        paths=[path for path in job.paths if (job.project / path).exists()] or job.paths,
        base=job.base,
        provider="grok" if job.selection.provider == "chatgpt" else "chatgpt",
        second_opinion_on=job.second_opinion_on or job.id,
    )
    await _ask(tab, "Second opinion", f"second-{job.id}", question)


async def _ask(tab: "JobsTab", title: str, purpose: str, question: Question) -> None:
    if job := await tab.app.ask(AskDialog(title, purpose, question, tab.client)):
        tab.select(job)
