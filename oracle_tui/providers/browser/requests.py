"""Reads from a site, made inside its page so that they are the browser's own traffic."""

import asyncio
import json
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, Self, TypeVar

import msgspec
from playwright.async_api import Error, Request, Response

from oracle_tui.providers.browser import tab as tabs
from oracle_tui.providers.browser.tab import Tab
from oracle_tui.text import now, one_line

T = TypeVar("T")

_FETCH = """async (page, { origin, path, seconds, ...options }) => {
  if (location.origin !== origin) return { status: 0, text: "the page has left the site" };
  try {
    const signal = AbortSignal.timeout(seconds * 1000);
    const reply = await fetch(origin + path, { ...options, signal, cache: "no-store" });
    const headers = Object.fromEntries(reply.headers);
    return { status: reply.status, headers, text: await reply.text() };
  } catch (error) {
    return { status: 0, text: error.message };
  }
}"""


class Unreadable(Exception):
    """The site did not give what was asked for. `status` is 0 when it did not reply."""

    def __init__(self, message: str, status: int = 0, retry_after: float = 0) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after

    @property
    def is_temporary(self) -> bool:
        return self.status in (0, 429) or self.status >= 500


class SiteReply(msgspec.Struct, frozen=True):
    status: int
    text: str = ""
    headers: dict[str, str] = {}

    def __repr__(self) -> str:
        return f"Reply({self.status})"  # The text can hold a token.

    @classmethod
    async def to(cls, request: Request) -> Self:
        """The reply to one of the page's own requests, once it has ended."""
        response, text = await response_to(request), ""
        if not response:
            return cls(0, request.failure or "no reply")
        # Chromium never ends an uncached reply that the page leaves unread.
        is_stream = response.ok and "content-length" not in response.headers
        with suppress(Error, TimeoutError):
            async with asyncio.timeout(None if is_stream else tabs.REACTION_SECONDS):
                text = (await response.body()).decode(errors="replace")
        return cls(response.status, text, response.headers)

    @property
    def is_challenge(self) -> bool:
        return self.headers.get("cf-mitigated") == "challenge"

    @property
    def may_have_moved(self) -> bool:
        """Whether an address that is out of date could have got this reply."""
        return 0 < self.status < 500 and self.status not in (401, 429) and not self.is_challenge

    @property
    def retry_after(self) -> float:
        value = self.headers.get("retry-after", "").strip()
        with suppress(ValueError, TypeError):
            if value.replace(".", "", 1).isdigit():
                return float(value)
            return max(0, (parsedate_to_datetime(value) - now()).total_seconds())
        return 0

    @property
    def reason(self) -> str:
        """The site's own words for a failure, else the status."""
        for line in (self.text, *reversed(self.text.splitlines())):
            with suppress(ValueError):
                if words := _error_message(json.loads(line)):
                    return one_line(words, 300)
        is_plain = self.text.strip()[:1] not in "<{["
        return one_line(self.text, 300) if is_plain else f"HTTP {self.status}"

    def parse(self, shape: type[T]) -> T:
        if not 200 <= self.status < 300:
            raise Unreadable(self.reason, self.status, self.retry_after)
        try:
            return msgspec.json.decode(self.text, type=shape)
        except msgspec.DecodeError as error:
            raise Unreadable(f"an unfamiliar reply ({error})", self.status) from error


async def response_to(request: Request) -> Response | None:
    try:
        return await request.response()
    except Error:
        return None


async def fetch(
    tab: Tab, path: str, *, headers: dict[str, str] | None = None, post: Any = None
) -> SiteReply:
    """GET a path on the tab's own site, or POST JSON to it. Never use this to send a question."""
    seconds = tabs.HANG_SECONDS
    options = {"origin": tab.origin, "path": path, "seconds": seconds, "headers": headers or {}}
    if post is not None:
        options["headers"] = {"content-type": "application/json", **(headers or {})}
        options |= {"method": "POST", "body": json.dumps(post)}
    return msgspec.convert(await tab.run(_FETCH, options, seconds), SiteReply)


def _error_message(document: Any) -> str:
    if isinstance(document, dict):
        keys = (
            "message",
            "error_message",
            "detail",
            "error",
            "extra",
            "error_code",
            "code",
            "event",
        )
        return next(filter(None, (_error_message(document.get(key)) for key in keys)), "")
    return document if isinstance(document, str) else ""
