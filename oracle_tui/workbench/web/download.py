"""Downloads one URL within limits of size, time and redirects, checking every hop."""

import asyncio
import zlib
from contextlib import suppress
from typing import NamedTuple

import httpx
from w3lib.encoding import html_to_unicode

from oracle_tui.errors import OracleError
from oracle_tui.workbench.web.addresses import checked_addresses, is_public, web_url
from oracle_tui.workbench.web.client import new_client, proxy_for
from oracle_tui.workbench.web.page import LARGEST_PAGE, WebPage

MOST_REDIRECTS = 5
TIME_LIMIT = 30
GZIP_FORMAT = zlib.MAX_WBITS | 16
ACCEPT = "text/markdown, text/html;q=0.9, text/*;q=0.8, */*;q=0.5"
HTML_TYPES = ("text/html", "application/xhtml+xml")
TEXT_ENDINGS = ("json", "xml", "javascript", "yaml", "toml", "x-sh")


class Download(NamedTuple):
    page: WebPage
    is_html: bool


async def download(address: str, allowed_hosts: list[str]) -> Download:
    url = web_url(address)
    try:
        async with asyncio.timeout(TIME_LIMIT):
            for _ in range(MOST_REDIRECTS + 1):
                outcome = await _visit(url, allowed_hosts)
                if isinstance(outcome, Download):
                    return outcome
                url = web_url(outcome, base=url)
    except TimeoutError as error:
        raise _failed(url, f"took over {TIME_LIMIT} s") from error
    except (httpx.HTTPError, zlib.error) as error:
        raise _failed(url, f"failed: {str(error) or type(error).__name__}") from error
    raise _failed(url, f"was redirected more than {MOST_REDIRECTS} times")


async def _visit(url: httpx.URL, allowed_hosts: list[str]) -> Download | str:
    """The content, or where it has moved."""
    addresses = await checked_addresses(url, allowed_hosts)
    if (proxy := proxy_for(url)) and all(map(is_public, addresses)):
        return await _get(url, url, proxy)
    *others, last = (url.copy_with(host=address) for address in addresses)
    for target in others:
        with suppress(httpx.ConnectError, httpx.ConnectTimeout):
            return await _get(url, target, None)
    return await _get(url, last, None)


async def _get(url: httpx.URL, target: httpx.URL, proxy: str | None) -> Download | str:
    headers = {"Host": url.netloc.decode(), "Accept": ACCEPT, "Accept-Encoding": "gzip"}
    certificate_name = {} if proxy else {"sni_hostname": url.raw_host.decode()}
    async with (
        new_client(proxy) as client,
        client.stream("GET", target, headers=headers, extensions=certificate_name) as response,
    ):
        if response.has_redirect_location:
            return response.headers["Location"]
        if not response.is_success:
            raise _failed(url, f"gave HTTP {response.status_code} {response.reason_phrase}")
        content_type = response.headers.get("Content-Type", "")
        media_type = content_type.partition(";")[0].strip().lower()
        if media_type and not (media_type.startswith("text/") or media_type.endswith(TEXT_ENDINGS)):
            raise _failed(url, f"gave {media_type}, and only web pages and text can be read")
        body = await _limited_body(url, response)
    _, text = html_to_unicode(content_type, body[:LARGEST_PAGE])
    is_html = media_type in HTML_TYPES if media_type else text.lstrip().startswith("<")
    return Download(WebPage(str(url), text, is_cut=len(body) > LARGEST_PAGE), is_html)


async def _limited_body(url: httpx.URL, response: httpx.Response) -> bytes:
    """Unzipped here, because httpx would expand a small chunk without any bound."""
    encoding = response.headers.get("Content-Encoding", "").lower()
    if encoding not in ("", "identity", "gzip"):
        raise _failed(url, f"gave the encoding {encoding}, which was not asked for")
    unzip = zlib.decompressobj(wbits=GZIP_FORMAT).decompress
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += unzip(chunk, LARGEST_PAGE + 1 - len(body)) if encoding == "gzip" else chunk
        if len(body) > LARGEST_PAGE or response.num_bytes_downloaded > 2 * LARGEST_PAGE:
            break
    return bytes(body)


def _failed(url: httpx.URL, what: str) -> OracleError:
    return OracleError(
        "fetch_failed", f"Fetching {url} {what.strip().rstrip('.')}.", "Try another source."
    )
