"""The list of files to tick. Only here, and only by a person, can a secret be let in."""

from collections.abc import Callable, Collection, Mapping, Sequence

from textual.content import Content

from oracle_tui.errors import OracleError
from oracle_tui.pack.manifest import SECRET
from oracle_tui.text import one_line, rounded, size
from oracle_tui.ui.actions import Action, actions
from oracle_tui.ui.asking.file_scan import FileScan
from oracle_tui.ui.asking.picks import FileNode, Picks
from oracle_tui.ui.asking.question_box import path_label
from oracle_tui.ui.themes import MUTED
from oracle_tui.ui.widgets.labels import checkbox, dotted, hint, label, spread
from oracle_tui.ui.widgets.line_list import LineList
from oracle_tui.ui.window import Window
from oracle_tui.ui.workers import foreground

SECRET_WARNING = (
    "A file of this name usually holds secrets, and an upload cannot be taken back. Keys in known "
    "formats are still replaced; anything else is sent as it is."
)


class FileTree(LineList[FileNode]):
    """The project as a tree, or a flat list of some of its files."""

    BINDINGS = actions(
        "files",
        Action("toggle_pick", "space", "Send this, or leave it out", "tick"),
        Action("expand", "l,right", "Open the folder"),
        Action("collapse", "h,left", "Close the folder"),
        Action("only", "o", "Send only this", "only"),
        Action("everything", "a", "Send all that is listed, or none of it", "all"),
        Action("only_changed", "c", "Send only the files with pending changes", "changed"),
    )
    app: Window

    def __init__(self, on_change: Callable[[], None], scan: FileScan) -> None:
        """`on_change` is called, not posted: the very next key may be the one that sends."""
        super().__init__(self._row, empty=hint("Looking at the project…"))
        self.picks: Picks | None = None
        self.remarks: Mapping[str, str] = {}
        """A few words to show beside some paths."""
        self.too_large: Collection[str] = ()
        """What the chosen model has no room for."""
        self._listed: Sequence[FileNode] | None = None
        self._on_change = on_change
        self._scan = scan

    @property
    def is_flat(self) -> bool:
        return self._listed is not None

    def show_tree(self) -> None:
        self._listed = None
        self.set_items(list(self.picks.root.visible()) if self.picks else [])

    def show_list(self, nodes: Sequence[FileNode]) -> None:
        self._listed = nodes
        self.set_items(nodes, next(iter(nodes), None))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "only_changed":
            return bool(self.picks and self.picks.root.is_changed)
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
            self._on_change()

    @foreground
    async def action_only(self) -> None:
        if self.picks and (node := self.current) and await self._may_pick(node):
            self.picks.pick_only(())
            self.picks.toggle(node)
            self._on_change()

    def action_only_changed(self) -> None:
        if self.picks:
            self.picks.pick_only(
                {leaf.path for leaf in self.picks.root.leaves() if leaf.is_changed}
            )
            self._on_change()

    def action_everything(self) -> None:
        if self.picks:
            self.picks.toggle_all(
                [*self.picks.root.leaves()] if self._listed is None else self._listed
            )
            self._on_change()

    async def _may_pick(self, node: FileNode) -> bool:
        if node.path.endswith("/"):
            raise OracleError(
                "folder_left_out",
                f"{node.path} stays out: {node.reason}.",
                "`oracle-tui ask` can name single files in it.",
            )
        if node.picked or node.reason != SECRET:
            return True
        warning = f"{node.path}\n\n{SECRET_WARNING}"
        return await self.app.confirm("Send this secret file?", warning, "send it with this job")

    def _set_open(self, node: FileNode, is_open: bool) -> None:
        if self.picks and node.children is not None and not self.is_flat:
            node.is_open = is_open or node is self.picks.root
            self.set_items(list(self.picks.root.visible()), node)

    def _row(self, node: FileNode, width: int) -> Content:
        secrets = self._scan.redacted.get(node.path) if node.picked else None
        remark = dotted(
            label("does not fit" * (node.path in self.too_large), "$text-warning"),
            label(f"{len(secrets):,} redacted", "$text-warning") if secrets else None,
            label(one_line(self.remarks.get(node.path, "")), "$text-accent"),
        ).truncate(width * 2 // 5, ellipsis=True, pad=self.is_flat and node.path in self.remarks)
        note = (remark + " " if remark else remark) + _amount(node)
        style, mark = "" if node.picked else MUTED, label(" ±" * node.is_changed, "$text-warning")
        if self.is_flat:
            name = path_label(node.path, width - note.cell_length - mark.cell_length - 5, style)
        else:
            name = _indented_name(node, style)
        return spread(checkbox(_mark(node)) + name + mark, note, width)


def _mark(node: FileNode) -> str:
    if not node.picked:
        return " "
    return "~" if node.default_picked < node.default else "✓"


def _indented_name(node: FileNode, style: str) -> Content:
    if node.parent is None:
        return label("The whole project", style)
    arrow, name = " ", one_line(node.name, 200)
    if node.children is not None:
        arrow = "▾" if node.is_open else "▸"
        name += "/"
    return label(f"{'  ' * (node.depth - 1)}{arrow} ", MUTED) + label(name, style)


def _amount(node: FileNode) -> Content:
    """The tokens of what is ticked here, or else of what ticking would add."""
    if node.reason == SECRET:
        return (
            label("SECRET, sent", "bold $text-error")
            if node.picked
            else label(SECRET, "$text-warning")
        )
    if node.reason and not node.picked:
        return label(node.reason, MUTED)
    tokens = node.picked_tokens if node.picked else node.tokens
    amount = size(node.bytes) if node.bytes and not tokens else rounded(tokens)
    return label(amount.rjust(5), MUTED)
