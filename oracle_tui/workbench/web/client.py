"""The HTTP client behind search and fetch."""

import ssl
from functools import cache
from urllib.request import getproxies, proxy_bypass

import httpx

USER_AGENT = "oracle-tui (coding agent; fetches single pages on request)"
CONNECT_SECONDS = 8


def proxy_for(url: httpx.URL) -> str | None:
    """The user's proxy, where their environment names one for this URL."""
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(url.host):
        return None
    # GNOME's settings write `socks://`, which httpx does not know.
    return proxy.replace("socks://", "socks5://", 1) if "://" in proxy else f"http://{proxy}"


def new_client(proxy: str | None) -> httpx.AsyncClient:
    """A client that follows no redirect. The caller limits the total time."""
    return httpx.AsyncClient(
        headers={"User-Agent": USER_AGENT},
        timeout=httpx.Timeout(None, connect=CONNECT_SECONDS),
        verify=_certificates(),
        proxy=proxy,
        trust_env=False,
    )


@cache
def _certificates() -> ssl.SSLContext:
    """Loading them costs more than a whole request to a near server."""
    return httpx.create_ssl_context()
