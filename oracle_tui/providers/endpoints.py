"""Finds a site's endpoints after they have moved, by the shape of what its own page receives.

Nothing is searched while the known addresses work. What is found is remembered, and is checked
again by each reply.
"""

import asyncio
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from playwright.async_api import Request

from oracle_tui.providers.browser.requests import SiteReply, fetch, response_to
from oracle_tui.providers.browser.tab import Tab
from oracle_tui.providers.json_search import decode
from oracle_tui.providers.links import UUID

THREAD = "{id}"
MOST_REQUESTS = 400
KNOWN_REPLY_SECONDS = 10
OTHER_REPLY_SECONDS = 2


class Endpoint(NamedTuple):
    name: str
    path: str
    """Its last known address, with `{id}` for a conversation's id."""
    fits: Callable[[Any], object]
    """Whether a reply's JSON has this endpoint's shape."""
    posted: frozenset[str] = frozenset()
    """The keys of its JSON body. Only a request with just these can be it, so no send ever is."""


class Endpoints:
    def __init__(self, tab: Tab, known: Sequence[Endpoint]) -> None:
        self._tab = tab
        self._known = known
        self._requests: deque[Request] = deque(maxlen=MOST_REQUESTS)
        self._replies: dict[Request, SiteReply] = {}
        self._ours: Counter[str] = Counter()
        self.page_headers: dict[str, str] = {}
        """Those of the page's last request that carried a token."""
        tab.page.on("request", self._on_request)

    @property
    def page_requests(self) -> list[Request]:
        """What the page itself has asked its site for since it was loaded."""
        return list(self._requests)

    def path(self, endpoint: Endpoint) -> str:
        return self._tab.learned.get(f"endpoint {endpoint.name}", str) or endpoint.path

    async def fetch(
        self,
        endpoint: Endpoint,
        thread: str = "",
        *,
        headers: dict[str, str] | None = None,
        post: object = None,
    ) -> SiteReply:
        """The reply from wherever the endpoint now is, else the one from where it last was."""
        usual = self.path(endpoint)
        first = await self.fetch_path(usual.replace(THREAD, thread), headers, post)
        if not first.may_have_moved or (first.status == 200 and endpoint.fits(decode(first.text))):
            return first
        await self._learn_all()
        for path in dict.fromkeys(
            [self.path(endpoint), endpoint.path, *self._moved(endpoint.path)]
        ):
            if path != usual:
                reply = await self.fetch_path(path.replace(THREAD, thread), headers, post)
                if reply.status == 200 and endpoint.fits(decode(reply.text)):
                    self._remember(endpoint, path)
                    return reply
                first = first if reply.may_have_moved else reply
        return first

    async def fetch_beside(self, path: str, headers: dict[str, str] | None = None) -> SiteReply:
        """GET a path of no particular shape, which may have moved along with the others."""
        first = await self.fetch_path(path, headers)
        if first.status == 404:
            await self._learn_all()
            for moved in self._moved(path):
                if (reply := await self.fetch_path(moved, headers)).status != 404:
                    return reply
        return first

    async def fetch_path(
        self, path: str, headers: dict[str, str] | None = None, post: object = None
    ) -> SiteReply:
        self._ours[path] += 1
        try:
            return await fetch(self._tab, path, headers=headers, post=post)
        finally:
            self._ours[path] -= 1

    async def page_reply(self, endpoint: Endpoint, thread: str = "") -> SiteReply | None:
        """What the page itself last got from the endpoint's address since it was loaded."""
        wanted = self.path(endpoint).replace(THREAD, thread).partition("?")[0]
        for request in reversed(self._requests):
            if self._path_of(request).partition("?")[0] == wanted and _may_be(endpoint, request):
                return await self._reply(request, KNOWN_REPLY_SECONDS)
        return None

    async def page_document(self, endpoint: Endpoint, thread: str) -> Any:
        """Like `page_reply`, from any address, as JSON. None if the page got nothing that fits."""
        if not (reply := await self.page_reply(endpoint, thread)) and any(
            thread in request.url for request in self._requests
        ):
            await self._learn_all()
            reply = await self.page_reply(endpoint, thread)
        document = decode(reply.text) if reply and reply.status == 200 else None
        return document if endpoint.fits(document) else None

    async def _learn_all(self) -> None:
        requests = [it for it in self._requests if any(_may_be(e, it) for e in self._known)]
        replies = await asyncio.gather(*(self._reply(it, OTHER_REPLY_SECONDS) for it in requests))
        found: dict[Endpoint, list[str]] = {}
        for request, reply in zip(requests, replies, strict=True):
            path = re.sub(UUID, THREAD, self._path_of(request), count=1)
            document = decode(reply.text) if reply.status == 200 else None
            for endpoint in self._known:
                names_thread = (THREAD in path) == (THREAD in endpoint.path)
                if names_thread and _may_be(endpoint, request) and endpoint.fits(document):
                    found.setdefault(endpoint, []).append(path)
        for endpoint, paths in found.items():
            usual = {it.partition("?")[0] for it in (self.path(endpoint), endpoint.path)}
            same = [it for it in paths if it.partition("?")[0] in usual]
            # Its query stays ours where only that differs, as in how long a page of history is.
            if not same:
                self._remember(endpoint, paths[0])
            elif same[0].partition("?")[0] == endpoint.path.partition("?")[0]:
                self._remember(endpoint, endpoint.path)

    def _moved(self, path: str) -> list[str]:
        moves = ((it.path, self.path(it)) for it in self._known)
        nearest_first = sorted(moves, key=lambda it: -SequenceMatcher(a=it[0], b=path).ratio())
        guesses = (guess for old, new in nearest_first for guess in moved_alike(path, old, new))
        return [it for it in dict.fromkeys(guesses) if it != path][:4]

    def _remember(self, endpoint: Endpoint, path: str) -> None:
        self._tab.learned.put(f"endpoint {endpoint.name}", None if path == endpoint.path else path)

    async def _reply(self, request: Request, seconds: float) -> SiteReply:
        if request not in self._replies:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    response = await response_to(request)
                    if response and "json" in response.headers.get("content-type", ""):
                        self._replies[request] = await SiteReply.to(request)
        return self._replies.setdefault(request, SiteReply(0))

    def _path_of(self, request: Request) -> str:
        return request.url.removeprefix(self._tab.origin)

    def _on_request(self, request: Request) -> None:
        if not request.url.startswith(f"{self._tab.origin}/") or self._ours[self._path_of(request)]:
            return
        if request.is_navigation_request() and not request.frame.parent_frame:
            self._requests.clear()
            self._replies.clear()
        elif request.resource_type in ("fetch", "xhr"):
            self._requests.append(request)
            if "authorization" in request.headers:
                self.page_headers = request.headers


def moved_alike(path: str, old: str, new: str) -> Iterator[str]:
    """Where `path` may be, now that `old` is at `new`."""
    address, mark, query = path.partition("?")
    parts, before, after = (it.partition("?")[0].split("/")[1:] for it in (address, old, new))
    if before[0] != parts[0] or before == after:
        return
    extra = len(after) - len(before)
    if extra < 0:  # The first parts have become one.
        parts = parts[-extra:] if parts[: 1 - extra] == before[: 1 - extra] else []
        before, extra = before[-extra:], 0
    start = after[: extra + 1]
    renamed = dict(zip(before[1:], after[extra + 1 :], strict=True))
    singular = {key.removesuffix("s"): it.removesuffix("s") for key, it in renamed.items()}
    plural = {key.removesuffix("s"): it for key, it in renamed.items()}
    for names in (singular | renamed, plural | renamed, {}) if parts else ():
        yield "/".join(["", *start, *(names.get(it, it) for it in parts[1:])]) + mark + query


def _may_be(endpoint: Endpoint, request: Request) -> bool:
    if not endpoint.posted:
        return request.method == "GET"
    body = decode(request.post_data_buffer or b"") if request.method == "POST" else None
    return isinstance(body, dict) and body.keys() == endpoint.posted
