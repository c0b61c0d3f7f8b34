"""Apply the patches in a job's answer: all of them or, on any conflict, none."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from oracle_tui.answers.apply import AnswerPatches, Preview
from oracle_tui.answers.proposal import FileChange
from oracle_tui.answers.wording import change_title, line_counts, piece_state, shown_lines
from oracle_tui.cli.jobs import add_job_argument, looked_up_job
from oracle_tui.cli.output import show
from oracle_tui.errors import OracleError
from oracle_tui.jobs.store import JobStore
from oracle_tui.pack.scope import Scope
from oracle_tui.text import count, printable

_COLOURS = {"+": "32", "-": "31", "@": "36", "=": "1"}


def configure(parser: ArgumentParser) -> None:
    add_job_argument(parser, optional=True)
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--check", action="store_true", help="show the patches; change nothing")
    action.add_argument("--undo", action="store_true", help="take back the last apply")
    parser.add_argument(
        "--only", action="append", metavar="PATH", help="just this file or folder; can be repeated"
    )


def run(args: Namespace) -> int:
    store = JobStore()
    job = looked_up_job(store, args)
    patches = AnswerPatches(store, job)
    if args.undo:
        _undo(args, patches)
        return 0
    preview = patches.preview()
    if args.only:
        preview = patches.preview(_pieces_outside(args.only, preview))
    changes = [change for change in preview.changes if change.pieces[0].id not in preview.skipped]
    document = {"applied": not args.check, "files": list(map(_change_json, changes))}
    if args.check:
        if not args.json:
            _print_preview(changes)
        patches.refuse_conflicts(preview)
        show(args, document, "These fit." if preview.taken else "These are already applied.")
    else:
        patches.apply(preview)
        summary = "\n  ".join([f"Applied to {job.project}:", *map(_summary, changes)])
        undo = f"oracle-tui apply {job.short_id} --undo{' --demo' if args.demo else ''}"
        show(args, document, f"{summary}\n`{undo}` takes it back.")
    return 0


def _undo(args: Namespace, patches: AnswerPatches) -> None:
    if args.only:
        raise OracleError("usage", "--undo takes back a whole apply.", "Leave out --only.")
    paths = patches.undo()
    listed = "\n  ".join([f"Restored {count(len(paths), 'file')}:", *paths])
    show(args, {"undone": True, "files": paths}, listed)


def _pieces_outside(paths: list[str], preview: Preview) -> set[str]:
    chosen: set[str] = set()
    for path in paths:
        scope = Scope([os.path.relpath(Path(path).resolve(), preview.tree.project)])
        changes = [change for change in preview.changes if scope.holds(change.path)]
        if not changes:
            raise OracleError("no_patches", f"No patch changes {path}.", "--check lists them.")
        chosen.update(piece.id for change in changes for piece in change.pieces)
    return {piece.id for piece in preview.pieces} - chosen


def _summary(change: FileChange) -> str:
    ready = [piece for piece in change.pieces if piece.is_ready]
    if not ready:
        return f"{change_title(change)}  already applied"
    added, removed = line_counts(ready)
    return change_title(change) + (f"  +{added} -{removed}" if added or removed else "")


def _change_json(change: FileChange) -> dict[str, Any]:
    hunks = [
        {"line": piece.line, "alreadyApplied": piece.is_applied, "diff": "\n".join(piece.lines)}
        for piece in change.pieces
    ]
    return {"path": change.path, "action": change.action, "from": change.origin, "hunks": hunks}


def _print_preview(changes: list[FileChange]) -> None:
    is_coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    for line in map(printable, _preview_lines(changes)):
        colour = is_coloured and _COLOURS.get(line[:1])
        print(f"\x1b[{colour}m{line}\x1b[m" if colour else line)


def _preview_lines(changes: list[FileChange]) -> Iterator[str]:
    for change in changes:
        yield f"=== {change_title(change)}"
        for piece in change.pieces:
            yield f"@@ {piece_state(piece)} @@"
            yield from shown_lines(piece)
        yield ""
