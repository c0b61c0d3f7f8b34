"""What a pack holds, for `pack` and `ask --dry-run`."""

from typing import Any

from oracle_tui.pack.manifest import SECRET, Manifest
from oracle_tui.text import count, size, spelled_out

LISTED = 12
WIDEST_COLUMN = 60


def pack_json(manifest: Manifest) -> dict[str, Any]:
    return {
        "files": [file.path for file in manifest.files],
        "bytes": manifest.bytes,
        "sha256": manifest.sha256,
        "changed": manifest.changed,
        "leftOut": manifest.left_out,
        "redacted": manifest.redacted,
        "pruned": manifest.pruned,
    }


def pack_text(manifest: Manifest) -> str:
    largest = sorted(manifest.files, key=lambda file: -file.bytes)
    left_out = sorted(manifest.left_out, key=lambda entry: entry.reason != SECRET)
    total = size(sum(file.bytes for file in largest))
    sections = {
        "Files": [(file.path, size(file.bytes)) for file in largest],
        "Changed": [(path, "") for path in manifest.changed],
        "Left out": [(entry.path, entry.reason) for entry in left_out],
        "Redacted": [(f"{entry.path}:{entry.line}", entry.kind) for entry in manifest.redacted],
    }
    summary = f"{count(len(largest), 'file')}, {total}, packed into {size(manifest.bytes)}"
    tables = (_table(title, rows) for title, rows in sections.items() if rows)
    return "\n\n".join([summary, *tables])


def _table(title: str, rows: list[tuple[str, str]]) -> str:
    shown = [(spelled_out(name).replace("\n", "\\n"), note) for name, note in rows[:LISTED]]
    width = min(max(len(name) for name, _ in shown), WIDEST_COLUMN)
    lines = [f"  {name:<{width}}  {note}".rstrip() for name, note in shown]
    if len(rows) > LISTED:
        lines.append(f"  and {len(rows) - LISTED:,} more (--json lists all)")
    return "\n".join([title, *lines])
