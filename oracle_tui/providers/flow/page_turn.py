"""The job's own turn as the page draws it: a sign of progress, and the text's last resort."""

from pathlib import Path
from typing import Any, Literal

import msgspec

from oracle_tui.providers.flow.site_job import SiteJob
from oracle_tui.providers.site import Turn

SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


class PageTurn(msgspec.Struct, frozen=True, rename="camel"):
    found: bool = False
    is_latest: bool = True
    length: int = 0
    tail: str = ""
    has_actions: bool = False
    has_retry: bool = False
    is_comparison: bool = False
    alert: str = ""
    surroundings: str = ""
    """The turn's text, less what the user and the model wrote."""
    answer_id: str | None = None
    model: str | None = None


async def read(job: SiteJob) -> PageTurn:
    return msgspec.convert(await _act(job, "read"), PageTurn)


async def copy(job: SiteJob, shown: PageTurn) -> tuple[Turn, Literal["copy", "dom"]]:
    """The answer by its copy button, which gives Markdown; else rebuilt from its HTML."""
    from html_to_markdown import convert

    def markdown(html: str) -> str:
        return (convert(html).content or "").strip()

    taken = await _act(job, "copy")
    copied = taken.get("copied", "")
    text = copied if copied.strip() else markdown(taken.get("html", ""))
    turn = job.site.from_page(text, shown.answer_id or "")
    rivals = tuple(map(markdown, taken.get("rivals", [])))
    turn = msgspec.structs.replace(turn, model=shown.model, alternatives=rivals)
    return turn, "copy" if copied.strip() else "dom"


async def click_file(job: SiteJob, name: str) -> bool:
    return bool((await _act(job, "download", fileName=name)).get("found"))


async def _act(job: SiteJob, action: str, **options: str) -> Any:
    delivery = job.handle.delivery
    binding = {"messageId": delivery.message_id, "mark": job.short_id, "orLast": delivery.by_hand}
    arguments = {"controls": job.tab.data.controls, "action": action, **binding, **options}
    return await job.tab.run(SCRIPT, arguments)
