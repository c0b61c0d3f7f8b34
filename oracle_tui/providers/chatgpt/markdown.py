"""A ChatGPT turn as plain Markdown: citations become links, and the model's words stay."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from oracle_tui.providers.chatgpt import citations, components
from oracle_tui.providers.chatgpt.citations import SOURCE_ID, TOKEN, Sources, untracked
from oracle_tui.providers.chatgpt.components import Component
from oracle_tui.providers.chatgpt.messages import Message
from oracle_tui.providers.json_search import find
from oracle_tui.providers.markdown import CODE, link
from oracle_tui.providers.site import FileOffer

COPIED_REFERENCE = re.compile(
    r":{1,2}(chatgpt-content-reference|contentReference\[[^]]*\])\{[^}]*\}"
)
SANDBOX_LINK = re.compile(
    r"\[([^\[\]\n]*)\]\(\s*(?:<sandbox:([^>\n]+)>|sandbox:((?:[^()\n]|\([^()\n]*\))+)\))"
)


def of(message: Message, turn: Sequence[Message] = ()) -> str:
    """One message's text. The sources that it cites may be on other messages of its `turn`."""
    sources = Sources([message, *turn])
    parts = _parts(message)
    own = citations.resolved(components.rendered(parts, sources), message, sources)
    if not any(map(components.is_layout, parts)):
        return own
    # The site draws layouts better than we do, but it can drop their content.
    theirs = citations.resolved(_plain(message), message, sources)
    return theirs if theirs and not _content(own) - _content(theirs) else own.strip("\n")


def has_layout(message: Message) -> bool:
    """Whether Markdown can show only a part of what the site draws."""
    return any(map(components.is_layout, _parts(message)))


def from_clipboard(text: str) -> str:
    return TOKEN.sub("", untracked(COPIED_REFERENCE.sub("", text)))


def offers(answers: Sequence[Message], turn: Sequence[Message]) -> tuple[FileOffer, ...]:
    """The answer's sandbox files, and the turn's images, which often sit on a tool's message."""
    files = {
        offer.reference: offer
        for answer in answers
        for offer in linked_files(f"{answer.text}\n{_own_links(answer)}\n{of(answer)}", answer.id)
    }
    pointers = dict.fromkeys(pointer for message in turn for pointer in message.images)
    images = (FileOffer(f"image-{n}", pointer) for n, pointer in enumerate(pointers, 1))
    return (*files.values(), *images)


def linked_files(text: str, message_id: str) -> tuple[FileOffer, ...]:
    found: dict[str, FileOffer] = {}
    for label, bracketed, plain in SANDBOX_LINK.findall(CODE.sub(_unless_fenced, text)):
        path = unquote(bracketed or re.sub(r'\s+"[^"]*"$', "", plain.strip())).rstrip("\\")
        name = path.rpartition("/")[2]
        found.setdefault(path, FileOffer(name, f"sandbox:{path}", message_id, label))
    return tuple(found.values())


def _parts(message: Message) -> list[Component | str]:
    """Without the site's mark of an answer in components, only a citation can be one."""
    if "<" not in message.text:
        return [message.text]
    parts = components.parse(message.text, _plain(message))
    tags = (it for it in parts if isinstance(it, Component))
    cites = any(SOURCE_ID.search(" ".join(it.attributes.values())) for it in tags)
    return parts if cites or _plain(message) else [message.text]


def _plain(message: Message) -> str:
    return find(message.metadata, str, "fallback_markdown") or ""


def _own_links(message: Message) -> str:
    """A button's file is named in its handler, which the site's plain rendering leaves out."""
    named = re.findall(r"""["'](sandbox:[^"'\n]+)["']""", CODE.sub("", message.text))
    return " ".join(link("", it) for it in named)


def _content(text: str) -> set[str]:
    """The words and lines of code that a rendering must not lose."""
    code = [
        line.strip() for it in CODE.finditer(text) if it[1] for line in it[0].splitlines()[1:-1]
    ]
    prose = re.sub(r"\*\[[^\]]* left out\.\]\*|\{[^{}\n]*\}|\\", "", text)
    return {*code, *re.findall(r"[^\W_]+", prose)}


def _unless_fenced(code: re.Match[str]) -> str:
    """A link in a code block is an example. Short code can be a real link's label."""
    return "" if code[1] or "sandbox:" in code[0] else code[0]
