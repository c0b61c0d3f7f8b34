"""What can be done from the jobs tab, to which jobs, and which function does it."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from oracle_tui.jobs import launcher
from oracle_tui.jobs.job import Job
from oracle_tui.ui.actions import Action
from oracle_tui.ui.jobs.commands import answer, ask, manage
from oracle_tui.ui.jobs.commands.context import CommandContext

Obstacle = Callable[[CommandContext], str]
"""Says why a command cannot work just now, or gives "". While it does, the key is not offered."""


def _none(context: CommandContext) -> str:
    return ""


class ListCommand(NamedTuple):
    """A command that needs no job."""

    function: Callable[[CommandContext], Awaitable[None]]
    keys: str
    help: str
    footer: str = ""
    obstacle: Obstacle = _none


class JobCommand(NamedTuple):
    """A command for the job under the cursor."""

    function: Callable[[CommandContext, Job], Awaitable[None]]
    keys: str
    applies: Callable[[Job], bool]
    help: str
    footer: str = ""
    obstacle: Obstacle = _none


def _status(*statuses: str) -> Callable[[Job], bool]:
    return lambda job: job.status in statuses


def _answered(job: Job) -> bool:
    return job.source is not None


def _retriable(job: Job) -> bool:
    return job.status != "complete" and (job.is_settled or launcher.is_held())


def _in_browser(job: Job) -> bool:
    return job.status in ("waiting", "paused") and job.is_on_site


def _in_doubt(job: Job) -> bool:
    return job.needs is not None and job.needs.reason == "unsure_if_sent"


def _linked(job: Job) -> bool:
    return job.delivery.chat_url is not None


def _any(job: Job) -> bool:
    return True


def _no_pi(context: CommandContext) -> str:
    return "" if context.app.pi.peer else str(context.app.pi.why_unattached())


def _no_patches(context: CommandContext) -> str:
    return "" if context.may_have_patches else "This answer holds no change to apply."


def _no_workbench(context: CommandContext) -> str:
    return "" if context.app.config.features.workbench else "The workbench is switched off."


def _no_jobs(context: CommandContext) -> str:
    return "" if context.listed else "No job is listed."


def _no_repository(context: CommandContext) -> str:
    is_repository = (context.app.project / ".git").exists()
    return "" if is_repository else "This project is not in git, so it has no pending changes."


_open = _status("queued", "waiting", "paused")
_ended = _status("complete", "failed", "cancelled")
_can_follow_up = _status("queued", "waiting", "paused", "complete")
_unanswered = _status("queued", "waiting", "paused", "failed", "cancelled")

TABLE: tuple[ListCommand | JobCommand, ...] = (
    ListCommand(ask.new, "n", "Ask a new question", "new"),
    ListCommand(ask.review, "r", "Have the pending changes reviewed", "review", _no_repository),
    JobCommand(ask.follow_up, "f", _can_follow_up, "Ask a follow-up in this thread", "follow up"),
    JobCommand(answer.apply, "a", _answered, "Apply the answer's patches", "apply", _no_patches),
    JobCommand(
        answer.hand_to_pi,
        "p",
        _answered,
        "Put the answer into pi's editor, unsent",
        "to pi",
        _no_pi,
    ),
    JobCommand(answer.copy, "y", _answered, "Copy the answer", "copy"),
    JobCommand(
        ask.second_opinion, "S", _any, "Ask another model too, or compare the answers", "council"
    ),
    JobCommand(
        answer.keep, "K", _answered, "Keep a finding as a workbench discovery", "", _no_workbench
    ),
    JobCommand(answer.copy_link, "", _linked, "Copy the conversation's address"),
    JobCommand(answer.copy_id, "", _any, "Copy the job's id"),
    JobCommand(manage.retry, "R", _retriable, "Retry, without asking twice", "retry"),
    JobCommand(manage.cancel, "x", _open, "Cancel the job", "cancel"),
    JobCommand(manage.move_to_front, "F", _status("queued"), "Run this job next", "front"),
    JobCommand(manage.show_browser, "w", _in_browser, "Show the job's browser window"),
    JobCommand(manage.send_again, "exclamation_mark", _in_doubt, "Send the question again"),
    JobCommand(manage.export, "E", _unanswered, "Export it, to send by hand"),
    JobCommand(manage.copy_bundle, "C", _unanswered, "Copy it as one text, to send by hand"),
    JobCommand(manage.finish, "H", _unanswered, "Give it an answer got by hand"),
    JobCommand(manage.toggle_unread, "u", _status("complete", "failed"), "Mark as read or unread"),
    JobCommand(manage.rename, "N,f2", _any, "Rename the job"),
    JobCommand(manage.delete, "d", _ended, "Delete the job"),
    ListCommand(manage.clean, "D", "Delete all listed jobs that are read", "", _no_jobs),
    ListCommand(manage.sign_in, "s", "Sign in or out"),
)
COMMANDS = {command.function.__name__: command for command in TABLE}
ACTIONS = [
    Action(name, command.keys, command.help, command.footer, run=f"command({name!r})")
    for name, command in COMMANDS.items()
]
