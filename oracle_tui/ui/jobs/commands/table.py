"""What can be done from the jobs tab, to which jobs, and which function does it."""

from collections.abc import Awaitable, Callable
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from oracle_tui.jobs import launcher
from oracle_tui.jobs.record import Job
from oracle_tui.ui.actions import Action

if TYPE_CHECKING:
    from oracle_tui.ui.jobs.tab import JobsTab


class Command(NamedTuple):
    function: str
    """`module.name` in this package. It is imported at first use, to keep start-up short."""
    keys: str
    applies: Callable[[Job], bool] | None
    """With None it needs no job, and its function is given none."""
    help: str
    footer: str = ""

    @property
    def action(self) -> Action:
        name = self.function.partition(".")[2]
        return Action(name, self.keys, self.help, self.footer, run=f"command({name!r})")

    async def run(self, tab: "JobsTab", job: Job | None) -> None:
        module, _, name = self.function.partition(".")
        function: Callable[..., Awaitable[None]] = getattr(
            import_module(f"{__package__}.{module}"), name
        )
        await (function(tab, job) if self.applies else function(tab))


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


_open = _status("queued", "waiting", "paused")
_ended = _status("complete", "failed", "cancelled")
_can_follow_up = _status("queued", "waiting", "paused", "complete")
_unanswered = _status("queued", "waiting", "paused", "failed", "cancelled")

TABLE = (
    Command("ask.new", "n", None, "Ask a new question", "new"),
    Command("ask.review", "r", None, "Have the pending changes reviewed", "review"),
    Command("ask.follow_up", "f", _can_follow_up, "Ask a follow-up in this thread", "follow up"),
    Command("ask.second_opinion", "S", _any, "Ask a second provider, or switch to its answer"),
    Command("answer.apply", "a", _answered, "Apply the answer's patches", "apply"),
    Command("answer.hand_to_pi", "p", _answered, "Hand the answer to pi", "to pi"),
    Command("answer.copy", "y", _answered, "Copy the answer", "copy"),
    Command("answer.edit", "e", _any, "Open a reference, link or file"),
    Command("answer.keep", "K", _answered, "Keep a finding as a workbench discovery"),
    Command("answer.copy_link", "", _linked, "Copy the conversation's address"),
    Command("answer.copy_id", "", _any, "Copy the job's id"),
    Command("manage.retry", "R", _retriable, "Retry, without asking twice", "retry"),
    Command("manage.cancel", "x", _open, "Cancel the job", "cancel"),
    Command("manage.move_to_front", "F", _status("queued"), "Run this job next", "front"),
    Command("manage.show_browser", "w", _in_browser, "Show the job's browser window"),
    Command("manage.send_again", "exclamation_mark", _in_doubt, "Send the question again"),
    Command("manage.export", "E", _unanswered, "Export it, to send by hand"),
    Command("manage.finish", "H", _unanswered, "Give it an answer got by hand"),
    Command("manage.toggle_unread", "u", _status("complete", "failed"), "Mark as read or unread"),
    Command("manage.delete", "d", _ended, "Delete the job"),
    Command("manage.clean", "D", None, "Delete all listed jobs that are read"),
    Command("account.sign_in", "s", None, "Sign in or out"),
)
COMMANDS = {command.action.name: command for command in TABLE}
