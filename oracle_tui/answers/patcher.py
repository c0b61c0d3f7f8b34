"""Laying one patch over the project, and noting how each of its pieces fares."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from hashlib import sha256

from oracle_tui.answers.checks import LOSES_SECRET, checked
from oracle_tui.answers.overlay import Overlay, Version, checked_path
from oracle_tui.answers.parsing.search_replace import DIVIDER, replacing
from oracle_tui.answers.patch import CONTEXT, Conflict, Hunk, LineEdit, Listing, Patch
from oracle_tui.answers.pieces import FileChange, Piece
from oracle_tui.answers.placing.code_lines import is_code
from oracle_tui.answers.placing.indentation import INDENTATION_DIFFERS
from oracle_tui.answers.placing.listings import hunks_for
from oracle_tui.answers.placing.merge import place_hunks, place_unsent
from oracle_tui.answers.placing.placement import Excerpt, Placement
from oracle_tui.answers.placing.repair import has_doubtful_indentation, new_file_lines
from oracle_tui.answers.placing.text_file import TextFile
from oracle_tui.answers.syntax import breaks
from oracle_tui.files import new_file_mode
from oracle_tui.pack.secret_check.file_names import is_secret

_EXISTS = "a file with this name already exists"
_MISSING = "there is no such file"


@dataclass(frozen=True)
class Decisions:
    """By the id of a piece, or by the number of its whole patch."""

    skipped: Collection[str] = ()
    accepted: Collection[str] = ()
    applied: Collection[str] = ()
    """These are keys."""


class Patcher:
    def __init__(
        self,
        patch: Patch,
        number: int,
        overlay: Overlay,
        decisions: Decisions,
        harms: dict[str, str],
    ) -> None:
        """`harms` say, by id, what a piece was found to do to its file."""
        self._patch, self._number, self._overlay = patch, number, overlay
        self._decisions, self._harms = decisions, harms
        self._change = FileChange(patch.name, answer_line=patch.line, lead_in=patch.lead_in)
        self._make_pieces()

    def run(self) -> FileChange:
        """A change with no pieces only quotes the file."""
        try:
            self._lay()
        except Conflict as conflict:
            for piece in self._change.pieces:
                piece.conflict = None if piece.is_applied else str(conflict)
        return self._change

    def _make_pieces(self) -> None:
        patch, decisions = self._patch, self._decisions
        bodies = [hunk.lines for hunk in patch.hunks]
        if patch.creates or patch.deletes or not bodies:
            listed = [f"+{line}" for line in patch.listing.lines] if patch.listing else []
            bodies = [[line for body in bodies for line in body] or listed]
        if patch.creates or patch.deletes:
            self._change.action = "create" if patch.creates else "delete"
        self._change.pieces = []
        for number, body in enumerate(bodies, 1):
            ids = {piece_id := f"{self._number}.{number}", str(self._number)}
            key = sha256(repr((piece_id, patch.name, body)).encode()).hexdigest()[:16]
            piece = Piece(piece_id, key, body, is_optional=patch.is_optional)
            piece.is_applied = key in decisions.applied
            piece.is_skipped = not ids.isdisjoint(decisions.skipped)
            piece.is_accepted = not ids.isdisjoint(decisions.accepted)
            _ask(piece, patch.question, self._harms.get(piece_id))
            self._change.pieces.append(piece)

    def _become(self, patch: Patch, question: str | None = None) -> None:
        """Go on with another form of the patch."""
        self._patch = replace(patch, question=patch.question or question)
        if patch.question and question:
            self._patch.question = f"{patch.question}; {question}"
        self._make_pieces()

    def _lay(self) -> None:
        patch, change, overlay = self._patch, self._change, self._overlay
        if patch.flaw:
            raise Conflict(patch.flaw)
        if not patch.name:
            raise Conflict("the answer does not say which file this is for")
        change.path = checked_path(overlay.project, patch.name)
        source = checked_path(overlay.project, patch.old_name or patch.name)
        if patch.listing:
            return self._lay_listing(patch.listing)
        if patch.creates or self._is_undeclared_new_file(source):
            return self._create()
        if patch.deletes:
            return self._delete()
        return self._move(source) if source != change.path else self._edit()

    def _is_undeclared_new_file(self, source: str) -> bool:
        """Models often leave `/dev/null` out of a new file's header."""
        overlay, hunks = self._overlay, self._patch.hunks
        only_adds = bool(hunks) and not any(any(map(str.strip, hunk.old)) for hunk in hunks)
        paths = (self._change.path, source)
        is_known = any(path in overlay.sent.paths or overlay.read(path) for path in paths)
        return only_adds and (hunks[0].start or 0) <= 1 and self._patch.only_edits and not is_known

    def _lay_listing(self, listing: Listing) -> None:
        patch, path, overlay = self._patch, self._change.path, self._overlay
        existing = overlay.read(path)
        was_new = (
            existing and overlay.sent.was_unseen(path) and _text_of(listing) == existing.content
        )
        if not existing or was_new:
            return self._create_listed(listing)
        sent = overlay.as_sent(path)
        base = existing.content if sent is None else sent
        hunks, question = hunks_for(listing, self._view(base, path), patch.lead_in)
        if not hunks:
            # Code that was in the file when it was sent is a quotation.
            is_made = listing.extent != "unknown" or not (overlay.sent.paths or patch.is_optional)
            self._change.pieces[0].is_applied = True
            self._change.pieces = self._change.pieces if is_made else []
            return None
        if path in overlay.after and (sent is None or listing.extent == "whole"):
            question = question or "an earlier block of the answer changes this file too"
        if listing.extent == "whole" and not overlay.sent.paths and _keeps_nothing(listing, base):
            question = question or "it keeps no line of a file that the model may never have seen"
        is_optional = patch.is_optional and bool(question or patch.question)
        self._become(replace(patch, hunks=hunks, is_optional=is_optional), question)
        return self._edit(base)

    def _create_listed(self, listing: Listing) -> None:
        patch, path, overlay = self._patch, self._change.path, self._overlay
        if path in overlay.sent.paths:
            raise Conflict("the file was deleted since it was sent")
        namesakes = [known for known in overlay.known_paths if known.endswith(f"/{path}")]
        is_meant = listing.is_called_new or listing.extent == "whole"
        question = None
        if namesakes and not is_meant:
            question = f"it may be meant for {namesakes[0]}"
        elif (
            listing.replaces
            or listing.extent == "appended"
            or not (is_meant or listing.is_labelled)
        ):
            question = "there is no such file, and the answer does not call it new"
        elif listing.extent != "whole" and breaks(path, None, _text_of(listing)):
            question = "it does not parse, so it may be only a part of a file"
        hunk = Hunk([f"+{line}" for line in listing.lines])
        is_optional = patch.is_optional and not is_meant
        self._become(replace(patch, hunks=[hunk], creates=True, is_optional=is_optional), question)
        self._create()

    def _create(self) -> None:
        self._become(replace(self._patch, creates=True))
        path, hunks, (piece,) = self._change.path, self._patch.hunks, self._change.pieces
        lines = new_file_lines(hunks)
        _ask(piece, checked([LineEdit(0, 0, lines)], TextFile(b"", path))[1])
        piece.excerpts = [Excerpt(0, [f"+{line}" for line in lines])]
        content = "".join(f"{line}\n" for line in lines).encode(errors="surrogateescape")
        if hunks and hunks[-1].new_lacks_newline:
            content = content.removesuffix(b"\n")
        existing = self._overlay.read(path)
        if existing and existing.content == content:
            piece.is_applied = True
        elif existing and existing.content and not piece.is_applied:
            if self._patch.listing or path not in self._overlay.sent.paths:
                raise Conflict(_EXISTS)
            whole = replace(self._patch, creates=False, listing=Listing(lines, extent="whole"))
            self._change.action = "edit"
            self._become(whole, "it calls the file new, but would replace the one that exists")
            return self._lay()
        if piece.is_taken:
            mode = self._mode(existing.mode if existing else new_file_mode())
            self._overlay.after[path] = Version(content, mode)
        return None

    def _delete(self) -> None:
        path, (piece,), sent = self._change.path, self._change.pieces, self._overlay.sent
        if not (existing := self._overlay.read(path)):
            if path not in sent.paths:
                raise Conflict(_MISSING)
            piece.is_applied = True
            return
        file = self._view(existing.content, path)
        quoted = [line.rstrip() for hunk in self._patch.hunks for line in hunk.old]
        if quoted != file.exact.lines and not sent.is_unchanged(path, existing.content):
            if path in sent.paths:
                raise Conflict("the file has changed, and deleting it would lose that")
            _ask(piece, "it deletes a file that the model may never have seen")
        _ask(piece, LOSES_SECRET if file.lines != file.stored else None)
        piece.excerpts = [Excerpt(0, [f"-{line}" for line in file.lines])]
        if piece.is_taken:
            self._overlay.after[path] = None

    def _move(self, source: str) -> None:
        change, overlay = self._change, self._overlay
        has_target = overlay.read(change.path)
        was_moved = not overlay.read(source) or any(piece.is_applied for piece in change.pieces)
        if has_target and was_moved:
            change.pieces[0].is_applied |= not self._patch.hunks
        else:
            change.action, change.origin = "copy" if self._patch.copies else "rename", source
            if has_target:
                raise Conflict(_EXISTS)
            # In one diff git means the file as it was before, and in a series as it is after.
            if self._patch.copies and source in overlay.after:
                raise Conflict(f"it is not clear which version of {source} it copies")
        self._edit()

    def _edit(self, base: bytes | None = None) -> None:
        """`base` is the text that the hunks were derived from, if they were."""
        change, overlay = self._change, self._overlay
        source = change.origin or change.path
        if not (existing := overlay.read(source)):
            raise Conflict(_MISSING)
        file = self._view(existing.content, source)
        sent = overlay.as_sent(source) if base is None else base
        then = (
            file if sent == existing.content else None if sent is None else self._view(sent, source)
        )
        self._settle_hunks(then or file)
        mode = self._mode(existing.mode)
        # The hunks carry the rename or the new mode, even those whose lines are there already.
        is_more_to_do = bool(change.origin) or mode != existing.mode
        taken: list[tuple[Hunk, list[LineEdit]]] = []
        touched: set[int] = set()
        idle = [line for line in self._patch.idle_lines if is_code(line, source)]
        absent = [line for line in idle if not (then or file).spans_of(line)]
        if len(absent) > max(1, len(idle) / 2):
            _ask(change.pieces[0], "a hunk of it has no +, but the file lacks its lines")
        for piece in change.pieces if self._patch.hunks else ():
            _ask(piece, self._doubt_about(source))
        # A patch with no hunks has one piece, and nothing to place.
        placements = self._place(then, file, sent)
        for piece, hunk, placement in zip(
            change.pieces, self._patch.hunks, placements, strict=False
        ):
            if piece.is_applied:
                continue
            edits = _judge(piece, hunk, placement, file)
            piece.is_applied = placement.is_applied and not is_more_to_do
            if not touched.isdisjoint(_footprint(edits)):
                piece.conflict = "another hunk changes the same lines"
            if piece.is_taken:
                touched |= _footprint(edits)
                taken.append((placement.hunk, edits))
        change.pieces[0].unwritten += absent
        if any(piece.is_taken for piece in change.pieces):
            owner = None if change.action == "copy" else existing.owner
            overlay.after[change.path] = Version(file.edited(taken), mode, owner)
            if change.action == "rename":
                overlay.after[source] = None

    def _settle_hunks(self, file: TextFile) -> None:
        """Pick the reading that the file bears out, and repeat a hunk given once for each place."""
        patch = self._patch
        if patch.readings:
            fitting = [(old, new) for old, new in patch.readings if old and file.loose.find(old)]
            if not fitting or (DIVIDER in fitting[-1][1] and not file.is_prose):
                raise Conflict("it is not clear where this SEARCH block's old text ends")
            self._become(replace(patch, hunks=replacing(*fitting[-1])))
        elif len(patch.hunks) == 1 and (hunk := patch.hunks[0]).times > 1:
            is_once_each = len(file.loose.find(hunk.old)) == hunk.times
            self._become(replace(patch, hunks=[hunk] * (hunk.times if is_once_each else 1)))

    def _doubt_about(self, path: str) -> str | None:
        overlay = self._overlay
        if overlay.before.get(path) and overlay.sent.was_unseen(path):
            return "this file was never sent, so the model has not seen it"
        if overlay.before.get(path) and path not in overlay.sent.paths and is_secret(path):
            return "this file holds secrets, so the model may never have seen it"
        if path in overlay.sent.paths and overlay.as_sent(path) is None:
            return "the file has changed, and the version that was sent is gone"
        return None

    def _place(self, then: TextFile | None, now: TextFile, sent: bytes | None) -> list[Placement]:
        hunks, overlay, path = self._patch.hunks, self._overlay, now.path
        on_disk = overlay.before.get(path)
        if path in overlay.after and then is not now:
            # Its numbers may or may not allow for the earlier patch, so they prove nothing.
            hunks = [replace(hunk, counts=None) for hunk in hunks]
        if not then and not (on_disk and overlay.sent.paths):
            return list(place_unsent(hunks, now))
        is_own = bool(on_disk and on_disk.content == sent)
        return list(place_hunks(hunks, then, now, has_own_edits_only=is_own))

    def _view(self, content: bytes, path: str) -> TextFile:
        """The file as the model saw it: with markers, unless it quotes its secrets as they are."""
        patch = self._patch
        texts = [hunk.lines for hunk in patch.hunks] + [old for old, _ in patch.readings]
        is_redacted = bool(patch.listing or patch.deletes) or self._overlay.sent.was_redacted(path)
        return TextFile(content, path, "".join(map("".join, texts)), is_redacted=is_redacted)

    def _mode(self, old: int) -> int:
        """An executable file can be run by whoever can read it."""
        if self._patch.is_executable is None:
            return old
        read_bits, execute_bits = 0o444, 0o111
        return old | ((old & read_bits) >> 2) if self._patch.is_executable else old & ~execute_bits


def _judge(piece: Piece, hunk: Hunk, placement: Placement, file: TextFile) -> list[LineEdit]:
    """Note in `piece` where it lands and what speaks against it. Gives the edits to write."""
    piece.lines, piece.conflict = placement.hunk.lines, placement.conflict
    piece.unwritten = placement.unwritten
    if not placement.edits:
        return []
    try:
        if not hunk.is_derived and has_doubtful_indentation(hunk, file):
            raise Conflict(INDENTATION_DIFFERS)
        edits, question = checked(placement.edits, file)
    except Conflict as conflict:
        piece.conflict = str(conflict)
        return []
    piece.line, piece.excerpts = edits[0].start + 1, placement.excerpts(file.lines, CONTEXT)
    _ask(piece, placement.question, question)
    return edits


def _ask(piece: Piece, *questions: str | None) -> None:
    piece.question = "; ".join(filter(None, [piece.question, *questions])) or None


def _text_of(listing: Listing) -> bytes:
    return "".join(f"{line}\n" for line in listing.lines).encode(errors="surrogateescape")


def _footprint(edits: list[LineEdit]) -> set[int]:
    """What edits touch, in half lines: even numbers are lines, odd ones the gaps between.

    New definitions, which begin with a blank line, may follow each other in one gap.
    """
    return {
        half
        for start, end, lines in edits
        for half in (range(2 * start, 2 * end - 1) if end > start else [2 * start - 1])
        if end > start or lines[0]
    }


def _keeps_nothing(listing: Listing, content: bytes) -> bool:
    """Whether the file has text, and the listing has none of its lines."""
    old, new = ({line.strip() for line in x.splitlines()} for x in (content, _text_of(listing)))
    return any(old) and not any(old & new)
