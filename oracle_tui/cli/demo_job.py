"""The demo without a terminal: one real job against the stand-in site, from start to end."""

import asyncio
from argparse import Namespace

from oracle_tui.cli.jobs import exit_status, show_answer, show_job, wait_showing_log
from oracle_tui.cli.output import print_text, tell
from oracle_tui.jobs.client import WorkerClient
from oracle_tui.jobs.question import Question
from oracle_tui.jobs.store import JobStore
from oracle_tui.pack.project_folder import is_project
from oracle_tui.project import find_project

PROMPT = "Give me a tour of this project, and review its pending changes."


def run_demo_job(args: Namespace) -> int:
    store, say = JobStore(), tell if args.json else print_text
    say(f"There is no terminal for the window, so the demo runs one job.\n\n> {PROMPT}\n\n")
    project = find_project()
    question = Question(project=project, prompt=PROMPT, no_files=not is_project(project))
    job = asyncio.run(WorkerClient(store).submit(question))
    job = wait_showing_log(store, job, say)
    say("\n")
    if args.json or job.status != "complete":
        show_job(args, store, job)
    else:
        show_answer(store, job)
    return exit_status(job)
