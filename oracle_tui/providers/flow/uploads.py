"""Follows an upload by the page's requests and by its chips. Either alone is enough."""

import time
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from playwright.async_api import Error, Request

from oracle_tui.errors import OracleError
from oracle_tui.providers.browser import tab as tabs
from oracle_tui.providers.browser.requests import Reply, response_to
from oracle_tui.providers.browser.tab import Missing, Snapshot
from oracle_tui.providers.contract import Interrupted
from oracle_tui.providers.flow.limits import usage_limit
from oracle_tui.providers.site import Site

CONTROLS = ("attachment", "uploading", "send", "alert", "upload_notice")
TEMPORARY_STATUSES = (401, 408, 429, 502, 503, 504)
"""After these, as after a human check, a fresh page either works or shows what it needs."""

LONGEST_SECONDS = 3600
LOOK_SECONDS = 0.2
# For how long nothing may change before an upload is taken to be finished.
PROVEN_SECONDS = 0.2  # The site has taken the bytes; a further request may follow.
UNPROVEN_SECONDS = 1.0  # The page looks ready, and no request is in flight.
OPEN_REPLY_SECONDS = 3.0  # The page looks ready, but a reply has not ended.
CONFLICT_SECONDS = 90.0  # The page and its requests disagree in some other way.


@dataclass
class Batch:
    """The files attached together, and the requests since."""

    count: int = 0
    size: int = 0
    old_notices: set[str] = field(default_factory=set)
    in_flight: int = 0
    unanswered: int = 0
    """Those in flight whose reply has not begun."""
    succeeded: int = 0
    bytes_sent: int = 0
    confirmed: int = 0
    """How many files the site's last step has confirmed."""
    failure: Reply | None = None

    @property
    def is_confirmed(self) -> bool:
        return self.confirmed >= self.count


class Progress(NamedTuple):
    """What the page shows of a batch."""

    chips: int
    is_busy: bool
    can_send: bool
    has_files: bool


class Uploads:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._tab = site.tab
        self._batch = Batch()
        self._has_retried = False
        self._tab.page.on("request", self._on_request)

    @property
    def has_begun(self) -> bool:
        return bool(self._batch.in_flight or self._batch.succeeded)

    async def expect(self, files: list[Path]) -> None:
        """Start afresh, just before `files` are attached."""
        snapshot = await self._tab.look("alert", "upload_notice")
        notices = {it.text for found in snapshot.values() for it in found}
        self._batch = Batch(len(files), sum(file.stat().st_size for file in files), notices)

    async def finished(self) -> int:
        """Wait until the site has the files. Returns how many chips it shows for them."""
        batch, had_chip = self._batch, False
        state, since = None, time.monotonic()
        watch = self._tab.watch(*CONTROLS, seconds=LONGEST_SECONDS, every=lambda: LOOK_SECONDS)
        async for snapshot in watch:
            chips = len(snapshot["attachment"])
            had_chip = had_chip or chips > 0
            progress = Progress(
                chips,
                is_busy=bool(snapshot["uploading"]),
                can_send=all(send.enabled for send in snapshot["send"]),
                has_files=(chips if had_chip else batch.succeeded) >= batch.count,
            )
            if state != (progress, repr(batch)):
                state, since = (progress, repr(batch)), time.monotonic()
            unchanged = time.monotonic() - since
            self._raise_if_failed(snapshot, progress, is_settled=unchanged >= UNPROVEN_SECONDS)
            if unchanged >= self._seconds_to_trust(progress):
                return chips
            is_under_way = progress.has_files or progress.is_busy or batch.in_flight
            if not is_under_way and unchanged > tabs.CONTROL_SECONDS:
                break
        raise Missing("attachment", "never showed a finished upload")

    def _seconds_to_trust(self, progress: Progress) -> float:
        """The weaker the signs that the upload has finished, the longer they must last."""
        batch = self._batch
        has_chips = progress.chips >= batch.count
        is_busy = progress.is_busy or (
            batch.in_flight and not self._site.sender.chips_show_progress
        )
        if is_busy or not progress.has_files or (batch.failure and not batch.is_confirmed):
            return inf
        if progress.can_send and not batch.in_flight:
            if not (batch.is_confirmed or batch.bytes_sent >= batch.size):
                return UNPROVEN_SECONDS
            return 0 if has_chips and batch.is_confirmed else PROVEN_SECONDS
        if batch.unanswered and not has_chips:
            return inf
        if has_chips and progress.can_send and not batch.unanswered:
            return OPEN_REPLY_SECONDS
        return CONFLICT_SECONDS if progress.can_send or batch.is_confirmed else inf

    def _raise_if_failed(self, snapshot: Snapshot, progress: Progress, *, is_settled: bool) -> None:
        batch = self._batch
        failure = None if batch.is_confirmed or batch.in_flight else batch.failure
        if failure:
            self._raise_if_temporary(failure)
        alerts, notices = (
            [it.text for it in snapshot[name] if it.text and it.text not in batch.old_notices]
            for name in ("alert", "upload_notice")
        )
        known = [text for text in notices if self._tab.data.says("upload_failed", text)]
        # An alert in unknown words counts once the file is plainly not coming.
        is_lost = failure or (alerts and not (progress.has_files or batch.in_flight))
        # A notice can come before the reply, which alone tells a passing fault from a refusal.
        if (known and not batch.in_flight) or (is_settled and (known or is_lost)):
            reasons = [*(alerts or known), *([failure.reason] if failure else [])]
            raise OracleError(
                "upload_rejected",
                f"{self._site.name} did not take the pack: {_without_repeats(reasons)}.",
                "Nothing was sent. Retry the job, or ask again with fewer files.",
            )

    def _raise_if_temporary(self, failure: Reply) -> None:
        name = self._site.name
        if failure.status == 429 and self._tab.data.says("limit", failure.text):
            raise usage_limit(f"{name} says: {failure.reason}", failure.text, failure.retry_after)
        # A dropped connection or another server error can be an outage as well as a refusal.
        is_unclear = failure.status == 0 or failure.status >= 500
        is_temporary = failure.status in TEMPORARY_STATUSES or failure.is_challenge
        if is_temporary or (is_unclear and not self._has_retried):
            self._has_retried = not is_temporary
            raise Interrupted(f"{name} put off the upload ({failure.reason})", failure.retry_after)

    def _on_request(self, request: Request) -> None:
        line = f"{request.method} {urlsplit(request.url).path}"
        if self._batch.count and self._tab.data.says("upload_request", line):
            self._batch.in_flight += 1
            self._batch.unanswered += 1
            self._site.in_background(self._follow(request, line, self._batch))

    async def _follow(self, request: Request, line: str, batch: Batch) -> None:
        data = self._tab.data
        await response_to(request)
        batch.unanswered -= 1
        reply = await Reply.to(request)
        batch.in_flight -= 1
        if not 200 <= reply.status < 400 or data.says("upload_reply_failed", reply.text):
            batch.failure = reply
        else:
            batch.succeeded += 1
            batch.confirmed += data.says("upload_last_request", line)
            with suppress(Error):
                length = await request.header_value("content-length")
                batch.bytes_sent += int(length or 0)
        self._tab.wake()


def _without_repeats(reasons: list[str]) -> str:
    """The page often quotes the server."""
    distinct = list(dict.fromkeys(reason.rstrip(".") for reason in reasons))
    return "; ".join(it for it in distinct if sum(it in other for other in distinct) == 1)
