"""Hands on each line of a page's streamed replies as it arrives. The page itself is untouched."""

import asyncio
import base64
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from playwright.async_api import Error

from oracle_tui.providers.browser.tab import Tab

# Playwright keeps the bodies, so this second listener needs no copy of any.
_LEAN = {"maxTotalBufferSize": 1 << 20, "maxResourceBufferSize": 1 << 18, "maxPostDataSize": 1}


async def follow_streams(tab: Tab, on_line: Callable[[bytes], bool]) -> None:
    """Give `on_line` each line of the site's replies of no stated length, until it returns True."""
    is_done = asyncio.Event()
    unfinished: dict[str, bytes] = {}
    begun: set[str] = set()

    def take(request: str, encoded: str, *, is_first: bool = False) -> None:
        data, rest = base64.b64decode(encoded), unfinished[request]
        unfinished[request] = data + rest if is_first else rest + data
        if request in begun:
            *lines, unfinished[request] = unfinished[request].split(b"\n")
            for line in filter(None, lines):
                if on_line(line):
                    is_done.set()

    async def on_response(event: dict[str, Any]) -> None:
        request, reply = event["requestId"], event["response"]
        headers = {name.lower() for name in reply["headers"]}
        is_own = reply["url"].startswith(f"{tab.origin}/") and event["type"] in ("Fetch", "XHR")
        if not is_own or "content-length" in headers or reply["mimeType"] == "application/json":
            return
        unfinished[request] = b""
        with suppress(Error):
            try:
                so_far = await session.send("Network.streamResourceContent", {"requestId": request})
                encoded = so_far["bufferedData"]
            except Error:  # It has ended already.
                whole = await session.send("Network.getResponseBody", {"requestId": request})
                body = whole["body"]
                encoded = body if whole["base64Encoded"] else base64.b64encode(body.encode())
            begun.add(request)
            take(request, encoded, is_first=True)

    def on_data(event: dict[str, Any]) -> None:
        if event.get("data") and event["requestId"] in unfinished:
            take(event["requestId"], event["data"])

    with suppress(Error):
        session = await tab.page.context.new_cdp_session(tab.page)
        session.on("Network.responseReceived", on_response)
        session.on("Network.dataReceived", on_data)
        await session.send("Network.enable", _LEAN)
        await is_done.wait()
        await session.detach()  # Each event of the page's traffic costs some time.
