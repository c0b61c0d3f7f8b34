"""The demo's patch: a harmless one that applies to any project, so that `apply` can be tried."""

from collections import Counter
from difflib import unified_diff

from oracle_tui.standin.demo.archive_stats import FRONT_PAGE, ArchiveStats
from oracle_tui.text import count, one_line

HEADING = "## Layout, as the oracle-tui demo counted it\n"
FOLDERS = 6


def layout_patch(stats: ArchiveStats) -> str:
    """A diff that lists the main folders at the end of the README, or else in a new file."""
    before, path = stats.front_page, FRONT_PAGE
    if not before.endswith("\n") or HEADING in before:
        taken = {file.path for file in stats.files}
        names = (f"LAYOUT{number or ''}.md" for number in range(len(taken) + 1))
        before, path = "", next(name for name in names if name not in taken)
    after = f"{before}\n{_section(stats)}" if before else _section(stats)
    old, new = f"a/{path}" if before else "/dev/null", f"b/{path}"
    return "".join(unified_diff(_lines(before), _lines(after), old, new))


def _lines(text: str) -> list[str]:
    return [f"{line}\n" for line in text.split("\n")[:-1]]


def _section(stats: ArchiveStats) -> str:
    folders = Counter(
        file.path.partition("/")[0] + "/" if "/" in file.path else "./" for file in stats.files
    )
    rows = (
        f"- {one_line(folder)} has {count(files, 'file')}\n"
        for folder, files in folders.most_common(FOLDERS)
    )
    return f"{HEADING}\n{''.join(rows)}"
