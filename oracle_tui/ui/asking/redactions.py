"""The secrets that packing will replace inside files, found while the question is typed."""

import asyncio
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress

from textual.content import Content

from oracle_tui.errors import OracleError
from oracle_tui.pack.contents import opened
from oracle_tui.pack.manifest import Redaction
from oracle_tui.pack.plan import Plan
from oracle_tui.pack.screening import PlannedFile
from oracle_tui.pack.secret_check.redaction import Redactor
from oracle_tui.providers.catalog import MIB
from oracle_tui.text import count, one_line
from oracle_tui.ui.widgets.labels import label

LARGEST_SCAN = 64 * MIB
PLACES_NAMED = 2
BATCH_SECONDS = 0.02
"""Short, so that a closed dialog leaves no thread at work."""


class RedactionScan:
    def __init__(self) -> None:
        self.by_path: dict[str, list[Redaction]] = {}
        """Each file read so far, so that ticking another reads none twice."""

    async def of(self, plan: Plan) -> list[Redaction]:
        """Nothing for a plan that is too large to scan quickly."""
        if plan.bytes > LARGEST_SCAN:
            return []
        unread = (file for file in plan.files if file.path not in self.by_path)
        while await asyncio.to_thread(self._read_some, plan, unread):
            pass
        return [found for file in plan.files for found in self.by_path[file.path]]

    def _read_some(self, plan: Plan, files: Iterator[PlannedFile]) -> bool:
        """Whether any files may be left."""
        deadline = time.monotonic() + BATCH_SECONDS
        for file in files:
            redactor = Redactor(file.path)
            # A file that cannot be read is reported when it is packed.
            with suppress(OracleError, OSError), opened(plan, file) as (_, chunks):
                deque(redactor.clean(chunks), maxlen=0)
            self.by_path[file.path] = redactor.found
            if time.monotonic() > deadline:
                return True
        return False


def describe(redacted: Sequence[Redaction]) -> Content:
    """`3 secrets will be redacted: a.py:1, a.py:9, …`"""
    places = [one_line(f"{found.path}:{found.line}") for found in redacted[:PLACES_NAMED]]
    if len(redacted) > PLACES_NAMED:
        places.append("…")
    text = f"{count(len(redacted), 'secret')} will be redacted: {', '.join(places)}"
    return label(text if redacted else "", "$text-warning")
