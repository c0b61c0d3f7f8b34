"""Replacing secrets by a marker. Every line stays where it was, so line numbers still hold."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from oracle_tui.pack.manifest import Redaction

if TYPE_CHECKING:
    from oracle_tui.pack.earlier_scans import EarlierScans
    from oracle_tui.pack.secret_check.rule import FoundSecret

MARKER = re.compile(r"\[REDACTED:([a-z0-9-]+)\]")

# Longer than any secret with its context: what a chunk holds back for the next one.
_OVERLAP = 128 * 1024


def redact(text: str, path: str) -> tuple[str, list[Redaction]]:
    """`text` without its secrets, and where they were. `path` names it in the report."""
    clean, found = redact_bytes(text.encode(errors="surrogatepass"), path)
    return clean.decode(errors="surrogatepass") if found else text, found


def redact_bytes(
    data: bytes, path: str, earlier: "EarlierScans | None" = None
) -> tuple[bytes, list[Redaction]]:
    redactor = Redactor(path, earlier)
    return b"".join(redactor.clean([data])), redactor.found


def has_marker(text: str) -> bool:
    return MARKER.search(text) is not None


class Redactor:
    """Redacts one file of any size, a chunk at a time."""

    def __init__(self, path: str, earlier: "EarlierScans | None" = None) -> None:
        self._earlier = earlier
        self._path = path
        self._line = 1
        self._heading: bytes | None = None
        """A CSV file's first line, which every later chunk needs to be understood."""
        self.found: list[Redaction] = []

    def clean(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        pending = b""
        for chunk in chunks:
            if len(pending) > 2 * _OVERLAP:
                # Cut between lines where possible, so that no half word starts the next chunk.
                limit = len(pending) - _OVERLAP
                cut = pending.rfind(b"\n", limit - _OVERLAP, limit) + 1 or limit
                cleaned, pending = self._clean_until(pending, cut)
                yield cleaned
            pending += chunk
        yield self._clean_until(pending, len(pending))[0]

    def _clean_until(self, data: bytes, cut: int) -> tuple[bytes, bytes]:
        """The clean text up to `cut`, or past a secret that begins before it, and the rest."""
        findings = self._find(data)
        if self._heading is None and cut < len(data):
            from oracle_tui.pack.secret_check.structures import csv_heading

            self._heading = csv_heading(data)
        pieces, position, anchor = [], 0, -1
        for finding in findings:
            if finding.anchor >= max(cut, position):
                break
            self._line += data.count(b"\n", position, finding.start)
            if finding.anchor != anchor:
                self.found.append(Redaction(self._path, self._line, finding.kind))
            pieces += [data[position : finding.start], _marker(finding)]
            position, anchor = finding.end, finding.anchor
        cut = max(cut, position)
        if cut < len(data):
            self._line += data.count(b"\n", position, cut)
        return b"".join([*pieces, data[position:cut]]), data[cut:]

    def _find(self, data: bytes) -> "list[FoundSecret]":
        if self._earlier:
            return self._earlier.find_secrets(data, self._path, self._heading or b"")
        from oracle_tui.pack.secret_check.scanner import find_secrets

        return find_secrets(data, self._path, self._heading or b"")


def _marker(finding: "FoundSecret") -> bytes:
    marker = f"[REDACTED:{finding.kind}]"
    if finding.in_binary:  # Its offsets must hold, or the file would no longer open.
        length = len(range(finding.start, finding.end, 2 if finding.in_utf16 else 1))
        marker = (marker if len(marker) <= length else "").ljust(length, "*")
    return ("\0".join(marker) if finding.in_utf16 else marker).encode()
