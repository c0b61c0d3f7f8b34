"""Pauses a job at a step that the page no longer allows, and learns how the user takes it."""

from contextlib import suppress
from pathlib import Path

import msgspec

from oracle_tui.providers.browser import tab as tabs
from oracle_tui.providers.browser.elements import Remembered
from oracle_tui.providers.browser.tab import BROWSER_ERRORS, Missing
from oracle_tui.providers.contract import Paused
from oracle_tui.providers.obstacles import blockers, loading
from oracle_tui.providers.site_data import overrides_path
from oracle_tui.providers.site_job import SiteJob

# Each step's name, and how the user takes it.
STEPS = {
    "load": ("opening a new chat", "open one, then retry the job"),
    "thread": ("opening the conversation", "wait for its turns, then retry the job"),
    "model": ("choosing the model", "choose {model}, then retry the job"),
    "attach": ("attaching the pack", "attach {files}"),
    "write": ("writing the question", "paste the text of {question} and press Send"),
    "tool": ("switching on the tool", "switch on {tool}, then press Send"),
    "send": ("pressing Send", "press Send"),
    None: ("reading the answer", "check that it has ended"),
}

CHOSEN = "chosen by hand"

_NOTE_TOUCHES = Path(__file__).with_name("touches.js").read_text(encoding="utf-8")
_TAKE_TOUCHES = """({ memory }) => {
  const { touches } = memory;
  memory.listening?.abort();
  memory.touches = null;
  return touches;
}"""


class HandSteps(msgspec.Struct):
    """What the user has done in the page since the job stopped."""

    step: str | None = None
    count: int = 0
    pressed: list[Remembered] = []
    editor: Remembered | None = None
    key: str | None = None
    """The key that was last pressed in the editor, if no button came after it."""


async def pause_for(job: SiteJob, missing: Missing, *, has_display: bool) -> Paused:
    """Name the step that the page no longer allows, and keep what it looked like."""
    tab, handle, sending = job.tab, job.handle, job.sending
    snapshot = await tab.look(*loading.PAGE_STATE)
    if loading.is_challenge(tab, snapshot):
        return blockers.human_check(job.site)
    if snapshot["login"] or not tab.is_on_site:
        return blockers.signed_out(job.site.provider)
    with suppress(*BROWSER_ERRORS, OSError):
        outline = await tab.page.locator("body").aria_snapshot()
        job.save_in_logs("site_changed.snapshot.txt", outline)
        job.save_in_logs(
            "site_changed.png", await tab.page.screenshot(timeout=tabs.CONTROL_SECONDS * 1000)
        )
    sending.get_stuck()
    await note_touches(job, sending.step)
    step, remedy = STEPS[sending.step]
    remedy = remedy.format(
        model=handle.selection.label,
        files=" and ".join(map(str, sending.draft.files)),
        tool=handle.selection.get("tool"),
        question=job.save_in_logs("question.md", handle.message),
    )
    if sending.step is None:
        command = f"oracle-tui finish {job.short_id} --file"
        way = f"Save the answer from {job.address} and use `{command}`."
    elif has_display:
        way = f"Open the job's browser window and {remedy}. Later jobs will do as you did."
    else:
        way = f"Send it by hand with `oracle-tui export {job.short_id} DIR` and `finish`."
    handle.log(f"A picture of the page is in {handle.folder / 'logs'}")
    handle.log(f"Selectors can be overridden in {overrides_path()}")
    return Paused("site_changed", f"{job.site.name} has changed, at {step}: {missing}. {way}")


async def note_touches(job: SiteJob, step: str | None) -> None:
    await job.tab.run(_NOTE_TOUCHES, step)


async def was_touched(job: SiteJob) -> bool:
    """Whether the user has clicked or typed in the page since the job stopped."""
    return bool(await job.tab.run("({ memory }) => memory.touches?.count"))


async def has_files(job: SiteJob) -> bool:
    return bool(job.site.sender.uploads.begun or (await job.tab.look("attachment"))["attachment"])


async def learn(job: SiteJob) -> bool:
    """Remember the controls with which the user took the stuck step. Whether they did anything."""
    tab, sending = job.tab, job.sending
    if tab.page.url == "about:blank":
        return False
    touches = msgspec.convert(await tab.run(_TAKE_TOUCHES) or {}, HandSteps)
    pressed, has_sent = touches.pressed, bool(sending.request)
    if touches.editor and has_sent:
        tab.remember("editor", touches.editor)
    if has_sent and touches.key:
        tab.learned.put("send key", touches.key)
    elif has_sent and pressed:
        tab.learned.put("send key", None)
        tab.remember("send", pressed.pop())
    if pressed and touches.step in ("attach", "dialog"):
        tab.remember(touches.step, *pressed[-3:])
    if pressed and touches.step == "tool" and (tool := job.handle.selection.get("tool")):
        tab.remember(tool, pressed[-1])
    if touches.step == "attach" and touches.count and await has_files(job):
        tab.learned.put("attaching", "button" if pressed else "any input")
        sending.reach("attach", is_attached=True)
        sending.get_stuck()
    if pressed and touches.step == "model":
        tab.remember("picker", pressed[0])
        sending.reach("model", picked=await _chosen_label(job))
        sending.get_stuck()
    return touches.count > 0


async def _chosen_label(job: SiteJob) -> str | None:
    """The name of the user's choice, which the send request will show to be the wanted tier."""
    sender = job.site.sender
    with suppress(Missing):
        return await sender.picker.current(await sender.tier_names())
    return None
