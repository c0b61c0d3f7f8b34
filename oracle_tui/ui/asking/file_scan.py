"""Each file's tokens, and the secrets that packing will replace, found while the user types."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress

from oracle_tui.errors import OracleError
from oracle_tui.pack.manifest import Redaction
from oracle_tui.pack.plan import Plan
from oracle_tui.pack.reading import opened
from oracle_tui.pack.screening import PlannedFile
from oracle_tui.pack.secret_check.redaction import Redactor
from oracle_tui.pack.tokens import count_tokens
from oracle_tui.providers.catalog import MIB

LARGEST_SECRET_SCAN = 64 * MIB
"""A larger choice is only counted here. Its secrets are still replaced when it is packed."""
BATCH_SECONDS = 0.05
"""Short, so that a closed dialog leaves no thread at work."""


class FileScan:
    """Keeps what it has found by path, so that ticking another file reads none twice."""

    def __init__(self) -> None:
        self.tokens: dict[str, int] = {}
        self.redacted: dict[str, list[Redaction]] = {}

    async def read(self, plan: Plan, *, for_secrets: bool) -> AsyncIterator[list[str]]:
        """Yields the paths that have just been read, a batch at a time."""
        for_secrets &= plan.bytes <= LARGEST_SECRET_SCAN
        known = self.redacted if for_secrets else self.tokens
        unread = (file for file in plan.files if file.path not in known)
        while batch := await asyncio.to_thread(self._read_some, plan, unread, for_secrets):
            yield batch

    def secrets_in(self, plan: Plan) -> list[Redaction]:
        return [found for file in plan.files for found in self.redacted.get(file.path, ())]

    def _read_some(self, plan: Plan, files: Iterator[PlannedFile], for_secrets: bool) -> list[str]:
        deadline, batch = time.monotonic() + BATCH_SECONDS, []
        for file in files:
            redactor, start = Redactor(file.path), b""
            # A file that cannot be read is reported when it is packed.
            with suppress(OracleError, OSError), opened(plan, file) as (_, chunks):
                for chunk in redactor.clean(chunks) if for_secrets else [next(chunks, b"")]:
                    start = start or chunk
            if file.path not in self.tokens:
                is_text = start and b"\0" not in start
                scale = max(1, file.bytes / len(start)) if is_text else 0
                self.tokens[file.path] = round(count_tokens(start) * scale)
            if for_secrets:
                self.redacted[file.path] = redactor.found
            batch.append(file.path)
            if time.monotonic() > deadline:
                break
        return batch
