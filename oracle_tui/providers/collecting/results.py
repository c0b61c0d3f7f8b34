"""What the user gets when the wait is over: the answer with its warnings, or why there is none."""

import re
from typing import Literal, NamedTuple

from oracle_tui.errors import OracleError
from oracle_tui.providers.collecting.observation import Observation, PageTurn
from oracle_tui.providers.collecting.verdict import Step
from oracle_tui.providers.contract import Answer, Paused
from oracle_tui.providers.site import SentQuestion, Turn
from oracle_tui.providers.site_job import SiteJob
from oracle_tui.text import duration, one_line

PARTIAL = "partial.md"
SOURCE_WARNINGS = {
    "copy": "The site's record could not be read, so the text comes from the page's copy button.",
    "dom": "The text was rebuilt from the page, and may lack formatting or parts of long code.",
}


class Outcome(NamedTuple):
    turn: Turn
    source: Literal["json", "stream", "copy", "dom"]
    question: SentQuestion | None
    shown: PageTurn


def verified_answer(job: SiteJob, outcome: Outcome) -> Answer:
    turn, site, delivery = outcome.turn, job.site, job.handle.delivery
    warnings = [SOURCE_WARNINGS[outcome.source]] if outcome.source in SOURCE_WARNINGS else []
    if _lacks_pack(job, outcome):
        if not delivery.by_hand:
            path = job.save_in_logs("answer-without-pack.md", turn.markdown)
            raise OracleError(
                "attachment_missing",
                f"{site.name} got the question without the pack, so it answered blind.",
                f"Ask again, or accept it with `oracle-tui finish {job.short_id} --file {path}`.",
            )
        warnings.append("The question that was answered does not carry this job's pack.")
    if turn.raw:
        warnings.append(f"Rich content was flattened; see {job.save_in_logs('raw.md', turn.raw)}.")
    if outcome.shown.is_comparison and turn.alternatives:
        warnings.append(f"{site.name} gave two answers; the other is among the job's files.")
    if job.tab.data.says("other_product", f"{outcome.shown.surroundings} {turn.markdown[:600]}"):
        warnings.append(f"{site.name} may have suggested another product instead of answering.")

    is_research = job.handle.selection.get("tool") == "research"
    asks_back = is_research and turn.work != "research"
    if asks_back:
        warnings.append(
            f"{site.name} has not started the research. It asks you something first: answer with"
            f" `oracle-tui ask --follow-up {job.short_id}`."
        )
    # A research has a model of its own.
    verified, doubt = (True, "") if is_research else _verify_model(job, outcome)
    warnings = [doubt, *warnings] if doubt else warnings
    return Answer(
        turn.markdown,
        outcome.source,
        turn.model,
        verified,
        tuple(warnings),
        effort=None if is_research else turn.effort or delivery.sent_effort,
        asks_back=asks_back,
    )


async def failure(job: SiteJob, step: Step, seen: Observation, text: str) -> Paused | OracleError:
    """Why there is no answer. The site has the question, so only the user may start another.

    Args:
        text: What had arrived, which is saved.
    """
    site, retry = job.site, f"`oracle-tui retry {job.short_id}`"
    path = job.save_in_logs(PARTIAL, text) if text else None
    saved = f" What had arrived is in {path}." if path else ""
    if step == "late":
        limit = duration(job.handle.config.worker.completion_timeout_ms / 1000)
        return OracleError("answer_timeout", f"{site.name} has not finished after {limit}.{saved}")
    if step == "unproven":
        return Paused(
            "site_changed",
            f"{site.name}'s record of the conversation cannot be read ({seen.record.fault}), and"
            f" its page does not show that the answer is whole.{saved} Look at {job.address}. Then"
            f" give the job its answer with `oracle-tui finish {job.short_id} --file FILE`, or have"
            f" it look again with {retry}.",
        )
    reasons, turn = _reasons(job, seen), seen.record.turn
    collect = f"at {job.address}; {retry} then collects it."
    limit = next((it for it in reasons if job.tab.data.says("limit", it)), "")
    is_at_limit = limit or (turn and turn.is_at_limit)
    if is_at_limit or (not text and await site.is_at_limit(job.handle.selection)):
        return Paused(
            "usage_limit",
            f"{site.name} has the question, but its usage limit stopped the answer"
            f" ({limit or reasons[0]}).{saved} Once the limit has reset, regenerate the"
            f" answer {collect}",
        )
    message = f"The answer broke off: {reasons[0]}.{saved}"
    return OracleError("answer_broken", message, f"Regenerate it {collect}")


def _reasons(job: SiteJob, seen: Observation) -> list[str]:
    """Why the answer broke off, by the page, the record and the stream: the most telling first."""
    page, refusal = seen.page, job.sending.refusal
    words = one_line(page.turn.surroundings[-120:], 120)
    reasons = (
        page.notice and page.notice.text,
        seen.record.turn and seen.record.turn.problem,
        seen.stream.failure,
        seen.was_stopped and "it was stopped in its window",
        refusal and refusal.reason,
        f"{job.site.name} no longer works on it" + (f', and its page says "{words}"' * bool(words)),
    )
    return [it.rstrip(".") for it in reasons if isinstance(it, str) and it]


def _lacks_pack(job: SiteJob, outcome: Outcome) -> bool:
    attachments = outcome.question.attachments if outcome.question else None
    pack = job.handle.pack
    if not pack or attachments is None or job.short_id in attachments:
        return False
    # A site may rename the file, so on a question that the job sent itself the size counts too.
    if job.handle.delivery.by_hand or not pack.exists():
        return True
    return str(pack.stat().st_size) not in re.findall(r"[\w-]+", attachments)


def _verify_model(job: SiteJob, outcome: Outcome) -> tuple[bool, str]:
    """A site can swap the model after the picker and the request both looked right."""
    turn, site = outcome.turn, job.site
    selection, delivery = job.handle.selection, job.handle.delivery
    asked = f"You asked for {selection.label}"
    if turn.rerouted:
        return False, f"{asked}, but {site.name} used a lesser model ({turn.rerouted})."
    effort = turn.effort or delivery.sent_effort
    is_right = site.is_requested(selection, turn.model, effort) if turn.model else None
    if turn.model and is_right is False:
        excuse = "" if turn.is_image else f"{asked}, but {_name(turn.model, effort)} answered."
        return False, excuse
    if turn.model and delivery.sent_effort and effort != delivery.sent_effort:
        answered = _name(turn.model, effort)
        return False, f"{asked} at {delivery.sent_effort} effort, but {answered} answered."
    sent = delivery.sent_model
    if sent and site.is_requested(selection, sent, delivery.sent_effort) is False:
        return False, f"{asked}, but the page requested {_name(sent, delivery.sent_effort)}."
    if not is_right or outcome.source in SOURCE_WARNINGS:
        return False, f"{asked}; which model answered could not be confirmed."
    return True, ""


def _name(model: str, effort: str | None) -> str:
    return f"{model} at {effort} effort" if effort else model
