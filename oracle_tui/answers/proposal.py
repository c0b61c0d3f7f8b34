"""What a set of patches would do to the project as it is now."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

from oracle_tui.answers.patch import Conflict, Hunk, Patch
from oracle_tui.answers.placing import Placement, place_hunks
from oracle_tui.answers.repair import new_file_lines
from oracle_tui.answers.since_sent import doubt_repeated, reconcile, version_sent
from oracle_tui.answers.text_file import Edit, TextFile
from oracle_tui.answers.tree import Tree, Version, checked_path
from oracle_tui.pack.secret_check.redaction import has_marker

Action = Literal["edit", "create", "delete", "rename", "copy"]
NEW_FILE_MODE = 0o644


@dataclass
class Piece:
    """What the user can take or leave: one hunk, or all that is done to a file."""

    id: str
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
    return [
        _Fitting(patch, str(number), tree, skipped, applied).change
        for number, patch in enumerate(patches, 1)
    ]


class _Fitting:
    """One patch against the tree."""

    def __init__(
        self,
        patch: Patch,
        name: str,
        tree: Tree,
        skipped: Collection[str],
        applied: Collection[str],
    ) -> None:
        self._patch, self._tree, self._skipped = patch, tree, skipped
        bodies = [hunk.lines for hunk in patch.hunks]
        if patch.creates or patch.deletes or not bodies:
            bodies = [[line for body in bodies for line in body]]
        pieces = [Piece(f"{name}.{number}", body) for number, body in enumerate(bodies, 1)]
        for piece in pieces:
            piece.is_applied = piece.id in applied
        action: Action = "create" if patch.creates else "delete" if patch.deletes else "edit"
        self.change = FileChange(patch.name, action, pieces=pieces)
        try:
            self._fit()
        except Conflict as conflict:
            for piece in pieces:
                piece.conflict = None if piece.is_applied else str(conflict)

    def _fit(self) -> None:
        patch, tree, change = self._patch, self._tree, self.change
        if patch.flaw:
            raise Conflict(patch.flaw)
        if patch.only_edits and (original := tree.original_of(patch.old_name, patch.name)):
            change.path = original
            return self._edit(original)
        change.path = checked_path(tree.project, patch.name)
        source = checked_path(tree.project, patch.old_name or patch.name)
        if patch.creates or (self._only_adds() and not tree.read(change.path)):
            return self._create()
        if patch.deletes:
            return self._delete()
        if source != change.path:
            self._fit_move(source)
        else:
            change.path = source = tree.locate(source)
        return self._edit(change.origin or change.path)

    def _only_adds(self) -> bool:
        """Models often leave `/dev/null` out of a new file's header."""
        is_new = self.change.path not in self._tree.sent and not self._patch.deletes
        hunks = self._patch.hunks
        return is_new and len(hunks) == 1 and not hunks[0].old and not hunks[0].start

    def _fit_move(self, source: str) -> None:
        patch, change = self._patch, self.change
        has_source, has_target = self._tree.read(source), self._tree.read(change.path)
        if has_target and (not has_source or change.pieces[0].is_applied):
            change.pieces[0].is_applied |= not patch.hunks
            return
        change.action, change.origin = "copy" if patch.copies else "rename", source
        if has_target:
            raise Conflict("a file with this name already exists")

    def _create(self) -> None:
        self.change.action = "create"
        hunks, (piece, *_) = self._patch.hunks, self.change.pieces
        lines = new_file_lines(hunks)
        if any(map(has_marker, lines)):
            raise Conflict("it would write a redaction marker in place of a secret")
        whole = hunks[-1] if hunks else Hunk()
        content = TextFile(b"", "", []).edited([(whole, [Edit(0, 0, lines)])])
        existing = self._tree.read(self.change.path)
        if existing and existing.content == content:
            piece.is_applied = True
        elif existing and existing.content:
            raise Conflict("a file with this name already exists")
        if self._is_taken(piece):
            self._write(content, existing.mode if existing else NEW_FILE_MODE)

    def _delete(self) -> None:
        path, (piece,) = self.change.path, self.change.pieces
        existing = self._tree.read(path)
        if not existing:
            if path not in self._tree.sent:
                raise Conflict("there is no such file")
            piece.is_applied = True
            return
        file = TextFile(existing.content, path, self._patch.hunks)
        quoted = [line.rstrip() for hunk in self._patch.hunks for line in hunk.old]
        if quoted != file.exact.lines and not self._tree.is_as_sent(path, existing.content):
            raise Conflict("the file has changed, and deleting it would lose that")
        if self._is_taken(piece):
            self._tree.after[path] = None

    def _edit(self, source: str) -> None:
        existing = self._tree.read(source)
        if not existing:
            raise Conflict("there is no such file")
        file = TextFile(existing.content, source, self._patch.hunks)
        placements = self._place(file, source, existing.content)
        taken: list[tuple[Hunk, list[Edit]]] = []
        claimed: set[int] = set()
        for piece, placement in zip(self.change.pieces, placements, strict=False):
            piece.lines = placement.hunk.lines
            if piece.is_applied:
                continue
            piece.conflict = placement.conflict
            piece.is_applied = placement.is_applied
            piece.line = placement.edits[0].start + 1 if placement.edits else None
            if not claimed.isdisjoint(_footprint(placement.edits)):
                piece.conflict = "another hunk changes the same lines"
            if self._is_taken(piece):
                claimed |= _footprint(placement.edits)
                taken.append((placement.hunk, placement.edits))
        if any(map(self._is_taken, self.change.pieces)):
            self._write(file.edited(taken), existing.mode)
            if self.change.action == "rename":
                self._tree.after[source] = None

    def _place(self, file: TextFile, path: str, content: bytes) -> list[Placement]:
        hunks, is_as_sent = self._patch.hunks, self._tree.is_as_sent(path, content)
        placements = place_hunks(hunks, file, is_as_sent=is_as_sent)
        if is_as_sent or path not in self._tree.sent:
            return placements
        if sent := version_sent(self._tree, path):
            earlier = place_hunks(hunks, TextFile(sent, path, hunks), is_as_sent=False)
            reconcile(placements, earlier, sent, content)
        else:
            doubt_repeated(placements, file, self._tree.sent[path].repeats)
        return placements

    def _is_taken(self, piece: Piece) -> bool:
        return piece.is_ready and piece.id not in self._skipped

    def _write(self, content: bytes, mode: int) -> None:
        if self._patch.is_executable is not None:
            mode = mode | (mode & 0o444) >> 2 if self._patch.is_executable else mode & ~0o111
        self._tree.after[self.change.path] = Version(content, mode)


def _footprint(edits: list[Edit]) -> set[int]:
    """What edits touch, in half lines: even numbers are lines, odd ones the gaps between."""
    return {
        half
        for start, end, _ in edits
        for half in (range(2 * start, 2 * end - 1) if end > start else [2 * start - 1])
    }
