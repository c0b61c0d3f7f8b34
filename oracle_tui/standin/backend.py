"""Stores a site's questions and writes their answers, whether or not a page is open."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from hashlib import sha256
from pathlib import Path
from threading import Condition, Thread
from typing import Any

from oracle_tui.files import private_dir
from oracle_tui.standin.gates import Gates
from oracle_tui.standin.questions import Answer, Phase, ReceivedFile, ReceivedQuestion
from oracle_tui.standin.switches import Switches

PIECES_A_SECOND = 12


def default_answer(question: ReceivedQuestion) -> Answer:
    """An answer that can belong to no other question."""
    return Answer(f"This is the **answer** to message `{question.message_id}`.")


class Backend:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.switches = Switches()
        self.changed = Condition()
        self.gates = Gates(self.changed)
        self.questions: list[ReceivedQuestion] = []
        self.uploads: dict[str, ReceivedFile] = {}
        self.compose: Callable[[ReceivedQuestion], Answer] = default_answer
        """Answers whatever is not scripted."""
        self.on_start_or_end: Callable[[ReceivedQuestion], None] = lambda question: None
        """Called when a question arrives, and when its answer ends."""
        self.closed = False
        self._script: deque[Answer] = deque()

    def switch(self, **changes: Any) -> None:
        with self.changed:
            self.switches = self.switches.changed(changes)
            self.changed.notify_all()

    def script(self, *answers: Answer | str) -> None:
        """Queue the answers to the next questions."""
        self._script.extend(Answer(a) if isinstance(a, str) else a for a in answers)

    def wait_until(self, condition: Callable[[], object], timeout: float = 120) -> None:
        """Block until a condition on the questions holds."""
        with self.changed:
            if not self.changed.wait_for(condition, timeout):
                raise TimeoutError(f"the site holds {self.questions}")

    def conversation(self, conversation_id: str) -> list[ReceivedQuestion]:
        return [q for q in self.questions if q.conversation_id == conversation_id]

    def conversations(self) -> list[list[ReceivedQuestion]]:
        """Most recently used first."""
        ids = dict.fromkeys(question.conversation_id for question in reversed(self.questions))
        return [self.conversation(conversation_id) for conversation_id in ids]

    def store_upload(self, file_id: str, name: str, blocks: Iterable[bytes]) -> ReceivedFile:
        path = private_dir(self.folder / "uploads") / f"{file_id}-{Path(name).name[-50:]}"
        digest = sha256()
        with path.open("wb") as file:
            for block in blocks:
                file.write(block)
                digest.update(block)
        upload = ReceivedFile(file_id, name, path.stat().st_size, digest.hexdigest(), str(path))
        self.uploads[file_id] = upload
        time.sleep(self.switches.upload_seconds)
        self.gates.upload.pass_through()
        return upload

    def attachments(self, file_ids: Iterable[str]) -> list[ReceivedFile]:
        if self.switches.upload == "dropped":
            return []
        return [self.uploads[file_id] for file_id in file_ids if file_id in self.uploads]

    def receive(self, question: ReceivedQuestion) -> None:
        with self.changed:
            self.questions.append(question)
            if scripted := bool(self._script):
                question.answer = self._script.popleft()
            self.on_start_or_end(question)
            self.changed.notify_all()
        if question.running:
            Thread(target=self._generate, args=(question, scripted), daemon=True).start()

    def stop(self, conversation_id: str) -> None:
        for question in self.conversation(conversation_id):
            self._advance(question, "stopped", question.written)

    def follow(self, question: ReceivedQuestion) -> Iterator[str]:
        """The answer's text piece by piece, to its end."""
        sent = 0
        while not self.closed:
            with self.changed:
                while question.running and question.written == sent and not self.closed:
                    self.changed.wait()
                piece, running = question.text_so_far[sent:], question.running
            sent += len(piece)
            yield piece
            if not running:
                return

    def close(self) -> None:
        self.closed = True
        for gate in self.gates.by_name().values():
            gate.release()

    def _generate(self, question: ReceivedQuestion, scripted: bool) -> None:
        def abandoned() -> bool:
            return self.closed or not question.running

        def pause(seconds: float) -> None:
            with self.changed:
                self.changed.wait_for(abandoned, seconds)

        question.answer = answer = question.answer if scripted else self.compose(question)
        self._advance(question, "thinking", 0)
        if answer.error and not answer.markdown and question.is_research:
            return self._advance(question, "failed", 0)
        pause(self.switches.thinking_seconds)
        self.gates.thinking.pass_through(abandoned)
        half = max(1, round(self.switches.writing_seconds * PIECES_A_SECOND / 2))
        for piece in range(1, 2 * half + 1):
            self._advance(question, "writing", len(answer.markdown) * piece // (2 * half))
            pause(self.switches.writing_seconds / (2 * half))
            if piece == half:
                self.gates.midway.pass_through(abandoned)
                if answer.error:
                    break
        return self._advance(question, "failed" if answer.error else "finished", question.written)

    def _advance(self, question: ReceivedQuestion, phase: Phase, written: int) -> None:
        with self.changed:
            if self.closed or not question.running:
                return
            question.phase, question.written = phase, written
            if phase not in ("thinking", "writing"):
                question.finished_at = time.time()
                self.on_start_or_end(question)
            self.changed.notify_all()
