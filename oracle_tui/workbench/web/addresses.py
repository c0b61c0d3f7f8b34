"""Which addresses a model may make us connect to."""

import asyncio
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from oracle_tui.config_files import user_config_path
from oracle_tui.errors import OracleError

DEFAULT_PORTS = {"http": 80, "https": 443}
PORTS = range(1, 65536)
NAT64 = ip_network("64:ff9b::/96")
GLOBAL_UNICAST = ip_network("2000::/3")
# Cloud metadata services sit in these, which some Python versions count as global.
PLATFORM_NETWORKS = (ip_network("192.0.0.0/24"), ip_network("168.63.129.16/32"))


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        translated = IPv4Address(ip.packed[-4:]) if ip in NAT64 else None
        if carried := ip.ipv4_mapped or ip.sixtofour or translated:
            return is_public(str(carried))
        return ip in GLOBAL_UNICAST and ip.is_global
    return ip.is_global and not ip.is_multicast and not any(ip in net for net in PLATFORM_NETWORKS)


def web_url(text: str, base: httpx.URL | None = None) -> httpx.URL:
    try:
        url = base.join(text) if base else httpx.URL(text.strip())
        is_web = url.scheme in DEFAULT_PORTS and url.host and port(url) in PORTS
    except (httpx.InvalidURL, ValueError) as error:
        raise OracleError("url_invalid", f"That is not a URL: {error}.", "Check it.") from error
    if not is_web:
        raise OracleError(
            "url_refused",
            f"{text[:200]!r} is not an http:// or https:// URL.",
            "Give a web page's full address.",
        )
    return url


def port(url: httpx.URL) -> int:
    return DEFAULT_PORTS[url.scheme] if url.port is None else url.port


def is_allowed(url: httpx.URL, allowed_hosts: list[str]) -> bool:
    """Whether the user listed this host, alone or with this port."""
    host = f"[{url.host}]" if ":" in url.host else url.host
    names = {url.host, host, f"{host}:{port(url)}"}
    return any(entry.strip().lower() in names for entry in allowed_hosts)


async def checked_addresses(url: httpx.URL, allowed_hosts: list[str]) -> list[str]:
    """The host's addresses. Connect to these: a second look-up could give others."""
    try:
        found = await asyncio.get_running_loop().getaddrinfo(
            url.raw_host, port(url), type=socket.SOCK_STREAM
        )
    except socket.gaierror as error:
        raise OracleError(
            "fetch_failed",
            f"{url.host} could not be looked up: {error.strerror}.",
            "Check the address and the network.",
        ) from error
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    if not (is_allowed(url, allowed_hosts) or all(map(is_public, addresses))):
        raise OracleError(
            "url_refused",
            f"{url.host} is not a public address, so it was not contacted.",
            f"The user can allow it under web.allowHosts in {user_config_path()}.",
        )
    return addresses
