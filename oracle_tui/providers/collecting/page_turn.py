"""The job's own turn as the page draws it. `page_turn.js` does the work inside the page."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import msgspec

from oracle_tui.providers.browser.tab import Tab
from oracle_tui.providers.collecting.observation import Copied, PageTurn
from oracle_tui.providers.site import SentQuestion
from oracle_tui.providers.site_job import SiteJob

SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
ENDS = 40
"""A question is sought by this many letters from each of its ends."""


async def read(job: SiteJob) -> PageTurn:
    return msgspec.convert(await _run(job, "read") or {}, PageTurn)


async def copy(job: SiteJob, shown: PageTurn) -> Copied:
    """The answer by its copy button, which gives Markdown; else rebuilt from its HTML."""
    copied = await _run(job, "copy") or ""
    source: Literal["copy", "dom"] = "copy" if copied.strip() else "dom"
    text = copied if source == "copy" else await rebuilt_text(job)
    turn = job.site.from_page(text, shown.answer_id or "")
    others = tuple(map(_markdown, await _run(job, "othersHtml") or []))
    return Copied(msgspec.structs.replace(turn, model=shown.model, alternatives=others), source)


async def rebuilt_text(job: SiteJob) -> str:
    return _markdown(await _run(job, "html") or "")


async def click_file(job: SiteJob, *names: str) -> bool:
    """Click the download button of the first of these names that has one."""
    return bool(await _run(job, "download", fileNames=[name for name in names if name]))


async def read_question(tab: Tab, question: SentQuestion) -> PageTurn:
    """The turn of any question that the record holds."""
    arguments = _arguments(question.id, question.id, [question.text], is_sent=True)
    return msgspec.convert(await tab.run(SCRIPT, arguments | {"action": "read"}) or {}, PageTurn)


async def _run(job: SiteJob, action: str, **options: Any) -> Any:
    """None when the page does not show the job's question."""
    delivery = job.handle.delivery
    is_sent = delivery.state == "accepted" or delivery.by_hand
    arguments = _arguments(delivery.message_id, job.short_id, job.wordings, is_sent=is_sent)
    return await job.tab.run(SCRIPT, arguments | {"action": action} | options)


def _arguments(
    message_id: str | None, job_id: str, texts: Sequence[str], *, is_sent: bool
) -> dict[str, object]:
    letters = (re.sub(r"[\W_]+", "", text) for text in texts)
    wordings = [{"head": it[:ENDS], "tail": it[-ENDS:], "length": len(it)} for it in letters]
    return {"messageId": message_id, "jobId": job_id, "wordings": wordings, "isSent": is_sent}


def _markdown(html: str) -> str:
    from html_to_markdown import convert

    return (convert(html).content or "").strip()
