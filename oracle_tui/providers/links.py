"""The sites' addresses, and the conversation that a link names."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from oracle_tui.config import Config
from oracle_tui.errors import OracleError
from oracle_tui.providers.catalog import SITES
from oracle_tui.providers.settings import address_of

# A provisional id, such as `WEB:123` or `local-chatgpt%3A…`, fits neither.
UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_ID = r"[A-Za-z0-9][A-Za-z0-9-]{7,}"
_THREAD_PATH = re.compile(rf"((?:/g/[\w-]+)?/(?:c|chat)/({_ID}))/?")
_MOVED_THREAD_PATH = re.compile(rf"((?:/(?!project|share)[a-z\d-]+){{1,3}}/({UUID}))/?")


class ConversationLink(NamedTuple):
    provider: str
    id: str
    url: str


def site_url(provider: str, config: Config) -> str:
    """The page on which a new conversation starts."""
    return _unredirected(address_of(SITES[provider], config))


def origin(url: str) -> str:
    parts = urlsplit(url)
    default_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.lower().removesuffix(default_port)}"


def host(url: str) -> str:
    return urlsplit(url).hostname or ""


def conversation_id(url: str) -> str | None:
    """The lasting id in a thread's address."""
    path = urlsplit(url).path
    match = _THREAD_PATH.fullmatch(path) or _MOVED_THREAD_PATH.fullmatch(path)
    return match[2] if match else None


def parse_conversation(text: str, config: Config, provider: str) -> ConversationLink:
    """The conversation named by a link, or by a bare id on `provider`.

    Its address is always on the configured site, whichever host the link spelled.
    """
    text = text.strip().strip("<>")
    if provider in SITES and re.fullmatch(_ID, text):
        return ConversationLink(provider, text, f"{origin(site_url(provider, config))}/c/{text}")
    link = _unredirected(text if "://" in text else f"https://{text}")
    try:
        match = _THREAD_PATH.fullmatch(urlsplit(link).path)
    except ValueError:
        match = None
    for settings in (config, Config()):
        for site in SITES:
            if match and origin(link) == origin(site_url(site, settings)):
                return ConversationLink(site, match[2], origin(site_url(site, config)) + match[1])
    example = SITES.get(provider, next(iter(SITES.values()))).url
    raise OracleError(
        "invalid_chatgpt_conversation_id",
        f"{text!r} is neither a conversation's id nor its link.",
        f"Copy the address of the open conversation; it looks like {example}c/<id>.",
        rejectedValue=text,
    )


def _unredirected(url: str) -> str:
    for site in SITES.values():
        for former in site.former_hosts:
            url = re.sub(rf"(?i)^https://{re.escape(former)}(?=/|$)", origin(site.url), url)
    return url
