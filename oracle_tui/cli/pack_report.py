"""What a pack holds, for `pack` and `ask --dry-run`."""

from collections.abc import Iterator, Mapping
from typing import Any

from oracle_tui.pack.manifest import SECRET, Manifest
from oracle_tui.providers.estimate import Estimate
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
        "tokens": manifest.tokens,
        "changesLeftOut": manifest.changes_left_out,
        "why": manifest.why,
    }


def pack_text(manifest: Manifest, attached: Mapping[str, int] | None = None) -> str:
    """`attached` has the size of each attachment by its name."""
    largest = sorted(manifest.files, key=lambda file: -file.bytes)
    unsent = manifest.changes_left_out
    left_out = sorted(
        set(manifest.left_out) - set(unsent), key=lambda entry: (entry.reason != SECRET, entry.path)
    )
    total = size(sum(file.bytes for file in largest))
    by_size = [(file.path, size(file.bytes)) for file in largest]
    sections = {
        "Files, the best first" if manifest.why else "Files": [*manifest.why.items()] or by_size,
        "Attached": [(name, size(length)) for name, length in (attached or {}).items()],
        "Changed": [(path, "") for path in manifest.changed],
        "Pending changes left out": [(entry.path, entry.reason) for entry in unsent],
        "Left out": [(entry.path, entry.reason) for entry in left_out],
        "Redacted": [(f"{entry.path}:{entry.line}", entry.kind) for entry in manifest.redacted],
    }
    summary = f"{count(len(largest), 'file')}, {total}, packed into {size(manifest.bytes)}"
    if not manifest.bytes:
        summary = "No pack"
    if manifest.tokens is not None:
        summary += f", {count(manifest.tokens, 'token')}"
    tables = (_table(title, rows) for title, rows in sections.items() if rows)
    return "\n\n".join([summary, *tables])


def warnings_of(manifest: Manifest) -> Iterator[str]:
    """What the user must know of a pack that is on its way."""
    for secret in manifest.redacted[:LISTED]:
        yield f"Redacted {secret.kind} at {secret.path}:{secret.line}"
    if len(manifest.redacted) > LISTED:
        yield f"Redacted {len(manifest.redacted) - LISTED:,} more; the job's pack.json lists them."
    if unsent := [(entry.path, entry.reason) for entry in manifest.changes_left_out]:
        yield _table("Pending changes left out", unsent, "the job's pack.json")


def estimate_text(estimate: Estimate) -> str:
    """What a pi model would get of the pack, and at what price."""
    sections = {
        "Fits, the best first": estimate.fitting if estimate.too_large else [],
        "Does not fit": estimate.too_large,
        "Not text": estimate.not_text,
    }
    tables = [
        _table(title, [(path, "") for path in paths]) for title, paths in sections.items() if paths
    ]
    return "\n\n".join([estimate.summary, *tables, *estimate.warnings])


def _table(title: str, rows: list[tuple[str, str]], whole: str = "--json") -> str:
    shown = [(spelled_out(name).replace("\n", "\\n"), note) for name, note in rows[:LISTED]]
    width = min(max(len(name) for name, _ in shown), WIDEST_COLUMN)
    lines = [f"  {name:<{width}}  {note}".rstrip() for name, note in shown]
    if len(rows) > LISTED:
        lines.append(f"  and {len(rows) - LISTED:,} more ({whole} lists all)")
    return "\n".join([title, *lines])
