"""The current work at a glance."""

from textual.content import Content
from textual.widget import Widget

from oracle_tui.text import one_line
from oracle_tui.ui.themes import MUTED
from oracle_tui.ui.widgets.labels import dotted, hint, label
from oracle_tui.ui.window import Window
from oracle_tui.ui.workbench.rows import MARKS, Overview
from oracle_tui.workbench.work import Work, progress

TITLE = "bold $foreground"


class Summary(Widget):
    app: Window
    overview = Overview()

    def show(self, overview: Overview) -> None:
        self.overview, work = overview, overview.work
        absent = "The work cannot be read" if overview.is_work_unreadable else "No current work"
        self.border_title = label(one_line(work.title) if work else absent, TITLE)
        self.border_subtitle = _status_line(work) if work else ""
        self.refresh()

    def render(self) -> Content:
        new = f"`{self.app.key('workbench.new')}` starts new work"
        if self.overview.is_work_unreadable:
            return label("The list below says why.", "$text-warning")
        if not (work := self.overview.work):
            return hint(f"{new}.\nOr give pi a task with /implement, and follow it here.")
        if work.problem:
            second = label(work.problem, "$text-warning")
        elif work.is_finished:
            second = hint(f"{new}, and archives this.")
        else:
            second = label("Next: ", "bold $text-accent") + label(one_line(work.next, 400) or "–")
        return label(one_line(work.objective, 400), MUTED) + "\n" + second


def _status_line(work: Work) -> Content:
    mark, style = MARKS[work.status]
    return dotted(
        label(f"{mark} {work.status}", style),
        one_line(work.workflow, 10),
        f"stages {progress(work.stages)}",
        f"criteria {progress(work.criteria)}",
    )
