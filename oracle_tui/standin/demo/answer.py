"""The demo's answer: a report on the archive that came with the question."""

import csv
import io
import re
from collections.abc import Iterator
from heapq import nlargest
from pathlib import Path
from tarfile import TarError
from zipfile import BadZipFile
from zlib import error as ZlibError

from zstandard import ZstdError

from oracle_tui.errors import OracleError
from oracle_tui.standin.demo.archive_stats import ArchiveStats, FileStats, read_stats
from oracle_tui.standin.demo.patch import layout_patch
from oracle_tui.standin.questions import Answer, File, Question
from oracle_tui.text import count, one_line, printable, size

ROWS = 8
BAR_WIDTH = 16
UNREADABLE = (OracleError, OSError, EOFError, TarError, BadZipFile, ZlibError, ZstdError)
DISCLAIMER = (
    "> **No model wrote this.** The demo's stand-in site counted what is in the archive that it "
    "received, and nothing left this machine. Without `--demo`, a model answers your question."
)


def compose(question: Question) -> Answer:
    first_line = question.text.strip().partition("\n")[0]
    asked = f"You asked: “{_escaped(one_line(first_line, 200))}”"
    for attachment in question.attachments:
        try:
            stats = read_stats(Path(attachment.path))
        except UNREADABLE:
            continue
        if not stats.files:  # A long prompt comes as an attachment too.
            continue
        parts = [
            "# A look at your project",
            DISCLAIMER,
            asked,
            f"{_code(attachment.name)} arrived as {size(attachment.size)}. It holds "
            f"**{count(len(stats.files), 'file')}**, {size(sum(f.bytes for f in stats.files))} "
            "unpacked.",
            *(
                "\n".join(section(stats))
                for section in (_changes, _languages, _largest, _notes, _patch)
            ),
        ]
        files = [File("inventory.csv", _inventory(stats))]
        return Answer("\n\n".join(parts), files=files, preamble="I’ll unpack the archive first.")
    return Answer(f"{DISCLAIMER}\n\n{asked}\n\nNo readable archive came with this message.")


def _changes(stats: ArchiveStats) -> Iterator[str]:
    yield "## Pending changes\n"
    if not stats.changes:
        yield "None. Edit a file and ask again to see it here."
        return
    yield "| File | Added | Removed |\n|:--|--:|--:|"
    for change in nlargest(ROWS, stats.changes, lambda change: change.added + change.removed):
        yield f"| {_cell(change.path)} | +{change.added:,} | −{change.removed:,} |"
    yield from _more(len(stats.changes) - ROWS)


def _languages(stats: ArchiveStats) -> Iterator[str]:
    yield "## Languages\n"
    if not (languages := stats.lines_by_language()):
        yield "The archive holds no text."
        return
    yield "| Language | Lines | Share |\n|:--|--:|:--|"
    for language, lines in languages.most_common(ROWS):
        share = lines / languages.total()
        yield f"| {language} | {lines:,} | {'█' * round(share * BAR_WIDTH) or '▏'} {share:.0%} |"


def _largest(stats: ArchiveStats) -> Iterator[str]:
    yield "## Largest files\n\n| File | Size | Lines |\n|:--|--:|--:|"
    for file in nlargest(ROWS, stats.files, lambda file: file.bytes):
        yield f"| {_cell(file.path)} | {size(file.bytes)} | {file.lines:,} |"


def _notes(stats: ArchiveStats) -> Iterator[str]:
    yield "## Left to do\n"
    if not stats.notes:
        yield "No TODO, FIXME or HACK notes."
    for note in stats.notes:
        yield f"- {_code(f'{note.path}:{note.line}')} {_escaped(one_line(note.text))}"
    yield from _more(stats.note_count - len(stats.notes))


def _patch(stats: ArchiveStats) -> Iterator[str]:
    diff = layout_patch(stats)
    fence = "`" * max(3, 1 + _longest_backticks(diff))
    yield "## A patch to try\n"
    yield "It writes down your project's layout. Press `a` in the window, or run"
    yield "`oracle-tui apply --demo`. Either way it can be undone.\n"
    yield f"{fence}diff\n{diff}{fence}"


def _more(left: int) -> list[str]:
    return [f"\nAnd {left:,} more."] if left > 0 else []


def _inventory(stats: ArchiveStats) -> bytes:
    table = io.StringIO()
    csv.writer(table).writerows([FileStats._fields, *stats.files])
    return table.getvalue().encode(errors="replace")


def _code(text: str) -> str:
    text = printable(text).replace("\n", " ")
    fence = "`" * (1 + _longest_backticks(text))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def _cell(text: str) -> str:
    return _code(text).replace("|", r"\|")


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&~]", r"\\\g<0>", text)
