"""What an answer refers to: its findings, and the files with whether they are still as sent."""

import hashlib
import re
import stat
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

from oracle_tui.pack.manifest import Manifest

State = Literal["same", "changed", "missing"]

LONGEST_PACKING = timedelta(hours=1)
_MAY_HOLD_REFERENCE = re.compile(r"[./]\w|\w[:#]L?\d")  # Much quicker, and rules out most text.
_REFERENCE = re.compile(
    r"(?<![\w./@+:-])"
    r"(?P<path>(?:[\w./@+-]|(?<=/)\[[\w.-]+\]|(?<=/)\([\w-]+\)){0,300}\w)"
    r"(?:(?::L?|#L)(?P<line>\d{1,7})\b(?:[-–:]L?\d{1,7}\b)?)?"
)


class Reference(NamedTuple):
    project: Path
    path: str
    line: int | None
    state: State

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}" if self.line else self.path
        return place if self.state == "same" else f"{place} ({self.state})"


class SentFiles:
    """A job's pack, compared with the project as it is now. Each file is looked at once."""

    def __init__(self, project: Path, manifest: Manifest, packed_at: datetime) -> None:
        self.project = project
        self.manifest = manifest
        self._files = {file.path: file for file in manifest.files}
        self._settled_before = (packed_at - LONGEST_PACKING).timestamp()
        self._states: dict[str, State] = {}

    def state(self, path: str) -> State:
        if path not in self._states:
            try:
                self._states[path] = "changed" if self._differs(path) else "same"
            except OSError:
                self._states[path] = "missing"
        return self._states[path]

    def altered(self) -> Iterator[str]:
        """The packed files that have been changed or removed since."""
        return (path for path in self._files if self.state(path) != "same")

    def references(self, text: str) -> Iterator[tuple[int, int, Reference]]:
        """Each `path:line`, and each packed file's path, in `text`: start, end and what it is."""
        if not _MAY_HOLD_REFERENCE.search(text):
            return
        for match in _REFERENCE.finditer(text):
            line = int(match["line"]) if match["line"] else None
            if (line or not match["path"].isalnum()) and (path := self._path(match["path"], line)):
                yield *match.span(), Reference(self.project, path, line, self.state(path))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self._files:
            paths[path.rpartition("/")[2]].append(path)
        return dict(paths)

    @cached_property
    def _endings(self) -> set[str]:
        return {name.rpartition(".")[2] for name in self._by_name if "." in name}

    def _path(self, written: str, line: int | None) -> str | None:
        """The one file meant. Models shorten paths, and prefix them with their sandbox's."""
        written = written.removeprefix("./")
        if written in self._files:
            return written
        if not line:
            return None
        path = PurePosixPath(written)
        is_inside = not path.is_absolute() and ".." not in path.parts
        if is_inside and self.state(written) != "missing":
            return written
        namesakes = self._by_name.get(path.name, [])
        if meant := [p for p in namesakes if p.endswith((f"/{written}", f" {written}"))]:
            return meant[0] if len(meant) == 1 else None
        if written.startswith(("/mnt/", "/tmp/", "/home/", "a/", "b/", f"{self.project.name}/")):
            return max((p for p in namesakes if written.endswith(f"/{p}")), key=len, default=None)
        # Not `example.com:443` or `12:30`: only what looks like a file of this project.
        return written if is_inside and path.suffix[1:] in self._endings else None

    def _differs(self, path: str) -> bool:
        status = (self.project / path).lstat()
        if not (sent := self._files.get(path)) or stat.S_ISLNK(status.st_mode):
            return False
        if not stat.S_ISREG(status.st_mode) or status.st_size != sent.bytes:
            return True
        if status.st_ctime < self._settled_before:
            return False
        with (self.project / path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() != sent.sha256


class Finding(NamedTuple):
    """A section of an answer, or an item of one of its outermost lists."""

    title: str
    text: str


def findings(answer: str) -> list[Finding]:
    """In the answer's order. One with neither sections nor lists gives its paragraphs."""
    from markdown_it import MarkdownIt

    lines = re.split(r"\r\n?|\n", answer)
    tokens = MarkdownIt("commonmark", {"html": False}).disable("inline").parse(answer)

    def spans(kind: str, level: int) -> list[list[int]]:
        return [t.map for t in tokens if t.type == kind and t.level == level and t.map]

    headings = spans("heading_open", 0)
    ends = [*(start for start, _ in headings[1:]), len(lines)]
    sections = [
        [start, end]
        for (start, body), end in zip(headings, ends, strict=False)
        if any(line.strip() for line in lines[body:end])
    ]
    parts = sorted(sections + spans("list_item_open", 1)) or spans("paragraph_open", 0)
    return [Finding(_title(lines[a]), "\n".join(lines[a:b]).strip()) for a, b in parts]


def _title(line: str) -> str:
    """Without Markdown's marks."""
    return re.sub(r"^\s*#+\s*|\*\*|`", "", re.sub(r"^\s*[-*+]\s", "• ", line))
