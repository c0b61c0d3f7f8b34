"""Has the turn ended, and what does it say? `judge` answers from an observation alone.

The record decides. The page, the stream and the site's status say when it is worth reading, and
stand in for it when it cannot be read.
"""

import unicodedata
from collections.abc import Iterator
from typing import Literal, NamedTuple

from oracle_tui.providers.collecting.observation import Observation
from oracle_tui.providers.markdown import has_open_fence
from oracle_tui.providers.site import Turn

Step = Literal[
    # The wait is over.
    "take_record", "take_stream", "take_page", "broken", "unproven", "late",
    # More must be observed.
    "read", "ask_status", "reload", "copy",
]  # fmt: skip

# Gaps between requests, in seconds. Each grows with the time since the last cue.
FIRST_READ_GAP = 0.2
SLOWEST_READ_GAP = 60.0
ROUTINE_READ_GAP = 600.0  # While all signs say that the turn is running.
SLOWEST_STATUS_GAP = 10.0  # The rate that ChatGPT's own metadata asks for.
POLLS_PER_RESEARCH_READ = 12  # A minute, unless the user has set `worker.pollMs`.
FREE_CUES = 8
"""A page that changes its mind more often than this earns fewer and fewer requests."""

# For how long nothing may change before the job acts.
STEADY_SECONDS = 1.5  # On text that looks finished, or on a record that cannot be read.
SETTLED_SECONDS = 4.0  # On an error, or on an answer that has no mark of its end.
DOUBTFUL_SECONDS = 30.0  # On a notice in unknown words, or a turn that the site calls over.
STALLED_SECONDS = 120.0  # On a page that shows Stop.
SILENT_SECONDS = 900.0  # On a turn without work, answer or notice.
WORKING_FACTOR = 4
"""Waits are this many times longer while the site seems to be at work."""

MOST_REFUSALS = 3
MOST_RELOADS = 2


class TurnVerdict(NamedTuple):
    step: Step
    at: float = 0
    """When to take the step, unless something new is observed first."""


def judge(seen: Observation) -> TurnVerdict:
    if seen.record.turn:
        verdicts = [*_by_record(seen, seen.record.turn)]
    else:
        verdicts = [*_without_record(seen)] if seen.record.fault else []
    has_last_read = seen.record.read_at >= seen.deadline or seen.record.allowed_at > seen.deadline
    last = TurnVerdict("late" if has_last_read else "read", seen.deadline)
    return min([*verdicts, _next_read(seen), *_next_status(seen), last], key=lambda it: it.at)


def ends_cleanly(markdown: str) -> bool:
    """Whether a text ends where a writer would stop. One that was cut off seldom does."""
    last = markdown.rstrip()[-1:]
    if not last or has_open_fence(markdown):
        return False
    is_mid_sentence = unicodedata.category(last) in ("Ll", "Lo", "Ps", "Pi")
    return not (is_mid_sentence or last in ",:;，、：" or markdown.endswith(" "))


def _by_record(seen: Observation, turn: Turn) -> Iterator[TurnVerdict]:
    page, record = seen.page, seen.record
    is_current = record.read_at >= seen.cue_at
    if turn.state == "broken" or (seen.stream.failure and turn.state == "idle" and is_current):
        # The page may be about to say why.
        yield TurnVerdict("broken", 0 if page.notice else record.changed_at + SETTLED_SECONDS / 2)
    elif turn.state == "ended" and not (turn.has_open_branch and page.turn.is_comparison):
        # Only the page tells a second answer on offer from a discarded one.
        needs_page = (turn.alternatives or turn.has_open_branch) and not page.has_ending
        yield TurnVerdict("take_record", record.changed_at + SETTLED_SECONDS if needs_page else 0)
    elif _may_be_whole(seen, turn) and _others_say_ended(seen, turn) and is_current:
        yield TurnVerdict("take_record")
    elif not seen.status.is_generating and (patience := _patience(seen, turn)) is not None:
        # A fresh page shows Stop if the turn is still running.
        since = max(record.changed_at, seen.status.changed_at)
        if not page.is_fresh or page.reloaded_at < since + patience or page.looks_running:
            yield TurnVerdict(
                "reload", max(max(since, page.changed_at) + patience, record.spare_at)
            )
        elif record.read_at >= page.reloaded_at:
            is_whole = turn.state == "ended" or _may_be_whole(seen, turn)
            yield TurnVerdict("take_record" if is_whole else "broken")


def _may_be_whole(seen: Observation, turn: Turn) -> bool:
    """The record has no mark of the turn's end, and the page has nothing against one."""
    agrees = seen.page.looks_finished if turn.markdown else not seen.page.notice
    return turn.state == "idle" and turn.may_be_whole and agrees


def _others_say_ended(seen: Observation, turn: Turn) -> bool:
    page, status = seen.page, seen.status
    if page.is_busy or min(status.asked_at, seen.record.read_at) < page.changed_at:
        return False
    # Text can still follow an image, so a missing Stop is not enough.
    return page.has_ending if status.is_generating is None else not status.is_generating


def _patience(seen: Observation, turn: Turn) -> float | None:
    """For how long a turn that the record does not end may stay as it is. None is for ever."""
    page, is_idle = seen.page, turn.state == "idle"
    is_called_over = seen.status.is_generating is False and not turn.work
    if turn.work == "research":
        return None
    if page.looks_running:  # Stop can linger after the end.
        return STALLED_SECONDS if is_idle and turn.may_be_whole else None
    if turn.state == "ended" or _may_be_whole(seen, turn) or page.shows_error:
        seconds = SETTLED_SECONDS
    elif page.notice or is_called_over:
        seconds = DOUBTFUL_SECONDS
    else:
        seconds = SILENT_SECONDS
    if (turn.state == "running" and not is_called_over) or turn.has_open_branch:
        seconds *= WORKING_FACTOR
    return min(seconds, seen.silent_seconds or seconds) if is_idle else seconds


def _without_record(seen: Observation) -> Iterator[TurnVerdict]:
    page, record = seen.page, seen.record
    is_rationed = record.fault_status == 429
    if is_rationed:
        next_read_is_soon = record.allowed_at - record.changed_at <= SLOWEST_READ_GAP + 1
        if next_read_is_soon and record.failures < MOST_REFUSALS:
            return
    lost_at = record.changed_at + STEADY_SECONDS / 2
    if seen.stream.failure or seen.was_stopped:
        yield TurnVerdict("broken", lost_at)
    elif seen.stream.turn and not seen.wants_report:
        yield TurnVerdict("take_stream", lost_at)
    elif seen.status.is_generating:
        return
    elif is_rationed:
        # A reload would be refused too, and would take the answer off the page.
        yield from _by_page(seen, max(lost_at, page.changed_at + STEADY_SECONDS))
    elif not seen.has_conversation:
        step: Step = "broken" if page.shows_error else "unproven"
        yield TurnVerdict(step, max(lost_at, page.changed_at + STALLED_SECONDS))
    else:
        # A frozen page looks finished too, and a load brings the page's own copy of the record.
        verdicts = [*_by_page(seen, 0)] if page.is_fresh else []
        is_last = page.is_fresh and page.reloads >= MOST_RELOADS and not page.looks_running
        reload_at = max(lost_at, page.changed_at + _wait_before_reload(seen), record.spare_at)
        if seen.wants_report and page.reloads:
            yield TurnVerdict("reload", max(reload_at, page.changed_at + STALLED_SECONDS))
        else:
            yield from verdicts or [
                TurnVerdict("unproven") if is_last else TurnVerdict("reload", reload_at)
            ]


def _by_page(seen: Observation, at: float) -> Iterator[TurnVerdict]:
    page = seen.page
    if page.looks_running:
        return
    if page.shows_error:
        yield TurnVerdict("broken", at)
    elif page.notice and seen.status.is_generating is False:
        yield TurnVerdict("broken", max(at, page.changed_at + DOUBTFUL_SECONDS))
    elif page.looks_finished and not seen.wants_report:
        if not page.copied:
            yield TurnVerdict("copy", at)
            return
        # A stopped answer has the same buttons as a whole one, and its HTML closes any fence.
        text, is_rebuilt = page.copied.turn.markdown, page.copied.source == "dom"
        looks_whole = ends_cleanly(text) and not (is_rebuilt and text.endswith("```"))
        if looks_whole or (seen.stream.is_whole and page.is_fresh):
            yield TurnVerdict("take_page", at)


def _wait_before_reload(seen: Observation) -> float:
    """For how long the page must have been quiet."""
    page = seen.page
    is_over = page.looks_finished or seen.stream.is_whole or seen.status.is_generating is False
    is_offline_or_signed_out = seen.record.fault_status in (0, 401)  # A load tells which.
    if not page.reloads and (is_over or is_offline_or_signed_out):
        return 0
    may_be_frozen = page.was_ever_busy and not page.reloads
    if not page.is_busy and (page.looks_finished or page.shows_error or may_be_frozen):
        return STEADY_SECONDS
    return (STALLED_SECONDS if page.is_busy else STALLED_SECONDS / 4) * 2.0 ** min(page.reloads, 5)


def _next_read(seen: Observation) -> TurnVerdict:
    page, record, status, stream = seen.page, seen.record, seen.status, seen.stream
    spare_at = max(record.spare_at, record.allowed_at)
    if record.turn and record.turn.work == "research":
        gap = POLLS_PER_RESEARCH_READ * seen.poll_seconds
        return TurnVerdict("read", max(record.read_at + gap, spare_at))
    has_ended = page.has_ending or page.notice or stream.failure or status.is_generating is False
    was_read = record.turn and record.read_at >= seen.cue_at + SETTLED_SECONDS
    if was_read and page.is_busy and status.is_generating:
        has_ended = False  # Those buttons or words belong to the reasoning.
    is_unknown = status.is_generating is None and status.asked_at >= seen.cue_at
    if has_ended or (is_unknown and stream.has_ended and not page.is_busy):
        at = _after_cue(seen, record.read_at, FIRST_READ_GAP, 0.8, SLOWEST_READ_GAP)
        is_urgent = record.read_at < seen.cue_at + SETTLED_SECONDS or record.fault_status == 429
        return TurnVerdict("read", max(at, record.allowed_at if is_urgent else spare_at))
    if status.is_generating:
        return TurnVerdict("read", max(max(record.read_at, 0) + ROUTINE_READ_GAP, spare_at))
    first_gap = seen.poll_seconds if page.is_busy else min(seen.poll_seconds, STEADY_SECONDS)
    slowest = ROUTINE_READ_GAP / 2 if page.is_busy else SLOWEST_READ_GAP
    at = max(_after_cue(seen, record.read_at, first_gap, 0.8, slowest), seen.cue_at + first_gap)
    return TurnVerdict("read", max(at, spare_at))


def _next_status(seen: Observation) -> Iterator[TurnVerdict]:
    status = seen.status
    if seen.has_conversation:
        first_gap = seen.poll_seconds if seen.page.is_busy else min(seen.poll_seconds, 0.5)
        is_only_sign = status.is_generating and not seen.page.is_busy
        slowest = SLOWEST_STATUS_GAP if is_only_sign else SLOWEST_READ_GAP / 2
        growth = 0.25 if is_only_sign else 0.8
        yield TurnVerdict(
            "ask_status", _after_cue(seen, status.asked_at, first_gap, growth, slowest)
        )


def _after_cue(
    seen: Observation, last_at: float, first_gap: float, growth: float, slowest: float
) -> float:
    """When to repeat a request: soon after a cue, and then ever more rarely."""
    closest = min(0.05 * max(1, seen.cues - FREE_CUES) ** 2, slowest)
    if last_at < seen.cue_at:
        return max(seen.cue_at, last_at + closest)
    return last_at + max(closest, min(max(first_gap, growth * (last_at - seen.cue_at)), slowest))
