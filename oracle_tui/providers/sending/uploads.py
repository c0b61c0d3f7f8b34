"""Follows an upload by the shape of the page's requests, and by what the composer shows."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from playwright.async_api import Error, Request

from oracle_tui.errors import OracleError
from oracle_tui.providers.browser import tab as tabs
from oracle_tui.providers.browser.requests import SiteReply, response_to
from oracle_tui.providers.browser.tab import Missing, Snapshot
from oracle_tui.providers.contract import Interrupted
from oracle_tui.providers.obstacles.limits import usage_limit
from oracle_tui.providers.sending.request_check import ids_in

if TYPE_CHECKING:
    from oracle_tui.providers.site import Site

CONTROLS = ("attachment", "uploading", "pressable", "send", "alert", "upload_notice")
TEMPORARY_STATUSES = (401, 408, 429, 502, 503, 504)
"""After these, as after a human check, a fresh page either works or shows what it needs."""
LONGEST_SECONDS = 3600


@dataclass
class Batch:
    """The files attached together, and the requests that belong to their upload."""

    names: list[str] = field(default_factory=list)
    size: int = 0
    old_notices: set[str] = field(default_factory=set)
    ids: set[str] = field(default_factory=set)
    """What the site's replies call the files. A request that names one belongs to the upload."""
    begun: int = 0
    in_flight: int = 0
    unanswered: int = 0
    """Those in flight whose reply has not begun."""
    bytes_sent: int = 0
    failure: SiteReply | None = None

    @property
    def has_gone_up(self) -> bool:
        return self.begun > 0 and self.bytes_sent >= self.size


class UploadProgress(NamedTuple):
    """What the page shows of a batch."""

    chips: int
    is_busy: bool
    can_send: bool


class Uploads:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._tab = site.tab
        self._batch = Batch()
        self._has_retried = False
        self._tab.page.on("request", self._on_request)

    @property
    def begun(self) -> int:
        """How many of the upload's requests have been seen."""
        return self._batch.begun

    @property
    def ids(self) -> set[str]:
        return self._batch.ids

    @property
    def is_under_way(self) -> bool:
        return bool(self._batch.names) and (
            self._batch.in_flight > 0 or not self._batch.has_gone_up
        )

    async def expect(self, files: Sequence[Path]) -> None:
        """Start afresh, just before `files` are attached."""
        snapshot = await self._tab.look("alert", "upload_notice")
        notices = {it.text for found in snapshot.values() for it in found}
        size = sum(file.stat().st_size for file in files)
        self._batch = Batch([file.name for file in files], size, notices)

    async def finished(self, can_send: Callable[[Snapshot], bool]) -> Snapshot:
        """Wait until the site has the files. Returns what the page then shows."""
        batch, most_chips, was_held_up = self._batch, 0, False
        state, since = None, time.monotonic()
        watch = self._tab.watch(
            *CONTROLS, seconds=LONGEST_SECONDS, every=lambda: tabs.MOMENT_SECONDS
        )
        async for snapshot in watch:
            chips = len(snapshot["attachment"])
            progress = UploadProgress(chips, bool(snapshot["uploading"]), can_send(snapshot))
            most_chips = max(most_chips, chips)
            was_held_up |= progress.is_busy or not progress.can_send
            if state != (progress, repr(batch)):
                state, since = (progress, repr(batch)), time.monotonic()
            still = time.monotonic() - since
            has_lost_chip = chips < most_chips
            self._raise_if_failed(snapshot, progress, still, has_lost_chip=has_lost_chip)
            if still >= self._seconds_to_trust(progress, was_held_up and not has_lost_chip):
                if batch.has_gone_up:
                    self._tab.learned.put("upload requests", -(-batch.begun // len(batch.names)))
                return snapshot
        raise Missing("attachment", "never showed a finished upload")

    def _seconds_to_trust(self, progress: UploadProgress, has_come_free: bool) -> float:
        """The weaker the signs that the upload has finished, the longer they must last."""
        batch = self._batch
        is_ready = progress.can_send and not progress.is_busy
        if not batch.names:
            return 0 if is_ready else tabs.REACTION_SECONDS
        if batch.unanswered:  # The call that hangs may be no part of the upload.
            return tabs.CONTROL_SECONDS if is_ready and batch.has_gone_up else inf
        if not is_ready:  # What keeps spinning, or stays disabled, may be something else.
            return inf if progress.is_busy and not progress.can_send else 2 * tabs.CONTROL_SECONDS
        if batch.in_flight or not batch.has_gone_up:
            return 2 * tabs.REACTION_SECONDS
        if batch.failure and not (progress.chips or has_come_free):
            return tabs.REACTION_SECONDS
        usual = self._tab.learned.get("upload requests", int) or inf
        is_over = has_come_free or batch.begun >= usual * len(batch.names)
        return 0 if is_over and progress.chips else tabs.MOMENT_SECONDS  # A last call may follow.

    def _raise_if_failed(
        self, snapshot: Snapshot, progress: UploadProgress, still: float, *, has_lost_chip: bool
    ) -> None:
        """A failed request alone proves nothing once the bytes are up: it may be a side call."""
        batch, failure = self._batch, self._batch.failure
        alerts, notices = (
            [it.text for it in snapshot[name] if it.text and it.text not in batch.old_notices]
            for name in ("alert", "upload_notice")
        )
        known = [text for text in notices if self._tab.data.says("upload_failed", text)]
        is_settled = still >= tabs.REACTION_SECONDS
        # A notice can come before the reply, which alone tells a passing fault from a refusal.
        is_said = known and (is_settled or not batch.in_flight)
        is_dropped = has_lost_chip or (alerts and not progress.chips)
        is_refused = failure and (failure.status == 200 or is_dropped) and not batch.in_flight
        is_through = batch.has_gone_up and (progress.can_send or progress.is_busy)
        has_stalled = failure and not is_through
        is_lost = is_settled and not batch.in_flight and (has_stalled or (alerts and is_dropped))
        if not batch.names or not (is_said or is_refused or is_lost):
            return
        if failure:
            self._raise_if_temporary(failure)
        reasons = [*(alerts or known), *([failure.reason] if failure else [])]
        raise OracleError(
            "upload_rejected",
            f"{self._site.name} did not take the pack: {_without_repeats(reasons)}.",
            "Nothing was sent. Retry the job, or ask again with fewer files.",
        )

    def _raise_if_temporary(self, failure: SiteReply) -> None:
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
        batch, sending = self._batch, self._site.sending
        if not batch.names or sending.request or request.resource_type not in ("fetch", "xhr"):
            return
        body = (request.post_data_buffer or b"")[:4000].decode(errors="replace")
        said = unquote(f"{request.url} {body} {request.headers}")
        is_named = any(it in said for it in (*batch.names, *batch.ids))
        # The browser shows no body where that is a file.
        may_hold_file = request.method in ("POST", "PUT") and (not body or "\ufffd" in body)
        if is_named or may_hold_file:
            batch.begun += 1
            batch.in_flight += 1
            batch.unanswered += 1
            self._site.in_background(self._follow(request, batch))
            self._tab.wake()

    async def _follow(self, request: Request, batch: Batch) -> None:
        await response_to(request)
        batch.unanswered -= 1
        reply = await SiteReply.to(request)
        if not 200 <= reply.status < 400 or self._tab.data.says("upload_reply_failed", reply.text):
            batch.failure = reply
        else:
            batch.ids |= ids_in(reply.text[:4000]) - ids_in(
                " ".join([self._tab.page.url, *batch.names])
            )
            with suppress(Error):
                length = await request.header_value("content-length")
                share = batch.size // len(batch.names) + 1
                is_file = request.method == "PUT" and not length  # A stream, or a held request.
                batch.bytes_sent += share if is_file else int(length or 0)
        batch.in_flight -= 1
        self._tab.wake()


def _without_repeats(reasons: list[str]) -> str:
    """The page often quotes the server."""
    distinct = list(dict.fromkeys(reason.rstrip(".") for reason in reasons))
    return "; ".join(it for it in distinct if sum(it in other for other in distinct) == 1)
