"""The pane that shows the row under the cursor in full."""

from pathlib import PurePath
from typing import NamedTuple

from oracle_tui.errors import OracleError, explain
from oracle_tui.guard.record import Blocked
from oracle_tui.guard.rescue import Rescue, short_names
from oracle_tui.text import dollars, fenced
from oracle_tui.ui.reading.markdown_view import QuietView
from oracle_tui.ui.themes import MUTED
from oracle_tui.ui.widgets.labels import label
from oracle_tui.ui.workbench.rows import WorkbenchRow
from oracle_tui.workbench import memory
from oracle_tui.workbench.discoveries import Discovery
from oracle_tui.workbench.folder import PROJECT_MEMORY, Workbench
from oracle_tui.workbench.outline import Outline
from oracle_tui.workbench.subagents.runs import SubagentRun

NO_MEMORY = (
    "No project memory yet. In pi, /oo-onboard studies this project and proposes it, "
    "and /oo-init starts a new project."
)


class PageNote(NamedTuple):
    """Text to show as it is, where a plain string is Markdown."""

    text: str
    style: str = ""
    bar: str = ""


class DetailPage(NamedTuple):
    title: str
    parts: list[str | PageNote]
    is_live: bool = False

    @property
    def text(self) -> str:
        texts = (part if isinstance(part, str) else part.text for part in self.parts)
        return "\n\n".join(filter(None, texts))


class Detail(QuietView):
    page = DetailPage("", [])

    def show_page(self, page: DetailPage) -> None:
        """A new version of the same page keeps the reader's place."""
        if page == self.page:
            return
        is_same = page.title == self.page.title
        place = self.place if is_same else None
        follows = page.is_live and (self.is_following or not is_same)
        self.page, self.border_title = page, label(page.title)
        self.clear()
        self.is_following = follows
        for part in page.parts:
            if isinstance(part, str):
                self.add(part)
            elif part.text:
                self.note(part.text, part.style, bar=part.bar)
        if place and not follows:
            self.place = place


def read_page(bench: Workbench, row: WorkbenchRow) -> DetailPage:
    try:
        return _page(bench, row)
    except (OracleError, OSError) as error:
        return _problem(explain(error))


def review_page(review: memory.Review) -> DetailPage:
    remarks = PageNote("\n".join(review.remarks), bar="$accent")
    diff = [fenced(review.diff, "diff")] if review.diff else []
    return DetailPage("Proposed change to memory", [remarks, *diff])


def _page(bench: Workbench, row: WorkbenchRow) -> DetailPage:
    match row.subject:
        case memory.Proposal() as proposal:
            return review_page(memory.review(bench, proposal))
        case Discovery() as entry:
            evidence = PageNote(f"Evidence: {entry.evidence}" if entry.evidence else "", MUTED)
            return DetailPage(f"{entry.id} · {entry.status}", [entry.text, evidence])
        case SubagentRun() as run:
            return _run_page(run)
        case Blocked() as entry:
            reason = PageNote(entry.reason, bar="$error")
            title = f"Blocked {entry.at.astimezone():%d %b %H:%M:%S}"
            return DetailPage(title, [reason, fenced(entry.command, "bash")])
        case Rescue() as rescue:
            return _rescue_page(bench, rescue)
        case OracleError() as error:
            return _problem(error)
    return _file_page(bench, row.file or "")


def _file_page(bench: Workbench, name: str) -> DetailPage:
    path, text = PurePath(name), bench.read(name)
    if not name.lower().endswith(".md"):
        return DetailPage(path.name, [fenced(text, path.suffix[1:])])
    if not text.strip():
        return DetailPage(
            path.name, [PageNote(NO_MEMORY if name == PROJECT_MEMORY else "Empty.", MUTED)]
        )
    outline = Outline(text)
    return DetailPage(path.name, [outline.text(outline.body)])


def _rescue_page(bench: Workbench, rescue: Rescue) -> DetailPage:
    lists = {
        "Saved": rescue.files,
        "Already deleted": rescue.absent,
        "Not saved, as too large or unreadable": rescue.left_out,
    }
    parts: list[str | PageNote] = [fenced(rescue.command, "bash")]
    for title, paths in lists.items():
        if paths:
            parts += [
                PageNote(title, MUTED),
                PageNote("\n".join(short_names(paths, bench.project))),
            ]
    return DetailPage(f"Rescue {rescue.id} · {rescue.at.astimezone():%d %b %H:%M:%S}", parts)


def _run_page(run: SubagentRun) -> DetailPage:
    is_live = run.status == "running"
    spent = f"{dollars(run.cost_usd)} so far" if is_live else run.summary
    task, steps = PageNote(run.task, bar="$accent"), PageNote("\n".join(run.steps), MUTED)
    state = [
        PageNote(" · ".join(filter(None, [spent, run.model])), MUTED),
        PageNote(run.error, "$text-error"),
    ]
    parts: list[str | PageNote] = (
        [task, steps, *state] if is_live else [task, *state, run.report, steps]
    )
    return DetailPage(f"{run.agent} · {run.started_at.astimezone():%H:%M:%S}", parts, is_live)


def _problem(error: OracleError) -> DetailPage:
    return DetailPage(
        "Problem", [PageNote(error.message, "$text-error"), PageNote(error.next_step)]
    )
