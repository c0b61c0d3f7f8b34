"""Follows an upload by the page's traffic and by its chips. Either alone is enough."""

import time
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from playwright.async_api import Request

from oracle_tui.errors import OracleError
from oracle_tui.providers.browser import tab as tabs
from oracle_tui.providers.browser.requests import Reply
from oracle_tui.providers.browser.tab import Missing, Snapshot
from oracle_tui.providers.contract import Interrupted
from oracle_tui.providers.site import Site

CONTROLS = ("attachment", "uploading", "send", "alert", "upload_notice")
PASSING_STATUSES = (401, 429, 503)
"""With these, as with a human check, a fresh page either works or shows what it needs."""

LONGEST_SECONDS = 3600
STEADY_SECONDS = 1.0
"""All must look ready for this long when only one sign says so, and briefly when two do."""
DISAGREEMENT_SECONDS = 90
"""For this long, a chip that looks ready gives way to a request in flight or a disabled Send."""


@dataclass
class Batch:
    """The files attached together, and the traffic since."""

    count: int = 0
    old_notices: set[str] = field(default_factory=set)
    in_flight: int = 0
    succeeded: int = 0
    finished: int = 0
    failure: Reply | None = None


class Uploads:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._tab = site.tab
        self._batch = Batch()
        self._tab.page.on("request", self._on_request)

    @property
    def has_begun(self) -> bool:
        return bool(self._batch.in_flight or self._batch.succeeded)

    async def expect(self, count: int) -> None:
        """Start afresh, just before `count` files are attached."""
        snapshot = await self._tab.look("alert", "upload_notice")
        self._batch = Batch(count, {it.text for found in snapshot.values() for it in found})

    async def finished(self) -> int:
        """Wait until the site has the files. Returns how many chips it shows for them."""
        batch, had_chip = self._batch, False
        state, since = None, time.monotonic()
        async for snapshot in self._tab.watch(
            *CONTROLS, seconds=LONGEST_SECONDS, every=lambda: 0.2
        ):
            chips, is_busy = len(snapshot["attachment"]), bool(snapshot["uploading"])
            can_send = all(send.enabled for send in snapshot["send"])
            if state != (state := (chips, is_busy, can_send, repr(batch))):
                since = time.monotonic()
            steady = time.monotonic() - since
            had_chip = had_chip or chips > 0
            is_confirmed = batch.finished >= batch.count
            has_chips = chips >= batch.count
            is_there = has_chips or (batch.succeeded >= batch.count and not had_chip)
            if reasons := self._refusal(snapshot, is_there, is_settled=steady >= STEADY_SECONDS):
                raise OracleError(
                    "upload_rejected",
                    f"{self._site.name} did not take the pack: {'; '.join(reasons)}.",
                    "Nothing was sent. Retry the job, or ask again with fewer files.",
                )
            is_busy = is_busy or bool(batch.in_flight and not self._site.chips_show_progress)
            if is_busy or (batch.failure and not is_confirmed):
                continue
            if is_there and can_send and not batch.in_flight:
                witnesses = has_chips + is_confirmed + (batch.succeeded >= batch.count)
                if witnesses == 3 or steady >= STEADY_SECONDS / (1 if witnesses < 2 else 5):
                    return chips
            elif has_chips and (can_send or is_confirmed) and steady > DISAGREEMENT_SECONDS:
                return chips
            elif not (is_there or batch.in_flight) and steady > tabs.CONTROL_SECONDS:
                break
        raise Missing("attachment", "never showed a finished upload")

    def _refusal(self, snapshot: Snapshot, is_there: bool, *, is_settled: bool) -> list[str]:
        """Why the upload failed, in the page's words and the server's; nothing while it has not."""
        batch = self._batch
        failure = batch.failure if batch.finished < batch.count and not batch.in_flight else None
        if failure and (failure.status in PASSING_STATUSES or failure.is_challenge):
            message = f"{self._site.name} put off the upload ({failure.reason})"
            raise Interrupted(message, failure.retry_after)
        alerts, notices = (
            [it.text for it in snapshot[name] if it.text and it.text not in batch.old_notices]
            for name in ("alert", "upload_notice")
        )
        known = [text for text in notices if self._tab.data.says("upload_failed", text)]
        # An alert in unknown words counts once the file is plainly not coming.
        has_failed = failure or (alerts and not (is_there or batch.in_flight))
        # A notice can be ahead of the reply, which alone tells a passing fault from a refusal.
        is_told = known and (is_settled or not batch.in_flight)
        if not (is_told or (has_failed and is_settled)):
            return []
        reasons = [*(alerts or known), *([failure.reason] if failure else [])]
        reasons = list(dict.fromkeys(reason.rstrip(".") for reason in reasons))
        return [it for it in reasons if sum(it in other for other in reasons) == 1]

    def _on_request(self, request: Request) -> None:
        line = f"{request.method} {urlsplit(request.url).path}"
        if self._batch.count and self._tab.data.says("upload_request", line):
            self._batch.in_flight += 1
            self._site.in_background(self._follow(request, line, self._batch))

    async def _follow(self, request: Request, line: str, batch: Batch) -> None:
        reply, data = await Reply.to(request), self._tab.data
        batch.in_flight -= 1
        if not 200 <= reply.status < 400 or data.says("upload_reply_failed", reply.text):
            batch.failure = reply
        else:
            batch.succeeded += 1
            batch.finished += data.says("upload_last_request", line)
        self._tab.wake()
