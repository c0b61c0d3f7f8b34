"""The answers of a council's members, each under a letter."""

from itertools import count
from typing import NamedTuple

from oracle_tui.errors import OracleError
from oracle_tui.jobs.job import Job
from oracle_tui.jobs.store import JobStore
from oracle_tui.locations import prompt_text
from oracle_tui.text import fenced


class Opinion(NamedTuple):
    letter: str
    """A model that judges answers is shown these, so that no maker's name can sway it."""
    job: Job
    answer: str
    """Empty while the member has none."""

    @property
    def name(self) -> str:
        return f"{self.letter}: {self.job.selection.full_name}"


def opinions_of(store: JobStore, members: list[Job]) -> list[Opinion]:
    return [
        Opinion(chr(letter), job, store.folder(job.id).read_response() if job.source else "")
        for letter, job in zip(count(ord("A")), members)
    ]


def answered(opinions: list[Opinion]) -> list[Opinion]:
    """Those that have an answer. Raises unless two have."""
    found = [opinion for opinion in opinions if opinion.answer]
    if len(found) > 1:
        return found
    if len(opinions) < 2:
        message = "That job is in no council: its question went to one model only."
        raise OracleError("no_council", message, "Ask several with `oracle-tui ask --also`.")
    lacking = [opinion.job for opinion in opinions if not opinion.answer]
    states = ", ".join(f"{job.selection.full_name} is {job.status}" for job in lacking)
    raise OracleError(
        "job_not_complete",
        f"Too few members of the council have answered: {states}.",
        f"See `oracle-tui status {lacking[0].short_id}`.",
    )


def with_other_answers(store: JobStore, job: Job, request: str = "") -> str:
    """The prompt of a follow-up that puts the other members' answers to `job`'s model."""
    everyone = answered(opinions_of(store, store.group(job)))
    quoted = (
        f"## Answer {it.letter}\n\n{fenced(it.answer.strip(), 'markdown')}"
        for it in everyone
        if it.job.id != job.id
    )
    return "\n\n".join(filter(None, [request.strip(), prompt_text("council/others"), *quoted]))
