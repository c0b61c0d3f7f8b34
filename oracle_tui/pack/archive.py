"""Writing a planned pack, within its size limit."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from hashlib import file_digest
from io import BufferedRandom
from pathlib import Path
from tempfile import TemporaryFile

from msgspec import structs

from oracle_tui.errors import OracleError
from oracle_tui.files import private_opener
from oracle_tui.pack.diff import write_diff
from oracle_tui.pack.earlier_scans import EarlierScans
from oracle_tui.pack.file_kinds import BUNDLE_START, is_binary
from oracle_tui.pack.formats import REGULAR, Add, Member, format_of, writer
from oracle_tui.pack.history import UNTRACKED
from oracle_tui.pack.ignore_rules import build_folder
from oracle_tui.pack.manifest import DIFF, README, Manifest, PackedFile, Pruned, Redaction
from oracle_tui.pack.markdown import OPENING
from oracle_tui.pack.plan import Plan
from oracle_tui.pack.reading import FileChanged, add_file, spooled
from oracle_tui.pack.readme import readme
from oracle_tui.pack.secret_check.redaction import redact_bytes
from oracle_tui.pack.tokens import TokenTally, load_vocabulary_aside
from oracle_tui.providers.catalog import MIB, ArchiveFormat
from oracle_tui.text import size

OnProgress = Callable[[int, int], None]
"""Told the bytes done and the bytes in all. An exception from it stops the work."""

LARGEST_CONTENT = 4096 * MIB
"""Before compression. More would take minutes to scan, and could fill the temporary folder."""
BIGGEST_LISTED = 7


class _FarTooLarge(Exception):
    """The archive is at twice its limit, so finishing it would only waste time and disk."""


def write_pack(
    plan: Plan,
    output: Path,
    *,
    limit: int,
    on_progress: OnProgress | None = None,
    count_tokens: bool = False,
) -> Manifest:
    """Write `output` whole or not at all. The same tree always gives the same bytes."""
    archive_format = format_of(output)
    output = _checked_output(output)
    if output.is_relative_to(plan.project):
        plan = plan.without([str(output.relative_to(plan.project))], reason=None)
    if archive_format == "md":
        binary = [file.path for file in plan.files if is_binary(f"{plan.project}/{file.path}")]
        plan = plan.without(binary, "not text") if binary else plan
    draft = output.with_name(f".oracle-pack-{os.urandom(4).hex()}.tmp")
    pruned: list[Pruned] = []
    initial_bytes = 0
    try:
        while True:
            tally = TokenTally() if count_tokens else None
            try:
                with open(draft, "w+b", opener=private_opener) as file:
                    manifest = _attempt(plan, file, archive_format, limit, on_progress, tally)
            except FileChanged as error:
                plan = _without_vanished(plan, error)
                continue
            written = draft.stat().st_size
            initial_bytes = initial_bytes or written or plan.bytes
            if manifest and manifest.bytes <= limit:
                draft.replace(output)
                return structs.replace(manifest, initial_bytes=initial_bytes, pruned=pruned)
            folders = _folders_to_prune(plan, written - limit)
            if not folders:
                raise _too_large(plan, limit)
            pruned += folders
            names = [f"{folder.relative_path}/" for folder in folders]
            plan = plan.without(names, "pruned to fit the size limit")
    finally:
        draft.unlink(missing_ok=True)


def _checked_output(output: Path) -> Path:
    output = output.parent.resolve() / output.name
    if not output.parent.is_dir() or output.is_dir():
        raise OracleError(
            "archive_output_invalid",
            f"{output} cannot be written: it is a folder, or its folder is missing.",
            "Name a file in a folder that exists.",
        )
    if format_of(output) == "md" and output.is_file() and output.stat().st_size:
        with output.open("rb") as file:
            if file.read(len(BUNDLE_START)) != BUNDLE_START.encode():
                raise OracleError(
                    "archive_output_invalid",
                    f"{output} exists and is not an earlier pack, so it was left alone.",
                    "Name another file, or delete this one first.",
                )
    return output


def _attempt(
    plan: Plan,
    file: BufferedRandom,
    archive_format: ArchiveFormat,
    limit: int,
    on_progress: OnProgress | None,
    tally: TokenTally | None,
) -> Manifest | None:
    """Write the archive once; nothing if it was given up as far too large."""
    if plan.bytes > LARGEST_CONTENT:
        return None
    changed = set(plan.changed)
    total = plan.bytes + sum(entry.bytes for entry in plan.files if entry.path in changed)
    done = 0

    def advance(byte_count: int) -> None:
        nonlocal done
        done += byte_count
        if on_progress:
            on_progress(min(done, total), total)
        if file.tell() > 2 * limit:
            raise _FarTooLarge

    # Beside a large pack the vocabulary would save little time, and add much to the peak memory.
    loads_early = tally and plan.bytes <= 64 * MIB
    earlier = EarlierScans(plan.project, load_vocabulary_aside if loads_early else None)
    try:
        packed, redacted = _write_members(
            plan, writer(file, archive_format), advance, earlier, tally
        )
    except _FarTooLarge:
        return None
    written = file.tell()
    file.seek(0)
    digest = file_digest(file, "sha256").hexdigest()
    tokens = earlier.tokens(digest, tally.total) if tally else None
    earlier.save()
    return Manifest(
        files=packed,
        bytes=written,
        initial_bytes=written,
        sha256=digest,
        changed=plan.changed,
        left_out=plan.left_out,
        changes_left_out=plan.changes_left_out,
        redacted=redacted,
        narrowing=plan.narrowing,
        why=plan.why,
        tokens=tokens,
    )


def _write_members(
    plan: Plan,
    writing: AbstractContextManager[Add],
    advance: Callable[[int], None],
    earlier: EarlierScans,
    tally: TokenTally | None,
) -> tuple[list[PackedFile], list[Redaction]]:
    """The README, the diff, then each file. The compressor's memory is free once this returns."""
    packed = []
    notes, redacted = redact_bytes(readme(plan).encode(), README, earlier)
    with writing as write:
        add = _counting(write, tally) if tally else write
        add(Member(README, REGULAR, len(notes), [notes]))
        if plan.history or plan.changes:
            with TemporaryFile() as diff:
                redacted += write_diff(plan, diff, advance, earlier)
                add(spooled(DIFF, REGULAR, diff, advance))
        for entry in plan.files:
            record, found = add_file(add, plan, entry, advance, earlier)
            packed.append(record)
            redacted += found
    return packed, redacted


def _counting(add: Add, tally: TokenTally) -> Add:
    """Count each text as it would stand in a Markdown pack, whatever the format."""

    tally.add(OPENING)

    def counted(member: Member) -> Iterator[bytes]:
        tally.add(f"## {member.path}\n\n```md\n```\n\n".encode())
        for chunk in member.chunks:
            if b"\0" not in chunk:
                tally.add(chunk)
            yield chunk

    return lambda member: add(Member(member.path, member.mode, member.size, counted(member)))


def _without_vanished(plan: Plan, error: FileChanged) -> Plan:
    """A running build or test makes and removes files. Losing any other file is an error."""
    untracked = {change.path for change in plan.changes if change.state == UNTRACKED}
    dispensable = untracked.difference(plan.paths)
    if error.path not in dispensable:
        raise error
    gone = {path for path in dispensable if not os.path.lexists(plan.project / path)}
    return plan.without(sorted({error.path, *gone}), "removed while packing")


def _folders_to_prune(plan: Plan, excess: int) -> list[Pruned]:
    """The largest build folders, as many as must go at least. Named paths are never pruned."""
    sizes = Counter[str]()
    if plan.paths == ["."]:
        for file in plan.files:
            if folder := build_folder(file.path):
                sizes[folder] += file.bytes
    chosen = []
    for folder, byte_count in sizes.most_common():
        chosen.append(Pruned(folder, byte_count))
        excess -= byte_count
        if excess <= 0:
            break
    return chosen


def _too_large(plan: Plan, limit: int) -> OracleError:
    # List what is inside a single named folder, since its own name would say nothing new.
    depth = len(Path(plan.paths[0]).parts) if len(plan.paths) == 1 else 0
    sizes = Counter[str]()
    for file in plan.files:
        entry = "/".join(file.path.split("/")[: depth + 1])
        sizes[entry if entry == file.path else f"{entry}/"] += file.bytes
    biggest = sizes.most_common(BIGGEST_LISTED)
    listed = ", ".join(f"{path} ({size(byte_count)})" for path, byte_count in biggest)
    if plan.bytes > LARGEST_CONTENT:
        exceeded = f"{size(LARGEST_CONTENT)} before compression"
    else:
        exceeded = f"{size(limit)} after compression"
    return OracleError(
        "archive_too_large",
        f"The pack is over the limit of {exceeded}. Biggest: {listed}.",
        "Name only the paths that the question needs. Cut data, media and build output first, "
        "then vendored code, then unrelated packages.",
        biggest=[{"path": path, "bytes": byte_count} for path, byte_count in biggest],
    )
