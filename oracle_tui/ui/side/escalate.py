"""Passes a side question on to an oracle job, by way of the usual dialog."""

from typing import TYPE_CHECKING

from oracle_tui.jobs.client import WorkerClient
from oracle_tui.jobs.question import Question
from oracle_tui.jobs.store import JobStore
from oracle_tui.locations import prompt_text
from oracle_tui.side.transcript import Transcript
from oracle_tui.ui.asking.dialog import AskDialog

if TYPE_CHECKING:
    from oracle_tui.ui.app import OracleApp


async def ask_oracle(app: "OracleApp", thread: Transcript) -> None:
    prompt = "\n\n".join(dict.fromkeys(thread.questions))
    if thread.answer:
        prompt = prompt_text("side/oracle", question=prompt, answer=thread.answer)
    question = Question(project=app.project, prompt=prompt)
    dialog = AskDialog("Ask the oracle", f"side-{thread.id}", question, WorkerClient(JobStore()))
    if await app.ask(dialog):
        app.notify("The job is queued; it is on the Jobs tab.")
