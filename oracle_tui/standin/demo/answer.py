"""The demo's answer: a report on the pack that came with the question, and a harmless patch."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from difflib import unified_diff
from heapq import nlargest
from pathlib import Path
from tarfile import TarError
from zipfile import BadZipFile
from zlib import error as ZlibError

from zstandard import ZstdError

from oracle_tui.errors import OracleError
from oracle_tui.standin.demo.archive_stats import FRONT_PAGE, ArchiveStats, FileStats, read_stats
from oracle_tui.standin.questions import Answer, File, ReceivedQuestion
from oracle_tui.text import count, one_line, printable, size

ROWS = 8
LAYOUT_HEADING = "## Layout, as the oracle-tui demo counted it\n"
BAR_WIDTH = 16
UNREADABLE = (OracleError, OSError, EOFError, TarError, BadZipFile, ZlibError, ZstdError)
DISCLAIMER = (
    "> **No model wrote this.** The demo's stand-in site counted what is in the archive that it "
    "received, and nothing left this machine. Without `--demo`, a model answers your question."
)


def compose(question: ReceivedQuestion) -> Answer:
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
    diff = _layout_diff(stats)
    fence = "`" * max(3, 1 + _longest_backticks(diff))
    yield "## A patch to try\n"
    yield "It writes down your project's layout. Press `a` in the window, or run"
    yield "`oracle-tui apply --demo`. Either way it can be undone.\n"
    yield f"{fence}diff\n{diff}{fence}"


def _layout_diff(stats: ArchiveStats) -> str:
    """A diff that lists the main folders at the end of the README, or else in a new file."""
    before, path = stats.front_page, FRONT_PAGE
    if not before.endswith("\n") or LAYOUT_HEADING in before:
        taken = {file.path for file in stats.files}
        names = (f"LAYOUT{number or ''}.md" for number in range(len(taken) + 1))
        before, path = "", next(name for name in names if name not in taken)
    after = f"{before}\n{_layout(stats)}" if before else _layout(stats)
    old, new = f"a/{path}" if before else "/dev/null", f"b/{path}"
    return "".join(unified_diff(_lines(before), _lines(after), old, new))


def _lines(text: str) -> list[str]:
    return [f"{line}\n" for line in text.split("\n")[:-1]]


def _layout(stats: ArchiveStats) -> str:
    folders = Counter(
        file.path.partition("/")[0] + "/" if "/" in file.path else "./" for file in stats.files
    )
    rows = (
        f"- {one_line(folder)} has {count(files, 'file')}\n"
        for folder, files in folders.most_common(ROWS)
    )
    return f"{LAYOUT_HEADING}\n{''.join(rows)}"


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
