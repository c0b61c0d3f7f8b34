"""The side threads of one pi session. They live in memory, and end with it."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from oracle_tui.errors import OracleError
from oracle_tui.pi.primitives import Pi
from oracle_tui.side.main_agent import MainAgent
from oracle_tui.side.thread import Thread
from oracle_tui.side.transcript import Transcript, TranscriptEvent

MOST_THREADS = 50
LONGEST_QUESTION = 1_000_000


@dataclass
class _Run:
    """One question being answered. It starts before anyone is there to follow it."""

    task: asyncio.Task[None] = field(init=False)
    can_approve: asyncio.Future[bool] = field(default_factory=asyncio.Future)
    approval: asyncio.Future[bool] | None = None


class SideAgent:
    def __init__(self, pi: Pi, cwd: Path, main: MainAgent) -> None:
        self._pi, self._cwd, self._main = pi, cwd, main
        self._threads: dict[str, Thread] = {}
        self._runs: dict[str, _Run] = {}

    def finished(self) -> list[Transcript]:
        """The threads that are not being answered, newest first."""
        threads = reversed(self._threads.items())
        return [thread.transcript for key, thread in threads if key not in self._runs]

    async def ask(self, question: str, thread_id: str | None = None) -> str:
        """Start answering, in a new thread or as a follow-up. Gives the thread's id."""
        if not question.strip() or len(question) > LONGEST_QUESTION:
            raise OracleError(
                "question_invalid",
                f"A question needs 1 to {LONGEST_QUESTION:,} characters.",
                "For example: what are you doing?",
            )
        thread = self._thread(thread_id) if thread_id else await self._new_thread()
        key = thread.transcript.id
        if key in self._runs:
            raise _busy_error()
        thread.add_question(question.strip())
        run = self._runs[key] = _Run()
        run.task = asyncio.create_task(thread.answer(partial(_ask_approval, thread, run)))
        run.task.add_done_callback(lambda _: self._runs.pop(key))
        return key

    async def follow(
        self,
        thread_id: str,
        send: Callable[[Transcript | TranscriptEvent], None],
        *,
        can_approve: bool,
    ) -> Transcript:
        """Send the thread so far, then each event to the answer's end. Leaving aborts it."""
        thread, run = self._thread(thread_id), self._runs.get(thread_id)
        if run and run.can_approve.done():
            raise _busy_error()
        send(thread.transcript)
        if run:
            thread.listener = send
            run.can_approve.set_result(can_approve)
            try:
                await asyncio.wait([run.task])
            finally:
                thread.listener = None
                run.task.cancel()
            if not run.task.cancelled():
                run.task.result()  # Raises if pi has quit.
        return thread.transcript

    def approve(self, thread_id: str, approved: bool) -> None:
        run = self._runs.get(thread_id)
        if run and run.approval and not run.approval.done():
            run.approval.set_result(approved)

    def stop(self, thread_id: str) -> None:
        if run := self._runs.get(thread_id):
            run.task.cancel()

    async def _new_thread(self) -> Thread:
        thread = Thread(self._pi, self._cwd, await self._pi.snapshot(), self._main)
        for old in self.finished()[MOST_THREADS - 1 :]:
            self._pi.release(self._threads.pop(old.id).snapshot)
        self._threads[thread.transcript.id] = thread
        return thread

    def _thread(self, thread_id: str) -> Thread:
        if thread_id not in self._threads:
            raise OracleError(
                "thread_gone", "That side thread ended with its pi session.", "Start a new one."
            )
        return self._threads[thread_id]


async def _ask_approval(thread: Thread, run: _Run, command: str, doubt: str) -> bool | None:
    if not await run.can_approve:
        return None
    run.approval = asyncio.Future()
    thread.emit(TranscriptEvent("approval", command, doubt))
    return await run.approval


def _busy_error() -> OracleError:
    return OracleError(
        "thread_busy", "That side thread is being answered elsewhere.", "Wait, or start a new one."
    )
