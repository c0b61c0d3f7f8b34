"""The project as a tree, and which of its files are to be sent."""

from collections.abc import Iterator
from dataclasses import dataclass

from oracle_tui.pack.manifest import SECRET
from oracle_tui.pack.plan import Plan


@dataclass(eq=False, slots=True)
class Node:
    path: str
    parent: "Node | None"
    children: "list[Node] | None" = None
    """None for a file, and for a folder that stays out whole, whose path ends in a slash."""
    bytes: int = 0
    reason: str = ""
    """Why the whole project's pack would leave it out."""
    is_changed: bool = False
    is_open: bool = False
    picked: int = 0
    """How many files here are to be sent."""
    picked_bytes: int = 0
    default: int = 0
    """How many files here are sent by default, in a pack of the whole project."""
    default_picked: int = 0
    """How many of those are picked."""

    @property
    def name(self) -> str:
        return self.path.removeprefix(f"{self.parent.path}/") if self.parent else "."

    @property
    def depth(self) -> int:
        return self.path.rstrip("/").count("/") + 1 if self.parent else 0

    def with_ancestors(self) -> Iterator["Node"]:
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    def leaves(self) -> Iterator["Node"]:
        if self.children is None:
            yield self
        for child in self.children or ():
            yield from child.leaves()

    def visible(self) -> Iterator["Node"]:
        """This node and its open descendants."""
        yield self
        if self.children and self.is_open:
            for child in sorted(self.children, key=_display_order):
                yield from child.visible()


class FileSelection:
    def __init__(self, whole: Plan) -> None:
        self.root = Node(".", None, [], is_open=True)
        self._folders = {"": self.root}
        self._leaves: dict[str, Node] = {}
        for file in whole.files:
            self._leaf(file.path).bytes = file.bytes
        for path in whole.changed:
            for node in self._leaf(path).with_ancestors():
                node.is_changed = True
        for entry in whole.left_out:
            self._leaf(entry.path, entry.reason)

    def show(self, plan: Plan) -> None:
        """Pick exactly what `plan` would send."""
        sizes = dict.fromkeys(plan.changed, 0) | {file.path: file.bytes for file in plan.files}
        for leaf in self._leaves.values():
            if leaf.picked and (leaf.path not in sizes or leaf.bytes != sizes[leaf.path]):
                self._pick(leaf, False)
        for path, byte_count in sizes.items():
            leaf = self._leaf(path, "left out unless named")
            leaf.bytes = byte_count
            self._pick(leaf, True)

    def toggle(self, node: Node) -> None:
        """Picking a folder never picks what is left out inside it."""
        if node.children is None:
            self._pick(node, not node.picked)
            return
        is_wanted = node.default_picked < node.default
        for leaf in node.leaves():
            if not (is_wanted and leaf.reason):
                self._pick(leaf, is_wanted)

    def clear(self) -> None:
        for leaf in self._leaves.values():
            self._pick(leaf, False)

    def pick_changed(self) -> None:
        for leaf in self._leaves.values():
            self._pick(leaf, leaf.is_changed)

    def paths(self) -> list[str]:
        """The fewest paths that name the picked files."""
        named = [leaf.path for leaf in self._leaves.values() if leaf.picked and leaf.reason]
        return [*_covering_paths(self.root), *named]

    def secrets(self) -> list[str]:
        return [
            leaf.path for leaf in self._leaves.values() if leaf.picked and leaf.reason == SECRET
        ]

    def _pick(self, leaf: Node, is_wanted: bool) -> None:
        if is_wanted == bool(leaf.picked):
            return
        change = 1 if is_wanted else -1
        for node in leaf.with_ancestors():
            node.picked += change
            node.picked_bytes += change * leaf.bytes
            if not leaf.reason:
                node.default_picked += change

    def _leaf(self, path: str, reason: str = "") -> Node:
        if path not in self._leaves:
            self._leaves[path] = leaf = self._attach(path, None)
            leaf.reason = reason
            if not reason:
                for node in leaf.with_ancestors():
                    node.default += 1
        return self._leaves[path]

    def _attach(self, path: str, children: list[Node] | None) -> Node:
        above = path.rstrip("/").rpartition("/")[0]
        if above not in self._folders:
            self._folders[above] = self._attach(above, [])
        parent = self._folders[above]
        assert parent.children is not None
        node = Node(path, parent, children)
        parent.children.append(node)
        return node


def _display_order(node: Node) -> tuple[bool, bool, str]:
    """Folders first, and what is left out last."""
    return not node.default, not node.children, node.path.lower()


def _covering_paths(node: Node) -> Iterator[str]:
    if node.default_picked and node.default_picked == node.default:
        yield node.path
    elif node.default_picked and node.children:
        for child in node.children:
            yield from _covering_paths(child)
