"""Choosing the files to send. Only here, and only by a person, can a secret be let in."""

from collections.abc import Callable, Mapping, Sized
from typing import TYPE_CHECKING

from textual.content import Content

from oracle_tui.errors import OracleError
from oracle_tui.pack.plan import SECRET
from oracle_tui.text import one_line, size
from oracle_tui.ui.actions import Action, actions, foreground
from oracle_tui.ui.asking.picks import Node, Picks
from oracle_tui.ui.themes import FAINT, MUTED
from oracle_tui.ui.widgets.labels import hint, label, spread
from oracle_tui.ui.widgets.line_list import LineList

if TYPE_CHECKING:
    from oracle_tui.ui.app import OracleApp


class FileTree(LineList[Node]):
    BINDINGS = actions(
        "files",
        Action("toggle_pick", "space", "Send this, or leave it out", "pick"),
        Action("expand", "l,right", "Open the folder", "open"),
        Action("collapse", "h,left", "Close the folder"),
        Action("only", "o", "Send only this", "only this"),
        Action("only_changed", "c", "Send only the changed files", "only changed"),
        Action("everything", "a", "Send everything, or nothing", "all"),
    )
    app: "OracleApp"

    def __init__(self, on_change: Callable[[Picks], None], redacted: Mapping[str, Sized]) -> None:
        """`on_change` is called, not posted: the very next key may be the one that sends."""
        super().__init__(self._row, empty=hint("Looking at the project…"), classes="pane")
        self.picks: Picks | None = None
        self._on_change = on_change
        self._redacted = redacted

    def show(self, picks: Picks) -> None:
        self.picks = picks
        self.set_items(list(picks.root.visible()))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.picks is not None

    def on_line_list_selected(self, event: LineList.Selected) -> None:
        if event.item.children is None:
            self.action_toggle_pick()
        else:
            self._set_open(event.item, not event.item.is_open)

    def action_expand(self) -> None:
        if self.current:
            self._set_open(self.current, True)

    def action_collapse(self) -> None:
        if (node := self.current) and node.parent:
            self._set_open(node if node.is_open else node.parent, False)

    @foreground
    async def action_toggle_pick(self) -> None:
        if self.picks and (node := self.current) and await self._may_pick(node):
            self.picks.toggle(node)
            self._changed(self.picks)

    @foreground
    async def action_only(self) -> None:
        if self.picks and (node := self.current) and await self._may_pick(node):
            self.picks.clear()
            self.picks.toggle(node)
            self._changed(self.picks)

    def action_only_changed(self) -> None:
        if self.picks:
            self.picks.pick_changed()
            self._changed(self.picks)

    def action_everything(self) -> None:
        if self.picks:
            self.picks.toggle(self.picks.root)
            self._changed(self.picks)

    async def _may_pick(self, node: Node) -> bool:
        if node.path.endswith("/"):
            raise OracleError(
                "folder_left_out",
                f"{node.path} stays out: {node.reason}.",
                "`oracle-tui ask` can name single files in it.",
            )
        if node.picked or node.reason != SECRET:
            return True
        warning = (
            f"{node.path}\n\nA file of this name usually holds secrets, and an upload cannot be "
            "taken back. Keys in known formats are still replaced; anything else is sent as it is."
        )
        return await self.app.confirm("Send this secret file?", warning, "send it with this job")

    def _set_open(self, node: Node, is_open: bool) -> None:
        if self.picks and node.children is not None:
            node.is_open = is_open or node is self.picks.root
            self.set_items(list(self.picks.root.visible()), node)

    def _changed(self, picks: Picks) -> None:
        self.refresh()
        self._on_change(picks)

    def _row(self, node: Node, width: int) -> Content:
        is_whole = node.picked and node.usual_picked == node.usual
        box = "✓" if is_whole else "~" if node.picked else " "
        arrow = "  " if node.children is None else "▾ " if node.is_open else "▸ "
        name = one_line(node.name, 200) + "/" * bool(node.parent and node.children is not None)
        left = Content.assemble(
            ("[", FAINT),
            (box, "bold $text-success"),
            ("] ", FAINT),
            ("  " * max(0, node.depth - 1) + arrow * bool(node.parent), MUTED),
            label(name if node.parent else "The whole project", "" if node.picked else MUTED),
            (" ±" * node.is_changed, "$text-warning"),
        )
        secrets = len(self._redacted.get(node.path, ())) * node.picked
        note = label(f"{secrets:,} redacted  " * bool(secrets), "$text-warning") + _note(node)
        return spread(left, note.truncate(width // 2, ellipsis=True), width)


def _note(node: Node) -> Content:
    if node.reason == SECRET:
        text, style = (
            ("SECRET, sent", "bold $text-error") if node.picked else (SECRET, "$text-warning")
        )
        return label(text, style)
    if node.children is not None:
        return label(size(node.picked_bytes) if node.picked else "", MUTED)
    return label(size(node.bytes) if node.picked or not node.reason else node.reason, MUTED)
