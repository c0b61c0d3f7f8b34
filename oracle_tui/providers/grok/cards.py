"""A Grok message as plain Markdown, and the files that its cards offer."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Any

from oracle_tui.providers.json_search import decode, find
from oracle_tui.providers.markdown import WEB_ADDRESS, code_mask, link
from oracle_tui.providers.site import FileOffer

Card = dict[str, Any]

# A tag's content ends at a blank line, so that one left open cannot swallow the answer.
TAG = re.compile(
    r"\u2060?(?:<grok:render\b([^<>]*)(?:(?<=/)>|>(?:(?:(?!</?grok:render|\n\n).)*</grok:render>)?)"
    r"|</grok:render>)\u2060?|\u2060",
    re.DOTALL,
)
CARD_ID = re.compile(r"""\bcard_id=["']([^"']*)""")
FILE_SCHEME = "sandbox:"


def parse(entries: Iterable[Any]) -> dict[str, Card]:
    """The cards by id. Each comes as a JSON string, and a later one replaces its draft."""
    cards = (decode(entry) if isinstance(entry, str) else entry for entry in entries)
    return {str(it.get("id") or f"#{n}"): it for n, it in enumerate(cards) if isinstance(it, dict)}


def markdown(message: str, cards: dict[str, Card]) -> str:
    """Citations become links and other tags go. Code keeps any tag that names no card."""
    in_code = code_mask(message)

    def replace(tag: re.Match[str]) -> str:
        named = CARD_ID.search(tag[1] or "")
        if not (card := named and cards.get(named[1])):
            return tag[0] if in_code[tag.start()] else ""
        shown, before = _shown(card), message[tag.start() - 1 : tag.start()]
        return f" {shown}" if shown and before.strip() else shown

    return TAG.sub(replace, message)


def offers(cards: dict[str, Card], images: Iterable[Any]) -> tuple[FileOffer, ...]:
    names = dict.fromkeys(filter(None, map(_file_name, cards.values())))
    drawn = (find(card.get("image_chunk"), str, "image_url") for card in cards.values())
    keys = dict.fromkeys(key for key in (*images, *drawn) if key and isinstance(key, str))
    return (
        *(
            FileOffer(PurePosixPath(name).name, f"{FILE_SCHEME}/{name.lstrip('/')}")
            for name in names
        ),
        *(FileOffer(f"image-{n}{_ending(key)}", key) for n, key in enumerate(keys, 1)),
    )


def _shown(card: Card) -> str:
    if name := _file_name(card):
        return f"`{name}`"
    url = find(card, str, "url", "original") or ""
    site = WEB_ADDRESS.match(url)
    return link(find(card, str, "title") or site[1], url) if site else ""


def _file_name(card: Card) -> str | None:
    kinds = (find(card, str, "type"), find(card, str, "card_type"))
    is_file = "render_file" in kinds or "rendered_file_card" in kinds
    return find(card, str, "file_name", "file_path") if is_file else None


def _ending(key: str) -> str:
    return PurePosixPath(key.partition("?")[0]).suffix or ".jpg"
