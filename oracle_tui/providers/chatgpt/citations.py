"""The sources that a ChatGPT answer cites, and each spelling of a citation as Markdown."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from oracle_tui.providers.chatgpt.messages import Json, Message
from oracle_tui.providers.json_search import find, objects
from oracle_tui.providers.markdown import WEB_ADDRESS, data_table, link, outside_code

# U+E200, a kind, arguments led by U+E202, then U+E201; U+E203 and U+E204 bracket a cited span.
# Other private-use characters, such as a font's icons in code, are the answer's own.
TOKEN = re.compile("\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue204]")
OLD_MARKER = re.compile(r"【\d+(?::\d+)?†[^【】\n]*】")
SOURCE_ID = re.compile(r"\bturn\d+[a-z_]+\d+\b|\bfile[-_][0-9A-Za-z]{16,}\b")


class Sources:
    """Whatever a turn's metadata names by an id such as `turn0search3`, wherever it is nested."""

    def __init__(self, messages: Iterable[Message]) -> None:
        self._metadata = [message.metadata for message in messages]
        self._by_id: dict[str, str] | None = None

    def cite(self, ids: Iterable[str]) -> str:
        """`(a link, a file's name)`, or nothing if none of them is known."""
        if self._by_id is None:
            described = ((_source_id(it), it) for it in objects(self._metadata))
            shown = [(key, _shown(it)) for key, it in described if key]
            self._by_id = {key: text for key, text in reversed(shown) if text}
        return _bracketed(self._by_id.get(it, "") for it in ids)


def resolved(text: str, message: Message, sources: Sources) -> str:
    """`text` with its citation tokens and markers as links."""
    references = {
        reference.get("matched_text"): reference
        for reference in message.meta("content_references") or ()
        if isinstance(reference, dict) and isinstance(reference.get("matched_text"), str)
    }
    for citation in objects(message.meta("citations")):
        start, end = citation.get("start_ix"), citation.get("end_ix")
        if isinstance(start, int) and isinstance(end, int):
            references.setdefault(message.text[start:end], citation.get("metadata") or {})

    def for_marker(marker: re.Match[str]) -> str:
        reference = references.get(marker[0], {})
        shown = _bracketed(_links(reference) or [_shown(reference)])
        is_joined = shown and marker.string[marker.start() - 1 : marker.start()].strip()
        return f" {shown}" if is_joined else shown

    def for_token(token: re.Match[str]) -> str:
        return _token(token[0], references.get(token[0], {}), sources)

    return TOKEN.sub(for_token, outside_code(OLD_MARKER, for_marker, text))


def untracked(text: str) -> str:
    return re.sub(r"(?<=[?&])utm_source=chatgpt\.com&|[?&]utm_source=chatgpt\.com(?!&)", "", text)


def _token(token: str, reference: Json, sources: Sources) -> str:
    kind, *arguments = token.strip("\ue200\ue201").split("\ue202")
    if not token.startswith("\ue200") or reference.get("type") == "hidden":
        return ""
    if isinstance(alt := reference.get("alt"), str) and alt:
        return untracked(TOKEN.sub("", alt))
    if kind == "filecite" and (name := reference.get("name")):
        return f"({name})"
    if kind == "entity" and arguments:
        with suppress(ValueError, LookupError, TypeError):
            return str(json.loads(arguments[0])[1])
    links = _links(reference)
    if kind == "url" and arguments and not links:
        title, url = arguments[0], arguments[-1]
        if SOURCE_ID.fullmatch(url):
            return f"{title} {sources.cite([url])}".strip()
        return link(title or url, untracked(url)) if url.startswith(("http", "sandbox:")) else title
    if kind == "navlist":
        return "\n".join(f"- {it}" for it in links)
    if links:
        return "".join(links) if kind == "url" else _bracketed(links)
    if widget := reference.get("data"):
        return data_table(widget) or "*[An interactive part was left out.]*"
    return sources.cite(arguments)


def _links(reference: Json) -> list[str]:
    """One for each source. Only `safe_urls` lists them all, and only `items` has their titles."""
    items = reference.get("items") or [reference.get("item") or reference]
    titles = {untracked(str(it["url"])): it.get("title") for it in objects(items) if it.get("url")}
    if reference.get("items"):
        for url in reference.get("safe_urls") or ():
            titles.setdefault(untracked(str(url)), None)
    return [_shown({"url": url, "title": title}) for url, title in titles.items()]


def _source_id(described: Json) -> str | None:
    for value in described.values():
        if isinstance(value, str) and SOURCE_ID.fullmatch(value):
            return value
        if isinstance(value, dict) and value.keys() >= {"turn_index", "ref_type", "ref_index"}:
            return "turn{turn_index}{ref_type}{ref_index}".format_map(value)
    return None


def _shown(source: Json) -> str:
    """A link to a page, or the name of a file."""
    own: dict[str, Any] = {key: it for key, it in source.items() if isinstance(it, str)}
    name, url = find(own, str, "title", "file_name", "name"), untracked(own.get("url", ""))
    site = WEB_ADDRESS.match(url)
    return link(name or site[1], url) if site else name or ""


def _bracketed(shown: Iterable[str]) -> str:
    listed = ", ".join(dict.fromkeys(filter(None, shown)))
    return f"({listed})" if listed else ""
