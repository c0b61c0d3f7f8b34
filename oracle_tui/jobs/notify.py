"""One desktop notification when a job ends or pauses, where the desktop offers them."""

import asyncio
import html
import sys
from subprocess import DEVNULL

from oracle_tui import environment
from oracle_tui.config import Config
from oracle_tui.jobs.job import Job
from oracle_tui.text import one_line

HEADLINES = {"complete": "answered", "failed": "failed", "paused": "needs you"}
APPLESCRIPT = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend"


async def notify(job: Job, config: Config) -> None:
    if not (is_news(job) and config.window.notifications):
        return
    title = f"Oracle {HEADLINES[job.status]}: {job.project.name}"
    body = one_line(job.needs.message if job.needs else job.title, 200)
    if sys.platform == "darwin":
        command = ["osascript", "-e", APPLESCRIPT, title, body]
    else:  # Notification servers read the body as markup.
        command = ["notify-send", "--app-name=oracle-tui", "--", title, html.escape(body, False)]
    if environment.which(command[0]):
        process = await asyncio.create_subprocess_exec(
            *command, env=environment.variables(), stdout=DEVNULL, stderr=DEVNULL
        )
        await process.wait()


def is_news(job: Job) -> bool:
    return job.status in HEADLINES and not _is_repeat(job)


def _is_repeat(job: Job) -> bool:
    """A job that wakes and pauses again for the same cause has told the person already."""
    pauses = [event.message for event in job.lifecycle_events if event.status == "paused"]
    return job.status == "paused" and len(pauses) > 1 and pauses[-1] == pauses[-2]
