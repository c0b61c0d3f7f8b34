"""What a set of patches would do to the project as it is now."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Literal

from oracle_tui.answers.copies import with_project_paths
from oracle_tui.answers.patch import Conflict, Edit, Hunk, Patch
from oracle_tui.answers.placing.matching import Placement
from oracle_tui.answers.placing.merge import place_hunks
from oracle_tui.answers.placing.repair import (
    INDENTATION_DIFFERS,
    has_doubtful_indentation,
    new_file_lines,
)
from oracle_tui.answers.placing.text_file import TextFile
from oracle_tui.answers.tree import Tree, Version, checked_path
from oracle_tui.files import new_file_mode
from oracle_tui.pack.secret_check.redaction import has_marker

Action = Literal["edit", "create", "delete", "rename", "copy"]

_WRITES_MARKER = "it would write a redaction marker in place of a secret"
_EXISTS = "a file with this name already exists"
_MISSING = "there is no such file"
_ELISION = re.compile(
    r"(?i)\+\s*(?:#|//|/\*)?\s*(?:\.\.\.|…)[ (]*(?:rest|existing|unchanged|same)\b"
)


@dataclass
class Piece:
    """What the user can take or leave: one hunk, or all that is done to a file."""

    id: str
    """The patch's number and the hunk's, as in `2.1`."""
    lines: list[str]
    line: int | None = None
    """Where its first change lands."""
    conflict: str | None = None
    is_applied: bool = False

    @property
    def number(self) -> str:
        """Among its file's hunks."""
        return self.id.partition(".")[2]

    @property
    def is_ready(self) -> bool:
        return not self.conflict and not self.is_applied


@dataclass
class FileChange:
    path: str
    action: Action = "edit"
    origin: str | None = None
    """What it is renamed or copied from."""
    pieces: list[Piece] = field(default_factory=list)


def propose(
    patches: list[Patch], tree: Tree, skipped: Collection[str] = (), applied: Collection[str] = ()
) -> list[FileChange]:
    """Lay each piece that fits, and is not skipped or applied, over `tree`. Later ones see it."""
    changes = []
    for number, patch in enumerate(with_project_paths(patches, tree), 1):
        change = _unplaced(patch, number, applied)
        try:
            _Patcher(patch, change, tree, skipped).run()
        except Conflict as conflict:
            for piece in change.pieces:
                piece.conflict = None if piece.is_applied else str(conflict)
        changes.append(change)
    return changes


def _unplaced(patch: Patch, number: int, applied: Collection[str]) -> FileChange:
    bodies = [hunk.lines for hunk in patch.hunks]
    if patch.creates or patch.deletes or not bodies:
        bodies = [[line for body in bodies for line in body]]
    change = FileChange(patch.name)
    if patch.creates or patch.deletes:
        change.action = "create" if patch.creates else "delete"
    for hunk_number, body in enumerate(bodies, 1):
        piece_id = f"{number}.{hunk_number}"
        change.pieces.append(Piece(piece_id, body, is_applied=piece_id in applied))
    return change


@dataclass
class _Patcher:
    """Lays one patch over the tree, and notes in `change` how each piece fares."""

    patch: Patch
    change: FileChange
    tree: Tree
    skipped: Collection[str]

    def run(self) -> None:
        patch, change, tree = self.patch, self.change, self.tree
        if patch.flaw:
            raise Conflict(patch.flaw)
        change.path = checked_path(tree.project, patch.name)
        source = checked_path(tree.project, patch.old_name or patch.name)
        if patch.creates or self._is_undeclared_new_file(source):
            return self._create()
        if patch.deletes:
            return self._delete()
        if source != change.path:
            return self._move(source)
        change.path = tree.locate(source)
        return self._edit()

    def _is_undeclared_new_file(self, source: str) -> bool:
        """Models often leave `/dev/null` out of a new file's header."""
        tree, hunks = self.tree, self.patch.hunks
        only_adds = len(hunks) == 1 and not hunks[0].old and (hunks[0].start or 0) <= 1
        is_known = any(p in tree.sent.paths or tree.read(p) for p in (self.change.path, source))
        return only_adds and self.patch.only_edits and not is_known

    def _create(self) -> None:
        self.change.action = "create"
        hunks, (piece,) = self.patch.hunks, self.change.pieces
        lines = new_file_lines(hunks)
        if any(map(has_marker, lines)):
            raise Conflict(_WRITES_MARKER)
        content = "".join(f"{line}\n" for line in lines).encode(errors="surrogateescape")
        if hunks and hunks[-1].new_lacks_newline:
            content = content.removesuffix(b"\n")
        existing = self.tree.read(self.change.path)
        if existing and existing.content == content:
            piece.is_applied = True
        elif existing and existing.content:
            raise Conflict(_EXISTS)
        if self._is_taken(piece):
            mode = self._mode(existing.mode if existing else new_file_mode())
            self.tree.after[self.change.path] = Version(content, mode)

    def _delete(self) -> None:
        path, (piece,) = self.change.path, self.change.pieces
        if not (existing := self.tree.read(path)):
            if path not in self.tree.sent.paths:
                raise Conflict(_MISSING)
            piece.is_applied = True
            return
        lines = TextFile(existing.content, path, self.patch.hunks).exact.lines
        quoted = [line.rstrip() for hunk in self.patch.hunks for line in hunk.old]
        if quoted != lines and not self.tree.sent.is_unchanged(path, existing.content):
            raise Conflict("the file has changed, and deleting it would lose that")
        if self._is_taken(piece):
            self.tree.after[path] = None

    def _move(self, source: str) -> None:
        change = self.change
        has_target = self.tree.read(change.path)
        was_moved = not self.tree.read(source) or any(piece.is_applied for piece in change.pieces)
        if has_target and was_moved:
            change.pieces[0].is_applied |= not self.patch.hunks
        else:
            change.action, change.origin = "copy" if self.patch.copies else "rename", source
            if has_target:
                raise Conflict(_EXISTS)
            # In one diff git means the file as it was before, and in a series as it is after.
            if self.patch.copies and source in self.tree.after:
                raise Conflict(f"it is not clear which version of {source} it copies")
        self._edit()

    def _edit(self) -> None:
        change = self.change
        source = change.origin or change.path
        if not (existing := self.tree.read(source)):
            raise Conflict(_MISSING)
        file = TextFile(existing.content, source, self.patch.hunks)
        mode = self._mode(existing.mode)
        # The hunks carry the rename or the new mode, even those whose lines are there already.
        is_more_to_do = bool(change.origin) or mode != existing.mode
        taken: list[tuple[Hunk, list[Edit]]] = []
        touched: set[int] = set()
        placements = self._place(file, source, existing.content)
        # A patch with no hunks has one piece, and nothing to place.
        for piece, hunk, placement in zip(
            change.pieces, self.patch.hunks, placements, strict=False
        ):
            piece.lines = placement.hunk.lines
            if piece.is_applied:
                continue
            piece.conflict = _refusal(hunk, file) or placement.conflict
            piece.is_applied = placement.is_applied and not is_more_to_do
            piece.line = placement.edits[0].start + 1 if placement.edits else None
            if not touched.isdisjoint(_footprint(placement.edits)):
                piece.conflict = "another hunk changes the same lines"
            if self._is_taken(piece):
                touched |= _footprint(placement.edits)
                taken.append((placement.hunk, placement.edits))
        if any(map(self._is_taken, change.pieces)):
            self.tree.after[change.path] = Version(file.edited(taken), mode)
            if change.action == "rename":
                self.tree.after[source] = None

    def _place(self, file: TextFile, path: str, content: bytes) -> list[Placement]:
        hunks, sent = self.patch.hunks, self.tree.as_sent(path)
        if sent == content:
            return list(place_hunks(hunks, file, file))
        if path in self.tree.after:
            # Its numbers may or may not allow for the earlier patch, so they prove nothing.
            hunks = [replace(hunk, counts=None) for hunk in hunks]
        return list(place_hunks(hunks, None if sent is None else TextFile(sent, path, hunks), file))

    def _is_taken(self, piece: Piece) -> bool:
        return piece.is_ready and piece.id not in self.skipped

    def _mode(self, old: int) -> int:
        """An executable file can be run by whoever can read it."""
        if self.patch.is_executable is None:
            return old
        read_bits, execute_bits = 0o444, 0o111
        return old | ((old & read_bits) >> 2) if self.patch.is_executable else old & ~execute_bits


def _refusal(hunk: Hunk, file: TextFile) -> str | None:
    """Why a hunk must not be applied, wherever it fits."""
    if any(line[0] == "+" and has_marker(line) for line in hunk.changes):
        return _WRITES_MARKER
    removes = any(line[0] == "-" for line in hunk.changes)
    if removes and any(map(_ELISION.match, hunk.changes)):
        return "it replaces code with a remark that the code is unchanged"
    if has_doubtful_indentation(hunk, file):
        return INDENTATION_DIFFERS
    return None


def _footprint(edits: list[Edit]) -> set[int]:
    """What edits touch, in half lines: even numbers are lines, odd ones the gaps between."""
    return {
        half
        for start, end, _ in edits
        for half in (range(2 * start, 2 * end - 1) if end > start else [2 * start - 1])
    }
