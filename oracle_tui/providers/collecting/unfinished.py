"""What a job reports when its answer does not arrive whole."""

from oracle_tui.errors import OracleError
from oracle_tui.providers.contract import Paused
from oracle_tui.providers.flow.site_job import SiteJob
from oracle_tui.text import duration

PARTIAL = "partial.md"


def save_partial(job: SiteJob) -> str:
    """Save the text that has arrived so far. Returns a sentence that says where, if any."""
    if not job.partial_text:
        return ""
    path = job.save_in_logs(PARTIAL, job.partial_text)
    return f" What had arrived is in {path}."


def timed_out(job: SiteJob) -> OracleError:
    limit = duration(job.handle.config.worker.completion_timeout_ms / 1000)
    message = f"{job.site.name} has not finished after {limit}.{save_partial(job)}"
    return OracleError("answer_timeout", message)


async def broken_off(job: SiteJob, *reasons: str) -> Paused | OracleError:
    """The site has the question, so only the user may start another answer.

    Args:
        reasons: What the page and the record say, the most telling first.
    """
    site, submission = job.site, job.site.submission
    refusal = submission.refusal.reason if submission.refusal else ""
    known = [it.rstrip(".") for it in (*reasons, submission.failure, refusal) if it]
    reason = next(iter(known), "nothing has happened for a long while")
    collect = f"at {job.address}; `oracle-tui retry {job.short_id}` then collects it."
    limit = next((it for it in known if job.tab.data.says("limit", it)), None)
    if limit or (not job.partial_text and await site.is_at_limit(job.handle.selection)):
        return Paused(
            "usage_limit",
            f"{site.name} has the question, but its usage limit stopped the answer"
            f" ({limit or reason}).{save_partial(job)} Once the limit has reset, regenerate the"
            f" answer {collect}",
        )
    message = f"The answer broke off: {reason}.{save_partial(job)}"
    return OracleError("answer_broken", message, f"Regenerate it {collect}")
