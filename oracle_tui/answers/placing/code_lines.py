"""Telling code from comments and from remarks that stand for code, a line at a time."""

import re
from difflib import SequenceMatcher

from oracle_tui.answers.patch import has_words, is_ellipsis

PROSE_ENDINGS = (".md", ".mdx", ".markdown", ".rst", ".txt", ".adoc")
_HASH_ENDINGS = (".py", ".pyi", ".sh", ".bash", ".rb", ".yml", ".yaml", ".toml")
_COMMENT = re.compile(
    r"\s*(?:#(?:[\s#.]|$)|//|\{?/\*(?!.*\*/\s*[^\s}])|\*(?:[\s/]|$)|<!--|--(?:\s|$)|;[\s;]|\{#)"
)
_TRAILING_COMMENT = re.compile(r"""\s+(?:#|//) [^"'`]*$""")
_LEFT_OUT = re.compile(
    r"(?i)\.\.\.|…|\b(?:unchanged|unmodified|untouched|omitted|elided|snip|truncated|as before"
    r"|as is|no changes?|the same|same as|(?:rest|remainder) of|remaining|existing|previous)\b"
)
_PLACEHOLDER = re.compile(r"""\s*(?:pass|todo!\(\);?|(\"\"\"|''').*\1)\s*""")
_IN_BRACKETS = re.compile(r"\s*[<(\[][\w ,.…]+ [\w .…]+[>)\]]\s*")
_FORMATTING = str.maketrans("'", '"', " \t\r,;")
SIMILAR = 0.6


def is_comment(line: str, path: str = "") -> bool:
    if path.endswith(_HASH_ENDINGS):
        return line.lstrip().startswith("#")
    return bool(_COMMENT.match(line)) and not path.endswith(PROSE_ENDINGS)


def is_code(line: str, path: str = "") -> bool:
    """Whether it does something: it has words, and is no comment and no stand-in such as `pass`."""
    is_stand_in = _PLACEHOLDER.fullmatch(line) and not path.endswith(PROSE_ENDINGS)
    return has_words(line) and not (is_comment(line, path) or is_stand_in or is_remark(line))


def is_remark(line: str) -> bool:
    """Whether it seems to stand for lines that are left out, as `// rest unchanged` does."""
    is_aside = is_comment(line) or _PLACEHOLDER.fullmatch(line) or _IN_BRACKETS.fullmatch(line)
    return is_ellipsis(line) or bool(is_aside and len(line) < 120 and _LEFT_OUT.search(line))


def without_trailing_comment(line: str) -> str:
    return _TRAILING_COMMENT.sub("", line) if "# " in line or "// " in line else line


def essence(line: str, path: str) -> str:
    """What a formatter leaves alone. Empty for a blank line or a comment."""
    return "" if is_comment(line, path) else without_trailing_comment(line).translate(_FORMATTING)


def likeness(one: str, other: str) -> float:
    """From 0 to 1."""
    return SequenceMatcher(None, one.strip()[:300], other.strip()[:300], autojunk=False).ratio()
