"""The `key: value` block at the top of a Markdown file, changed one value at a time.

It is read entry by entry, because people and models write `next: fix: the parser`,
which YAML as a whole would reject.
"""

import json
import re

# Only blank lines and HTML comments may come before it.
_BLOCK = re.compile(
    r"\A(?:\s|<!--(?s:.*?)-->)*+---[ \t]*\n(?P<entries>(?:.*\n)*?)[ \t]*(?:---|\.\.\.)[ \t]*$\n?",
    re.MULTILINE,
)
# A key's line, and the further indented lines that continue its value.
_ENTRY = (
    r"^(?P<key>{indent}[\"']?{key}[\"']?[ \t]*:)"
    r"(?P<value>.*(?:\n+{indent}[ \t]+[^\s#].*)*)"
)
_QUOTED = re.compile(r"""\s*("(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+')""")
# "issue #12" is meant as text, so only a "#" that stands alone begins a comment.
_COMMENT = re.compile(r"(?<!\s)\s++#\s.*$")


def body_start(text: str) -> int:
    block = _BLOCK.match(text)
    return block.end() if block else 0


def values(text: str, key: str) -> list[str]:
    """Every value given for `key`, in any letter case."""
    return [_decode(entry["value"]) for entry in _entries(text, key)]


def value(text: str, key: str) -> str:
    return next(reversed(values(text, key)), "")


def with_values(text: str, **changes: str) -> str:
    """`text` with these values set. All else, comments included, stays as it was."""
    if not _BLOCK.match(text):
        text = f"---\n---\n\n{text}"
    for key, new in changes.items():
        encoded = new if re.fullmatch(r"\w([\w:+-]*\w)?", new, re.ASCII) else _quoted(new)
        entries = _entries(text, key)
        for entry in reversed(entries):
            start, end = entry.span("value")
            text = f"{text[:start]} {encoded}{_comment(entry['value'])}{text[end:]}"
        if not entries and (block := _BLOCK.match(text)):
            end = block.end("entries")
            text = f"{text[:end]}{_indent(block)}{key}: {encoded}\n{text[end:]}"
    return text


def _entries(text: str, key: str) -> list[re.Match[str]]:
    if not (block := _BLOCK.match(text)):
        return []
    entry = re.compile(_ENTRY.format(indent=_indent(block), key=key), re.MULTILINE | re.IGNORECASE)
    return list(entry.finditer(text, *block.span("entries")))


def _indent(block: re.Match[str]) -> str:
    first_key = re.search(r"^([ \t]*)[^\s#]", block["entries"], re.MULTILINE)
    return first_key[1] if first_key else ""


def _comment(raw: str) -> str:
    """The comment after a value, with the spaces before it."""
    quoted = _QUOTED.match(raw)
    comment = _COMMENT.search(raw, quoted.end() if quoted else 0)
    return comment[0] if comment else ""


def _decode(raw: str) -> str:
    written = raw.removesuffix(_comment(raw)).strip()
    if written.startswith(('"', "'", "|", ">")):
        from ruamel.yaml import YAML
        from ruamel.yaml.error import YAMLError

        try:
            decoded = YAML(typ="base").load(written)
        except YAMLError:
            decoded = None
        if isinstance(decoded, str):
            written = decoded
    return " ".join(written.split())


def _quoted(text: str) -> str:
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in quoted)
