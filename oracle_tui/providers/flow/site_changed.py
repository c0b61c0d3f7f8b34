"""Pauses a job at a step that the page no longer allows, and says how the user can take it."""

from contextlib import suppress

from oracle_tui.providers.browser.tab import BROWSER_ERRORS, Missing
from oracle_tui.providers.contract import Paused
from oracle_tui.providers.flow import blockers, loading
from oracle_tui.providers.flow.site_job import SiteJob
from oracle_tui.providers.site_data import overrides_path

# Each step's name, and how the user takes it.
STEPS = {
    "thread": ("opening the conversation", "wait for its turns, then retry the job"),
    "model": ("choosing the model", "choose {model}, then retry the job"),
    "attach": ("attaching the pack", "attach {files}"),
    "write": ("writing the question", "paste the text of {question} and press Send"),
    "send": ("pressing Send", "press Send"),
    None: ("reading the answer", "check that it has ended"),
}

# A file chosen in the page counts as a touch, through its `change` event.
_NOTE_TOUCHES = """() => {
  window[Symbol.for("touched")] = false;
  for (const type of ["pointerdown", "keydown", "click", "change", "drop"])
    addEventListener(type, () => (window[Symbol.for("touched")] = true), true);
}"""


async def pause_for(job: SiteJob, missing: Missing, *, has_display: bool) -> Paused:
    """Name the step that the page no longer allows, and keep what it looked like."""
    tab, handle = job.tab, job.handle
    snapshot = await tab.look(*loading.PAGE_STATE)
    if loading.is_challenge(tab, snapshot):
        return blockers.human_check(job.site)
    if snapshot["login"] or not tab.is_on_site:
        return blockers.signed_out(job.site.provider)
    with suppress(*BROWSER_ERRORS, OSError):
        outline = await tab.page.locator("body").aria_snapshot()
        job.save_in_logs("site_changed.snapshot.txt", outline)
        job.save_in_logs("site_changed.png", await tab.page.screenshot(timeout=10_000))
    await tab.run(_NOTE_TOUCHES)
    job.is_stuck = True
    step, remedy = STEPS[job.step]
    remedy = remedy.format(
        model=handle.selection.label,
        files=" and ".join(map(str, job.composer.files or [handle.archive])),
        question=job.save_in_logs("question.md", handle.message),
    )
    if job.step is None:
        command = f"oracle-tui finish {job.short_id} --file"
        way = f"Save the answer from {job.address} and use `{command}`."
    elif has_display:
        way = f"Open the job's browser window and {remedy}."
    else:
        way = f"Send it by hand with `oracle-tui export {job.short_id} DIR` and `finish`."
    handle.log(f"A picture of the page is in {handle.folder / 'logs'}")
    handle.log(f"Selectors can be overridden in {overrides_path()}")
    return Paused("site_changed", f"{job.site.name} has changed, at {step}: {missing}. {way}")


async def was_touched(job: SiteJob) -> bool:
    """Whether the user has clicked or typed in the page since the job stopped."""
    return bool(job.step and await job.tab.run('() => window[Symbol.for("touched")]'))
