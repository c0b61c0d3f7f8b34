"""The project as a tree, and which of its files are to be sent."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from oracle_tui.pack.manifest import SECRET
from oracle_tui.pack.plan import Plan

BYTES_PER_TOKEN = 4


@dataclass(eq=False, slots=True)
class FileNode:
    path: str
    parent: "FileNode | None"
    children: "list[FileNode] | None" = None
    """None for a file, and for a folder that stays out whole, whose path ends in a slash."""
    bytes: int = 0
    reason: str = ""
    """Why the whole project's pack would leave it out."""
    is_changed: bool = False
    is_open: bool = False
    picked: int = 0
    """How many files here are to be sent."""
    tokens: int = 0
    """Of the files here that are sent by default. A guess, until a file is counted."""
    picked_tokens: int = 0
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

    def with_ancestors(self) -> Iterator["FileNode"]:
        node: FileNode | None = self
        while node:
            yield node
            node = node.parent

    def leaves(self) -> Iterator["FileNode"]:
        if self.children is None:
            yield self
        for child in self.children or ():
            yield from child.leaves()

    def visible(self) -> Iterator["FileNode"]:
        """This node and its open descendants."""
        yield self
        if self.children and self.is_open:
            for child in sorted(self.children, key=_display_order):
                yield from child.visible()


class Picks:
    def __init__(self, whole: Plan, counted: Mapping[str, int]) -> None:
        self.root = FileNode(".", None, [], is_open=True)
        self._folders = {"": self.root}
        self._leaves: dict[str, FileNode] = {}
        for file in whole.files:
            leaf = self._leaf(file.path)
            leaf.bytes = file.bytes
            self._count(leaf, counted.get(file.path, file.bytes // BYTES_PER_TOKEN))
        for path in whole.changed:
            for node in self._leaf(path).with_ancestors():
                node.is_changed = True
        for entry in whole.left_out:
            self._leaf(entry.path, entry.reason)

    def __getitem__(self, path: str) -> FileNode:
        return self._leaves[path]

    def file_paths(self) -> list[str]:
        return [path for path in self._leaves if not path.endswith("/")]

    def show(self, plan: Plan | None) -> None:
        """Pick exactly what `plan` would send."""
        for file in plan.files if plan else ():
            self._leaf(file.path, "left out unless named").bytes = file.bytes
        self.pick_only({*plan.changed, *(file.path for file in plan.files)} if plan else ())

    def set_tokens(self, counted: Mapping[str, int], paths: Iterable[str]) -> None:
        for path in paths:
            if path in counted and path in self._leaves:
                self._count(self._leaves[path], counted[path])

    def toggle(self, node: FileNode) -> None:
        if node.children is None:
            self._pick(node, not node.picked)
        else:
            self.toggle_all(list(node.leaves()))

    def toggle_all(self, leaves: Sequence[FileNode]) -> None:
        """Pick them all, or else none. What stays out by default is never picked this way."""
        is_wanted = not all(leaf.picked or leaf.reason for leaf in leaves)
        for leaf in leaves:
            if not (is_wanted and leaf.reason):
                self._pick(leaf, is_wanted)

    def pick_only(self, paths: Collection[str]) -> None:
        for path, leaf in self._leaves.items():
            self._pick(leaf, path in paths)

    def paths(self) -> list[str]:
        """The fewest paths that name the picked files."""
        named = [leaf.path for leaf in self._leaves.values() if leaf.picked and leaf.reason]
        return [*_covering_paths(self.root), *named]

    def each_path(self) -> list[str]:
        return [path for path, leaf in self._leaves.items() if leaf.picked]

    def secrets(self) -> list[str]:
        return [
            leaf.path for leaf in self._leaves.values() if leaf.picked and leaf.reason == SECRET
        ]

    def _count(self, leaf: FileNode, tokens: int) -> None:
        if change := tokens - leaf.tokens:
            for node in leaf.with_ancestors():
                node.tokens += change * (node is leaf or not leaf.reason)
                node.picked_tokens += change * leaf.picked

    def _pick(self, leaf: FileNode, is_wanted: bool) -> None:
        if is_wanted == bool(leaf.picked):
            return
        change = 1 if is_wanted else -1
        for node in leaf.with_ancestors():
            node.picked += change
            node.picked_tokens += change * leaf.tokens
            if not leaf.reason:
                node.default_picked += change

    def _leaf(self, path: str, reason: str = "") -> FileNode:
        if path not in self._leaves:
            self._leaves[path] = leaf = self._attach(path, None)
            leaf.reason = reason
            if not reason:
                for node in leaf.with_ancestors():
                    node.default += 1
        return self._leaves[path]

    def _attach(self, path: str, children: list[FileNode] | None) -> FileNode:
        above = path.rstrip("/").rpartition("/")[0]
        if above not in self._folders:
            self._folders[above] = self._attach(above, [])
        parent = self._folders[above]
        assert parent.children is not None
        node = FileNode(path, parent, children)
        parent.children.append(node)
        return node


def _display_order(node: FileNode) -> tuple[bool, bool, str]:
    """Folders first, and what is left out last."""
    return not node.default, not node.children, node.path.lower()


def _covering_paths(node: FileNode) -> Iterator[str]:
    if node.default_picked and node.default_picked == node.default:
        yield node.path
    elif node.default_picked and node.children:
        for child in node.children:
            yield from _covering_paths(child)
