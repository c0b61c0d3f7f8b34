"""Finding a place for new imports and definitions by the file's structure, when no line says."""

import re

from oracle_tui.answers.patch import Conflict, LineEdit, indent_of
from oracle_tui.answers.placing.indentation import moved_to
from oracle_tui.answers.placing.text_file import Span, TextFile
from oracle_tui.answers.syntax import OutlinePart, all_parts, outline, outline_of_fragment

_ITEM = re.compile(r""",$|^\s*(\w+ )?"[^"]+"$""")
"""Of a list, or of Go's imports."""
NO_CONTEXT = "it has no context to say where its lines go"


def cuts_block(file: TextFile, line: int, added: list[str]) -> bool:
    """Whether lines put here would take the rest of a block from its owner."""
    following = file.next_code(line, 1)
    code = [text for text in added if file.essence_of(text)]
    if following is None or not code or not (parts := outline_of_fragment(file.path, added)):
        return False
    depth = len(indent_of(code[0]))
    is_closer = file.lines[following].lstrip().startswith(("}", ")", "]"))
    return any(part.is_definition for part in parts) and depth < _depth(file, following) + is_closer


def above_preface(file: TextFile, line: int, added: list[str]) -> int:
    """New statements do not go between a definition and its comments or decorators."""
    previous = file.lines[line - 1].strip() if line else ""
    if not previous or not outline_of_fragment(file.path, added):
        return line
    parts = all_parts(outline(file.path, file.lines) or [])
    return next((part.start for _, part in parts if part.head == line), line)


def is_unordered(file: TextFile, added: list[str]) -> bool:
    """Whether it matters little which of their neighbours some lines follow."""
    parts = outline_of_fragment(file.path, added)
    code = [line.rstrip() for line in added if file.essence_of(line)]
    is_top_level = not any(indent_of(line) for line in code[:1])
    are_declarations = parts and all(
        p.is_definition or is_top_level or p.kind == "import" for p in parts
    )
    return bool(are_declarations) or all(map(_ITEM.search, code[-1:]))


def place_by_structure(
    file: TextFile, added: list[str], landmark: Span | None, region: range
) -> LineEdit:
    """In the `region` of the file's lines, and after the statement that holds `landmark`."""
    new, parts = outline_of_fragment(file.path, added), outline(file.path, file.lines)
    if not new or not parts:
        raise Conflict(NO_CONTEXT)
    depth = len(indent_of(added[new[0].head]))
    if not depth and new[0].kind == "import" and (len(new) == 1 or new[-1].kind == "import"):
        return after_imports(file, parts, added)
    if not any(part.is_definition for part in new) and (depth or not all(p.name for p in new)):
        raise Conflict(NO_CONTEXT)
    if depth:
        classes = [part for part in parts if part.kind == "class" and part.members]
        if landmark:
            classes = [part for part in classes if part.start <= landmark.start < part.end]
        elif len(classes) > 1:
            classes = [p for p in classes if p.start < region.start <= p.end]
        if len(classes) != 1 or not all(part.name for part in new):
            raise Conflict(NO_CONTEXT)
        parts = classes[0].members
    holders = [part for part in parts if landmark and part.start <= landmark.start < part.end]
    if holders and holders[0].kind != "import":
        return after(file, holders[0], added)
    if not any(part.is_definition for part in new):
        leading = next((n for n, part in enumerate(parts) if part.is_definition), len(parts))
        if not leading and not depth:
            return LineEdit(parts[0].start, parts[0].start, [*filter(str.strip, added), ""])
        parts = parts[:leading]
    before_limit = [part for part in parts if part.end <= region.stop]
    if not before_limit:
        raise Conflict(NO_CONTEXT)
    return after(file, last_declaration(before_limit), added)


def last_declaration(parts: list[OutlinePart]) -> OutlinePart:
    """What follows it, such as the call of `main`, may need what is added."""
    declarations = [part for part in parts if part.kind != "other"] or parts
    return next((part for part in reversed(parts) if part.is_definition), declarations[-1])


def after(file: TextFile, part: OutlinePart, added: list[str]) -> LineEdit:
    """At the depth of `part`, and as far from it as the file keeps its definitions apart."""
    filled = [index for index, line in enumerate(added) if line.strip()]
    lines = moved_to(added[filled[0] : filled[-1] + 1], indent_of(file.lines[part.head]), file)
    above = [line.strip() for line in file.lines[max(0, part.start - 2) : part.start]]
    blanks = 2 if above == ["", ""] else max(1, min(filled[0], 2))
    return LineEdit(part.end, part.end, [""] * blanks + lines)


def after_imports(file: TextFile, parts: list[OutlinePart], added: list[str]) -> LineEdit:
    first_definition = next((part.start for part in parts if part.is_definition), len(file.lines))
    imports = [part for part in parts if part.kind == "import" and part.end <= first_definition]
    lines = moved_to([line for line in added if line.strip()], "", file)
    if imports:
        return LineEdit(imports[-1].end, imports[-1].end, lines)
    is_preamble = file.lines[parts[0].head].lstrip().startswith(('"', "'"))
    if is_preamble:  # A docstring, or "use strict".
        return LineEdit(parts[0].end, parts[0].end, ["", *lines])
    start = max(parts[0].start, file.lines[0].startswith("#!"))
    return LineEdit(start, start, [*lines, ""])


def _depth(file: TextFile, line: int) -> int:
    return len(indent_of(file.lines[line]))
