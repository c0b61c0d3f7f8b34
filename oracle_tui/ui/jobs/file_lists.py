"""What a job sent, and the files that came back."""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from textual.content import Content

from oracle_tui.answers.references import SentFiles
from oracle_tui.errors import OracleError, explain
from oracle_tui.jobs.folder import JobFolder
from oracle_tui.jobs.job import Job
from oracle_tui.pack.manifest import DIFF, Redaction
from oracle_tui.text import one_line, size
from oracle_tui.ui.themes import MUTED
from oracle_tui.ui.widgets.labels import heading, hint, label, spread
from oracle_tui.ui.widgets.line_list import LineList

WARNING = "$text-warning"


@dataclass(frozen=True, slots=True)
class FileRow:
    name: str
    note: str = ""
    style: str = MUTED
    path: str = ""
    """What Enter opens: absolute, or relative to the project."""
    line: int | None = None
    is_heading: bool = False


class FileList(LineList[FileRow]):
    """Files under headings."""

    def __init__(self, *, id: str) -> None:
        super().__init__(_row, selectable=lambda row: not row.is_heading, id=id)

    def clear(self) -> None:
        self.empty = Content("")
        self.set_items([])

    async def load(self, read: Callable[[], list[FileRow]]) -> None:
        try:
            rows, self.empty = await asyncio.to_thread(read), hint("There are no files.")
        except (OracleError, OSError) as error:
            rows, self.empty = [], label(str(explain(error)), "$text-error")
        self.set_items(rows)


def pack_rows(folder: JobFolder, job: Job) -> list[FileRow]:
    manifest = folder.read_manifest()
    sent = SentFiles(job.project, manifest, job.created_at)
    altered = (FileRow(path, sent.state(path), WARNING, path) for path in sent.altered())
    notes = dict.fromkeys(manifest.changed, "in the diff  ")
    files = (
        FileRow(file.path, notes.get(file.path, "") + size(file.bytes), path=file.path)
        for file in sorted(manifest.files, key=lambda file: file.path not in notes)
    )
    return [
        *_section("Changed since sent", altered),
        *_section("Redacted", map(_redacted, manifest.redacted)),
        *_section("Left out", (FileRow(entry.path, entry.reason) for entry in manifest.left_out)),
        *_section("Sent", files),
    ]


def saved_rows(folder: JobFolder) -> list[FileRow]:
    artifacts = folder.read_artifacts()
    names = {Path(a.copied_path).name for a in artifacts if a.copied_path}
    failed = (
        FileRow(a.display_name, one_line(a.error), "$text-error") for a in artifacts if a.error
    )
    diagnostics = sorted(path for path in folder.log.parent.glob("*") if path != folder.log)
    return [
        *_section("Saved", (_stored(folder.artifacts / name) for name in sorted(names))),
        *_section("Not saved", failed),
        *_section("Diagnostics", map(_stored, diagnostics)),
    ]


def _redacted(secret: Redaction) -> FileRow:
    path = "" if secret.path == DIFF else secret.path  # The diff is no file of the project.
    return FileRow(f"{secret.path}:{secret.line}", secret.kind, WARNING, path, secret.line)


def _stored(path: Path) -> FileRow:
    note = size(path.stat().st_size) if path.exists() else "missing"
    return FileRow(path.name, note, path=str(path))


def _section(title: str, files: Iterable[FileRow]) -> list[FileRow]:
    rows = list(files)
    return [FileRow(title, f"{len(rows):,}", is_heading=True), *rows] if rows else []


def _row(row: FileRow, width: int) -> Content:
    note = label(row.note, row.style).truncate(width // 2, ellipsis=True)
    if row.is_heading:
        return heading(row.name, note, width)
    return spread(label(f"  {one_line(row.name, 300)}"), note, width)
