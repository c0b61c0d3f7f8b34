"""The lines above a job's detail: its facts, and whatever the user should do about it."""

from collections.abc import Callable, Iterator

from textual.content import Content
from textual.reactive import reactive
from textual.widget import Widget

from oracle_tui.jobs import launcher
from oracle_tui.jobs.folder import Progress
from oracle_tui.jobs.job import Job
from oracle_tui.jobs.reporting import model_text, uploads_text
from oracle_tui.text import dollars, duration, one_line
from oracle_tui.ui.themes import MUTED
from oracle_tui.ui.widgets.labels import dotted, key_hint, label

LONGEST_NOTICE = 600
LONGEST_STATUS_LINE = 160
MOST_STATUS_LINES = 8
BY_HAND = {"export": "export", "finish": "finish"}
NEXT_STEPS = {
    "sign_in": {"sign_in": "sign in"},
    "challenge": {"show_browser": "show the browser", "sign_in": "use a plain window", **BY_HAND},
    "usage_limit": {"retry": "try now", "second_opinion": "ask another model"},
    "model_unavailable": {"retry": "retry", "second_opinion": "ask another model"},
    "site_changed": {"show_browser": "show the browser", "retry": "retry", **BY_HAND},
    "unsure_if_sent": {
        "show_browser": "look in the browser",
        "finish": "finish",
        "send_again": "send again",
    },
}


class Facts(Widget):
    """One line, with as many of the facts as fit."""

    parts: reactive[list[Content]] = reactive(list)

    def render(self) -> Content:
        lines = (dotted(*self.parts[:shown]) for shown in range(len(self.parts), 0, -1))
        fitting = (line for line in lines if line.cell_length <= self.size.width)
        return next(fitting, dotted(*self.parts[:1]))


def facts(job: Job, altered: int) -> list[Content]:
    """The most important first."""
    is_doubtful = job.source and not job.model.verified
    parts = [label(model_text(job), "$text-warning" if is_doubtful else MUTED)]
    if altered:
        since = "sent" if job.may_be_sent or job.source else "packed"
        parts.append(label(f"{altered:,} changed since {since}", "$text-warning"))
    if job.cost_usd:
        parts.append(label(dollars(job.cost_usd), MUTED))
    parts.append(label(uploads_text(job), MUTED))
    if job.source and job.completed_at and job.submitted_at:
        took = (job.completed_at - job.submitted_at).total_seconds()
        parts.append(label(f"took {duration(took)}", MUTED))
    return parts


def notice(job: Job, key: Callable[[str], str], progress: Progress | None) -> Content:
    """`key` gives the key of an action."""
    steps: dict[str, str] = {}
    if job.needs:
        steps = NEXT_STEPS[job.needs.reason]
    elif job.status == "failed":
        steps = {"retry": "collect the answer" if job.may_be_sent else "retry"}
    elif job.is_runnable and launcher.is_held():
        steps = {"retry": "start the worker, which was stopped"}
    keys = Content("  ").join(key_hint(key(f"jobs.{name}"), words) for name, words in steps.items())
    return Content("\n").join(filter(None, [*_messages(job), _activity(progress), keys]))


def _activity(progress: Progress | None) -> Content:
    """The model's status, in which the first line says what it is doing and the rest is a plan."""
    if not progress:
        return Content("")
    lines = [one_line(line, LONGEST_STATUS_LINE) for line in progress.status.strip().splitlines()]
    doing, *plan = lines[:MOST_STATUS_LINES] or ["Writing" if progress.text else "Working"]
    rows = [label(f"◐ {doing}", "$text-secondary"), *(label(f"  {it}", MUTED) for it in plan)]
    return Content("\n").join(rows)


def _messages(job: Job) -> Iterator[Content]:
    if job.needs:
        yield label(one_line(job.needs.message, LONGEST_NOTICE), "$text-warning")
        if job.needs.wake_at:
            yield label(f"It tries again on {job.needs.wake_at.astimezone():%a at %H:%M}.")
    if job.error:
        yield label(one_line(job.error, LONGEST_NOTICE), "$text-error")
    for warning in job.warnings:
        yield label(one_line(warning, LONGEST_NOTICE), "$text-warning")
