"""The dialogs that show a diff and ask for a decision: an approval and a conflict."""

from typing import Literal, TypeVar

from textual.app import ComposeResult

from oracle_tui.text import fenced
from oracle_tui.ui.actions import Action, actions
from oracle_tui.ui.dialogs.dialog import Dialog
from oracle_tui.ui.workbench.detail import Detail, DetailPage, PageNote, review_page
from oracle_tui.ui.workers import foreground
from oracle_tui.workbench.memory import Review
from oracle_tui.workbench.merging import diff

Answer = TypeVar("Answer")
Resolution = Literal["merge", "mine", "theirs"]


class DiffDialog(Dialog[Answer]):
    SHEET = "workbench"

    def __init__(self, title: str, page: DetailPage) -> None:
        super().__init__(title, large=True)
        self._page = page

    def body(self) -> ComposeResult:
        yield Detail()

    def on_mount(self) -> None:
        self.query_one(Detail).show_page(self._page)


class Approval(DiffDialog[bool]):
    BINDINGS = actions("approval", Action("approve", "ctrl+y,y", "Write this change", "approve"))

    def __init__(self, review: Review) -> None:
        super().__init__("Update project memory?", review_page(review))

    @foreground
    async def action_approve(self) -> None:
        if await self.app.confirm_if_typed("Write this change?", yes="write it"):
            self.dismiss(True)


class EditConflict(DiffDialog[Resolution]):
    BINDINGS = actions(
        "conflict",
        Action("merge", "m", "Combine both in the editor", "merge", run="answer('merge')"),
        Action("mine", "w", "Write yours over the file", "keep mine", run="answer('mine')"),
        Action(
            "theirs",
            "d",
            "Load the file; undo restores yours",
            "take disk's",
            run="answer('theirs')",
        ),
    )

    def __init__(self, name: str, base: str, mine: str, theirs: str) -> None:
        parts: list[str | PageNote] = [
            PageNote("Changed on disk", "bold"),
            fenced(diff(base, theirs), "diff"),
            PageNote("Your changes", "bold"),
            fenced(diff(base, mine), "diff"),
        ]
        super().__init__(f"{name} changed while you edited it", DetailPage(name, parts))

    @foreground
    async def action_answer(self, answer: Resolution) -> None:
        question = "Write your version over the file?"
        if answer != "mine" or await self.app.confirm_if_typed(question, yes="write it"):
            self.dismiss(answer)
