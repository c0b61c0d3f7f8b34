"""What a parser says of a file: whether it is well formed, and where its definitions are."""

import json
import re
import tomllib
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

from oracle_tui.text import decoded

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_ENDINGS = {
    "bash": "sh bash",
    "c": "c",
    "cpp": "cc cpp cxx h hh hpp",
    "csharp": "cs",
    "css": "css",
    "dart": "dart",
    "go": "go",
    "java": "java",
    "javascript": "js mjs cjs",
    "json": "json jsonc",
    "kotlin": "kt kts",
    "lua": "lua",
    "php": "php",
    "python": "py pyi",
    "ruby": "rb rake",
    "rust": "rs",
    "scala": "scala",
    "solidity": "sol",
    "swift": "swift",
    "tsx": "tsx jsx",  # The JavaScript grammar rejects `class=` in JSX.
    "typescript": "ts mts cts",
    "yaml": "yml yaml",
    "zig": "zig",
}
_GRAMMARS = {ending: name for name, endings in _ENDINGS.items() for ending in endings.split()}
_OVERLOADING = ("cpp", "csharp", "java", "kotlin", "scala", "solidity", "swift")

# The grammars name their nodes alike.
_IMPORT = re.compile(r"import|^use_|_use_|^using_|include|^package_|^php_tag|^extern_crate")
_PREFACE = re.compile(r"comment|^attribute_item|^decorator$|annotation$")
_CLASS = re.compile(r"class|impl_|trait_|module$|mod_item|namespace|object_d|interface|struct_d")
_FUNCTION = re.compile(r"function|method|constructor")
_DEFINITION = re.compile(r"(_declaration|_definition|_item|_specifier|^class|^module|^method)$")
_WRAPPED = ("definition", "declaration")
_HOLDERS = ("variable_declarator", "variable_declaration", "type_spec", "var_spec", "const_spec")

Kind = Literal["class", "function", "value", "import", "other"]


@dataclass
class OutlinePart:
    """A statement of a file or a class. Lines count from 0."""

    kind: Kind
    name: str
    start: int
    """Of the comments and decorators that are attached to it."""
    head: int
    """Of the statement itself."""
    end: int
    parameters: str = ""
    """Their types or number tell overloads apart; empty in a language that has none."""
    members: list["OutlinePart"] = field(default_factory=list)

    @property
    def is_definition(self) -> bool:
        return self.kind in ("class", "function")


def grammar_of(path: str) -> str | None:
    return _GRAMMARS.get(path.rpartition(".")[2].lower())


def breaks(path: str, before: bytes | None, after: bytes) -> str | None:
    """The first syntax error in `after`, by the strictest parser that accepts `before`."""
    for first_error in _parsers(path):
        error = first_error(decoded(after))
        if before is None or (error and not first_error(decoded(before))):
            return error
        if not error:
            return None
    return None


def outline(path: str, lines: list[str]) -> list[OutlinePart] | None:
    """A file's statements, or nothing if there is no grammar for it."""
    grammar = grammar_of(path)
    return _outline(grammar, _parsable(lines)) if grammar else None


def outline_of_fragment(path: str, lines: list[str]) -> list[OutlinePart] | None:
    """The statements of some lines from the top of a file or from a class, if they are whole."""
    if not (grammar := grammar_of(path)):
        return None
    text = _parsable(lines)
    if not _grammar_error(grammar, text):
        return _outline(grammar, text)
    wrapped = f"class Fragment {{ {text}\n}}"
    return None if _grammar_error(grammar, wrapped) else _outline(grammar, wrapped)[0].members


def all_parts(parts: list[OutlinePart], outer: str = "") -> Iterator[tuple[str, OutlinePart]]:
    """Each named part with its full name, as in `Cart.total`."""
    for part in parts:
        if part.name:
            yield outer + part.name, part
            yield from all_parts(part.members, f"{outer}{part.name}.")


def _parsable(lines: list[str]) -> str:
    return "\n".join([*lines, ""]).encode(errors="replace").decode()


def _parsers(path: str) -> Iterator[Callable[[str], str | None]]:
    """Python's own come first. A file too new or too loose for them falls to its grammar."""
    ending = path.rpartition(".")[2].lower()
    readers: dict[str, Callable[[str], object]] = {
        "py": lambda text: compile(text, path, "exec", dont_inherit=True),
        "json": json.loads,
        "toml": tomllib.loads,
    }
    if read := readers.get(ending):
        yield lambda text: _reader_error(read, text)
    if grammar := grammar_of(path):
        yield lambda text: _grammar_error(grammar, text)


def _reader_error(read: Callable[[str], object], text: str) -> str | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            read(text)
    except SyntaxError as error:
        return f"{error.msg}, line {error.lineno}"
    except (ValueError, RecursionError, MemoryError) as error:
        return str(error) or "it is nested too deeply"
    return None


@lru_cache(maxsize=4)
def _root(grammar: str, text: str) -> "SgNode":
    from ast_grep_py import SgRoot

    return SgRoot(text, grammar).root()


@lru_cache(maxsize=16)
def _grammar_error(grammar: str, text: str) -> str | None:
    """The parser marks what it skips, and puts in an empty node for what it misses."""
    root = _root(grammar, text)
    missing = (n for n in root.find_all(regex="^$") if not n.is_named() or "ident" in n.kind())
    node = root.find(kind="ERROR") or next(missing, None)
    return f"line {node.range().start.line + 1}" if node else None


@lru_cache(maxsize=4)
def _outline(grammar: str, text: str) -> list[OutlinePart]:
    return _parts(_root(grammar, text), grammar)


def _parts(container: "SgNode", grammar: str) -> list[OutlinePart]:
    parts: list[OutlinePart] = []
    preface = range(0)
    for node in container.named_children():
        start, end = node.range().start, node.range().end
        lines = range(start.line, end.line + bool(end.column))
        first = preface.start if preface and preface.stop >= lines.start else lines.start
        if parts and lines.start < parts[-1].end:
            parts[-1].end = max(parts[-1].end, lines.stop)  # It shares a line with the last one.
        elif _PREFACE.search(node.kind()):
            preface = range(first, lines.stop)
        else:
            parts.append(_part(node, grammar, first, lines.stop))
            preface = range(0)
    return parts


def _part(outer: "SgNode", grammar: str, start: int, end: int) -> OutlinePart:
    node = next(filter(None, map(outer.field, _WRAPPED)), outer)
    if node.kind() in ("template_declaration", "class_member") and node.named_children():
        node = node.named_children()[-1 if grammar == "cpp" else 0]
    kind, name = node.kind(), _name(node)
    part = OutlinePart("other", "", start, node.range().start.line, end)
    if _IMPORT.search(kind) or re.match(r"(const .* = )?require(_relative)?[ (]", node.text()[:99]):
        part.kind = "import"
    elif name and _CLASS.search(kind):
        bodies = (child for child in node.children() if child.kind().endswith("_body"))
        body = node.field("body") or next(bodies, None)
        part.kind, part.name, part.members = "class", name, _parts(body, grammar) if body else []
    elif name:
        is_function = _FUNCTION.search(kind) or re.match(r".*(=>|= *function)", node.text()[:200])
        part.kind, part.name = "function" if is_function else "value", name
        if grammar in _OVERLOADING and (listed := re.search(r"\((.*?)\)", node.text(), re.S)):
            part.parameters = "".join(listed[1].split())
    return part


def _name(node: "SgNode") -> str:
    kind, children = node.kind(), node.named_children()
    if kind == "expression_statement" and children and children[0].kind() == "assignment":
        target = children[0].field("left")
        return target.text() if target and target.kind() == "identifier" else ""
    if kind == "rule_set":
        return " ".join(children[0].text().split())
    if kind == "impl_item":
        sides = filter(None, map(node.field, ("trait", "type")))
        return "impl " + " for ".join(side.text() for side in sides)
    if not _DEFINITION.search(kind) and not _FUNCTION.search(kind) and kind not in _HOLDERS:
        return ""
    if (receiver := node.field("receiver")) and (named := node.field("name")):
        owner = re.findall(r"\w+", receiver.text().partition("[")[0])[-1:]
        return ".".join([*owner, named.text()])
    declarator = node
    while inner := declarator.field("declarator"):
        declarator = inner
    if named := (node.field("name") if declarator is node else declarator):
        return re.split(r"\s*=", named.text())[0]
    inside = [c for c in children if c.kind() in _HOLDERS or c.kind().endswith("_signature")]
    if inside:
        return _name(inside[0]) if len(inside) == 1 else ""
    return next((child.text() for child in children if child.kind().endswith("identifier")), "")
