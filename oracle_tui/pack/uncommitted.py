"""Keeping the packed files that git cannot give back, to merge an answer's patches against."""

from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from oracle_tui.files import private_opener
from oracle_tui.pack.history import COMMITTED
from oracle_tui.pack.manifest import Manifest, PackedFile
from oracle_tui.pack.plan import Plan
from oracle_tui.pack.secret_check.redaction import redact_bytes


def keep_uncommitted(plan: Plan, manifest: Manifest, output: Path) -> None:
    """Write a zip of those text files, without their secrets. Its comment is the rest's commit."""
    pending = {change.path for change in plan.changes if change.state != COMMITTED}
    files = [file for file in manifest.files if file.path in pending or not plan.history]
    with_secrets = {redaction.path for redaction in manifest.redacted}
    with (
        open(output, "xb", opener=private_opener) as target,
        ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1) as kept,
    ):
        kept.comment = plan.history.head.encode() if plan.history else b""
        for path, content in _unchanged_texts(plan.project, files):
            kept.writestr(path, redact_bytes(content, path)[0] if path in with_secrets else content)


def _unchanged_texts(project: Path, files: list[PackedFile]) -> Iterator[tuple[str, bytes]]:
    for file in files:
        path = project / file.path
        if path.is_symlink() or not file.path.isprintable():
            continue  # No patch may touch it.
        with suppress(FileNotFoundError):
            content = path.read_bytes()
            if b"\0" not in content and sha256(content).hexdigest() == file.sha256:
                yield file.path, content
