"""What can be done from the jobs tab, when, and which function does it."""

from collections.abc import Awaitable, Callable
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from oracle_tui.jobs import launcher
from oracle_tui.jobs.record import Job
from oracle_tui.ui.actions import Action

if TYPE_CHECKING:
    from oracle_tui.ui.jobs.tab import JobsTab


class Command(NamedTuple):
    """It runs the function of its action's name in `module`, imported at first use."""

    action: Action
    module: str
    applies: Callable[[Job], object] | None = None
    """Which jobs it is for. Without this it needs no job, and its function is given none."""

    async def run(self, tab: "JobsTab", job: Job | None) -> None:
        module = import_module(f"oracle_tui.ui.jobs.{self.module}")
        function: Callable[..., Awaitable[None]] = getattr(module, self.action.name)
        await (function(tab, job) if self.applies else function(tab))


def _is_answered(job: Job) -> bool:
    return job.source is not None


def _is_unanswered(job: Job) -> bool:
    return job.status != "complete"


def _can_retry(job: Job) -> bool:
    return _is_unanswered(job) and (job.is_settled or launcher.is_held())


def _is_in_browser(job: Job) -> bool:
    return job.status in ("waiting", "paused") and job.selection.provider != "model"


def _command(
    module: str,
    name: str,
    keys: str,
    help: str,
    footer: str = "",
    applies: Callable[[Job], object] | None = None,
) -> tuple[str, Command]:
    return name, Command(Action(name, keys, help, footer, f"command({name!r})"), module, applies)


# fmt: off
COMMANDS = dict([
    _command("ask", "new", "n", "Ask a new question", "new"),
    _command("ask", "review", "r", "Have the pending changes reviewed", "review"),
    _command("ask", "follow_up", "f", "Ask a follow-up in this thread", "follow up",
             lambda job: job.status not in ("failed", "cancelled")),
    _command("use", "apply", "a", "Apply the answer's patches", "apply", _is_answered),
    _command("use", "hand_to_pi", "p", "Hand the answer to pi", "to pi", _is_answered),
    _command("use", "copy", "y", "Copy the answer", "copy", _is_answered),
    _command("use", "open_reference", "e", "Open a file reference or a link", "", _is_answered),
    _command("use", "keep", "K", "Keep a finding as a workbench discovery", "", _is_answered),
    _command("use", "copy_link", "", "Copy the conversation's address", "",
             lambda job: job.delivery.chat_url),
    _command("use", "copy_id", "", "Copy the job's id", "", bool),
    _command("ask", "second_opinion", "S", "Ask a second provider, or switch to its answer", "",
             bool),
    _command("manage", "retry", "R", "Retry; a question that was sent is only collected", "retry",
             _can_retry),
    _command("manage", "cancel", "x", "Cancel the job", "cancel", lambda job: not job.has_ended),
    _command("manage", "move_to_front", "F", "Move to the front of the queue", "to front",
             lambda job: job.status == "queued"),
    _command("manage", "show_browser", "w", "Show the job's browser window", "", _is_in_browser),
    _command("manage", "send_again", "exclamation_mark", "Send a doubtful question again", "",
             lambda job: job.needs and job.needs.reason == "unsure_if_sent"),
    _command("manage", "export", "E", "Export the prompt and pack, to send by hand", "",
             _is_unanswered),
    _command("manage", "finish", "H", "Finish by hand, with a conversation or a file", "",
             _is_unanswered),
    _command("manage", "toggle_unread", "u", "Mark as read or unread", "",
             lambda job: job.status in ("complete", "failed")),
    _command("manage", "delete", "d", "Delete the job", "", lambda job: job.has_ended),
    _command("manage", "clean", "D", "Delete the listed jobs that are ended and read"),
    _command("accounts", "sign_in", "s", "Sign in or out"),
])
# fmt: on
