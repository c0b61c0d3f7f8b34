"""A site's pages, record and requests with all that is the user's masked, for a bug report.

Nothing stays unless it is known to be the site's own: tag and attribute names, classes, roles,
states, and the words that our own patterns find in a button. An id becomes a made-up one, the same
everywhere, so that a test can still tie the page to the record.
"""

import re
from contextlib import suppress
from html import escape
from typing import Any
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from oracle_tui.providers.browser.requests import Unreadable
from oracle_tui.providers.browser.tab import MOMENT_SECONDS
from oracle_tui.providers.collecting import page_turn
from oracle_tui.providers.contract import Capture, Interrupted, Paused
from oracle_tui.providers.links import UUID
from oracle_tui.providers.obstacles.loading import load_page
from oracle_tui.providers.site import Site
from oracle_tui.providers.site_data import SiteData

# Each element that shows, with its place in its parent, so that a replay needs no style sheet.
PAGE_SCRIPT = """(page) => (function describe(node, frame) {
  if (node.nodeType === Node.TEXT_NODE) return node.data.trim() ? node.data : null;
  if (!node.matches || node.matches("script, style, link, meta, noscript, template")) return null;
  const own = node.getBoundingClientRect(), style = getComputedStyle(node);
  const box = style.display === "contents" ? frame : own;
  const kept = "color background-color cursor font-size opacity visibility white-space".split(" ");
  const inner = node.assignedNodes?.({ flatten: true }) ?? (node.shadowRoot ?? node).childNodes;
  const place = [box.x - frame.x, box.y - frame.y, box.width, box.height].map(Math.round);
  return {
    tag: node.localName,
    attributes: Object.fromEntries([...node.attributes].map((it) => [it.name, it.value])),
    box: style.display === "none" ? null : place,
    style: kept.map((it) => `${it}:${style.getPropertyValue(it).replace(/url.*/, "")}`).join(";"),
    is_button: node.matches(`:is(${page.PRESSABLE}):not(a)`) && !page.closest(node, page.ASIDE),
    children: [...inner].map((it) => describe(it, box)).filter(Boolean),
  };
})(document.body, { x: 0, y: 0 })"""

PLAIN_ATTRIBUTES = {"role", "type", "contenteditable", "tabindex", "dir", "accept", "data-testid"}
LABELS = {"aria-label", "title", "placeholder"}
STATES = {"true", "false", "open", "closed", "menu", "listbox", "dialog", "user", "assistant"}
ENUMERATIONS = {
    *("role", "sender", "status", "channel", "type", "content_type", "severity", "async_status"),
    *("model", "model_slug", "resolved_model_slug", "thinking_effort"),
}
DRAWING_SECONDS = 3
LONGEST_TEXT = 200
LONGEST_LIST = 60


class Drawn(Struct):
    tag: str
    attributes: dict[str, str]
    box: tuple[int, int, int, int] | None
    style: str
    is_button: bool
    children: list["Drawn | str"]


async def capture(site: Site) -> Capture:
    """The page for a new chat, and the account's latest conversation. Nothing is pressed."""
    tab, found, account = site.tab, Capture(), None
    with suppress(Paused, Interrupted, Unreadable):  # A page that is in the way is worth having.
        account = await load_page(site, tab.home) or await site.account()
    mask = Mask(tab.data, account.name if account else "")

    async def add_page(name: str) -> None:
        found.pages[name] = mask.page(msgspec.convert(await tab.run(PAGE_SCRIPT), Drawn))
        made = (mask.request(it.method, it.url) for it in site.endpoints.page_requests)
        found.requests = list(dict.fromkeys([*found.requests, *made]))

    await add_page("home")
    with suppress(Paused, Interrupted, Unreadable):
        for thread in (await site.recent())[:1]:
            await load_page(site, site.thread_url(thread))
            try:
                record = await site.loaded(thread) or await site.read(thread)
                found.record = mask.record(record.document)
                for question in record.questions()[-1:]:
                    async for _ in tab.watch(seconds=DRAWING_SECONDS, every=lambda: MOMENT_SECONDS):
                        if (await page_turn.read_question(tab, question)).has_actions:
                            break
            finally:
                await add_page("thread")
    return found


class Mask:
    def __init__(self, data: SiteData, account_name: str) -> None:
        self._ids: dict[str, str] = {}
        self._texts: dict[str, str] = {}
        self._own_words = set(re.findall(r"[^\W\d_]{3,}", account_name.lower()))
        patterns = (it for kind in data.words.values() for it in kind)
        self._phrases = [re.compile(it, re.IGNORECASE) for it in patterns if ".{" not in it]

    def page(self, element: Drawn | str, *, in_button: bool = False) -> str:
        """HTML in which each element has its own place and size."""
        if isinstance(element, str):
            return escape(self._label(element) if in_button else self._text(element))
        in_button |= element.is_button
        place = "display:none"
        if element.box:
            place = "display:grid;grid-area:1/1;margin:{1}px 0 0 {0}px;width:{2}px;height:{3}px"
            place = place.format(*element.box) + ";grid-template:0/0;padding:0;border:0"
        attributes = {
            self._name(name): self._attribute(name, value, in_button)
            for name, value in element.attributes.items()
            if not name.startswith("on") and name not in ("src", "srcset", "srcdoc", "data")
        } | {"style": f"{place};{element.style}"}
        written = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())
        inner = "".join(self.page(it, in_button=in_button) for it in element.children)
        tag = self._name(element.tag)
        return f"<{tag}{written}>{inner}" + ("" if tag in ("br", "img", "input") else f"</{tag}>")

    def record(self, value: Any, key: str = "", depth: int | None = None) -> Any:
        """The same JSON with its texts masked.

        Args:
            depth: How far inside a message's metadata or content it is. Deep in there, even the
                keys can be the model's words.
        """
        if isinstance(value, dict):
            if depth is not None and depth > 1:
                return {}
            inner = depth + 1 if depth is not None else None
            return {
                self._key(name, number): self.record(
                    it, name, 0 if inner is None and name in ("metadata", "content") else inner
                )
                for number, (name, it) in enumerate(value.items())
            }
        if isinstance(value, list):
            return [self.record(it, key, depth) for it in value[-LONGEST_LIST:]]
        if not isinstance(value, str):
            return value if value is None or isinstance(value, bool) or key in ENUMERATIONS else 0
        if key == "recipient":
            return "all" if value == "all" else "tool"
        if key in ENUMERATIONS and re.fullmatch(r"[\w.-]{1,32}", value) and self._is_plain(value):
            return value
        is_id = re.fullmatch(UUID, value) or re.search("(?i)id$|parent|node|children", key)
        return self.id(value) if is_id and value else self._text(value)

    def request(self, method: str, url: str) -> str:
        """As in `GET /api/threads/{id}`."""
        parts = urlsplit(url).path.split("/")
        plain = (
            it if re.fullmatch(r"[a-z_-]*\d?", it) and self._is_plain(it) else "{id}"
            for it in parts
        )
        return f"{method} {'/'.join(plain)}"

    def id(self, real: str) -> str:
        return self._ids.setdefault(real, f"00000000-0000-4000-8000-{len(self._ids):012}")

    def _attribute(self, name: str, value: str, in_button: bool) -> str:
        if name == "class":
            return " ".join(it for it in value.split() if self._is_plain(it) and "url(" not in it)
        if name in PLAIN_ATTRIBUTES and re.fullmatch(r"[a-z/*,+_-]*\d{0,2}", value):
            return value if self._is_plain(value) else ""
        if name in LABELS:
            return self._label(value) if in_button else self._text(value)
        if name.startswith("aria-value") and value.isdigit():
            return value

        def part(found: re.Match[str]) -> str:
            is_known = found[0] in STATES and self._is_plain(found[0])
            return self.id(found[0]) if found[1] else found[0] if is_known else "x"

        return re.sub(rf"({UUID})|\w+", part, re.sub(r"[^\w\s:/#-]", "-", value))[:LONGEST_TEXT]

    def _text(self, text: str) -> str:
        """A numbered word. Texts that begin alike, as in the page and in the record, share one."""
        start = re.sub(r"[\W_]+", "", text.strip().partition("\n")[0])[:20]
        return text.strip() and self._texts.setdefault(start, f"text{len(self._texts)}x")

    def _label(self, text: str) -> str:
        """A button's words, of which only those stay that we already look for."""
        found = (it for phrase in self._phrases for it in phrase.finditer(text[:LONGEST_TEXT]))
        kept = {it.start(): it[0] for it in found if self._is_plain(it[0])}
        words = [kept[at] for at in sorted(kept) if not re.search(r"\d", kept[at])]
        is_all = len(" ".join(words)) >= len(text.strip())
        return " ".join(words if is_all else [*words, self._text(text)])

    def _key(self, name: str, number: int) -> str:
        if re.fullmatch(UUID, name) or re.fullmatch(r"client-\S+", name):
            return self.id(name)
        return name if re.fullmatch(r"[A-Za-z_/]+\d?", name) else f"key{number}"

    def _name(self, name: str) -> str:
        return name if re.fullmatch(r"[\w:-]+", name) and self._is_plain(name) else "data-x"

    def _is_plain(self, text: str) -> bool:
        """Whether it holds neither an id nor a part of the account's name."""
        has_id = re.search(r"(?i)(?=[a-f]*\d)[\da-f]{8}", text)
        return not has_id and self._own_words.isdisjoint(re.findall(r"[^\W\d_]+", text.lower()))
