"""What must hold after a soak, judged by the sites' own records. Each check lists its breaches."""

import gzip
import re
import statistics
from collections import Counter
from pathlib import Path

import zstandard

from tests.support.soak.users import FOR_A_COUNCIL, is_final, wake_up_messages, wake_ups

MODELS = {
    "instant": ("gpt-6-instant", None),
    "thinking_heavy": ("gpt-6-thinking", "max"),
    "pro_extended": ("gpt-6-pro", "standard"),
}
MEMORY_SLACK = 4_000_000
FEWEST_MEMORY_SAMPLES = 12
OTHERS_CACHES = ("jiti", "node-compile-cache")  # pi's own, which outlive it on purpose.
LEFTOVERS = (".*.tmp", ".oracle-drafts-*/*", "sockets/*", "hosts/*", "worker.pid")


def questions_sent_twice(world):
    jobs = world.store.jobs()
    counts = Counter(
        (name, question.text.partition("\n")[0])
        for name, site in world.sites.items()
        for question in site.questions
    )
    strays = [it for it in world.questions if not any(job.id in it.text for job in jobs)]
    return [
        *(f"{text!r} arrived {count} times" for text, count in counts.items() if count > 1),
        *(f"{question.text[:40]!r} belongs to no job" for question in strays),
        *(
            f"{button} was pressed"
            for site in world.sites.values()
            for button in site.events
            if button != "dialog_closed"
        ),
    ]


def lost_partial_or_wrong_answers(world):
    jobs = world.store.jobs()
    unreadable = set(world.store.ids()) - {job.id for job in jobs}
    return [f"{job_id} cannot be read" for job_id in unreadable] + [
        f"{job.short_id}: {fault}" for job in jobs for fault in _problems_of(world, job)
    ]


def missed_or_doubled_wake_ups(world):
    """One for each time that a job ended, in the session that asked and in no other."""
    owed = Counter(
        (job.session_id, job.id, attempt)
        for job in world.store.jobs()
        if job.session_id
        for attempt in range(1, job.attempt + 1 if job.has_ended else job.attempt)
    )
    woken = Counter((str(file), *key) for file in world.sessions for key in wake_ups(file))
    return [
        f"{key[1][:8]}, attempt {key[2]}: {woken[key]} wake-ups instead of {owed[key]}"
        for key in owed | woken
        if woken[key] != owed[key]
    ]


def split_councils(world):
    """Each has both members and one pack, and wakes pi once unless one of them needed the user."""
    messages = [message for file in world.sessions for message in wake_up_messages(file)]
    breaches = []
    for job in world.store.jobs():
        if FOR_A_COUNCIL not in job.title or job.first_of_group:
            continue
        members = world.store.group(job)
        packs = {member.pack.sha256 for member in members}
        if len(members) != 2 or (len(packs) > 1 and not job.selection.needs_text):
            breaches.append(f"{job.short_id}: {len(members)} members, {len(packs)} packs")
        statuses = {event.status for member in members for event in member.lifecycle_events}
        first_ends = {(member.id, 1) for member in members}
        count = sum(not first_ends.isdisjoint(message) for message in messages)
        if count > 1 and "paused" not in statuses:
            breaches.append(f"{job.short_id}: {count} wake-ups for one council")
    return breaches


def processes_left(world):
    return [f"{it.pid} {' '.join(it.info['cmdline'])[:150]}" for it in world.processes()]


def temporary_files_left(world):
    ours = [path for pattern in LEFTOVERS for path in world.disk.rglob(pattern)]
    system = [path for path in world.temporary.iterdir() if path.name not in OTHERS_CACHES]
    done = [job for job in world.store.jobs() if job.status == "complete"]
    packs = [world.store.folder(job.id).pack(job) for job in done]
    return [str(path) for path in (*ours, *system, *filter(Path.exists, packs))]


def memory_trend(world):
    """For the worker that saw most jobs end: how many, and its bytes early on and at the last."""
    samples = max(world.memory.values(), key=len, default={})
    if len(samples) < FEWEST_MEMORY_SAMPLES:
        return None
    sizes, quarter = list(samples.values()), len(samples) // 4
    # The first quarter goes on imports and caches.
    early, late = sizes[quarter : 2 * quarter], sizes[-quarter:]
    return max(samples) - min(samples), statistics.median(early), statistics.median(late)


def growing_worker_memory(world):
    """None when no worker lived long enough to tell."""
    if not (trend := memory_trend(world)):
        return None
    jobs, early, late = trend
    growth = late - early
    return [f"{growth:,.0f} more bytes within {jobs} jobs"] if growth > MEMORY_SLACK else []


def leaked_keys_and_cookies(world):
    secret = re.compile("|".join(map(re.escape, world.secrets())).encode())
    return [f"one is in {place}" for place, content in _written(world) if secret.search(content)]


def crashes(world):
    logs = [path.read_bytes() for path in world.disk.rglob("*.log") if "profile" not in path.parts]
    crash = re.compile(
        rb"(?:Traceback \(most recent|Unexpected \w*(?:Error|Exception)).{0,2500}", re.DOTALL
    )
    found = (crash.search(text) for text in (*world.printed, *logs))
    return sorted({match[0].decode(errors="replace") for match in found if match})


CHECKS = (
    questions_sent_twice,
    lost_partial_or_wrong_answers,
    missed_or_doubled_wake_ups,
    split_councils,
    processes_left,
    temporary_files_left,
    growing_worker_memory,
    leaked_keys_and_cookies,
    crashes,
)


def _problems_of(world, job):
    folder, questions = world.store.folder(job.id), world.questions_of(job)
    if not is_final(world, job) or (job.status == "cancelled" and job.id not in world.cancelled):
        yield f"left {job.status} ({job.error or job.needs or job.phase})"
    if job.status != "complete":
        if folder.response.exists() and not any(it.phase == "finished" for it in questions):
            yield "has a response.md, though no answer was finished"
        return
    if not questions or questions[0].phase != "finished":
        yield "is complete, though the site finished no answer to it"
        return
    question, answer = questions[0], questions[0].answer
    # The site links a file or an image below the text.
    if re.sub(r"\s*!?\[.*\]\(.*\)$", "", folder.read_response().strip()) != answer.markdown:
        yield "its response.md is not what the site answered"
    saved = [(folder.artifacts / name).read_bytes() for name in job.artifact_names]
    if saved != [*(file.content for file in answer.files), *answer.images]:
        yield "its files are not those that the site offered"
    if [attachment.sha256 for attachment in question.attachments] != [job.pack.sha256]:
        yield "the site did not get its pack alone"
    if question.tool != job.selection.get("tool"):
        yield f"it was asked with the tool {question.tool}"
    preset = job.selection.get("preset")
    if preset and not question.tool and (question.model, question.effort) != MODELS[preset]:
        yield f"it went to {question.model} instead of {preset}"
    parent = job.follow_up_to_job_id and world.store.get(job.follow_up_to_job_id)
    if parent and parent.delivery.conversation_id != question.conversation_id:
        yield "it was asked outside its thread"


def _written(world):
    """All but the project, the saved sign-ins and the browser's profile, where secrets belong."""
    state = world.disk / "state"
    exempt = (world.project, state / "sign-ins", state / "profile")
    files = [it for it in world.home.rglob("*") if not any(map(it.is_relative_to, exempt))]
    uploads = [Path(it.path) for site in world.sites.values() for it in site.uploads.values()]
    for path in filter(Path.is_file, (*files, *uploads)):
        yield path, _unpacked(path)
    yield from (("a question", question.text.encode()) for question in world.questions)
    yield from (("a model request", request["raw"].encode()) for request in world.model.requests)
    yield from (("something printed", text) for text in world.printed)


def _unpacked(path):
    if opener := {".zst": zstandard.open, ".gz": gzip.open}.get(path.suffix):
        with opener(path, "rb") as archive:
            return archive.read()
    return path.read_bytes()
