"""Fetches a file through the browser, so that the user's proxy and cookies apply."""

import base64
from collections.abc import AsyncIterator, Mapping
from http import HTTPStatus

from oracle_tui.providers.browser.requests import Unreadable
from oracle_tui.providers.browser.tab import Tab
from oracle_tui.providers.catalog import MIB
from oracle_tui.text import size

LARGEST_FILE = 512 * MIB
CHUNK = 4 * MIB

_FETCH = """async ({ origin, url, options }) => {
  if (location.origin !== origin) return { status: 0 };
  const read = async (reply) => ({ status: reply.status, blob: await reply.blob() });
  return fetch(url, options).then(read).catch(() => ({ status: 0 }));
}"""
_SLICE = """({ blob }, [start, end]) => new Promise((resolve, reject) => {
  const reader = Object.assign(new FileReader(), { onerror: reject });
  reader.onload = () => resolve(reader.result.split(",").at(-1));
  reader.readAsDataURL(blob.slice(start, end));
})"""


class Unavailable(Unreadable):
    """The file is gone or may not be fetched, so no other way is tried."""

    def __init__(self, message: str) -> None:
        super().__init__(message, HTTPStatus.GONE)


def check_length(length: int) -> None:
    if length > LARGEST_FILE:
        raise Unavailable(f"it is larger than {size(LARGEST_FILE)}")


async def from_site(tab: Tab, url: str, options: Mapping[str, object]) -> AsyncIterator[bytes]:
    """From the page's own origin. `options` are those of JavaScript's `fetch`."""
    request = {"origin": tab.origin, "url": url, "options": options}
    reply = await tab.page.evaluate_handle(_FETCH, request)
    status, length = await reply.evaluate("reply => [reply.status, reply.blob?.size]")
    if status != 200:
        raise Unreadable(f"HTTP {status}" if status else "the download broke off", status)
    check_length(length)
    for start in range(0, length, CHUNK):
        yield base64.b64decode(await reply.evaluate(_SLICE, [start, start + CHUNK]))
    await reply.dispose()


async def from_other_host(tab: Tab, url: str, *, with_cookies: bool) -> AsyncIterator[bytes]:
    """Outside the page, which may not read another host's replies."""
    session = await tab.page.context.new_cdp_session(tab.page)
    frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
    options = {"disableCache": True, "includeCredentials": with_cookies}
    request = {"frameId": frame, "url": url, "options": options}
    resource = (await session.send("Network.loadNetworkResource", request))["resource"]
    if not resource["success"]:
        status = int(resource.get("httpStatusCode", 0))
        raise Unreadable(f"HTTP {status}" if status else resource["netErrorName"], status)
    part = {"eof": False}
    while not part["eof"]:
        part = await session.send("IO.read", {"handle": resource["stream"], "size": CHUNK})
        data = str(part["data"])
        yield base64.b64decode(data) if part.get("base64Encoded") else data.encode()
    await session.detach()
