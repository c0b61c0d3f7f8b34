"""What a job sent, and the files that came back."""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from textual.content import Content

from oracle_tui.answers.references import SentFiles
from oracle_tui.errors import OracleError, explain
from oracle_tui.jobs.folder import JobFolder
from oracle_tui.jobs.record import Job
from oracle_tui.pack.manifest import DIFF
from oracle_tui.text import one_line, size
from oracle_tui.ui.themes import MUTED
from oracle_tui.ui.widgets.labels import heading, hint, label, spread
from oracle_tui.ui.widgets.line_list import LineList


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
    manifest, warn = folder.read_manifest(), "$text-warning"
    sent = SentFiles(job.project, manifest, job.created_at)
    notes = dict.fromkeys(manifest.changed, "in the diff  ")
    return _sections(
        {
            "Changed since sent": (
                FileRow(path, sent.state(path), warn, path) for path in sent.altered()
            ),
            "Redacted": (
                FileRow(
                    f"{r.path}:{r.line}", r.kind, warn, "" if r.path == DIFF else r.path, r.line
                )
                for r in manifest.redacted
            ),
            "Left out": (FileRow(entry.path, entry.reason) for entry in manifest.left_out),
            "Sent": (
                FileRow(f.path, notes.get(f.path, "") + size(f.bytes), path=f.path)
                for f in sorted(manifest.files, key=lambda file: file.path not in notes)
            ),
        }
    )


def saved_rows(folder: JobFolder) -> list[FileRow]:
    artifacts = folder.read_artifacts()
    names = {Path(a.copied_path).name for a in artifacts if a.copied_path}
    diagnostics = sorted(path for path in folder.log.parent.glob("*") if path != folder.log)
    return _sections(
        {
            "Saved": (_stored(folder.artifacts / name) for name in sorted(names)),
            "Not saved": (
                FileRow(a.display_name, one_line(a.error), "$text-error")
                for a in artifacts
                if a.error
            ),
            "Diagnostics": map(_stored, diagnostics),
        }
    )


def _stored(path: Path) -> FileRow:
    note = size(path.stat().st_size) if path.exists() else "missing"
    return FileRow(path.name, note, path=str(path))


def _sections(sections: dict[str, Iterable[FileRow]]) -> list[FileRow]:
    rows: list[FileRow] = []
    for title, section in sections.items():
        if files := list(section):
            rows += [FileRow(title, f"{len(files):,}", is_heading=True), *files]
    return rows


def _row(row: FileRow, width: int) -> Content:
    note = label(row.note, row.style).truncate(width // 2, ellipsis=True)
    if row.is_heading:
        return heading(row.name, note, width)
    return spread(label(f"  {one_line(row.name, 300)}"), note, width)
