"""Turns the interface components in a ChatGPT answer, such as `<Cite …/>`, into plain Markdown.

New tags keep coming, so none is known by its name. Each becomes what it carries: sources, an
address, code, rows of data, or text.
"""

import re
import textwrap
from dataclasses import dataclass, field

from oracle_tui.providers.chatgpt.citations import SOURCE_ID, Sources, untracked
from oracle_tui.providers.json_search import decode
from oracle_tui.providers.markdown import CODE, data_table, fenced, link

_STRING = r""" "(?:[^"\\]|\\.)*+" | '(?:[^'\\\n]|\\.)*+' | `[^`]*+` """
_EXPRESSION = rf"\{{(?:{_STRING}|[^{{}}])*+\}}"
for _ in range(5):  # Braces inside braces.
    _EXPRESSION = rf"\{{(?:{_STRING}|[^{{}}]|{_EXPRESSION})*+\}}"
_ATTRIBUTE = rf"([\w:-]++)(?:\s*=\s*({_STRING}|{_EXPRESSION}))?"
ATTRIBUTE = re.compile(_ATTRIBUTE, re.VERBOSE)
MARKUP = re.compile(
    rf"""(?P<directive>(?=\{{[\#:/@][a-z]){_EXPRESSION})
    | </(?P<closed>[A-Za-z][\w.-]*)>
    | <(?P<name>[A-Za-z][\w.-]*+)(?P<attributes>(?:\s+{_ATTRIBUTE})*+)\s*(?P<alone>/)?>""",
    re.VERBOSE,
)
ADDRESS = re.compile(r"""(?:https?://|sandbox:)[^"'`\s]+""")
TEXT_ATTRIBUTES = ("title", "label", "text", "value", "alt")
DEEPEST = 50


@dataclass
class Component:
    name: str
    attributes: dict[str, str]
    """Each value as it is written, less the quotes or braces around it."""
    children: list["Component | str"] = field(default_factory=list)
    code: str | None = None


def parse(text: str, plain: str) -> list[Component | str]:
    """`text` as components and the Markdown between them.

    Args:
        plain: The site's own rendering. What it keeps as text, or shows as code, is that.
    """
    plain_code = {_squeezed(it[0].partition("\n")[2].rstrip("`~ \n")) for it in _blocks(plain)}
    plain_text = CODE.sub("", plain).replace("\\", "")
    last_closed = {it[1]: it.start() for it in re.finditer(r"</([\w.-]+)>", text)}
    opened, taken, position = [Component("", {})], 0, 0
    code = CODE.search(text)
    while tag := MARKUP.search(text, position):
        while code and code.start() < tag.start():
            position = max(position, code.end())
            code = CODE.search(text, position)
        if tag.start() < position:
            continue
        position = tag.end()
        # `List<String>` never closes, and a tag that is only talked of stays in the plain text.
        closes = tag["alone"] or last_closed.get(tag["name"], -1) > tag.start()
        is_open = any(it.name == tag["closed"] for it in opened)
        is_markup = tag["directive"] or is_open or (closes and len(opened) < DEEPEST)
        if not is_markup or (not is_open and tag[0] in plain_text):
            continue
        opened[-1].children.append(text[taken : tag.start()])
        if is_open:
            while opened.pop().name != tag["closed"]:
                pass
        elif tag["directive"]:
            opened[-1].children.append(Component("", {"data": tag["directive"]}))
        else:
            values = {key: it[1:-1] for key, it in ATTRIBUTE.findall(tag["attributes"])}
            opened[-1].children.append(component := Component(tag["name"], values))
            if not tag["alone"]:
                closing = f"</{tag['name']}>"
                inner = text[position : text.find(closing, position)]
                inner_code = re.sub(r"(?s)\A\s*\{`(.*)`\}\s*\Z", r"\1", inner).strip("\n")
                if "language" in values or _squeezed(inner_code) in plain_code - {""}:
                    component.code = inner_code.rstrip(" \n")
                    position += len(inner) + len(closing)
                else:
                    opened.append(component)
        taken = position
        if code and code.start() < position:
            code = CODE.search(text, position)
    opened[-1].children.append(text[taken:])
    return opened[0].children


def rendered(parts: list[Component | str], sources: Sources) -> str:
    text = ""
    for part in parts:
        if isinstance(part, str):
            text += part
            continue
        shown = _rendered(part, sources)
        if "\n" in shown:  # A block starts on a line of its own, at the indentation of its tag.
            indent = text[text.rfind("\n") + 1 :]
            if indent.strip():
                shown = f"\n\n{shown}\n\n"
            else:
                shown = textwrap.indent(shown, indent, lambda line: line != "\n").removeprefix(
                    indent
                )
        elif shown.startswith("(") and text[-1:].strip():
            shown = f" {shown}"
        text = text + shown if shown else text.rstrip(" ")
    return text


def is_layout(part: Component | str) -> bool:
    """Whether something is lost by putting its text, its link or its code where it stands."""
    if isinstance(part, str) or part.code is not None:
        return False
    if part.children:  # As in JSX, a capital marks a widget, such as a document.
        return not part.name[:1].isupper() or any(map(is_layout, part.children))
    written = " ".join(part.attributes.values())
    has_text = not part.attributes.keys().isdisjoint(TEXT_ATTRIBUTES) and "{" not in written
    return not (has_text or SOURCE_ID.search(written) or ADDRESS.search(written))


def _rendered(component: Component, sources: Sources) -> str:
    attributes = component.attributes
    if component.code is not None:
        return fenced(component.code, attributes.get("language", ""))
    inner = textwrap.dedent(rendered(component.children, sources)).strip("\n").rstrip()
    texts = (attributes.get(it, "") for it in TEXT_ATTRIBUTES)
    label = inner or next((it for it in texts if it and not SOURCE_ID.match(it)), "")
    written = [value for key, value in attributes.items() if not key.startswith("xmlns")]
    tables = [table for value in written if (table := data_table(_literal(value)))]
    if tables:
        return "\n\n".join(filter(None, [label, *tables]))
    if (address := ADDRESS.search(" ".join(written))) and "\n" not in label:
        return link(label or address[0].rpartition("/mnt/data/")[2], untracked(address[0]))
    if ids := SOURCE_ID.findall(" ".join(written)):
        return f"{label} {sources.cite(ids)}".strip()
    is_widget = component.name[:1].isupper() and bool(attributes)
    return label or (f"*[{component.name} was left out.]*" if is_widget else "")


def _literal(expression: str) -> object:
    """The list or object in a JavaScript expression, if it holds only plain values."""
    found = re.search(
        r"(?s)\[.*\]" if expression[:2] in ("{#", "{@") else r"(?s)[\[{].*", expression
    )

    def as_json(word: re.Match[str]) -> str:
        if word["key"]:
            return f'"{word["key"]}"'
        return word[0] if word[0][0] == '"' else '"' + word[0][1:-1].replace('"', '\\"') + '"'

    quoted = rf"{_STRING}|(?P<key>\b[^\W\d]\w*+)(?=\s*:)"
    return decode(re.sub(quoted, as_json, found[0], flags=re.VERBOSE)) if found else None


def _blocks(text: str) -> list[re.Match[str]]:
    return [it for it in CODE.finditer(text) if it[1]]


def _squeezed(text: str) -> str:
    return "".join(text.split())
