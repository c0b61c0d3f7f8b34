"""The facts that can be counted in an archive, with no model."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from oracle_tui.pack.formats import read_pack
from oracle_tui.pack.manifest import DIFF, README

FRONT_PAGE = "README.md"
NOTES_KEPT = 8
BINARY_PROBE_BYTES = 8000  # As far as git looks for a NUL.
# Such a word opens a line or a comment. Elsewhere it is prose or part of a string.
NOTE = re.compile(rb"""(?m)(?:^|(?<![\w"'])[#/*;-]) {0,16}((?:TODO|FIXME|HACK)\b[^\r\n]{0,200})""")
LANGUAGES = {
    "C": ".c .h",
    "C#": ".cs",
    "C++": ".cc .cpp .cxx .hh .hpp",
    "CSS": ".css .scss .tcss",
    "Go": ".go",
    "HTML": ".htm .html",
    "Java": ".java",
    "JavaScript": ".cjs .js .jsx .mjs",
    "JSON": ".json .jsonl",
    "Kotlin": ".kt .kts",
    "Lua": ".lua",
    "Markdown": ".md .mdx",
    "PHP": ".php",
    "Python": ".py .pyi",
    "Ruby": ".rb",
    "Rust": ".rs",
    "Shell": ".bash .sh .zsh",
    "SQL": ".sql",
    "Swift": ".swift",
    "TOML": ".toml",
    "TypeScript": ".cts .mts .ts .tsx",
    "YAML": ".yaml .yml",
}
LANGUAGE_OF = {ending: name for name, endings in LANGUAGES.items() for ending in endings.split()}


class FileStats(NamedTuple):
    path: str
    bytes: int
    lines: int
    language: str


class Note(NamedTuple):
    path: str
    line: int
    text: str


@dataclass
class ChangedLines:
    path: str
    added: int = 0
    removed: int = 0


@dataclass
class ArchiveStats:
    files: list[FileStats] = field(default_factory=list)
    changes: list[ChangedLines] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    note_count: int = 0
    front_page: str = ""

    def lines_by_language(self) -> Counter[str]:
        lines: Counter[str] = Counter()
        for file in self.files:
            lines[file.language] += file.lines
        return +lines


def read_stats(archive: Path) -> ArchiveStats:
    stats = ArchiveStats()
    for path, content in read_pack(archive):
        if path == DIFF:
            stats.changes = list(_changes(content))
        elif path != README:
            _add_file(stats, path, content)
    return stats


def _add_file(stats: ArchiveStats, path: str, content: bytes) -> None:
    text = b"" if b"\0" in content[:BINARY_PROBE_BYTES] else content
    lines = text.removesuffix(b"\n").count(b"\n") + 1 if text else 0
    language = LANGUAGE_OF.get(PurePosixPath(path).suffix.lower(), "Other")
    stats.files.append(FileStats(path, len(content), lines, language))
    if path == FRONT_PAGE:
        with suppress(UnicodeDecodeError):
            stats.front_page = text.decode().replace("\r\n", "\n")
    for note in NOTE.finditer(text):
        stats.note_count += 1
        if len(stats.notes) < NOTES_KEPT:
            line = text.count(b"\n", 0, note.start()) + 1
            stats.notes.append(Note(path, line, note[1].decode(errors="replace")))


def _changes(diff: bytes) -> Iterator[ChangedLines]:
    for section in re.split(rb"^diff --git ", diff, flags=re.MULTILINE)[1:]:
        head, _, hunks = section.partition(b"\n@@")
        names = head.partition(b"\n")[0].decode(errors="replace")
        path = re.split(r' "?b/', names)[-1].removesuffix('"')
        yield ChangedLines(path, hunks.count(b"\n+"), hunks.count(b"\n-"))
