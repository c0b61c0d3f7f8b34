"""What earlier packs of a project found, so that nothing unchanged is scanned or counted again.

A secret is kept as its position, never its value, under a hash of the exact bytes and their path.
Any change to the rules' source files discards them all.
"""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from itertools import islice
from pathlib import Path

import msgspec

from oracle_tui import locations
from oracle_tui.files import private_dir, private_opener
from oracle_tui.pack.secret_check.rule import FoundSecret
from oracle_tui.version import VERSION

MOST_ENTRIES = 60_000
KEPT_SECONDS = 30 * 24 * 3600


class _Stored(msgspec.Struct, array_like=True):
    rules: bytes
    findings: dict[bytes, list[FoundSecret]]
    tokens: dict[str, int]
    """By the hash of the whole pack."""


class EarlierScans:
    def __init__(self, project: Path, on_first_change: Callable[[], None] | None = None) -> None:
        self._on_first_change = on_first_change
        name = sha256(os.fsencode(project)).hexdigest()[:16]
        self._path = locations.state_dir() / "scans" / name
        self._rules = _rules_stamp()
        self._earlier: dict[bytes, list[FoundSecret]] = {}
        self._used: dict[bytes, list[FoundSecret]] = {}
        self._tokens: dict[str, int] = {}
        self._has_news = False
        with suppress(OSError, msgspec.DecodeError):
            content = self._path.read_bytes()
            digest, body = content[:32], content[32:]
            if sha256(body).digest() == digest:  # A damaged entry could let a secret through.
                stored = msgspec.msgpack.decode(body, type=_Stored)
                if stored.rules == self._rules:
                    self._earlier, self._tokens = stored.findings, stored.tokens

    def find_secrets(self, data: bytes, path: str, heading: bytes) -> list[FoundSecret]:
        digest = sha256(b"%b\0%d\0%b" % (os.fsencode(path), len(heading), heading))
        digest.update(data)
        key = digest.digest()
        if (findings := self._earlier.get(key, self._used.get(key))) is None:
            if self._on_first_change and not self._has_news:
                self._on_first_change()
            from oracle_tui.pack.secret_check.scanner import find_secrets

            findings, self._has_news = find_secrets(data, path, heading), True
        self._used[key] = findings
        return findings

    def tokens(self, pack_hash: str, count: Callable[[], int]) -> int:
        """Loading the vocabulary takes longer than packing a small project."""
        if pack_hash not in self._tokens:
            self._tokens, self._has_news = {pack_hash: count()}, True
        return self._tokens[pack_hash]

    def save(self) -> None:
        """Keep what was just used, then older entries. A failure only costs time later."""
        if not self._has_news:
            return
        older = (item for item in self._earlier.items() if item[0] not in self._used)
        findings = self._used | dict(islice(older, max(0, MOST_ENTRIES - len(self._used))))
        body = msgspec.msgpack.encode(_Stored(self._rules, findings, self._tokens))
        with suppress(OSError):
            for other in private_dir(self._path.parent).iterdir():
                if time.time() - other.stat().st_mtime > KEPT_SECONDS:
                    other.unlink()
            with open(self._path, "wb", opener=private_opener) as file:
                file.write(sha256(body).digest() + body)


def _rules_stamp() -> bytes:
    here = Path(__file__).parent
    sources = sorted([*here.glob("secret_check/*.*"), here / "file_kinds.py", here / "tokens.py"])
    return sha256(b"\0".join([VERSION.encode(), *map(Path.read_bytes, sources)])).digest()
