"""Finding jobs by the words of their question or answer."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from oracle_tui.jobs.job import Job
from oracle_tui.jobs.store import JobStore
from oracle_tui.text import one_line

SHORTEST_ID = 4


class Search:
    """Keep one while the user types: a job that lacks `ret` is not read again for `retry`."""

    def __init__(self, store: JobStore) -> None:
        self._store = store
        self._lacks: dict[tuple[str, str | None, str], str] = {}

    def matching(self, jobs: Iterable[Job], query: str) -> Iterator[Job]:
        """The jobs that hold every word and "quoted phrase", in any case. Lazy, and in order."""
        terms = _terms(query)
        return (job for job in jobs if not terms or self._matches(job, terms))

    def excerpt(self, job: Job, query: str, width: int = 100) -> str:
        """The first line of the answer, else of the question, that holds part of the query."""
        terms = _terms(query)
        for line in self._text(job).decode(errors="replace").splitlines():
            folded = line.casefold()
            if found := [folded.index(term) for term in terms if term in folded]:
                start = max(0, min(found) - width // 3)
                return one_line(f"…{line[start:]}" if start else line, width)
        return ""

    def _matches(self, job: Job, terms: list[str]) -> bool:
        if len(terms) == 1 and len(terms[0]) >= SHORTEST_ID and job.id.startswith(terms[0]):
            return True
        version = (job.id, job.source, job.title)
        lacked = self._lacks.get(version)
        if lacked and any(lacked in term for term in terms):
            return False
        text = self._text(job)
        if all(map(str.isascii, terms)):
            text = text.lower()  # Many times quicker than folding every alphabet.
        else:
            text = text.decode(errors="replace").casefold().encode()
        for term in terms:
            if term.encode(errors="replace") not in text:
                self._lacks[version] = term
                return False
        return True

    def _text(self, job: Job) -> bytes:
        folder = self._store.folder(job.id)
        return b"\n".join([_read(folder.response), _read(folder.prompt), job.title.encode()])


def _terms(query: str) -> list[str]:
    pairs = re.findall(r'"([^"]+)"?|([^\s"]+)', query.casefold())
    return [phrase or word for phrase, word in pairs]


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""
