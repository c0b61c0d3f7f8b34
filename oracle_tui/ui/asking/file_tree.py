"""Choosing the files to send. Only here, and only by a person, can a secret be let in."""

from collections.abc import Callable, Mapping, Sized

from textual.content import Content

from oracle_tui.errors import OracleError
from oracle_tui.pack.manifest import SECRET
from oracle_tui.text import one_line, size
from oracle_tui.ui.actions import Action, actions
from oracle_tui.ui.asking.selection import FileSelection, Node
from oracle_tui.ui.themes import MUTED
from oracle_tui.ui.widgets.labels import checkbox, hint, label, spread
from oracle_tui.ui.widgets.line_list import LineList
from oracle_tui.ui.window import Window
from oracle_tui.ui.workers import foreground


class FileTree(LineList[Node]):
    BINDINGS = actions(
        "files",
        Action("toggle_pick", "space", "Send this, or leave it out", "tick"),
        Action("expand", "l,right", "Open the folder", "open"),
        Action("collapse", "h,left", "Close the folder"),
        Action("only", "o", "Send only this", "only this"),
        Action("only_changed", "c", "Send only the changed files", "only changed"),
        Action("everything", "a", "Send everything, or nothing", "all"),
    )
    app: Window

    def __init__(
        self, on_change: Callable[[FileSelection], None], redacted: Mapping[str, Sized]
    ) -> None:
        """`on_change` is called, not posted: the very next key may be the one that sends."""
        super().__init__(self._row, empty=hint("Looking at the project…"), classes="pane")
        self.files: FileSelection | None = None
        self._on_change = on_change
        self._redacted = redacted

    def show(self, files: FileSelection) -> None:
        self.files = files
        self.set_items(list(files.root.visible()))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.files is not None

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
        if self.files and (node := self.current) and await self._may_pick(node):
            self.files.toggle(node)
            self._changed(self.files)

    @foreground
    async def action_only(self) -> None:
        if self.files and (node := self.current) and await self._may_pick(node):
            self.files.clear()
            self.files.toggle(node)
            self._changed(self.files)

    def action_only_changed(self) -> None:
        if self.files:
            self.files.pick_changed()
            self._changed(self.files)

    def action_everything(self) -> None:
        if self.files:
            self.files.toggle(self.files.root)
            self._changed(self.files)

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
        if self.files and node.children is not None:
            node.is_open = is_open or node is self.files.root
            self.set_items(list(self.files.root.visible()), node)

    def _changed(self, files: FileSelection) -> None:
        self.refresh()
        self._on_change(files)

    def _row(self, node: Node, width: int) -> Content:
        left = checkbox(_mark(node)) + _name(node)
        if node.is_changed:
            left += label(" ±", "$text-warning")
        note = _note(node)
        if node.picked and (secrets := self._redacted.get(node.path)):
            note = label(f"{len(secrets):,} redacted  ", "$text-warning") + note
        return spread(left, note.truncate(width // 2, ellipsis=True), width)


def _mark(node: Node) -> str:
    if not node.picked:
        return " "
    return "~" if node.default_picked < node.default else "✓"


def _name(node: Node) -> Content:
    style = "" if node.picked else MUTED
    if node.parent is None:
        return label("The whole project", style)
    arrow, name = " ", one_line(node.name, 200)
    if node.children is not None:
        arrow = "▾" if node.is_open else "▸"
        name += "/"
    return label(f"{'  ' * (node.depth - 1)}{arrow} ", MUTED) + label(name, style)


def _note(node: Node) -> Content:
    if node.reason == SECRET and node.picked:
        return label("SECRET, sent", "bold $text-error")
    if node.reason == SECRET:
        return label(SECRET, "$text-warning")
    if node.children is not None:
        return label(size(node.picked_bytes) if node.picked else "", MUTED)
    return label(size(node.bytes) if node.picked or not node.reason else node.reason, MUTED)
