"""Checking placements in a file that has changed against the file as the model saw it."""

import re
from contextlib import suppress

from oracle_tui.answers.placing import Placement
from oracle_tui.answers.text_file import Edit, TextFile
from oracle_tui.answers.tree import Tree
from oracle_tui.errors import OracleError
from oracle_tui.pack.git import repository, scratch_repository
from oracle_tui.pack.repeated_lines import were_all_repeated

VERSIONS_SEARCHED = 20


def version_sent(tree: Tree, path: str) -> bytes | None:
    """Nothing if the file was sent with edits that were never committed, and has changed since."""
    if path not in tree.versions_sent:
        tree.versions_sent[path] = _find_version(tree, path)
    return tree.versions_sent[path]


def _find_version(tree: Tree, path: str) -> bytes | None:
    if (on_disk := tree.before.get(path)) and tree.is_as_sent(path, on_disk.content):
        return on_disk.content
    if not (tree.project / ".git").exists():
        return None
    with suppress(OracleError):
        git = repository(tree.project)
        recent = ("--format=%H", f"--max-count={VERSIONS_SEARCHED}", "--", f":(literal){path}")
        for commit in git.fields("log", *recent):
            content = git.output("cat-file", "blob", f"{commit}:{path}")
            if tree.is_as_sent(path, content):
                return content
    return None


def reconcile(now: list[Placement], then: list[Placement], sent: bytes, current: bytes) -> None:
    """Correct the placements in the current text by those in the text that was sent."""
    moves: dict[int, int] = {}
    for present, past in zip(now, then, strict=True):
        if present.is_applied:
            continue
        if len(past.starts) > 1:
            _refuse_as_twin(present)
        elif past.edits and not present.starts:
            moves = moves or _surviving_lines(sent, current)
            carried = [_carried(edit, moves) for edit in past.edits]
            present.hunk, present.conflict = past.hunk, None
            present.edits = [edit for edit in carried if edit]
            if None in carried:
                present.edits, present.conflict = [], "its lines were edited after they were sent"


def doubt_repeated(now: list[Placement], file: TextFile, repeats: list[int]) -> None:
    """Without the text that was sent, a hunk needs a line or a heading that was unique in it."""
    for placement in now:
        hunk = placement.hunk
        headings = file.lines_starting(hunk.heading) if hunk.heading else []
        quoted = hunk.old + [file.lines[at] for at in headings]
        if placement.edits and any(map(str.strip, quoted)) and were_all_repeated(quoted, repeats):
            _refuse_as_twin(placement)


def _refuse_as_twin(placement: Placement) -> None:
    """Of two like places, the one that was meant may be the one that was edited since."""
    placement.edits, placement.conflict = [], placement.conflict or "it fitted several places"


def _carried(edit: Edit, moves: dict[int, int]) -> Edit | None:
    """The edit at its new place, if its lines, or an insertion's neighbours, are still together."""
    anchors = range(edit.start, edit.end) or range(edit.start - 1, edit.start + 1)
    shifts = {moves[line] - line if line in moves else None for line in anchors}
    shift = shifts.pop()
    return (
        None if shifts or shift is None else Edit(edit.start + shift, edit.end + shift, edit.lines)
    )


def _surviving_lines(old: bytes, new: bytes) -> dict[int, int]:
    """Each kept line's new index by its old one. The file's two ends count as lines."""
    with scratch_repository() as git:
        (git.folder / "old").write_bytes(old)
        (git.folder / "new").write_bytes(new)
        options = ("--no-index", "--text", "--histogram", "--ignore-cr-at-eol", "--unified=0")
        diff = git.text("diff", *options, "old", "new")
    moves: dict[int, int] = {}
    line, shift = -1, 0
    for start, removed, added in re.findall(r"(?m)^@@ -(\d+),?(\d*) \+\d+,?(\d*) @@", diff):
        first, length = int(start) - (removed != "0"), int(removed or 1)
        moves |= {kept: kept + shift for kept in range(line, first)}
        line, shift = first + length, shift + int(added or 1) - length
    return moves | {kept: kept + shift for kept in range(line, old.count(b"\n") + 2)}
