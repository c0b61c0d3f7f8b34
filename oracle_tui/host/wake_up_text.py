"""What the agent is told when a job ends."""

from contextlib import suppress

from oracle_tui.jobs.job import Job
from oracle_tui.jobs.reporting import member_line, model_text
from oracle_tui.jobs.store import JobStore
from oracle_tui.pi.messages import Card
from oracle_tui.text import one_line, printable
from oracle_tui.tools.job_reports import (
    OUTSIDE_TEXT,
    PREVIEW_LENGTH,
    answer_of,
    as_outside_text,
    job_card,
)


def wake_up_text(store: JobStore, jobs: list[Job]) -> str:
    """`jobs` are one job, or members of one council."""
    texts = [_about(store, job) for job in jobs]
    if len(members := store.group(jobs[0])) > 1:
        texts.append(_about_council(store, members))
    return printable("\n\n".join(texts))


def wake_up_card(store: JobStore, jobs: list[Job]) -> Card:
    cards = [job_card(job, readable_answer(store, job)) for job in jobs]
    if len(jobs) == 1:
        return cards[0]
    answers = (
        f"# {job.selection.full_name}\n\n{card['markdown']}"
        for job, card in zip(jobs, cards, strict=True)
        if job.source
    )
    notes = "\n".join(card["note"] for card in cards)
    return Card(title=cards[0]["title"], note=notes, markdown="\n\n".join(answers))


def _about_council(store: JobStore, members: list[Job]) -> str:
    from oracle_tui.council.opinions import opinions_of
    from oracle_tui.council.overlap import overlap_markdown, shared_places

    lines = ["This question went to several models. Weigh their answers against each other."]
    with suppress(OSError):
        opinions = opinions_of(store, members)
        lines += [f"{opinion.letter}: {member_line(opinion.job)}" for opinion in opinions]
        if places := shared_places(store, opinions):
            lines += ["Places that several of them name:", overlap_markdown(places)]
    return "\n".join(lines)


def _about(store: JobStore, job: Job) -> str:
    folder = store.folder(job.id)
    facts = [f"Oracle job {job.id} is {job.status}.", f"Question: {job.title}"]
    if job.source:
        facts += [f"Model: {model_text(job)}", f"Response file: {folder.response}"]
    facts += [f"Artifact: {folder.artifacts / name}" for name in job.artifact_names]
    facts += [f"Warning: {one_line(warning, 500)}" for warning in job.warnings]
    if job.error:
        facts += [f"Error: {one_line(job.error, 1000)}", f"Log: {folder.log}"]

    if job.status != "complete":
        advice = "Tell the user. Do not sign in or submit it again unless they ask."
    elif answer := short_answer(store, job):
        advice = f"Carry on from the answer. {as_outside_text(answer)}"
    else:
        advice = f"Read the response file, then carry on from it. {OUTSIDE_TEXT}"
    return "\n".join([*facts, "", advice])


def short_answer(store: JobStore, job: Job) -> str:
    """The answer, if it is short enough to go in the message."""
    return answer if len(answer := readable_answer(store, job)) <= PREVIEW_LENGTH else ""


def readable_answer(store: JobStore, job: Job) -> str:
    with suppress(OSError):  # The wake-up goes all the same, and names the file.
        return answer_of(store, job)
    return ""
