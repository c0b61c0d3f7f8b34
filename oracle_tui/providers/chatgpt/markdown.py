"""A ChatGPT message as plain Markdown: citations become links, and nothing else changes."""

import json
import re
from contextlib import suppress
from urllib.parse import unquote

from oracle_tui.providers.chatgpt.messages import Json, Message
from oracle_tui.providers.markdown import CODE, link
from oracle_tui.providers.site import FileOffer

# U+E200, a kind, arguments led by U+E202, then U+E201; U+E203 and U+E204 bracket a cited span.
# Other private-use characters, such as a font's icons in code, are the answer's own.
TOKEN = re.compile("\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue204]")
COPIED_REFERENCE = re.compile(
    r":{1,2}(chatgpt-content-reference|contentReference\[[^]]*\])\{[^}]*\}"
)
COMPONENT = re.compile(r"<(box|Cite|Entity|AsyncImage)[\s/>]")
SANDBOX_LINK = re.compile(
    r"\[([^\[\]\n]*)\]\(\s*(?:<sandbox:([^>\n]+)>|sandbox:((?:[^()\n]|\([^()\n]*\))+)\))"
)


def of(message: Message) -> str:
    references = {
        reference.get("matched_text"): reference
        for reference in message.meta("content_references") or ()
        if isinstance(reference, dict) and isinstance(reference.get("matched_text"), str)
    }

    def replace(token: re.Match[str]) -> str:
        return _untracked(_link(token[0], references.get(token[0], {})))

    return TOKEN.sub(replace, fallback(message) or message.text)


def from_clipboard(text: str) -> str:
    return TOKEN.sub("", _untracked(COPIED_REFERENCE.sub("", text)))


def fallback(message: Message) -> str | None:
    """The site's plain rendering of an answer that is written in interface components."""
    rendering = message.meta("model_dil_v2")
    if isinstance(rendering, dict) and COMPONENT.search(CODE.sub("", message.text)):
        return str(rendering.get("fallbackMarkdown") or "") or None
    return None


def offers(answer: Message | None, turn: list[Message]) -> tuple[FileOffer, ...]:
    """The answer's sandbox files, and the turn's images, which often sit on a tool's message."""
    files = linked_files(f"{answer.text}\n{of(answer)}", answer.id) if answer else ()
    pointers = dict.fromkeys(pointer for message in turn for pointer in message.images)
    return (*files, *(FileOffer(f"image-{n}", pointer) for n, pointer in enumerate(pointers, 1)))


def linked_files(text: str, message_id: str) -> tuple[FileOffer, ...]:
    found: dict[str, FileOffer] = {}
    for label, bracketed, plain in SANDBOX_LINK.findall(CODE.sub(_unless_fenced, text)):
        path = unquote(bracketed or re.sub(r'\s+"[^"]*"$', "", plain.strip()))
        name = path.rpartition("/")[2]
        found.setdefault(path, FileOffer(name, f"sandbox:{path}", message_id, label))
    return tuple(found.values())


def _unless_fenced(code: re.Match[str]) -> str:
    """A link in a code block is an example. Short code can be a real link's label."""
    return "" if code[1] or "sandbox:" in code[0] else code[0]


def _link(token: str, reference: Json) -> str:
    kind, *arguments = token.strip("\ue200\ue201").split("\ue202")
    if not token.startswith("\ue200") or reference.get("type") == "hidden":
        return ""
    if isinstance(alt := reference.get("alt"), str) and alt:
        return TOKEN.sub("", alt)
    if kind == "filecite":
        return f"({name})" if (name := reference.get("name")) else ""
    if kind == "entity" and arguments:
        with suppress(ValueError, LookupError, TypeError):
            return str(json.loads(arguments[0])[1])
    items = reference.get("items") or [reference.get("item") or reference]
    links = [_markdown_link(item) for item in items if isinstance(item, dict) and item.get("url")]
    if kind == "url" and arguments and not links:
        title, url = arguments[0], arguments[-1]
        return link(title or url, url) if url.startswith("http") else title
    if kind == "navlist":
        return "\n".join(f"- {it}" for it in links)
    return f"({', '.join(links)})" if links and kind != "url" else "".join(links)


def _markdown_link(item: Json) -> str:
    return link(str(item.get("title") or item["url"]), str(item["url"]))


def _untracked(text: str) -> str:
    return re.sub(r"(?<=[?&])utm_source=chatgpt\.com&|[?&]utm_source=chatgpt\.com(?!&)", "", text)
