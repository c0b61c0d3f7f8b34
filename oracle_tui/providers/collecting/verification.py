"""Turns an ended turn into the job's answer, with whatever the user should know about it."""

import re

from oracle_tui.errors import OracleError
from oracle_tui.providers.collecting.waiting import Outcome
from oracle_tui.providers.contract import Answer
from oracle_tui.providers.flow.site_job import SiteJob

SOURCE_WARNINGS = {
    "copy": "The site's record could not be read, so the text comes from the page's copy button.",
    "dom": "The text was rebuilt from the page, and may lack formatting or parts of long code.",
}


def verified_answer(job: SiteJob, outcome: Outcome) -> Answer:
    turn, site, delivery = outcome.turn, job.site, job.handle.delivery
    warnings = [SOURCE_WARNINGS[outcome.source]] if outcome.source != "json" else []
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

    verified, doubt = _verify_model(job, outcome)
    warnings = [doubt, *warnings] if doubt else warnings
    return Answer(turn.markdown, outcome.source, turn.model, verified, tuple(warnings))


def _lacks_pack(job: SiteJob, outcome: Outcome) -> bool:
    attachments = outcome.question.attachments if outcome.question else None
    if attachments is None or job.short_id in attachments:
        return False
    # A site may rename the file, so on a question that the job sent itself the size counts too.
    archive = job.handle.archive
    if job.handle.delivery.by_hand or not archive.exists():
        return True
    return str(archive.stat().st_size) not in re.findall(r"[\w-]+", attachments)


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
    sent = delivery.sent_model
    if sent and site.is_requested(selection, sent, delivery.sent_effort) is False:
        return False, f"{asked}, but the page requested {_name(sent, delivery.sent_effort)}."
    if not is_right or outcome.source != "json":
        return False, f"{asked}; which model answered could not be confirmed."
    return True, ""


def _name(model: str, effort: str | None) -> str:
    return f"{model} at {effort} effort" if effort else model
