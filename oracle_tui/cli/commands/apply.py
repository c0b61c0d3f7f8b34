"""Apply the changes in an answer: all of them or, on any conflict, none."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from oracle_tui.answers.apply import AnswerPatches, OutsidePatches, Patches, Preview
from oracle_tui.answers.diff_rows import DiffRow, diff_rows
from oracle_tui.answers.parsing.sources import read_source
from oracle_tui.answers.pieces import FileChange, line_counts
from oracle_tui.cli.jobs import add_job_argument, looked_up_job
from oracle_tui.cli.output import print_text, show, tell
from oracle_tui.errors import OracleError
from oracle_tui.files import write_atomically
from oracle_tui.jobs.job import Job
from oracle_tui.jobs.store import JobStore
from oracle_tui.pack.scope import Scope
from oracle_tui.project import find_project
from oracle_tui.text import count, printable

_COLOURS = {"+": "32", "-": "31"}


def configure(parser: ArgumentParser) -> None:
    add_job_argument(parser, optional=True)
    parser.set_defaults(job=None)
    parser.add_argument("--file", help="an answer from anywhere, in place of a job's; - is stdin")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--check", action="store_true", help="show the changes; write nothing")
    action.add_argument("--undo", action="store_true", help="take back the last apply")
    action.add_argument(
        "--test",
        nargs="?",
        const="",
        metavar="COMMAND",
        help="then run the tests; the command is remembered for this project",
    )
    for name, value, meaning in (
        ("--only", "PATH", "just this file or folder"),
        ("--accept", "NUMBER", "say yes to a change that needs one, such as 2 or 2.1"),
        ("--skip", "NUMBER", "leave a change out"),
    ):
        parser.add_argument(
            name, action="append", default=[], metavar=value, help=f"{meaning}; can be repeated"
        )


def run(args: Namespace) -> int:
    store = JobStore()
    patches, job = _patches(store, args)
    if args.undo:
        _undo(args, patches)
        if job:
            store.folder(job.id).test_failure.unlink(missing_ok=True)
        return 0
    command = None if args.test is None else _test_command(patches.project, args.test)
    preview = _preview(patches, args)
    changes = [c for c in preview.changes if any(p.is_taken or p.is_applied for p in c.pieces)]
    document = {
        "applied": not args.check,
        "files": list(map(_change_json, changes)),
        "notWritten": [
            {"id": piece.id, "path": change.path or None, "reason": _reason(change, piece.id)}
            for change, piece in preview.not_written
        ],
    }
    if args.check:
        if not args.json:
            _print_preview([c for c in preview.changes if not all(p.is_skipped for p in c.pieces)])
        patches.refuse_conflicts(preview)
        nothing = "These are already applied." if changes else "None of these would be applied."
        show(args, document, "These fit." if preview.taken else nothing)
        return 0
    if command and changes and not preview.taken:
        patches.refuse_conflicts(preview)
    else:
        patches.apply(preview)
    undo = f"oracle-tui apply{f' {job.short_id}' if job else ''} --undo{' --demo' * args.demo}"
    summary = "\n".join([*_summary(preview, changes), f"`{undo}` takes it back."])
    if not command:
        show(args, document, summary)
        return 0
    if not args.json:
        print_text(summary)
    status = _test(store, job, patches, command)
    if status:
        again = (
            job and f"`oracle-tui ask --follow-up {job.short_id} PROMPT` sends their output back"
        )
        raise OracleError(
            "tests_failed",
            f"The tests failed with exit status {status}. The changes stay.",
            f"{again}, and `{undo}` undoes them." if job else f"`{undo}` undoes them.",
            **document,
            exitStatus=status,
        )
    show(args, document | {"testsPassed": True}, "The tests passed.")
    return 0


def _patches(store: JobStore, args: Namespace) -> tuple[Patches, Job | None]:
    """With no job named, `--undo` is for whichever was applied last: a file or the newest job."""
    if args.file is not None:
        if args.job:
            raise OracleError("usage", "--file takes the place of a job.", "Give only one of them.")
        return OutsidePatches(find_project(), "" if args.undo else _read(args.file)), None
    is_named, args.job = bool(args.job), args.job or "last"
    if args.undo and not is_named and (outside := OutsidePatches(find_project())).can_undo():
        with suppress(OracleError):
            job = looked_up_job(store, args)
            if (
                own := AnswerPatches(store, job)
            ).journal.written_at() > outside.journal.written_at():
                return own, job
        return outside, None
    job = looked_up_job(store, args)
    return AnswerPatches(store, job), job


def _read(name: str) -> str:
    if name == "-":
        return read_source(sys.stdin.buffer)
    with Path(name).open("rb") as file:
        return read_source(file)


def _undo(args: Namespace, patches: Patches) -> None:
    if args.only or args.accept or args.skip:
        raise OracleError(
            "usage", "--undo takes back a whole apply.", "Leave out --only, --accept and --skip."
        )
    paths = patches.undo()
    listed = "\n  ".join([f"Restored {count(len(paths), 'file')}:", *paths])
    show(args, {"undone": True, "files": paths}, listed)


def _preview(patches: Patches, args: Namespace) -> Preview:
    for number in args.accept + args.skip:
        if not number.replace(".", "", 1).isdecimal() or number[0] == ".":
            raise OracleError(
                "usage", f"{number!r} is not a change's number.", "--check lists them."
            )
    preview = patches.preview(args.skip, args.accept)
    ids = {piece.id for piece in preview.pieces}
    for number in {*args.accept, *args.skip} - ids - {id.partition(".")[0] for id in ids}:
        raise OracleError("usage", f"The answer has no change {number}.", "--check lists them.")
    chosen: set[str] = set()
    for path in args.only:
        scope = Scope([os.path.relpath(Path(path).resolve(), patches.project)])
        changes = [change for change in preview.changes if change.path and scope.holds(change.path)]
        if not changes:
            raise OracleError("no_patches", f"No patch changes {path}.", "--check lists them.")
        chosen.update(piece.id for change in changes for piece in change.pieces)
    return patches.preview({*args.skip, *ids - chosen}, args.accept) if args.only else preview


def _test_command(project: Path, given: str) -> str:
    from oracle_tui.answers.project_tests import save_command, saved_command

    if given.strip():
        save_command(project, given)
    if command := saved_command(project):
        return command
    raise OracleError(
        "usage", "This project has no test command yet.", "Give it once, as in --test 'make test'."
    )


def _test(store: JobStore, job: Job | None, patches: Patches, command: str) -> int:
    """Show the output as it comes. A job keeps that of a failure for its next follow-up."""
    from oracle_tui.answers.project_tests import CommandRun

    tell(f"$ {command}")
    with CommandRun(patches.project, command) as test, test.log.open("rb") as log:
        status = None
        while status is None:
            status = test.wait(0.05)
            with suppress(OSError):
                sys.stderr.write(printable(log.read().decode(errors="replace")))
                sys.stderr.flush()
        if job and isinstance(patches, AnswerPatches):
            kept = store.folder(job.id).test_failure
            kept.unlink(missing_ok=True)
            if status:
                write_atomically(kept, test.failure_report(patches.sent, patches.applied_summary()))
    return status


def _reason(change: FileChange, piece_id: str) -> str:
    piece = next(piece for piece in change.pieces if piece.id == piece_id)
    return "you left it out" if piece.is_skipped else piece.conflict or piece.question or ""


def _summary(preview: Preview, changes: list[FileChange]) -> Iterator[str]:
    yield f"Applied to {preview.overlay.project}:"
    for change in changes:
        taken = [piece for piece in change.pieces if piece.is_taken]
        added, removed = line_counts(taken)
        size = f"  +{added} -{removed}" if added or removed else ""
        yield f"  {change.title}{size if taken else '  already applied'}"
        yield from (f"    {piece.remark}" for piece in taken if piece.remark)
    if preview.not_written:
        yield "Not written:"
        for change, piece in preview.not_written:
            yield f"  {piece.id}  {change.title}: {_reason(change, piece.id)}"


def _change_json(change: FileChange) -> dict[str, Any]:
    hunks = [
        {
            "id": piece.id,
            "line": piece.line,
            "alreadyApplied": piece.is_applied,
            "diff": "\n".join(piece.diff),
            "contextNotInFile": piece.unwritten,
        }
        for piece in change.pieces
        if piece.is_taken or piece.is_applied
    ]
    return {"path": change.path, "action": change.action, "from": change.origin, "hunks": hunks}


def _print_preview(changes: list[FileChange]) -> None:
    is_coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")

    def styled(text: str, style: str) -> str:
        return f"\x1b[{style}m{printable(text)}\x1b[m" if is_coloured and style else printable(text)

    def drawn(row: DiffRow) -> str:
        colour = _COLOURS.get(row.text[:1], "")
        cuts = [0, *(cut for part in row.changed for cut in (part.start, part.stop)), len(row.text)]
        parts = (row.text[cuts[n] : cuts[n + 1]] for n in range(len(cuts) - 1))
        text = "".join(styled(part, colour + ";7" * (n % 2)) for n, part in enumerate(parts))
        return f"{styled(f'{row.number or str():>5}', '2')} {text}"

    for change in changes:
        print(styled(f"=== {change.title}", "1"))
        for piece in change.pieces:
            print(styled(f"@@ {piece.state} @@ {piece.id}", "36"))
            if piece.remark:
                print(styled(piece.remark, "33"))
            if not (piece.is_optional and piece.conflict):
                print("\n".join(map(drawn, diff_rows(piece))))
        print()
