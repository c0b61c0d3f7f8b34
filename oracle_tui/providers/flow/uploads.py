"""Follows an upload by the page's traffic and by its chips. Either alone is enough."""

import time
from urllib.parse import urlsplit

from playwright.async_api import Request

from oracle_tui.errors import OracleError
from oracle_tui.providers.browser import tab as tabs
from oracle_tui.providers.browser.requests import Reply
from oracle_tui.providers.browser.tab import Missing, Sight
from oracle_tui.providers.contract import Interrupted
from oracle_tui.providers.site import Site

LONGEST_SECONDS = 3600
STEADY_SECONDS = 1.0
"""Without the site's last word on a file, all must look ready for this long."""
PASSING_STATUSES = (429, 503)


class Uploads:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._tab = site.tab
        self._tab.page.on("request", self._on_request)
        self.expect(0, [])

    def expect(self, count: int, old_alerts: list[str]) -> None:
        """Start afresh, just before `count` files are attached."""
        self._count = count
        self._old_alerts = old_alerts
        self._in_flight: set[Request] = set()
        self._succeeded = self._finished = 0
        self._failure: Reply | None = None

    @property
    def has_begun(self) -> bool:
        return bool(self._in_flight or self._succeeded)

    async def finished(self) -> int:
        """Wait until the site has the files. Returns how many chips it shows for them."""
        tab, had_chip = self._tab, False
        state, since = None, time.monotonic()
        controls = ("attachment", "uploading", "send", "alert")
        async for sight in tab.watch(*controls, seconds=LONGEST_SECONDS, every=lambda: 0.25):
            chips = len(sight["attachment"])
            is_working = bool(self._in_flight or sight["uploading"])
            can_send = all(send.enabled for send in sight["send"])
            if state != (state := (chips, is_working, can_send, self._succeeded, self._failure)):
                since = time.monotonic()
            steady = time.monotonic() - since
            had_chip = had_chip or chips > 0
            self._check_refusal(sight, steady, lost_chip=had_chip and not chips)
            if is_working or self._failure:
                continue
            is_confirmed = self._finished >= self._count and chips >= self._count
            is_there = chips >= self._count or (self._succeeded >= self._count and not had_chip)
            if can_send and (is_confirmed or (is_there and steady >= STEADY_SECONDS)):
                return chips
            # A disabled Send beside a chip can be the only sign of a slow upload.
            if steady > tabs.PATIENCE * (40 if is_there else 1):
                break
        raise Missing("attachment", "never showed a finished upload")

    def _check_refusal(self, sight: Sight, steady: float, *, lost_chip: bool) -> None:
        name, failure = self._site.name, self._failure
        alerts = [it.text for it in sight["alert"] if it.text and it.text not in self._old_alerts]
        refused = any(self._tab.data.says("upload_failed", alert) for alert in alerts)
        if failure and failure.status in PASSING_STATUSES:
            raise Interrupted(f"{name} put off the upload: {failure.reason}", failure.retry_after)
        has_gone_wrong = failure or lost_chip or not (sight["attachment"] or self.has_begun)
        # The page's own words for a failed request come a moment after it.
        if refused or (has_gone_wrong and (alerts or failure) and steady >= STEADY_SECONDS):
            reasons = dict.fromkeys([*alerts, *([failure.reason] if failure else [])])
            raise OracleError(
                "upload_rejected",
                f"{name} did not take the pack: {'; '.join(r.rstrip('.') for r in reasons)}.",
                "Nothing was sent. Retry the job, or ask again with fewer files.",
            )

    def _on_request(self, request: Request) -> None:
        line = f"{request.method} {urlsplit(request.url).path}"
        if self._count and self._tab.data.says("upload_request", line):
            self._in_flight.add(request)
            self._site.meanwhile(self._follow(request, line))

    async def _follow(self, request: Request, line: str) -> None:
        reply = await Reply.to(request)
        if request not in self._in_flight:
            return
        self._in_flight.remove(request)
        if not 200 <= reply.status < 400 or self._tab.data.says("upload_reply_failed", reply.text):
            self._failure = reply
        else:
            self._succeeded += 1
            self._finished += self._tab.data.says("upload_last_request", line)
        self._tab.nudge()
