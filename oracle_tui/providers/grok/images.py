"""Grok's generated images, which its asset host gives only to a member's own page."""

import re
from urllib.parse import urljoin, urlsplit

from oracle_tui.providers.browser.requests import Unreadable
from oracle_tui.providers.browser.tab import HANG_SECONDS, Tab
from oracle_tui.providers.browser.transfers import Unavailable
from oracle_tui.providers.links import host

# The page may not read another host's reply, so its bytes are taken from the browser's traffic.
_REQUEST = """(page, url) => {
  const headers = { accept: "image/*,*/*;q=0.8" };
  const options = { mode: "no-cors", credentials: "include", cache: "no-store", headers };
  fetch(url, options).catch(() => {});
}"""


def address(origin: str, key: str) -> str:
    """Where an image is kept. `key` comes from an answer, so other hosts are refused."""
    site, is_numeric = host(origin), not re.search("[a-z]", host(origin))
    try:
        url = urljoin(origin if is_numeric else origin.replace("//", "//assets.", 1), key)
        is_own = f".{host(url)}".endswith(f".{site}") and not re.search(r"[\\\s]", url)
        if is_own and urlsplit(url).scheme == urlsplit(origin).scheme:
            return url
    except ValueError:
        pass
    raise Unavailable("it is not on the site's own asset host")


async def download(tab: Tab, key: str) -> bytes:
    url = await tab.run("(page, url) => new URL(url).href", address(tab.origin, key))
    async with tab.page.expect_request(
        lambda it: it.url == url and it.resource_type == "fetch", timeout=HANG_SECONDS * 1000
    ) as made:
        await tab.run(_REQUEST, url)
    request = await made.value
    while (response := await request.response()) and request.redirected_to:
        request = request.redirected_to
    if not (response and response.ok):
        status = response.status if response else 0
        raise Unreadable(f"HTTP {status}" if status else "the asset host refused it", status)
    return await response.body()
